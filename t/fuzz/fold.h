/* Folds a text as pd-fold does, for the fuzzers of the three text formats. */
#ifndef PD_T_FUZZ_FOLD_H
#define PD_T_FUZZ_FOLD_H

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/output.h"
#include "profile/folded.h"
#include "profile/profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The first lines settle the format, so that each fuzzer stays with its own. */
static int fold_after(const char *first_lines, const uint8_t *data, size_t size)
{
	struct pd_reader_options options = { .script_style.addresses = size & 1 };
	struct pd_profile profile = { size & 8 ? PD_NO_COMMANDS : PD_ALL_COMMANDS,
				      .by_thread = size & 2 };
	int fd = memfd_create("input", 0);
	struct pd_reader *reader = pd_reader_open(fd, "input", &options, &profile.totals, pd_warn);
	struct pd_folded folded = { 0 };
	struct pd_sample sample;
	struct pd_error err;
	pd_weight sum = 0;

	if (size % 3)
		pd_write_all(fd, first_lines, strlen(first_lines));
	pd_write_all(fd, data, size);
	lseek(fd, 0, SEEK_SET);
	while (pd_reader_next(reader, &sample, &err) > 0)
		pd_profile_add(&profile, &sample, 0);
	for (size_t id = 0; id < profile.entries.count; id++) {
		struct pd_stack stack = pd_entry_stack(&profile, id);
		uint32_t *names =
			pd_folded_add(&folded, stack.depth, 0, profile.entries.items[id].weight);

		for (size_t i = 0; i < stack.depth; i++)
			names[i] = pd_folded_name(
				&folded, &profile.stacks.frames.items[stack.frames[i]], size & 4);
		sum += profile.entries.items[id].weight;
	}
	assert(sum == profile.totals.weight);
	pd_folded_print(&folded);

	pd_reader_close(reader);
	pd_profile_release(&profile);
	close(fd);
	return 0;
}

#endif
