#include "cmd/decode/pacer.h"

#include <inttypes.h>

#include "cmd/decode/progress.h"

enum {
	LOOK_BYTES = 1 << 20,
	/* Rounds give pages back as they go. Where they are long or absent, or samples outstay
	 * them, pages that are still needed must go too. */
	PURGE_BYTES = 32 << 20,
	PURGE_BYTES_WITH_ROUNDS = 256 << 20,
	/* Copies of records past this go to temporary files. */
	BACKLOG_BYTES = 32 << 20,
	BACKLOG_BYTES_WITH_ROUNDS = 256 << 20,
	/* Real records differ in their times, and so take more than a byte each. */
	FREE_COPIES_IN_ROUND = 1 << 21,
};

void pacer_look(struct pacer *pacer)
{
	uint64_t total, done = pd_perfdata_progress(pacer->reader, &total);

	pacer->next_look = pacer->touched + LOOK_BYTES;
	if (pacer->left_to_sort)
		progress_show("sorting", pacer->touched - pacer->end_of_reading,
			      pacer->left_to_sort);
	else
		progress_show("reading", done, total);
	if (pacer->touched - PD_MAX(pacer->last_purge, pacer->last_round) >= PURGE_BYTES ||
	    pacer->touched - pacer->last_purge >= PURGE_BYTES_WITH_ROUNDS) {
		pd_perfdata_forget(pacer->reader);
		spool_forget(&pacer->spool);
		pacer->last_purge = pacer->touched;
	}
}

static int check_density(struct pacer *pacer, struct pd_error *err)
{
	const struct pd_scanner *scanner = &pacer->reader->scanner;
	uint64_t total;

	if (++pacer->copies_in_round <= FREE_COPIES_IN_ROUND || pacer->copies_in_round % 4096 ||
	    pacer->copies_in_round <= pd_perfdata_progress(pacer->reader, &total))
		return 0;
	return pd_fail(err,
		       "%s: by offset %" PRIu64
		       " it has expanded to more records than it has bytes, which is the limit",
		       scanner->source->name, scanner->offset);
}

bool pacer_admit_copy(struct pacer *pacer, const struct pd_resolver *resolver,
		      struct pd_perf_record *record, enum pd_record_life *life)
{
	size_t limit = pacer->last_round ? BACKLOG_BYTES_WITH_ROUNDS : BACKLOG_BYTES;
	struct pd_error err;

	*life = pd_resolver_backlog(resolver) <= limit ? PD_RECORD_FLEETING : PD_RECORD_LASTING;
	if (check_density(pacer, &err) < 0)
		record->bytes = NULL;
	else if (*life == PD_RECORD_LASTING)
		record->bytes = spool_add(&pacer->spool,
					  (struct pd_str){ record->bytes, record->size }, &err);
	if (!record->bytes)
		pd_perfdata_fail(pacer->reader, &err);
	return record->bytes;
}

void pacer_end_round(struct pacer *pacer)
{
	struct pd_source *main = &pacer->reader->main;

	pd_source_forget_below(main, pacer->round_start);
	pacer->round_start = main->position;
	pacer->last_round = pacer->touched;
	pacer->copies_in_round = 0;
}

void pacer_end_reading(struct pacer *pacer, uint64_t left)
{
	pacer->end_of_reading = pacer->touched;
	pacer->left_to_sort = left;
}

void pacer_release(struct pacer *pacer)
{
	progress_clear();
	spool_release(&pacer->spool);
}
