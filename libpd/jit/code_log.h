/* What code a JIT compiler put where, and when, as far as that is known. */
#ifndef PD_JIT_CODE_LOG_H
#define PD_JIT_CODE_LOG_H

#include "base/buf.h"
#include "base/table.h"

#define PD_UNKNOWN_TIME UINT64_MAX

/* The earliest and the latest time at which something may have happened. */
struct pd_interval {
	uint64_t from, by;
};

#define PD_ANY_TIME ((struct pd_interval){ 0, PD_UNKNOWN_TIME })

enum pd_jit_match {
	PD_JIT_ABSENT,
	PD_JIT_FOUND,
	PD_JIT_AMBIGUOUS /* several functions had the address, and the time does not tell which */
};

/* All zeroes is empty. */
struct pd_code_log {
	struct pd_strings names;
	struct pd_map blocks;
	uint64_t sizes_in_use; /* bit N for blocks of 2^N bytes */
	size_t count;
	struct pd_buf scratch;
};

/* Add code in the order in which it was logged. V8's names lose the mark of their tier. */
void pd_code_log_add(struct pd_code_log *log, uint64_t start, uint64_t size,
		     struct pd_interval logged, struct pd_str name);

/* The name that an address had at a time, or at every time for PD_UNKNOWN_TIME. It lives as long as
 * the log. */
enum pd_jit_match pd_code_log_find(const struct pd_code_log *log, uint64_t address, uint64_t time,
				   struct pd_str *name);

void pd_code_log_release(struct pd_code_log *log);

#endif
