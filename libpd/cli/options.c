#include "cli/options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cli/output.h"

enum {
	KEY_HELP = 0x10000,
	KEY_VERSION,
	MAX_OPTIONS = 96,
	HELP_COLUMN = 30
};

static const struct pd_option standard_options[] = {
	{ KEY_HELP, "help", NULL, "print this help" },
	{ KEY_VERSION, "version", NULL, "print the version" },
	{ 0 },
};

/* Like optarg, this belongs to the option that was parsed last. */
static const struct pd_option *current;

static void print_options(const struct pd_option *option)
{
	for (; option->key; option++) {
		int width = option->key < PD_LONG_ONLY
				    ? printf("  -%c%s", option->key, option->name ? ", " : "")
				    : printf("      ");

		if (option->name)
			width += printf("--%s", option->name);
		if (option->argument)
			width += printf(" %s", option->argument);
		if (width > HELP_COLUMN - 2) {
			putchar('\n');
			width = 0;
		}
		printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
	}
}

static void print_help(const struct pd_command *command)
{
	const char *name = program_invocation_short_name;

	printf("Usage: %s [OPTION]... %s\n%s\n\n", name, command->operands, command->summary);
	print_options(command->options);
	print_options(standard_options);
	printf("\nExample:\n  %s\n\nThe manual is %s(1).\n", command->example, name);
}

static struct option *add_long_options(struct option *to, const struct pd_option *option)
{
	for (; option->key; option++)
		if (option->name)
			*to++ = (struct option){ option->name, option->argument != NULL, NULL,
						 option->key };
	return to;
}

int pd_next_option(const struct pd_command *command, int argc, char **argv)
{
	struct option long_options[MAX_OPTIONS] = { 0 };
	char letters[2 * MAX_OPTIONS] = "+";
	char *end = letters + command->runs_command;
	int key;

	for (const struct pd_option *option = command->options; option->key; option++) {
		if (option->key >= PD_LONG_ONLY)
			continue;
		*end++ = (char)option->key;
		if (option->argument)
			*end++ = ':';
	}
	*end = '\0';
	add_long_options(add_long_options(long_options, command->options), standard_options);

	argv[0] = program_invocation_short_name; /* getopt starts its messages with this */
	key = getopt_long(argc, argv, letters, long_options, NULL);
	switch (key) {
	case KEY_HELP:
		print_help(command);
		exit(pd_close_stdout());
	case KEY_VERSION:
		printf("%s %s\n", argv[0], PD_VERSION);
		exit(pd_close_stdout());
	case '?':
		pd_die("see '%s --help'", argv[0]);
	}
	for (current = command->options; current->key && current->key != key;)
		current++;
	return key;
}

void pd_usage_error(const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	pd_die("%s; see '%s --help'", text, program_invocation_short_name);
}

static __attribute__((noreturn)) void refuse_argument(const char *expected)
{
	if (current->name)
		pd_die("--%s takes %s, not '%s'", current->name, expected, optarg);
	pd_die("-%c takes %s, not '%s'", current->key, expected, optarg);
}

uint64_t pd_option_integer(uint64_t min, uint64_t max)
{
	char expected[80];
	uint64_t value;

	if (pd_str_to_u64(pd_str(optarg), &value) && value >= min && value <= max)
		return value;
	snprintf(expected, sizeof(expected), "a whole number from %" PRIu64 " to %" PRIu64, min,
		 max);
	refuse_argument(expected);
}

static double real_argument(const char *kind, const char *suffix, double min, double max)
{
	char expected[96], *end;
	double value = strtod(optarg, &end);

	if (end != optarg && (!*end || !strcmp(end, suffix)) && value >= min && value <= max)
		return value;
	snprintf(expected, sizeof(expected), "%s from %g to %g", kind, min, max);
	refuse_argument(expected);
}

double pd_option_real(double min, double max)
{
	return real_argument("a number", "", min, max);
}

double pd_option_percent(double min, double max)
{
	return real_argument("a percentage", "%", min, max);
}

uint64_t pd_option_duration(void)
{
	static const struct {
		const char *name;
		double nanoseconds;
	} units[] = { { "ns", 1 },  { "us", 1e3 }, { "µs", 1e3 },   { "ms", 1e6 },
		      { "s", 1e9 }, { "m", 6e10 }, { "h", 3.6e12 }, { "d", 8.64e13 } };
	char *unit;
	double value = strtod(optarg, &unit);

	for (size_t i = 0; i < PD_COUNT(units) && unit != optarg; i++)
		if (pd_str_is(pd_str_trim(pd_str(unit)), units[i].name) && value >= 0 &&
		    value * units[i].nanoseconds < 1e18)
			return (uint64_t)(value * units[i].nanoseconds + 0.5);
	refuse_argument("a time with its unit, such as 250us, 1.5s, 10m or 1h");
}

int pd_option_choice(void)
{
	struct pd_str rest = pd_str(current->argument), choice;

	for (int position = 0; pd_str_split(&rest, '|', &choice); position++)
		if (pd_str_is(choice, optarg))
			return position;
	refuse_argument(current->argument);
}

void pd_option_repeat(struct pd_arguments *arguments)
{
	static struct pd_arena spellings; /* they last as long as argv does */
	char *name = pd_format("--%s", current->name);

	pd_vec_push(arguments, pd_arena_copy(&spellings, name, strlen(name)));
	if (current->argument)
		pd_vec_push(arguments, optarg);
	free(name);
}

bool pd_operand_is_file(const char *operand)
{
	struct stat status;

	return !strcmp(operand, "-") || (stat(operand, &status) == 0 && !S_ISDIR(status.st_mode) &&
					 !(S_ISREG(status.st_mode) && status.st_mode & S_IXUSR));
}
