#include "cli/input.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/event_choice.h"
#include "cli/options.h"
#include "cli/output.h"
#include "text/frame.h"

enum {
	/* A stream has not met pd-symbolize if so many samples show no trace of it. */
	MAX_RAW_SAMPLES = 1000
};

struct pd_input {
	struct pd_input_options options;
	char *const *paths;
	int paths_left;
	struct pd_totals *totals;
	struct pd_event_choice choice;
	uint64_t samples;

	struct open_file {
		struct pd_reader *reader;
		const char *name;
		int fd;
		size_t raw_samples, two_count_lines;
		bool named, has_single_count, is_script, mixes_units;
	} file;
};

struct pd_input *pd_input_open(char *const *paths, int count, const struct pd_input_options *opt,
			       struct pd_totals *totals)
{
	static char *const standard_input[] = { "-" };
	struct pd_input *input = pd_alloc(1, sizeof(*input));

	if (!count && isatty(STDIN_FILENO))
		pd_usage_error("no input; name a file or pipe a profile in");
	input->options = *opt;
	input->totals = totals;
	input->paths = count ? paths : standard_input;
	input->paths_left = count ? count : 1;
	input->choice.wanted = opt->event;
	input->file.name = "standard input";
	return input;
}

static void open_next_file(struct pd_input *input)
{
	const char *path = *input->paths++;
	bool standard = !strcmp(path, "-");
	struct open_file *file = &input->file;

	input->paths_left--;
	*file = (struct open_file){ .name = standard ? "standard input" : path };
	file->fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	if (file->fd < 0) {
		pd_warn("%s: %m", path);
		input->totals->losses.damaged = true;
		return;
	}
	pd_widen_pipe(file->fd);
	pd_outlive_interrupt(file->fd);
	file->reader = pd_reader_open(file->fd, file->name, &input->options.reader, input->totals,
				      pd_warn);
}

static void close_file(struct open_file *file)
{
	pd_reader_close(file->reader);
	file->reader = NULL;
	if (file->fd != STDIN_FILENO)
		close(file->fd);
}

static void refuse_raw_stream(const struct open_file *file)
{
	if (file->is_script)
		pd_die("%s: these samples have no names; give perf script the fields ip and sym",
		       file->name);
	pd_die("%s: these samples have addresses, not names; pass them through pd-symbolize first",
	       file->name);
}

static void finish_file(struct pd_input *input)
{
	struct open_file *file = &input->file;

	close_file(file);
	if (file->raw_samples && !file->named)
		refuse_raw_stream(file);
	if (file->two_count_lines > 1 && !file->has_single_count &&
	    !input->options.accept_two_counts)
		pd_warn("%s: every line ends in two numbers, and the first is read as part of a "
			"name; pd-flame --diff reads differential stacks",
			file->name);
}

static bool is_named(const struct pd_sample *sample)
{
	const char *last = memrchr(sample->stack.ptr, ';', sample->stack.len);
	struct pd_str leaf = sample->stack, ip;
	struct pd_raw_frame raw;

	if (last)
		leaf = pd_str_between(last + 1, leaf.ptr + leaf.len);
	return memchr(sample->stack.ptr, '`', sample->stack.len) ||
	       pd_sample_field(sample, "ip", &ip) || !pd_raw_frame_parse(leaf, &raw);
}

static void check_stage(struct pd_input *input, const struct pd_sample *sample)
{
	struct open_file *file = &input->file;

	file->two_count_lines += sample->two_counts;
	file->has_single_count |= !sample->two_counts;
	if (file->named || input->options.accept_raw)
		return;
	file->is_script = sample->format == PD_FORMAT_SCRIPT;
	file->named = file->is_script ? !sample->nameless
				      : sample->format == PD_FORMAT_FOLDED || is_named(sample);
	if (!file->named && ++file->raw_samples == MAX_RAW_SAMPLES)
		refuse_raw_stream(file);
}

/* A sample with no period weighs 1, which must not be added to nanoseconds or cycles. */
static bool has_unit_of(struct pd_input *input, struct pd_text_event *event,
			const struct pd_sample *sample)
{
	bool has_period = sample->weight != PD_WEIGHT_ONE && sample->format != PD_FORMAT_FOLDED;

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

	check_stage(input, sample);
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
	event->folded |= sample->format == PD_FORMAT_FOLDED;
	event->weight += sample->weight;
	event->samples++;
	input->samples++;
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
		if (got > 0 && take(input, sample))
			return true;
		if (got < 0)
			pd_warn("%s", err.text);
		if (got <= 0)
			finish_file(input);
	}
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
		close_file(&input->file);
	if (!input->samples && !input->options.accept_empty) {
		if (!others && !status)
			pd_warn("%s: no samples; see whether the command that wrote it failed, or "
				"record for longer",
				input->file.name);
		status = PD_EXIT_TROUBLE;
	}
	free(input->choice.left_out.items);
	free(input);
	return status;
}
