/* Samples of perf script text: a header line, then a line for each frame, leaf first. Only the
 * reader uses this. */
#ifndef PD_TEXT_SCRIPT_SAMPLES_H
#define PD_TEXT_SCRIPT_SAMPLES_H

#include "text/lines.h"
#include "text/sample.h"
#include "text/script/stacks.h"

/* Zero it, then set stacks.style. */
struct pd_script {
	struct pd_script_stacks stacks;

	/* The sample being read. Its lines stay unconsumed until it is whole. */
	size_t bytes, line_count;
	bool is_sample, unweighted, is_tracepoint;
	bool stands_alone; /* its header has the form of a sample with no call chain */
	bool has_chains;   /* some sample had a call chain */
	uint64_t lost;	   /* samples, by the PERF_RECORD_LOST that was read last */
	pd_weight weight;
	struct pd_buf columns, own_frame;
};

/* Whether the first unconsumed line starts a sample of perf script text. To be sure, it must have
 * a time or an event. */
bool pd_script_recognize(struct pd_lines *lines, bool only_if_sure);
/* Whether that line, which starts with '#', is a sample of a thread whose name does too. */
bool pd_script_is_no_comment(struct pd_lines *lines);

/* Read on from the first unconsumed line, which is neither blank nor a comment. Gives 1 for a
 * sample, 0 for another record such as a mapping, or -1 having passed over sample->line. A sample
 * may still be under way after that. */
int pd_script_read(struct pd_script *script, struct pd_lines *lines, struct pd_sample *sample,
		   struct pd_error *err);

void pd_script_release(struct pd_script *script);

#endif
