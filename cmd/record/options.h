/* pd-record's command line. */
#ifndef PD_RECORD_OPTIONS_H
#define PD_RECORD_OPTIONS_H

#include "elf/search.h"
#include "event/event.h"
#include "sampling/target.h"

enum call_graph {
	CALL_GRAPH_UNSET, /* auto, but none for tracepoints */
	CALL_GRAPH_AUTO,
	CALL_GRAPH_FP,
	CALL_GRAPH_DWARF,
	CALL_GRAPH_LBR,
	CALL_GRAPH_NONE,
};

enum blocked_time {
	BLOCKED_IGNORED,
	BLOCKED_OFF_CPU,
	BLOCKED_WALL,
};

struct options {
	struct pd_target target;
	char **workload; /* NULL if there is none */
	bool no_inherit;

	struct pd_event_list events;
	uint64_t frequency, period; /* 0 if not given */
	enum call_graph call_graph;
	uint32_t stack_bytes; /* to copy with each sample; 0 for as much as suits the rate */
	uint16_t most_frames; /* for the kernel to walk; 0 for its limit */
	bool data_addresses, memory, branches;
	enum blocked_time blocked;
	size_t switch_event; /* for those: the index of context-switches; for --wall a clock follows
			      */

	const char *output; /* NULL for the sample stream */
	bool compress;
	uint64_t most_output, most_backlog, ring_bytes; /* the first and last may be 0 */
	struct pd_search search;
	bool quiet, verbose;

	char **argv; /* the whole command line */
};

/* Exits on a mistake. */
void options_parse(struct options *opt, int argc, char **argv);

/* Whether the recording goes to standard output. */
bool options_use_stdout(const struct options *opt);

/* Whether new threads and children take on the events. As in perf, not with -t alone. */
bool options_inherit(const struct options *opt);

#endif
