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

/* Where the samples were taken. */
struct places {
	struct pd_buf host, key;
	struct pd_strings all;
};

static void note_host(void *context, struct pd_str line)
{
	struct places *places = context;

	if (pd_str_starts(line, "#pd ") || pd_str_starts(line, "#host "))
		places->host.len = 0;
	if (pd_str_skip(&line, "#host "))
		pd_buf_add_str(&places->host, line);
}

static uint32_t place_of(struct places *places, const struct pd_sample *sample)
{
	struct pd_str cgroup = PD_STR("");

	pd_sample_field(sample, "cgroup", &cgroup);
	places->key.len = 0;
	pd_buf_printf(&places->key, "%.*s\t%.*s\t%.*s", PD_STR_ARG(sample->cpu),
		      PD_STR_ARG(pd_buf_str(&places->host)), PD_STR_ARG(cgroup));
	return pd_strings_add(&places->all, pd_buf_str(&places->key));
}

static int export_whole(enum format format, char **paths, int count,
			struct pd_input_options options, struct pd_profile *profile)
{
	struct places places = { 0 };
	struct pd_input *input;
	struct pd_sample sample;
	int status;

	profile->each_sample = format != PPROF;
	options.reader.on_comment = note_host;
	options.reader.context = &places;
	input = pd_input_open(paths, count, &options, &profile->totals);
	while (pd_input_next(input, &sample)) {
		sample.stack = sample.stack.len ? sample.stack : PD_STR("[unknown]");
		pd_profile_add(profile, &sample, format == PPROF ? place_of(&places, &sample) : 0);
	}
	status = pd_input_close(input);
	pd_profile_find_functions(profile);
	if (profile->entries.count && format == PPROF)
		write_pprof(profile, &places.all);
	else if (profile->entries.count)
		(format == FIREFOX ? write_firefox : write_speedscope)(profile);
	pd_strings_release(&places.all);
	pd_buf_release(&places.host);
	pd_buf_release(&places.key);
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
