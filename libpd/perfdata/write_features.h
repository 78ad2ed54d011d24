/* The optional sections of a perf.data, which describe the machine and the recording. */
#ifndef PD_PERFDATA_WRITE_FEATURES_H
#define PD_PERFDATA_WRITE_FEATURES_H

#include "cmd/record/data_records.h"
#include "perf/file.h"

#define DATA_COMPRESSION_LEVEL 1
#define DATA_LAST_FEATURE PD_FEATURE_PMU_CAPS

/* Append the contents of a feature's section; nothing if this recording has none. */
void data_add_feature(struct pd_buf *out, enum pd_perf_feature feature, const struct plan *plan,
		      const struct data_summary *summary);

/* An attr at the size that every perf since 5.13 can read. */
void data_add_attr(struct pd_buf *out, const struct pd_perf_event *event);

#endif
