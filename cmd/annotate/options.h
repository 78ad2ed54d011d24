/* The options of pd-annotate that pd-browse takes too, and passes on to it. */
#ifndef ANNOTATE_OPTIONS_H
#define ANNOTATE_OPTIONS_H

#include "cli/input.h"
#include "cli/options.h"
#include "elf/search.h"

enum {
	PD_OPTION_SOURCE_DIR = 0x2000,
	PD_OPTION_OBJDUMP
};

/* Rows for a command's table of struct pd_option. */
/* clang-format off */
#define PD_ANNOTATE_OPTIONS \
	{ PD_OPTION_SOURCE_DIR, "source-dir", "DIR", "look for source files in DIR first" }, \
	{ PD_OPTION_OBJDUMP, "objdump", "FILE", "the disassembler (default: objdump)" }, \
	{ 'M', "disassembler-style", "STYLE", "objdump's -M, such as intel" }, \
	{ 'k', "vmlinux", "FILE", "the image of the recorded kernel" }, \
	PD_SEARCH_OPTIONS
/* clang-format on */

/* Give the option that was just parsed to the stages that take it too. */
static inline void pass_to_stages(int key, struct pd_input_options *input)
{
	if (pd_is_search_option(key))
		pd_option_repeat(&input->decode);
	if (pd_is_search_option(key) || key == 'k')
		pd_option_repeat(&input->symbolize);
}

#endif
