/* The stretches of machine code that a function's samples fell in. One short name may stand for
 * several overloads, and an inlined function lies in each of its callers. */
#ifndef ANNOTATE_ROUTINE_H
#define ANNOTATE_ROUTINE_H

#include "cmd/annotate/binary.h"

struct routine {
	struct binary *binary; /* if it has no code, the lines are those of the stream */
	uint64_t start, end;
	const char *symbol; /* NULL if the file has none here */
	bool is_whole;	    /* the unwind tables then gave the bounds; else the samples did */
	uint32_t holder;    /* the function that the profile calls it */
	double heat;	    /* of the samples that were asked for */
};

struct routines {
	struct routine *items;
	size_t count, capacity;
	bool lines_will_do; /* set this to accept samples that have source lines but no code */
};

/* Add the function's routines. Returns -1 if the code of some of its samples cannot be had. */
int routines_find(struct routines *routines, struct binaries *binaries, const struct hits *hits,
		  uint32_t function, struct pd_error *err);

/* Hottest first. */
void routines_sort(struct routines *routines);

#endif
