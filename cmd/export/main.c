#include <unistd.h>

#include "cli/options.h"
#include "cli/output.h"
#include "cmd/export/formats.h"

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
	.example = "pd-decode perf.data | pd-symbolize | pd-export --to pprof > cpu.pb.gz",
	.options =
		(const struct pd_option[]){
			{ TO, "to", "pprof|speedscope|firefox|script", "the format to write" },
			{ 'e', "event", "EVENT", "take only this event" },
			{ 0 },
		},
};

static int export_whole(enum format format, struct pd_input *input)
{
	static void (*const writers[])(const struct profile *) = {
		[PPROF] = write_pprof, [SPEEDSCOPE] = write_speedscope, [FIREFOX] = write_firefox
	};
	struct profile profile = { .timeless = format == PPROF };
	struct pd_sample sample;

	while (pd_input_next(input, &sample))
		profile_add(&profile, &sample);
	profile_finish(&profile, pd_input_events(input));
	if (profile.samples.count)
		writers[format](&profile);
	profile_release(&profile);
	return pd_input_close(input);
}

int main(int argc, char **argv)
{
	struct pd_input_options options = { 0 };
	enum format format = NO_FORMAT;
	int key;

	while ((key = pd_next_option(&command, argc, argv)) != -1) {
		if (key == TO)
			format = pd_option_choice();
		else
			options.event = optarg;
	}
	if (format == NO_FORMAT)
		pd_usage_error("name a format with --to pprof|speedscope|firefox|script");
	if (format == PPROF && isatty(STDOUT_FILENO))
		pd_usage_error("pprof's format is binary; send it to a file");
	options.one_event = options.event || format == SPEEDSCOPE || format == FIREFOX;
	if (format == SCRIPT)
		return export_script(argv + optind, argc - optind, options);
	return export_whole(format, pd_input_open(argv + optind, argc - optind, &options));
}
