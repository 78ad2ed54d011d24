/* Buffers of records that the resolver still points into. Lending a batch saves copying its stacks
 * once more, which would be a quarter of the recorder's work. */
#ifndef PD_RECORD_LOANS_H
#define PD_RECORD_LOANS_H

#include "base/buf.h"

struct loan {
	struct pd_buf records;
	uint64_t due; /* the round by which they have all been delivered */
};

/* All zeroes is empty. */
struct loans {
	PD_VEC(struct loan) all; /* oldest first */
	uint64_t round;
};

/* Keep a buffer whose records have all been given to the resolver, and leave a free one in its
 * place. */
void loans_exchange(struct loans *loans, struct pd_buf *records);

/* Call it after each pd_resolver_end_round. */
void loans_end_round(struct loans *loans);

void loans_release(struct loans *loans);

#endif
