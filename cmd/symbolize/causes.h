/* What to tell the user about each reason for a missing name or root. */
#ifndef SYMBOLIZE_CAUSES_H
#define SYMBOLIZE_CAUSES_H

#include "symbols/lookup.h"
#include "text/sample.h"
#include "unwind/cut.h"

enum {
	CAUSE_COUNT = PD_ROOTLESS + PD_CUT_COUNT
};

struct cause_text {
	const char *name, *fix;
};

const struct cause_text *cause_text(enum pd_outcome cause);

/* From the value of a cut= field. */
enum pd_outcome cause_of_cut(struct pd_str word);

/* The cause whose fix suits the runtime of the sample's process. */
enum pd_outcome cause_for_runtime(enum pd_outcome cause, const struct pd_sample *sample);

/* Whether the object lacks only some names, as a stripped library does those it keeps to itself. */
static inline bool is_partial(enum pd_outcome cause)
{
	return cause < PD_STRIPPED;
}

#endif
