#include "cli/input.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/event_choice.h"
#include "cli/options.h"
#include "cli/output.h"

enum {
	/* perf script text has no symbols if so many samples show none. */
	MAX_NAMELESS_SAMPLES = 1000
};

struct pd_input {
	struct pd_input_options options;
	char *const *paths;
	int paths_left;
	struct pd_totals *totals;
	struct pd_event_choice choice;
	uint64_t samples, unweighed; /* the latter had no number in the weight field */
	pd_weight field_weight;
	struct open_file {
		struct pd_reader *reader;
		const char *name;
		const char *path; /* by which a stage can read the same bytes, or NULL */
		int fd, stage_output;
		struct pd_stages stages;
		size_t nameless_samples, two_count_lines;
		bool named, has_single_count, mixes_units;
	} file;
};

struct pd_input *pd_input_open(char *const *paths, int count, const struct pd_input_options *opt,
			       struct pd_totals *totals)
{
	static char *const standard_input[] = { "-" }, *const recording[] = { "perf.data" };
	bool at_terminal = !count && isatty(STDIN_FILENO);
	struct pd_input_options *options;
	struct pd_input *input;

	if (at_terminal && access(*recording, F_OK) < 0)
		pd_usage_error("no input, and no perf.data here; name a file or pipe a profile in");
	input = pd_alloc(1, sizeof(*input));
	options = &input->options;
	*options = *opt;
	options->reader.stop_at_recording = true;
	options->reader.stop_at_raw = !opt->accept_raw;
	if (opt->weight_field && !strcmp(opt->weight_field, "period"))
		options->weight_field = NULL;
	if (opt->sums_only && !options->weight_field) {
		pd_vec_push(&options->decode, "--merge");
		pd_vec_push(&options->decode, "--early");
	}
	input->totals = totals;
	input->paths = count ? paths : at_terminal ? recording : standard_input;
	input->paths_left = count ? count : 1;
	input->choice.wanted = opt->event;
	input->file.name = "standard input";
	return input;
}

bool pd_is_recording_folder(const char *path)
{
	char *data = pd_format("%s/data", path), *part = pd_format("%s.0", data);
	char *kcore = pd_format("%s/kcore_dir", path);
	bool found = !access(data, F_OK) && (!access(part, F_OK) || !access(kcore, F_OK));

	free(data);
	free(part);
	free(kcore);
	return found;
}

static void close_file(struct pd_input *input, bool at_end)
{
	struct open_file *file = &input->file;

	input->totals->losses.damaged |= !pd_stages_finish(&file->stages, !at_end);
	pd_reader_close(file->reader);
	file->reader = NULL;
	if (file->stage_output >= 0)
		close(file->stage_output);
	if (file->fd != STDIN_FILENO)
		close(file->fd);
}

static void start_stages(struct pd_input *input, bool decode)
{
	struct open_file *file = &input->file;
	struct pd_unread unread = pd_reader_unread(file->reader);
	struct pd_stage_request request = {
		.decode = decode ? &input->options.decode : NULL,
		.symbolize = input->options.accept_raw ? NULL : &input->options.symbolize,
		.path = unread.is_whole_file && !unread.lines->unzstd ? file->path : NULL,
		.prefix = unread.header,
		.lines = unread.lines,
	};
	struct pd_error err;

	if (request.path)
		lseek(file->fd, 0, SEEK_SET);
	file->stage_output = pd_stages_start(&file->stages, &request, &err);
	if (file->stage_output >= 0) {
		pd_reader_divert(file->reader, file->stage_output);
		return;
	}
	pd_warn("%s: %s", file->name, err.text);
	input->totals->losses.damaged = true;
	close_file(input, false);
}

static void open_next_file(struct pd_input *input)
{
	const char *path = *input->paths++;
	bool standard = !strcmp(path, "-");
	struct open_file *file = &input->file;
	struct stat status = { 0 };

	input->paths_left--;
	*file = (struct open_file){ .name = standard ? "standard input" : path,
				    .stage_output = -1 };
	file->fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	if (file->fd < 0) {
		pd_warn("%s: %m", path);
		input->totals->losses.damaged = true;
		return;
	}
	fstat(file->fd, &status);
	if (S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && !lseek(file->fd, 0, SEEK_CUR)))
		file->path = path;
	pd_widen_pipe(file->fd);
	pd_outlive_interrupt(file->fd);
	file->reader = pd_reader_open(file->fd, file->name, &input->options.reader, input->totals,
				      pd_warn);
	if (S_ISDIR(status.st_mode) && pd_is_recording_folder(path))
		start_stages(input, true);
}

static void refuse_nameless(const struct open_file *file)
{
	pd_die("%s: these samples have no names; give perf script the fields ip and sym",
	       file->name);
}

static void finish_file(struct pd_input *input, bool at_end)
{
	struct open_file *file = &input->file;

	close_file(input, at_end);
	if (file->nameless_samples && !file->named)
		refuse_nameless(file);
	if (file->two_count_lines > 1 && !file->has_single_count &&
	    !input->options.accept_two_counts)
		pd_warn("%s: every line ends in two numbers, and the first is read as part of a "
			"name; pd-flame --diff reads differential stacks",
			file->name);
}

static void check_form(struct pd_input *input, const struct pd_sample *sample)
{
	struct open_file *file = &input->file;

	file->two_count_lines += sample->two_counts;
	file->has_single_count |= !sample->two_counts;
	if (file->named || input->options.accept_raw)
		return;
	file->named = sample->format != PD_FORMAT_SCRIPT || !sample->nameless;
	if (!file->named && ++file->nameless_samples == MAX_NAMELESS_SAMPLES)
		refuse_nameless(file);
}

static void weigh_by_field(struct pd_input *input, struct pd_text_event *event,
			   struct pd_sample *sample)
{
	bool is_default = input->options.weight_is_default;
	pd_weight weight = 0;

	if (!pd_sample_number(sample, input->options.weight_field, &weight)) {
		if (is_default)
			return;
		input->unweighed += sample->count;
		weight = 0;
	}
	/* Stores have no latency, and perf mem report counts each as 1. */
	sample->weight = (weight || !is_default ? weight : PD_WEIGHT_ONE) * sample->count;
	if (sample->weight > PD_WEIGHT_MAX - input->field_weight)
		pd_die("%s:%zu: the total weight passes the limit of 2^64 - 1", input->file.name,
		       sample->line);
	input->field_weight += sample->weight;
	event->unit = input->options.weight_field;
}

/* A sample with no period weighs 1, which must not be added to nanoseconds or cycles. */
static bool has_unit_of(struct pd_input *input, struct pd_text_event *event,
			const struct pd_sample *sample)
{
	bool has_period = sample->weight != sample->count * PD_WEIGHT_ONE &&
			  sample->format != PD_FORMAT_FOLDED;

	if (!(has_period && event->lacks_periods) && !(sample->unweighted && event->has_periods)) {
		event->has_periods |= has_period;
		event->lacks_periods |= sample->unweighted;
		return true;
	}
	if (!input->file.mixes_units)
		pd_warn("%s:%zu: samples %s a period are left out, as those before them have %s; use perf script -F +period throughout, or pd-fold --samples",
			input->file.name, sample->line, has_period ? "with" : "without",
			has_period ? "none" : "one");
	input->file.mixes_units = input->totals->losses.damaged = true;
	return false;
}

static bool take(struct pd_input *input, struct pd_sample *sample)
{
	struct pd_text_event *event;
	bool fits;

	check_form(input, sample);
	if (input->options.one_event &&
	    !pd_event_choice_takes(&input->choice, &input->totals->events, input->file.reader,
				   sample))
		return false;
	event = &input->totals->events.all.items[sample->event_id];
	fits = input->options.accept_mixed_units || has_unit_of(input, event, sample);
	if (event->lacks_periods && pd_unit_is_time(event->unit))
		event->unit = NULL;
	if (!fits)
		return false;
	if (input->options.weight_field)
		weigh_by_field(input, event, sample);
	event->folded |= sample->format == PD_FORMAT_FOLDED;
	event->weight += sample->weight;
	event->samples += sample->count;
	input->samples += sample->count;
	return true;
}

bool pd_input_next(struct pd_input *input, struct pd_sample *sample)
{
	struct pd_error err;

	while (input->file.reader || input->paths_left) {
		int got;

		if (!input->file.reader) {
			open_next_file(input);
			continue;
		}
		got = pd_reader_next(input->file.reader, sample, &err);
		if (got == 1 && take(input, sample))
			return true;
		if (got == PD_AT_RECORDING || got == PD_AT_RAW)
			start_stages(input, got == PD_AT_RECORDING);
		if (got < 0)
			pd_warn("%s", err.text);
		if (got <= 0)
			finish_file(input, got == 0);
	}
	if (input->samples && input->unweighed == input->samples)
		pd_die("no sample has a number in a field '%s' for --weight",
		       input->options.weight_field);
	return false;
}

const char *pd_input_name(const struct pd_input *input)
{
	return input->file.name;
}

int pd_input_close(struct pd_input *input)
{
	int status = input->totals->losses.damaged ? PD_EXIT_TROUBLE : PD_EXIT_DONE;
	bool others =
		pd_event_choice_report(&input->choice, &input->totals->events, input->samples);

	if (input->file.reader)
		close_file(input, false);
	if (input->unweighed)
		pd_warn("%" PRIu64
			" of the samples had a negative number or none for '%s', and weigh 0",
			input->unweighed, input->options.weight_field);
	if (!input->samples && !input->options.accept_empty) {
		if (!others && !status)
			pd_warn("%s: no samples; see whether the command that wrote it failed, or "
				"record for longer",
				input->file.name);
		status = PD_EXIT_TROUBLE;
	}
	free(input->options.decode.items);
	free(input->options.symbolize.items);
	free(input->choice.left_out.items);
	free(input);
	return status;
}
