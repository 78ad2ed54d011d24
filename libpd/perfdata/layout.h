/* The header of a perf.data, and for the file form the sections that it points to. */
#ifndef PD_PERFDATA_LAYOUT_H
#define PD_PERFDATA_LAYOUT_H

#include "perfdata/data_file.h"
#include "perfdata/recording.h"

struct pd_layout {
	bool is_pipe;
	uint64_t data_start, data_end; /* the end is UINT64_MAX if only the file's own end tells */
	struct pd_str preamble;	       /* records that stand in for missing features; or empty */
	bool unfinished;	       /* its recorder did not live to complete it */
	bool features_cut;	       /* the file ends among its features */
};

/* Leaves the source at the first record, with the events and features of the file form in the
 * recording. That form is spooled if it comes as a stream. */
int pd_layout_read(struct pd_layout *layout, struct pd_data_file *source,
		   struct pd_recording *recording, struct pd_error *err);

#endif
