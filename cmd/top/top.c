#include "cmd/top/top.h"

#include "cli/output.h"
#include "cmd/top/table.h"

enum {
	MAX_EVENTS = 256,
	MAX_WAITING_ENTRIES = 1 << 16,
	MAX_DEFERRED_ENTRIES = 1 << 22
};

static void note_field_names(struct top *top, struct pd_str fields)
{
	struct pd_str field, name;

	while (fields.len && pd_str_split(&fields, '\t', &field))
		if (pd_str_split(&field, '=', &name) && field.ptr)
			pd_strings_add(&top->field_names, name);
}

static struct top_event *event_of(struct top *top, uint32_t id, struct pd_str fields)
{
	size_t at = 0, count = top->events.count;

	while (at < count && top->events.items[at].id < id)
		at++;
	if (at < count && top->events.items[at].id == id)
		return &top->events.items[at];
	if (count == MAX_EVENTS)
		pd_die("%s: the events pass the limit of %d side by side; --event picks one",
		       pd_input_name(top->input), MAX_EVENTS);
	(void)pd_vec_at(&top->events, count);
	memmove(top->events.items + at + 1, top->events.items + at,
		(count - at) * sizeof(*top->events.items));
	top->events.items[at] = (struct top_event){ .id = id };
	note_field_names(top, fields);
	return &top->events.items[at];
}

/* The profile's entries in the order of their groups. The caller frees it. */
static uint32_t *order_entries(const struct top *top)
{
	const struct pd_entry *entries = top->profile.entries.items;
	size_t count = top->profile.entries.count, groups = top->rows.contexts.keys.count;
	uint32_t *order = pd_alloc(count, sizeof(*order)),
		 *next = pd_alloc(groups + 1, sizeof(*next));

	for (size_t id = 0; id < count; id++)
		next[entries[id].group + 1]++;
	for (size_t group = 1; group < groups; group++)
		next[group] += next[group - 1];
	for (uint32_t id = 0; id < count; id++)
		order[next[entries[id].group]++] = id;
	free(next);
	return order;
}

/* Callers that have no samples of their own rank last, and in many contexts they are millions. If
 * only the first rows are wanted, waiting for the whole input shows that they need no rows. */
static bool can_defer(const struct top *top)
{
	return top->max_rows < SIZE_MAX && !top->sort_by_total && !top->live && !top->leaf_only &&
	       top->rows.contexts.keys.count > 1 && !pd_rows_count(&top->rows) &&
	       pd_rows_have_frame_keys(&top->rows);
}

static void make_leaf_rows(struct top *top, const uint32_t *order)
{
	bool all_weigh = true;

	for (size_t i = 0; i < top->profile.entries.count; i++) {
		pd_rows_of_entry(&top->rows, &top->profile, order[i], true);
		all_weigh &= top->profile.entries.items[order[i]].weight > 0;
	}
	top->rows.closed = all_weigh && pd_rows_count(&top->rows) >= top->max_rows;
}

static void tally(struct top *top, bool is_last)
{
	uint32_t *order = order_entries(top);

	if (is_last && can_defer(top))
		make_leaf_rows(top, order);
	for (size_t i = 0; i < top->profile.entries.count; i++) {
		const struct pd_entry *entry = &top->profile.entries.items[order[i]];
		struct pd_stack rows =
			pd_rows_of_entry(&top->rows, &top->profile, order[i], top->leaf_only);
		struct top_event *event = event_of(top, entry->event, PD_STR(""));

		pd_tally_add(&event->all, rows, NULL, entry->weight, entry->samples);
		if (top->live)
			pd_tally_add(&event->recent, rows, NULL, entry->weight, entry->samples);
		if (top->live && event == top->events.items)
			callers_add(&top->callers, rows, entry->weight);
	}
	if (pd_profile_forget(&top->profile))
		top->rows.place_by_frame.count = 0;
	free(order);
}

void top_tally(struct top *top)
{
	tally(top, false);
}

void top_add(struct top *top, struct pd_sample sample)
{
	size_t waiting;

	event_of(top, sample.event_id, sample.fields);
	top->has_unfolded |= sample.format != PD_FORMAT_FOLDED;
	if (!pd_rows_have_frame_keys(&top->rows))
		sample.stack.len = 0;
	pd_profile_add(&top->profile, &sample, pd_rows_context(&top->rows, &sample));
	waiting = top->profile.entries.count;
	if (waiting < MAX_WAITING_ENTRIES && !pd_stacks_are_large(&top->profile.stacks))
		return;
	/* With several contexts a tally visits every row, so enough entries must pay for it. */
	if (top->rows.contexts.keys.count == 1 ||
	    waiting >= (can_defer(top) ? MAX_DEFERRED_ENTRIES : pd_rows_count(&top->rows) / 8))
		top_tally(top);
}

static void explain_missing_field(const struct top *top, const char *name)
{
	struct pd_buf others = { 0 };

	for (size_t i = 0; i < top->field_names.keys.count; i++)
		if (!pd_str_is(top->field_names.keys.items[i], "ip"))
			pd_buf_printf(&others, ", %s", top->field_names.keys.items[i].ptr);
	pd_warn("no sample has a field '%s'; the keys of this input are comm, pid, tid, cpu, "
		"object, function, line, ip%s",
		name, pd_buf_cstr(&others));
	pd_buf_release(&others);
}

static void explain_missing_key(const struct top *top, const struct pd_key *key)
{
	static const char *const advice[PD_KEY_FIELD] = {
		[PD_KEY_OBJECT] = "use perf script -F +dso",
		[PD_KEY_LINE] =
			"use a recording, or a stream from pd-symbolize --lines, of programs built with -g",
		[PD_KEY_COMM] = "use perf script -F +comm",
		[PD_KEY_PID] = "use a sample stream, or perf script -F +pid",
		[PD_KEY_TID] = "use a sample stream, or perf script -F +tid",
		[PD_KEY_CPU] = "use a sample stream from pd-record, or perf record --sample-cpu",
		[PD_KEY_IP] = "use a sample stream from pd-symbolize",
	};

	if (!top->has_unfolded)
		pd_warn("folded stacks have no %s; %s", key->name,
			key->kind == PD_KEY_OBJECT ? "fold them with pd-fold --objects"
						   : "give pd-top the samples instead");
	else if (key->kind == PD_KEY_FIELD)
		explain_missing_field(top, key->name);
	else
		pd_warn("no sample has its %s; %s", key->name, advice[key->kind]);
}

static bool has_what_options_need(const struct top *top)
{

	for (size_t i = 0; i < top->rows.keys.count && !top->default_keys; i++) {
		if (!top->rows.keys.items[i].seen) {
			explain_missing_key(top, &top->rows.keys.items[i]);
			return false;
		}
	}
	return true;
}

int top_finish(struct top *top)
{
	bool printable;
	int status;

	tally(top, true);
	printable = top->events.count && has_what_options_need(top);
	if (printable)
		table_print(top);
	status = pd_input_close(top->input);
	for (size_t i = 0; i < top->events.count; i++) {
		free(top->events.items[i].all.rows.items);
		free(top->events.items[i].recent.rows.items);
	}
	free(top->events.items);
	pd_strings_release(&top->field_names);
	pd_rows_release(&top->rows);
	pd_profile_release(&top->profile);
	callers_release(&top->callers);
	return printable ? status : PD_EXIT_TROUBLE;
}
