#include "missing.h"

#include "base/display.h"
#include "causes.h"
#include "cli/output.h"
#include "text/escape.h"

enum {
	TOLERATED_PERCENT = 1
};

struct share {
	const struct pd_reason *reason;
	pd_weight weight;   /* of the samples that count as unnamed or cut because of the reason */
	pd_weight on_stack; /* of all that have it */
};

struct ranking {
	PD_VEC(struct share) shares;
};

struct pd_reason *missing_reason(struct missing *missing, struct pd_str object,
				 enum pd_outcome cause)
{
	struct pd_reason **reason;
	uint32_t id;

	missing->key.len = 0;
	pd_buf_add_str(&missing->key, object);
	pd_buf_add_char(&missing->key, (char)cause);
	id = pd_strings_add(&missing->keys, pd_buf_str(&missing->key));
	reason = pd_vec_at(&missing->all, id);
	if (!*reason) {
		*reason = pd_alloc(1, sizeof(**reason));
		(*reason)->object = (struct pd_str){ missing->keys.keys.items[id].ptr, object.len };
		(*reason)->cause = cause;
	}
	return *reason;
}

static void add_share(struct pd_reason *reason, const struct pd_sample *sample, bool counts)
{
	struct share *share = pd_map_get(&reason->shares, sample->event_id);

	if (!share) {
		share = pd_alloc(1, sizeof(*share));
		share->reason = reason;
		pd_map_put(&reason->shares, sample->event_id, share);
	}
	share->on_stack += sample->weight;
	share->weight += counts ? sample->weight : 0;
}

/* Without its debug file, the C library has an unnamed frame under main in every stack. So a reason
 * in an object that has other names counts only where the time is spent in it. */
void missing_count(struct missing *missing, const struct pd_sample *sample,
		   struct pd_reason *const *found, size_t count, const struct pd_reason *leaf,
		   struct pd_reason *cut)
{
	struct event_total *total = pd_vec_at(&missing->events, sample->event_id);
	bool flaws[FLAW_COUNT] = { [CUT_SHORT] = cut }, affected = false;

	missing->samples++;
	for (size_t i = 0; i < count; i++) {
		bool counts = !is_partial(found[i]->cause) || found[i] == leaf;

		if (found[i]->last_sample != missing->samples)
			add_share(found[i], sample, counts);
		found[i]->last_sample = missing->samples;
		flaws[found[i]->cause == PD_UNPROVEN_CALLER ? HAS_GAP
		      : leaf				    ? UNNAMED_LEAF
							    : UNNAMED_CALLER] |= counts;
	}
	if (cut)
		add_share(cut, sample, true);
	total->all += sample->weight;
	for (enum flaw flaw = 0; flaw < FLAW_COUNT; flaw++) {
		total->flawed[flaw] += flaws[flaw] ? sample->weight : 0;
		affected |= flaws[flaw];
	}
	total->affected += affected ? sample->weight : 0;
}

static int compare_shares(const void *left, const void *right)
{
	const struct share *a = left, *b = right;
	int order = pd_str_compare(a->reason->object, b->reason->object);

	if (a->weight != b->weight)
		return a->weight > b->weight ? -1 : 1;
	if (a->on_stack != b->on_stack)
		return a->on_stack > b->on_stack ? -1 : 1;
	return order ? order : (int)a->reason->cause - (int)b->reason->cause;
}

static struct ranking rank(const struct missing *missing, uint32_t event)
{
	struct ranking ranking = { 0 };

	for (size_t i = 0; i < missing->all.count; i++) {
		const struct share *share = pd_map_get(&missing->all.items[i]->shares, event);

		if (share)
			pd_vec_push(&ranking.shares, *share);
	}
	if (ranking.shares.count)
		qsort(ranking.shares.items, ranking.shares.count, sizeof(struct share),
		      compare_shares);
	return ranking;
}

static void add_unescaped(struct pd_buf *out, struct pd_str escaped)
{
	struct pd_buf plain = { 0 };

	pd_unescape(&plain, escaped);
	pd_add_printable(out, pd_buf_str(&plain));
	pd_buf_release(&plain);
}

/* "12.5% of the weight is unnamed, 80.0% has unnamed callers and 3.0% is cut short". */
static void add_summary(struct pd_buf *out, const struct missing *missing,
			const struct pd_events *events, uint32_t event)
{
	static const char *const phrases[FLAW_COUNT] = { "is unnamed", "has unnamed callers",
							 "is cut short", "has a [gap]" };
	const struct event_total *total = &missing->events.items[event];
	enum flaw shown[FLAW_COUNT] = { UNNAMED_LEAF };
	size_t count = 0;

	for (enum flaw flaw = 0; flaw < FLAW_COUNT; flaw++)
		if (pd_weight_percent(total->flawed[flaw], total->all) >= 0.05)
			shown[count++] = flaw;
	for (size_t i = 0; i < PD_MAX(count, 1U); i++) {
		pd_buf_printf(out, "%s%.1f%%%s",
			      !i	      ? ""
			      : i + 1 < count ? ", "
					      : " and ",
			      pd_weight_percent(total->flawed[shown[i]], total->all),
			      i ? "" : " of the weight");
		if (!i && events->all.count > 1) {
			pd_buf_add_text(out, " of ");
			add_unescaped(out, pd_str(events->all.items[event].name));
		}
		pd_buf_printf(out, " %s", phrases[shown[i]]);
	}
}

static double affected_percent(const struct event_total *total)
{
	return pd_weight_percent(total->affected, total->all);
}

void missing_warn(const struct missing *missing, const struct pd_events *events)
{
	const struct event_total *totals = missing->events.items;
	struct pd_buf line = { 0 };
	const struct pd_reason *largest;
	struct ranking ranking;
	uint32_t worst = 0;

	for (uint32_t event = 1; event < missing->events.count; event++)
		if (affected_percent(&totals[event]) > affected_percent(&totals[worst]))
			worst = event;
	if (!missing->events.count ||
	    totals[worst].affected * 100 <= totals[worst].all * TOLERATED_PERCENT)
		return;
	ranking = rank(missing, worst);
	largest = ranking.shares.items[0].reason;
	add_summary(&line, missing, events, worst);
	pd_buf_add_text(&line, ", most of all in ");
	add_unescaped(&line, largest->object);
	pd_warn("%s (%s); pd-symbolize --explain says what to do", pd_buf_cstr(&line),
		cause_text(largest->cause)->name);
	pd_buf_release(&line);
	free(ranking.shares.items);
}

static void add_fixes(struct pd_buf *out, const struct ranking *ranking)
{
	bool told[CAUSE_COUNT] = { false };

	pd_buf_add_char(out, '\n');
	for (size_t i = 0; i < ranking->shares.count; i++) {
		enum pd_outcome cause = ranking->shares.items[i].reason->cause;

		if (cause == PD_PARTLY_STRIPPED)
			cause = PD_STRIPPED;
		if (!told[cause])
			pd_buf_printf(out, "%s: %s\n", cause_text(cause)->name,
				      cause_text(cause)->fix);
		told[cause] = true;
	}
}

static void add_table(struct pd_buf *out, const struct ranking *ranking, pd_weight all)
{
	int width = 0;

	for (size_t i = 0; i < ranking->shares.count; i++)
		width = PD_MAX(
			width,
			(int)strlen(cause_text(ranking->shares.items[i].reason->cause)->name));
	pd_buf_printf(out, "\n weight  on stack  %-*s  object\n", width, "cause");
	for (size_t i = 0; i < ranking->shares.count; i++) {
		const struct share *share = &ranking->shares.items[i];

		pd_buf_printf(out, "%6.2f%%  %7.2f%%  %-*s  ",
			      pd_weight_percent(share->weight, all),
			      pd_weight_percent(share->on_stack, all), width,
			      cause_text(share->reason->cause)->name);
		add_unescaped(out, share->reason->object);
		pd_buf_add_char(out, '\n');
	}
}

void missing_explain(const struct missing *missing, const struct pd_events *events,
		     struct pd_buf *out)
{
	for (uint32_t event = 0; event < missing->events.count; event++) {
		struct ranking ranking = rank(missing, event);

		if (!ranking.shares.count)
			continue;
		if (out->len)
			pd_buf_add_char(out, '\n');
		add_summary(out, missing, events, event);
		pd_buf_add_text(out, ".\n");
		add_table(out, &ranking, missing->events.items[event].all);
		add_fixes(out, &ranking);
		free(ranking.shares.items);
	}
	if (!out->len)
		pd_buf_add_text(out, "Every frame has a name, and no stack is cut short.\n");
}
