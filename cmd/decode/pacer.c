#include "cmd/decode/pacer.h"

#include "cmd/decode/progress.h"

enum {
	LOOK_BYTES = 1 << 20,
	PURGE_BYTES = 32 << 20
};

void pacer_look(struct pacer *pacer)
{
	uint64_t total, done = reader_progress(pacer->reader, &total);

	pacer->next_look = pacer->touched + LOOK_BYTES;
	if (pacer->sorted_total)
		progress_show("sorting", pacer->touched - pacer->sorted_from, pacer->sorted_total);
	else
		progress_show("reading", done, total);
	/* With long rounds or none, pages that are still needed must go too. */
	if (pacer->touched - pacer->last_purge >= PURGE_BYTES) {
		reader_forget(pacer->reader);
		spool_forget(&pacer->spool);
		pacer->last_purge = pacer->touched;
	}
}

void pacer_end_round(struct pacer *pacer)
{
	struct source *main = &pacer->reader->main;

	source_forget_below(main, pacer->round_start);
	if (main->position > pacer->round_start)
		pacer->last_purge = pacer->touched;
	pacer->round_start = main->position;
}

void pacer_end_reading(struct pacer *pacer, uint64_t left)
{
	pacer->sorted_from = pacer->touched;
	pacer->sorted_total = left;
}

void pacer_release(struct pacer *pacer)
{
	progress_clear();
	spool_release(&pacer->spool);
}
