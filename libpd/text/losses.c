#include "text/losses.h"

#include <inttypes.h>
#include <stdio.h>

const char *pd_loss_key(enum pd_loss kind)
{
	static const char *const keys[] = { "#lost", "#lost-mappings", "#throttled" };

	return keys[kind];
}

static uint64_t saturated_sum(uint64_t a, uint64_t b)
{
	return a + PD_MIN(b, UINT64_MAX - a);
}

void pd_losses_add(struct pd_losses *losses, enum pd_loss kind, uint64_t count)
{
	losses->counts[kind] = saturated_sum(losses->counts[kind], count);
}

void pd_losses_merge(struct pd_losses *losses, const struct pd_losses *more)
{
	for (enum pd_loss kind = 0; kind < PD_LOSS_KINDS; kind++)
		pd_losses_add(losses, kind, more->counts[kind]);
	losses->kept += more->kept;
	losses->unfinished |= more->unfinished;
	losses->damaged |= more->damaged;
}

static void describe(struct pd_buf *out, const struct pd_losses *losses, enum pd_loss kind)
{
	uint64_t count = losses->counts[kind];

	if (kind == PD_LOST_SAMPLES)
		pd_buf_printf(out, "%" PRIu64 " of %" PRIu64 " samples %s lost while recording",
			      count, saturated_sum(count, losses->kept),
			      count == 1 ? "was" : "were");
	else if (kind == PD_LOST_MAPPINGS)
		pd_buf_printf(out, "%" PRIu64 " mapping %s lost while recording", count,
			      count == 1 ? "record was" : "records were");
	else
		pd_buf_printf(out, "the kernel throttled sampling %" PRIu64 " time%s", count,
			      count == 1 ? "" : "s");
}

void pd_losses_warn(const struct pd_losses *losses, const char *name, pd_warn_fn warn)
{
	static const char *const remedies[] = {
		"; use a larger buffer (-m) or a lower rate",
		", so names may be missing; use a larger buffer (-m)", "; use a lower rate"
	};
	struct pd_buf text = { 0 };

	for (enum pd_loss kind = 0; kind < PD_LOSS_KINDS; kind++) {
		text.len = 0;
		describe(&text, losses, kind);
		if (losses->counts[kind])
			warn("%s: %s%s", name, pd_buf_cstr(&text), remedies[kind]);
	}
	if (losses->unfinished)
		warn("%s: the stream has no #end line, so the profile may be incomplete", name);
	pd_buf_release(&text);
}

struct pd_losses_note pd_losses_note(const struct pd_losses *losses)
{
	struct pd_losses_note note = { "" };
	struct pd_buf text = { 0 };

	for (enum pd_loss kind = 0; kind < PD_LOSS_KINDS; kind++) {
		if (losses->counts[kind]) {
			pd_buf_add_text(&text, "; ");
			describe(&text, losses, kind);
		}
	}
	if (losses->unfinished)
		pd_buf_add_text(&text, "; the stream stops before its end");
	if (losses->damaged)
		pd_buf_add_text(&text, "; part of the input was left out");
	if (text.len)
		snprintf(note.text, sizeof(note.text), "Incomplete:%s", pd_buf_cstr(&text) + 1);
	pd_buf_release(&text);
	return note;
}
