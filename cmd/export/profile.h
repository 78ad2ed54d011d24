/* A whole input in memory, for the formats that list their tables before or after their samples. */
#ifndef EXPORT_PROFILE_H
#define EXPORT_PROFILE_H

#include "profile/stacks.h"
#include "text/events.h"

#define UNKNOWN UINT64_MAX

/* One thread under one name. Folded text has a single one, with no name and no ids. */
struct thread {
	struct pd_str comm; /* plain bytes; empty if unknown */
	uint64_t pid, tid;  /* or UNKNOWN */
	pd_weight weight;
	PD_VEC(uint32_t) samples; /* in the order read */
};

struct sample {
	pd_weight weight;
	uint64_t count; /* of the input's samples */
	uint64_t time;	/* nanoseconds, or UNKNOWN */
	uint32_t stack, event;
	uint32_t cpu; /* or PD_NO_ID */
};

struct event {
	const char *name; /* NULL for input that names none */
	const char *unit; /* NULL if unknown */
	pd_weight weight;
	uint64_t samples;
};

/* All zeroes is empty. Every stack has a frame. */
struct profile {
	bool timeless; /* set this first to sum samples that differ only in their time */

	struct pd_stacks stacks;
	PD_VEC(struct sample) samples;
	PD_VEC(struct thread) threads;
	PD_VEC(struct event) events; /* by id; some may have no samples */
	uint64_t start, end;	     /* the least and greatest time; both 0 if there is none */
	bool timed;		     /* whether any sample was */
	bool fractional;	     /* whether any weight was */

	struct pd_digests thread_ids, sample_ids;
	struct pd_arena arena;
	struct pd_buf text;
};

void profile_add(struct profile *profile, const struct pd_sample *sample);

/* Take the events' names and units, after the last sample. */
void profile_finish(struct profile *profile, const struct pd_events *events);

/* The first event that has samples. There must be one. */
const struct event *profile_first_event(const struct profile *profile);

bool event_is_time(const struct event *event);

/* Split a frame's "file:line". The line is 0 if there is none. */
struct pd_str frame_file(const struct pd_frame *frame, uint64_t *line);

/* A number for the frame's function, whatever its line or mark. A new one gets the old count. */
uint32_t frame_function(const struct pd_frame *frame, struct pd_digests *functions);

void profile_release(struct profile *profile);

#endif
