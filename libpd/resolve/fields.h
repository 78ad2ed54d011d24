/* The named fields of a sample's line. */
#ifndef PD_RESOLVE_FIELDS_H
#define PD_RESOLVE_FIELDS_H

#include "resolve/stack.h"

/* Append "\tkey=value" for what the sample holds besides its stack, and for what pd-symbolize needs
 * to name the frames. The builder has just made that stack. */
void pd_add_sample_fields(struct pd_buf *out, const struct pd_perf_sample *sample,
			  const struct pd_stack_builder *builder);
/* Likewise those that pd-symbolize needs for its [jit] frames. */
void pd_add_jit_fields(struct pd_buf *out, const struct perf_event_attr *attr,
		       const struct pd_stack_builder *builder);

#endif
