/* What the CPU knows about a sample, as fields of the sample stream. Each function appends
 * "\tkey=value" pairs. All values are in the host's byte order and bit order. */
#ifndef PD_FIELDS_HARDWARE_H
#define PD_FIELDS_HARDWARE_H

#include "base/buf.h"

/* latency=, from PERF_SAMPLE_WEIGHT; from PERF_SAMPLE_WEIGHT_STRUCT (as one 64-bit word) also
 * instruction_latency= and pipeline_latency=, where they are not 0. */
void pd_add_latency_fields(struct pd_buf *out, uint64_t weight, bool is_struct);

/* access=, level=, snoop=, tlb= and locked=, as far as PERF_SAMPLE_DATA_SRC knows them. */
void pd_add_memory_fields(struct pd_buf *out, uint64_t data_source);

/* branches=, from the 24-byte entries of PERF_SAMPLE_BRANCH_STACK, which need not be aligned. */
void pd_add_branch_field(struct pd_buf *out, const void *entries, size_t count);

#endif
