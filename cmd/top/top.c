#include "cmd/top/top.h"

#include <inttypes.h>

#include "cli/output.h"
#include "cmd/top/table.h"

enum {
	MAX_EVENTS = 256,
	MAX_WAITING_ENTRIES = 1 << 16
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

static bool parse_number(struct pd_str text, pd_weight *weight)
{
	uint64_t whole;

	if (!pd_str_skip(&text, "0x"))
		return pd_weight_parse(text, weight);
	if (!pd_str_to_hex(text, &whole))
		return false;
	*weight = whole * PD_WEIGHT_ONE;
	return true;
}

static pd_weight weight_of(struct top *top, struct top_event *event, const struct pd_sample *sample)
{
	struct pd_str value;
	pd_weight weight;

	if (!top->weight_field)
		return sample->weight;
	if (!pd_sample_field(sample, top->weight_field, &value) || !parse_number(value, &weight)) {
		top->unweighed += top->weight_asked;
		return top->weight_asked ? 0 : sample->weight;
	}
	event->by_field = true;
	/* Stores have no latency, and perf mem report counts each as 1. */
	return weight || top->weight_asked ? weight : PD_WEIGHT_ONE;
}

void top_tally(struct top *top)
{
	for (size_t id = 0; id < top->profile.entries.count; id++) {
		const struct pd_entry *entry = &top->profile.entries.items[id];
		struct pd_stack rows = rows_of_entry(&top->rows, &top->profile, id, top->leaf_only);
		struct top_event *event = event_of(top, entry->event, PD_STR(""));

		pd_tally_add(&event->all, rows, NULL, entry->weight, entry->samples);
		if (top->live)
			pd_tally_add(&event->recent, rows, NULL, entry->weight, entry->samples);
	}
	pd_profile_clear(&top->profile);
	top->rows.known_frames.count = 0;
}

void top_add(struct top *top, struct pd_sample sample)
{
	struct top_event *event = event_of(top, sample.event_id, sample.fields);

	sample.weight = weight_of(top, event, &sample);
	if (sample.weight > PD_WEIGHT_MAX - event->weight)
		pd_die("%s:%zu: the total weight passes the limit of 2^64 - 1",
		       pd_input_name(top->input), sample.line);
	event->weight += sample.weight;
	top->has_unfolded |= sample.format != PD_FORMAT_FOLDED;
	if (!rows_have_frame_keys(&top->rows))
		sample.stack.len = 0;
	if (pd_profile_add(&top->profile, &sample, rows_context(&top->rows, &sample)) >=
		    MAX_WAITING_ENTRIES ||
	    pd_stacks_are_large(&top->profile.stacks))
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

static void explain_missing_key(const struct top *top, const struct key *key)
{
	static const char *const advice[KEY_FIELD] = {
		[KEY_OBJECT] = "use perf script -F +dso",
		[KEY_LINE] =
			"use a sample stream from pd-symbolize --lines, of programs built with -g",
		[KEY_COMM] = "use perf script -F +comm",
		[KEY_PID] = "use a sample stream, or perf script -F +pid",
		[KEY_TID] = "use a sample stream, or perf script -F +tid",
		[KEY_CPU] = "use a sample stream from pd-record, or perf record --sample-cpu",
		[KEY_IP] = "use a sample stream from pd-symbolize",
	};

	if (!top->has_unfolded)
		pd_warn("folded stacks have no %s; %s", key->name,
			key->kind == KEY_OBJECT ? "fold them with pd-fold --objects"
						: "give pd-top the samples instead");
	else if (key->kind == KEY_FIELD)
		explain_missing_field(top, key->name);
	else
		pd_warn("no sample has its %s; %s", key->name, advice[key->kind]);
}

static bool has_what_options_need(const struct top *top)
{
	bool weighed = !top->weight_asked;

	for (size_t i = 0; i < top->rows.keys.count && !top->default_keys; i++) {
		if (!top->rows.keys.items[i].seen) {
			explain_missing_key(top, &top->rows.keys.items[i]);
			return false;
		}
	}
	for (size_t i = 0; i < top->events.count; i++)
		weighed |= top->events.items[i].by_field;
	if (!weighed)
		pd_warn("no sample has a number in a field '%s' for --weight", top->weight_field);
	else if (top->unweighed)
		pd_warn("%" PRIu64
			" of the samples had a negative number or none for '%s', and weigh 0",
			top->unweighed, top->weight_field);
	return weighed;
}

int top_finish(struct top *top)
{
	struct pd_buf out = { 0 };
	bool printable;
	int status;

	top_tally(top);
	printable = top->events.count && has_what_options_need(top);
	if (printable) {
		table_format(top, &out);
		pd_flush(&out);
	}
	status = pd_input_close(top->input);
	for (size_t i = 0; i < top->events.count; i++) {
		free(top->events.items[i].all.rows.items);
		free(top->events.items[i].recent.rows.items);
	}
	free(top->events.items);
	pd_strings_release(&top->field_names);
	rows_release(&top->rows);
	pd_profile_release(&top->profile);
	pd_buf_release(&out);
	return printable ? status : PD_EXIT_TROUBLE;
}
