/* Writes records as the kernel would. Each function appends. */
#ifndef PD_PERF_COMPOSE_H
#define PD_PERF_COMPOSE_H

#include "base/buf.h"
#include "perf/sample.h"

/* How every record but a sample ends, given COMMON_SAMPLE_TYPE. */
struct trailer {
	int32_t pid, tid;
	uint64_t time;
	int32_t cpu, reserved;
	uint64_t id;
};

/* The start of an MMAP2 record, which the path follows. */
struct mmap2_head {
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

static inline void compose_u64(struct pd_buf *out, uint64_t value)
{
	pd_buf_add(out, &value, sizeof(value));
}

static inline void compose_u32(struct pd_buf *out, uint32_t value)
{
	pd_buf_add(out, &value, sizeof(value));
}

/* Zeroes, until what follows `start` is a multiple of 8 bytes. */
void compose_padding(struct pd_buf *out, size_t start);
/* With a NUL, and padded likewise. */
void compose_text(struct pd_buf *out, struct pd_str text);

/* Returns where the record starts, for compose_end, which pads it and fills in its size. */
size_t compose_begin(struct pd_buf *out, uint32_t type, uint16_t misc);
void compose_end(struct pd_buf *out, size_t start);
/* For the kernel's types. Time 0 makes a record take effect at once. */
void compose_end_with(struct pd_buf *out, size_t start, struct trailer trailer);

struct pd_build_id;

/* Makes no change for an unknown id. */
void compose_set_build_id(struct mmap2_head *head, const struct pd_build_id *id);
/* The head needs no type or size. */
void compose_mmap2(struct pd_buf *out, const struct mmap2_head *head, struct pd_str path);
void compose_lost(struct pd_buf *out, uint64_t count, struct trailer trailer);
void compose_round(struct pd_buf *out);

/* The fields that sample->event asks for, among those that pd-record uses, bar PERF_SAMPLE_READ. */
void compose_sample(struct pd_buf *out, const struct pd_perf_sample *sample);

/* The field PERF_SAMPLE_STACK_USER, without the room that the kernel left unfilled. */
void compose_stack(struct pd_buf *out, const struct pd_perf_sample *sample);

#endif
