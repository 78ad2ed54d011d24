/* A routine's instructions, with their source lines and their weights. */
#ifndef ANNOTATE_LISTING_H
#define ANNOTATE_LISTING_H

#include "cmd/annotate/routine.h"

struct instruction {
	uint64_t address;
	const char *text;
	uint64_t jumps_to; /* within the routine, if is_jump */
	bool is_jump, is_target;
	uint32_t file; /* among the listing's files, unless line is 0 */
	int line;
};

struct count {
	pd_weight weight;
	uint64_t samples;
};

struct listing {
	const struct routine *routine;
	const struct hits *hits;
	struct pd_buf name;
	PD_VEC(struct instruction) instructions; /* by address */
	struct pd_strings files;
	struct count *counts; /* for each instruction, one for each of the hits' columns */
	struct count *totals; /* likewise, for the whole routine */
	struct pd_arena texts;
};

static inline struct count *listing_counts(const struct listing *listing, size_t instruction)
{
	return &listing->counts[instruction * listing->hits->columns.count];
}

/* Once the instructions are there: find their lines and targets, and give each hit to one. */
void listing_annotate(struct listing *listing, struct binaries *binaries);

/* Instead: take the lines that pd-symbolize --lines gave the routine's function, with a stand-in
 * for an instruction at each hit. */
void listing_from_stream(struct listing *listing, struct binaries *binaries);

/* Which of so many rows, each with a count for each column, lie near a hot one. The caller frees
 * the result. */
bool *listing_find_hot(const struct listing *listing, const struct count *counts, size_t rows,
		       size_t context);

void listing_release(struct listing *listing);

#endif
