/* Keeps a mapped recording from filling memory as it is read, and shows how far that has got. */
#ifndef PD_DECODE_PACER_H
#define PD_DECODE_PACER_H

#include "cmd/decode/reader.h"
#include "cmd/decode/spool.h"

/* Set the reader, and zero the rest. */
struct pacer {
	struct reader *reader;
	struct spool spool;
	uint64_t touched;    /* bytes of records, counted when read and again when decoded */
	uint64_t next_look;  /* in those */
	uint64_t last_purge; /* likewise */
	size_t round_start;  /* in the main source */
	uint64_t sorted_from, sorted_total; /* once all is read: touched then, and what is left */
};

void pacer_look(struct pacer *pacer);

static inline void pacer_touch(struct pacer *pacer, size_t bytes)
{
	pacer->touched += bytes;
	if (pacer->touched >= pacer->next_look)
		pacer_look(pacer);
}

/* All that came before the round that has just ended has been decoded. */
void pacer_end_round(struct pacer *pacer);
/* All is read, and about so many bytes are still to be decoded. */
void pacer_end_reading(struct pacer *pacer, uint64_t left);
void pacer_release(struct pacer *pacer);

#endif
