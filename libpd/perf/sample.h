/* A SAMPLE record taken apart. Nothing is copied, so it lives as long as the record. */
#ifndef PD_PERF_SAMPLE_H
#define PD_PERF_SAMPLE_H

#include "perf/record.h"

struct pd_perf_registers {
	uint64_t abi; /* PERF_SAMPLE_REGS_ABI_*; with NONE there are no values */
	uint64_t mask;
	struct pd_words values; /* one for each bit of the mask, lowest first */
};

/* What event->attr.sample_type does not ask for is zero or empty, except that pid, tid and cpu are
 * then -1 and the period is the event's own. */
struct pd_perf_sample {
	const struct pd_perf_event *event;
	uint16_t misc, size; /* of the record */
	int32_t pid, tid, cpu;
	uint64_t ip, time, addr, id, period;
	struct pd_words counters; /* see pd_perf_counter */
	struct pd_words chain;	  /* leaf first, with PERF_CONTEXT_* markers */
	struct pd_str raw;	  /* in the recording's byte order */
	struct pd_words branches; /* see pd_perf_branch */
	struct pd_perf_registers user_registers, interrupt_registers;
	struct pd_str stack; /* the part of the copy that the kernel filled */
	bool stack_full;     /* it filled all of it, so the stack may go on */
	/* With WEIGHT_STRUCT, three numbers: bits 0 to 31, 32 to 47 and 48 to 63. */
	uint64_t weight;
	uint64_t data_source, transaction, physical_address, cgroup;
	uint64_t data_page_size, code_page_size;
};

/* False if the record is too short for what it claims. */
bool pd_perf_parse_sample(const struct pd_perf_event *event, const struct pd_perf_record *record,
			  struct pd_perf_sample *sample);

struct pd_perf_counter {
	uint64_t value; /* a running total */
	uint64_t id;	/* 0 without PERF_FORMAT_ID */
};

size_t pd_perf_counter_count(const struct pd_perf_sample *sample);
struct pd_perf_counter pd_perf_counter(const struct pd_perf_sample *sample, size_t index);

/* The newest branch is the first. */
static inline size_t pd_perf_branch_count(const struct pd_perf_sample *sample)
{
	return sample->branches.count / 3;
}

struct perf_branch_entry pd_perf_branch(const struct pd_perf_sample *sample, size_t index);

#endif
