/* Keeps a recording from filling memory as it is read, and shows how far that has got. */
#ifndef PD_DECODE_PACER_H
#define PD_DECODE_PACER_H

#include "base/spool.h"
#include "perfdata/reader.h"
#include "resolve/resolver.h"

/* Set the reader, and zero the rest. */
struct pacer {
	struct pd_perfdata *reader;
	struct spool spool;
	/* The bytes of records, counted when they are read and again when they are decoded; and
	 * that count at certain moments. */
	uint64_t touched, next_look, last_purge, last_round, end_of_reading;
	uint64_t left_to_sort; /* at the end of reading */
	size_t round_start;    /* in the main source */
	uint64_t copies_in_round;
};

void pacer_look(struct pacer *pacer);

static inline void pacer_touch(struct pacer *pacer, size_t bytes)
{
	pacer->touched += bytes;
	if (pacer->touched >= pacer->next_look)
		pacer_look(pacer);
}

bool pacer_admit_copy(struct pacer *pacer, const struct pd_resolver *resolver,
		      struct pd_perf_record *record, enum pd_record_life *life);

/* Ready the latest record for the resolver, which may move it to a temporary file. False, with the
 * reader failed, if there is no room for it. */
static inline bool pacer_admit(struct pacer *pacer, const struct pd_resolver *resolver,
			       struct pd_perf_record *record, enum pd_record_life *life)
{
	*life = PD_RECORD_LASTING;
	return pacer->reader->scanner.lasting || pacer_admit_copy(pacer, resolver, record, life);
}

/* All that came before the round that has just ended has been decoded. */
void pacer_end_round(struct pacer *pacer);
/* All is read, and about so many bytes are still to be decoded. */
void pacer_end_reading(struct pacer *pacer, uint64_t left);
void pacer_release(struct pacer *pacer);

#endif
