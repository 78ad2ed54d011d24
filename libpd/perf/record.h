/* The kernel's records, other than samples. Parsers copy nothing: strings point into the record and
 * need not end in a NUL. Each returns false if the record is too short for what it claims. */
#ifndef PD_PERF_RECORD_H
#define PD_PERF_RECORD_H

#include "perf/cursor.h"
#include "perf/events.h"

struct pd_perf_record {
	const char *bytes; /* all `size` of them, from the header on; of any alignment */
	uint32_t type;
	uint16_t misc, size;
	bool swapped;
};

/* Reads the 8-byte header. The caller checks that size is at least that, and is all there. */
static inline struct pd_perf_record pd_perf_record_at(const void *start, bool swapped)
{
	const char *bytes = start;

	return (struct pd_perf_record){ bytes, pd_load_u32(bytes, swapped),
					pd_load_u16(bytes + 4, swapped),
					pd_load_u16(bytes + 6, swapped), swapped };
}

/* What follows the header. */
static inline struct pd_cursor pd_perf_record_body(const struct pd_perf_record *record)
{
	return (struct pd_cursor){ record->bytes + sizeof(struct perf_event_header),
				   record->bytes + record->size, record->swapped, false };
}

/* The event that a kernel record belongs to. A sample with an unknown id has none; any other
 * record falls to the first event, if there is one. */
const struct pd_perf_event *pd_perf_record_event(const struct pd_perf_events *events,
						 const struct pd_perf_record *record);
/* 0 if the record has no time. */
uint64_t pd_perf_record_time(const struct pd_perf_event *event,
			     const struct pd_perf_record *record);

/* Where and when a record was made. What the event does not ask for is -1, or 0 for the time. */
struct pd_perf_origin {
	uint64_t time;
	int32_t pid, tid, cpu;
};

/* From the sample_id of a record that is not a sample. */
struct pd_perf_origin pd_perf_record_origin(const struct pd_perf_event *event,
					    const struct pd_perf_record *record);

/* The path of the kernel's own mapping starts with this. */
#define PD_KERNEL_PATH "[kernel.kallsyms]"

/* MMAP and MMAP2. */
struct pd_perf_mmap {
	int32_t pid, tid;
	uint64_t start, length, offset;
	uint64_t device, inode, generation; /* 0 if not given; the device as makedev() makes it */
	struct pd_str build_id;		    /* bytes; empty if not given */
	struct pd_str path;
	bool executable;
};

struct pd_perf_comm {
	int32_t pid, tid;
	struct pd_str name;
	bool exec;
};

/* FORK and EXIT. */
struct pd_perf_task {
	int32_t pid, parent_pid, tid, parent_tid;
};

struct pd_perf_ksymbol {
	uint64_t start, length;
	struct pd_str name;
	bool bpf, removed;
};

/* The user's part of the call chains that ended in this cookie. */
struct pd_perf_deferred {
	uint64_t cookie;
	struct pd_words chain;
};

bool pd_perf_parse_mmap(const struct pd_perf_record *record, struct pd_perf_mmap *mmap);
bool pd_perf_parse_comm(const struct pd_perf_record *record, struct pd_perf_comm *comm);
bool pd_perf_parse_task(const struct pd_perf_record *record, struct pd_perf_task *task);
bool pd_perf_parse_ksymbol(const struct pd_perf_record *record, struct pd_perf_ksymbol *symbol);
bool pd_perf_parse_deferred(const struct pd_perf_record *record, struct pd_perf_deferred *deferred);
/* LOST and LOST_SAMPLES. */
bool pd_perf_parse_lost(const struct pd_perf_record *record, uint64_t *count);

/* pd-record puts this id in a LOST record that counts records of tasks and mappings, not samples.
 * One with a count of 0 marks where the loss began: mappings made before it may be out of date.
 */
#define PD_LOST_MAPPINGS_ID UINT64_MAX

static inline bool pd_perf_lost_mappings(const struct pd_perf_record *record)
{
	struct pd_cursor body = pd_perf_record_body(record);

	return record->type == PERF_RECORD_LOST && pd_take_u64(&body) == PD_LOST_MAPPINGS_ID;
}

#endif
