#include <unistd.h>

#include "base/display.h"
#include "cli/output.h"
#include "cmd/export/formats.h"
#include "profile/options.h"

enum {
	TO = PD_LONG_ONLY
};

enum format {
	NO_FORMAT = -1,
	PPROF,
	SPEEDSCOPE,
	FIREFOX,
	SCRIPT
};

static const struct pd_command command = {
	.operands = "[FILE]...",
	.summary =
		"Write a profile for pprof, speedscope or the Firefox Profiler, or as perf does.",
	.example = "pd-export --to pprof perf.data > cpu.pb.gz",
	.options =
		(const struct pd_option[]){
			{ TO, "to", "pprof|speedscope|firefox|script", "the format to write" },
			{ 'e', "event", "EVENT", "take only this event" },
			PD_VIEW_OPTIONS,
			{ 0 },
		},
};

void add_title(struct pd_buf *out, const struct pd_profile *profile)
{
	pd_add_json(out, pd_str(first_event(profile)->title ?: "weight"));
	out->len--;
	pd_add_losses(out, " (", &profile->totals.losses, ")");
	pd_buf_add_char(out, '"');
}

static int export_whole(enum format format, char **paths, int count,
			struct pd_input_options options, struct pd_profile *profile)
{
	static void (*const writers[])(const struct pd_profile *) = {
		[PPROF] = write_pprof, [SPEEDSCOPE] = write_speedscope, [FIREFOX] = write_firefox
	};

	struct pd_input *input = pd_input_open(paths, count, &options, &profile->totals);
	struct pd_sample sample;
	int status;

	profile->each_sample = format != PPROF;
	while (pd_input_next(input, &sample)) {
		sample.stack = sample.stack.len ? sample.stack : PD_STR("[unknown]");
		pd_profile_add(profile, &sample, id_in(sample.cpu));
	}
	status = pd_input_close(input);
	pd_profile_find_functions(profile);
	if (profile->entries.count)
		writers[format](profile);
	return status;
}

int main(int argc, char **argv)
{
	struct pd_input_options options = { 0 };
	struct pd_profile profile = { PD_NO_COMMANDS, .by_thread = true };
	enum format format = NO_FORMAT;
	int key, status;

	while ((key = pd_next_option(&command, argc, argv)) != -1) {
		if (key == TO)
			format = pd_option_choice();
		else
			pd_view_option(key, &options, &profile);
	}
	if (format == NO_FORMAT)
		pd_usage_error("name a format with --to pprof|speedscope|firefox|script");
	if (format == PPROF && isatty(STDOUT_FILENO))
		pd_usage_error("pprof's format is binary; send it to a file");
	options.one_event = options.event || format == SPEEDSCOPE || format == FIREFOX;
	if (format == SCRIPT)
		status = export_script(argv + optind, argc - optind, options, &profile);
	else
		status = export_whole(format, argv + optind, argc - optind, options, &profile);
	pd_profile_release(&profile);
	return status;
}
