/* Temporary files with no name, in $TMPDIR, for what would not fit in memory. */
#ifndef PD_BASE_SPOOL_H
#define PD_BASE_SPOOL_H

#include "base/error.h"
#include "base/str.h"

/* Returns a descriptor, or -1. */
int pd_spool_create(struct pd_error *err);
/* Describe errno as the failure of such a file, and give -1. */
int pd_spool_failure(struct pd_error *err);

/* Keeps records in such files. All zeroes is empty. */
struct spool {
	PD_VEC(char *) segments;
	size_t used; /* of the last */
};

/* The copy lives until the release. NULL if there is no room for it. */
const char *spool_add(struct spool *spool, struct pd_str record, struct pd_error *err);
/* As pd_source_forget_all. */
void spool_forget(struct spool *spool);
void spool_release(struct spool *spool);

#endif
