/* Why a stack lacks its root. pd-record writes these numbers into perf.data, so they are fixed. */
#ifndef PD_UNWIND_CUT_H
#define PD_UNWIND_CUT_H

enum pd_cut {
	PD_CUT_NONE,
	PD_CUT_STACK_COPY,  /* the copy was too small */
	PD_CUT_CHAIN_LIMIT, /* kernel.perf_event_max_stack */
	PD_CUT_NO_FILE,	    /* the outermost frame's binary is missing or another build */
	PD_CUT_NO_RULE,	    /* nothing proves where the outermost frame's caller is */
	PD_CUT_BRANCHES,    /* the CPU keeps no more calls */
	PD_CUT_DEFERRED,    /* the user's part of a deferred chain never came */
	PD_CUT_ABSENT_PAGE, /* the copy stopped at a page of the stack that was not in memory */
	PD_CUT_OTHER_STACK, /* the callers are on another stack than the one copied */
	PD_CUT_NO_FRAME_POINTER, /* there is only a chain, and the outermost frame breaks it */
	PD_CUT_COUNT
};

/* The value of the cut= field. */
static inline const char *pd_cut_name(enum pd_cut cut)
{
	static const char *const names[PD_CUT_COUNT] = { "",	   "stack", "depth",	"file",
							 "unwind", "lbr",   "deferred", "page",
							 "switch", "fp" };

	return names[cut];
}

#endif
