/* Walks the records of one source in file order, and those inside compressed ones. */
#ifndef PD_PERFDATA_SCANNER_H
#define PD_PERFDATA_SCANNER_H

#include "perfdata/data_file.h"
#include "perfdata/inflate.h"
#include "perfdata/recording.h"

/* Set the first three members, and zero the rest. */
struct pd_scanner {
	struct pd_data_file *source;
	struct pd_recording *recording;
	uint64_t end; /* the offset at which the records should; UINT64_MAX for the source's end */

	uint64_t offset; /* of the latest record, or of the compressed one that held it */
	bool lasting;	 /* its bytes stay in place as long as the source */
	struct pd_inflater inflater;
	bool inflating;
	bool torn;		/* the source ended inside the record at `offset` */
	uint64_t followed_by;	/* so many bytes that the latest record's size omits */
	uint32_t followed_type; /* of that record */
};

/* 1 with the next record, which lives until the next call; 0 at a clean end; -1 with *err set,
 * after which there are no more. Those that describe the recording have been added to it. */
int pd_scanner_next(struct pd_scanner *scanner, struct pd_perf_record *record,
		    struct pd_error *err);

void pd_scanner_release(struct pd_scanner *scanner);

#endif
