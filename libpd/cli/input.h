/* A command's text input: its file operands one after another, or standard input. This is
 * text/reader.h with the conventions of a command around it. It reports faults and skipped lines,
 * picks the event, runs the stages that perf.data or a raw stream still needs, and outlives the
 * first Ctrl-C on a pipe. */
#ifndef PD_CLI_INPUT_H
#define PD_CLI_INPUT_H

#include "cli/stages.h"
#include "text/reader.h"

struct pd_input_options {
	struct pd_reader_options reader;
	/* Give the samples of one event only: `event`, or if that is NULL the first in the header,
	 * else the first seen. pd_input_close names those left out. */
	bool one_event;
	const char *event;
	/* Weigh each sample by this field, which becomes the unit. NULL and "period" keep the
	 * periods. */
	const char *weight_field;
	/* That field is only a default: a sample without it keeps its period, and 0 counts as 1. */
	bool weight_is_default;
	/* Raw frames will do, so pd-symbolize is not run. */
	bool accept_raw;
	/* The samples' times, order and CPUs are not used, so pd-decode may sum equal ones. */
	bool sums_only;
	struct pd_arguments decode, symbolize; /* pd_input_close frees the arrays */
	/* No weights are summed. Otherwise samples of one event must all have periods, or all lack
	 * them. */
	bool accept_mixed_units;
	/* No samples is no fault. Otherwise pd_input_close says so and returns 2. */
	bool accept_empty;
	/* The command looks at sample.two_counts. Otherwise a differential file earns a warning. */
	bool accept_two_counts;
};

struct pd_input;

/* With no paths, or for "-", reads standard input; with no paths at a terminal, perf.data. Files
 * are opened as they are reached. The totals are the caller's, and grow as samples are read;
 * sample.event_id indexes their events. */
struct pd_input *pd_input_open(char *const *paths, int count, const struct pd_input_options *opt,
			       struct pd_totals *totals);

/* The next sample, valid until the next call; false at the end of the last file. */
bool pd_input_next(struct pd_input *input, struct pd_sample *sample);

/* Whether the path is a folder that holds one recording, as perf record --threads writes. */
bool pd_is_recording_folder(const char *path);

/* The file being read, for messages: "standard input" for that. */
const char *pd_input_name(const struct pd_input *input);

/* 0, or 2 if anything was reported as damaged, missing or skipped. The command should still write
 * what it has, then exit with this status. */
int pd_input_close(struct pd_input *input);

#endif
