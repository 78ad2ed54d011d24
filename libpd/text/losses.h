/* What a profile lacks. Every command reports it in these words, and every output carries it. */
#ifndef PD_TEXT_LOSSES_H
#define PD_TEXT_LOSSES_H

#include "base/buf.h"
#include "base/error.h"

/* Each has a metadata line in the sample stream. */
enum pd_loss {
	PD_LOST_SAMPLES,
	PD_LOST_MAPPINGS, /* records of mappings, forks and command names */
	PD_THROTTLED,
	PD_LOSS_KINDS
};

/* All zeroes is a whole profile. */
struct pd_losses {
	uint64_t counts[PD_LOSS_KINDS];
	uint64_t kept;	 /* the samples that were not lost */
	bool unfinished; /* a stream has no #end line */
	bool damaged;	 /* a line or a file could not be read */
};

/* The line by which a filter counts the samples that it dropped, so that they count as kept. */
#define PD_FILTERED_KEY "#filtered"

/* "#lost", "#lost-mappings" or "#throttled". */
const char *pd_loss_key(enum pd_loss kind);

/* Counts stop at 2^64 - 1. */
void pd_losses_add(struct pd_losses *losses, enum pd_loss kind, uint64_t count);
void pd_losses_merge(struct pd_losses *losses, const struct pd_losses *more);

/* One message for each loss, with its remedy. Damage was reported where it was found. */
void pd_losses_warn(const struct pd_losses *losses, const char *name, pd_warn_fn warn);

/* "Incomplete: 900 of 1000 samples were lost while recording", or "" if nothing is missing. It is
 * plain ASCII, which no output format needs to escape. */
struct pd_losses_note {
	char text[320];
} pd_losses_note(const struct pd_losses *losses);

#endif
