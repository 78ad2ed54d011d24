/* The kernel's perf ABI, with what is newer than the oldest headers that pd builds with (6.1). */
#ifndef PD_PERF_ABI_H
#define PD_PERF_ABI_H

#include <linux/perf_event.h>
#include <stdint.h>

enum {
	PD_RECORD_CALLCHAIN_DEFERRED = 22,
	PD_SAMPLE_BRANCH_COUNTERS = 1 << 19, /* in branch_sample_type */
	PD_LONGEST_RECORD = UINT16_MAX,
	PD_BUILD_ID_BYTES = 20, /* the most that a record has room for */
	PD_ATTR_FLAGS_AT = 40,	/* the word of bit fields in an attr */
};

/* In a call chain: the next word is a cookie, and a later record has the user's part. */
#define PD_CONTEXT_USER_DEFERRED ((uint64_t)-640)

#endif
