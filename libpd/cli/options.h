/* Command lines. One table gives both the parser and --help, and the shell completions read
 * --help, so an argument's name says what they offer: FILE, DIR, PID, TID, EVENT, or choices
 * written "a|b|c". Everything here prints and exits with status 2 on a mistake. */
#ifndef PD_CLI_OPTIONS_H
#define PD_CLI_OPTIONS_H

#include <getopt.h>

#include "base/alloc.h"
#include "base/str.h"

/* The first key for options that have no letter. */
#define PD_LONG_ONLY 256

struct pd_option {
	int key;	      /* the letter, or PD_LONG_ONLY and up */
	const char *name;     /* without dashes; NULL if there is only the letter */
	const char *argument; /* NULL if it takes none */
	const char *help;
};

struct pd_command {
	const char *operands; /* what follows "[OPTION]..." in the usage line */
	const char *summary;
	const char *example;
	const struct pd_option *options; /* ends with a zero key */
	bool runs_command;		 /* options end at the first operand */
};

/* The key of the next option, with its argument in optarg; or -1, with the operands from
 * argv[optind]. Answers --help and --version itself. */
int pd_next_option(const struct pd_command *command, int argc, char **argv);

void pd_usage_error(const char *format, ...) __attribute__((noreturn)) PD_PRINTF(1);

/* These read optarg, and name the current option when they refuse it. */
uint64_t pd_option_integer(uint64_t min, uint64_t max);
double pd_option_real(double min, double max);
/* From "5" or "5%", gives 5. */
double pd_option_percent(double min, double max);
/* From "250us", "1.5s" or "2h", gives the nanoseconds. */
uint64_t pd_option_duration(void);
/* The position of optarg among the choices that the option's table entry lists. */
int pd_option_choice(void);

/* Options for another command. free(items) releases them; the strings are not theirs. */
struct pd_arguments {
	const char **items;
	size_t count, capacity;
};

/* Append the current option, which must have a long name, and its argument. */
void pd_option_repeat(struct pd_arguments *arguments);

/* For a first operand that may be left out: whether this one is "-" or could hold a profile. A
 * folder or a program cannot, and those often share a function's name. */
bool pd_operand_is_file(const char *operand);

#endif
