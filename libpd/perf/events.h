/* The events of a recording, live or from a file, and the ids by which records name them. */
#ifndef PD_PERF_EVENTS_H
#define PD_PERF_EVENTS_H

#include "base/table.h"
#include "perf/abi.h"

struct pd_perf_event {
	struct perf_event_attr attr; /* in this machine's byte order */
	char *name;		     /* never NULL */
	uint32_t index;		     /* in pd_perf_events.all */
	/* Where the time and the id are, in bytes from the start of a sample and from the end of
	 * any other record; 0 if absent. */
	uint8_t sample_time_at, sample_id_at, time_from_end, id_from_end, sample_id_bytes;
};

/* All zeroes is empty. Events never move. */
struct pd_perf_events {
	PD_VEC(struct pd_perf_event *) all;
	struct pd_map by_id;
	bool swapped; /* the records are in the other byte order */
};

/* The name is copied. Several events need their ids in the same place in a record, which
 * PERF_SAMPLE_IDENTIFIER ensures. */
struct pd_perf_event *pd_perf_events_add(struct pd_perf_events *events,
					 const struct perf_event_attr *attr, const char *name);
/* The id is what PERF_EVENT_IOC_ID gives for one descriptor. A lone event needs none. */
void pd_perf_events_add_id(struct pd_perf_events *events, struct pd_perf_event *event, uint64_t id);
/* NULL for an unknown id. Id 0 means the first event. */
struct pd_perf_event *pd_perf_events_find(const struct pd_perf_events *events, uint64_t id);
void pd_perf_events_release(struct pd_perf_events *events);

void pd_perf_event_rename(struct pd_perf_event *event, struct pd_str name);
/* A dummy only carries side records, and is left out of a stream's header. */
bool pd_perf_event_is_dummy(const struct pd_perf_event *event);
/* That of perf record --off-cpu, whose weights are nanoseconds. */
bool pd_perf_event_is_off_cpu(const struct pd_perf_event *event);

/* One of the attr's bit fields by its number, which reaches those newer than the headers too. */
bool pd_attr_has_flag(const struct perf_event_attr *attr, unsigned flag);

#endif
