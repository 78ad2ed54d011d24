/* What a tracepoint's numbers mean, from the "print fmt" line of its format. That line is C, and
 * may be hostile, so only a few plain forms are understood and nothing is run. */
#ifndef PD_FIELDS_MEANINGS_H
#define PD_FIELDS_MEANINGS_H

#include "base/buf.h"

struct pd_tracepoint;

struct pd_label {
	uint64_t value;
	struct pd_str text;
};

/* All zeroes is a number with no meaning. The texts lie in the tracepoint's print format. */
struct pd_meaning {
	enum {
		PD_MEANS_NOTHING,
		PD_MEANS_CHOICE,
		PD_MEANS_FLAGS,
		PD_MEANS_CODE, /* an address in the kernel */
		PD_MEANS_SYSTEM_CALL
	} kind;
	uint64_t mask; /* of the bits that the labels are for */
	PD_VEC(struct pd_label) labels;
	struct pd_str separator, none;
	struct pd_label suffix; /* added if any of its bits is set, as the + of R+ */
};

/* Set the meanings of the arguments from tracepoint->print_format. */
void pd_find_meanings(struct pd_tracepoint *tracepoint);

/* Append the labels of a choice or of flags, escaped; nothing if the number has none. `bits` has
 * those that the number is made of. */
void pd_add_labels(struct pd_buf *out, const struct pd_meaning *meaning, uint64_t number,
		   uint64_t bits);

#endif
