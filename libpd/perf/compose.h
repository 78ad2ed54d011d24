/* Writes records as the kernel would. Each function appends. */
#ifndef PD_PERF_COMPOSE_H
#define PD_PERF_COMPOSE_H

#include "base/buf.h"
#include "perf/sample.h"

/* Every event that pd opens asks for these. */
#define PD_COMMON_SAMPLE_TYPE                                                                      \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_CPU)

/* How every record but a sample ends, given PD_COMMON_SAMPLE_TYPE. */
struct pd_sample_id {
	int32_t pid, tid;
	uint64_t time;
	int32_t cpu, reserved;
	uint64_t id;
};

/* The start of an MMAP2 record, which the path follows. */
struct pd_mmap2_head {
	struct perf_event_header header;
	int32_t pid, tid;
	uint64_t start, length, offset;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		} file;
		struct { /* with PERF_RECORD_MISC_MMAP_BUILD_ID */
			uint8_t len, reserved[3], bytes[PD_BUILD_ID_BYTES];
		} build_id;
	};
	uint32_t protection, flags;
};

static inline void pd_compose_u64(struct pd_buf *out, uint64_t value)
{
	pd_buf_add(out, &value, sizeof(value));
}

static inline void pd_compose_u32(struct pd_buf *out, uint32_t value)
{
	pd_buf_add(out, &value, sizeof(value));
}

/* Zeroes, until what follows `start` is a multiple of 8 bytes. */
void pd_compose_padding(struct pd_buf *out, size_t start);
/* With a NUL, and padded likewise. */
void pd_compose_text(struct pd_buf *out, struct pd_str text);

/* Returns where the record starts, for pd_compose_end, which pads it and fills in its size. */
size_t pd_compose_begin(struct pd_buf *out, uint32_t type, uint16_t misc);
void pd_compose_end(struct pd_buf *out, size_t start);
/* For the kernel's types. Time 0 makes a record take effect at once. */
void pd_compose_end_with(struct pd_buf *out, size_t start, struct pd_sample_id sample_id);

/* Makes no change for an empty id. */
void pd_compose_set_build_id(struct pd_mmap2_head *head, const uint8_t *id, size_t len);
/* The head needs no type or size. */
void pd_compose_mmap2(struct pd_buf *out, const struct pd_mmap2_head *head, struct pd_str path,
		      uint64_t time);
void pd_compose_lost(struct pd_buf *out, uint64_t count, bool of_mappings,
		     struct pd_sample_id sample_id);
void pd_compose_cgroup(struct pd_buf *out, uint64_t id, const char *path, uint64_t time);
void pd_compose_round(struct pd_buf *out);

/* The fields that sample->event asks for, among those that pd-record uses, bar PERF_SAMPLE_READ. */
void pd_compose_sample(struct pd_buf *out, const struct pd_perf_sample *sample);

/* The least room for a stack copy. Readers take one that fills its room to be cut short. */
static inline size_t pd_stack_room(const struct pd_perf_sample *sample)
{
	return sample->stack_full || !sample->stack.len ? sample->stack.len
							: sample->stack.len / 8 * 8 + 8;
}

/* Given PD_COMMON_SAMPLE_TYPE. */
static inline int32_t pd_composed_sample_pid(const struct pd_perf_record *record)
{
	return (int32_t)pd_load_u32(
		record->bytes + sizeof(struct perf_event_header) + 2 * sizeof(uint64_t), false);
}

/* The time of a record that ends in a struct pd_sample_id. */
static inline uint64_t pd_composed_time(const struct pd_perf_record *record)
{
	return pd_load_u64(record->bytes + record->size - sizeof(struct pd_sample_id) +
				   offsetof(struct pd_sample_id, time),
			   false);
}

#endif
