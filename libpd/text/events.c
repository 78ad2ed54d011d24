#include "text/events.h"

#include "text/escape.h"

static bool are_modifiers(struct pd_str letters)
{
	for (size_t i = 0; i < letters.len; i++)
		if (!letters.ptr[i] || !strchr("ukhIGHpPSDWeb", letters.ptr[i]))
			return false;
	return true;
}

/* "cpu_core/cycles/u" and "cpu_atom/cycles:u/" both become "cycles:u". */
static void add_without_hybrid_pmu(struct pd_buf *out, struct pd_str spelling)
{
	struct pd_str rest = spelling, name;

	if (!(pd_str_skip(&rest, "cpu_core/") || pd_str_skip(&rest, "cpu_atom/") ||
	      pd_str_skip(&rest, "cpu_lowpower/")) ||
	    !pd_str_split(&rest, '/', &name) || !rest.ptr) {
		pd_buf_add_str(out, spelling);
		return;
	}
	pd_buf_add_str(out, name);
	if (rest.len && *rest.ptr != ':')
		pd_buf_add_char(out, ':');
	pd_buf_add_str(out, rest);
}

static struct pd_str without_modifiers(struct pd_str name)
{
	size_t end = name.len;

	while (end && name.ptr[end - 1] != ':' && name.ptr[end - 1] != '/')
		end--;
	if (end && are_modifiers((struct pd_str){ name.ptr + end, name.len - end }))
		name.len = end - (name.ptr[end - 1] == ':');
	return name;
}

static const char *keep_unescaped(struct pd_events *events, struct pd_str text)
{
	struct pd_buf plain = { 0 };
	const char *kept;

	pd_unescape(&plain, text);
	kept = pd_arena_copy(&events->texts, pd_buf_cstr(&plain), plain.len);
	pd_buf_release(&plain);
	return kept;
}

static struct pd_text_event new_event(struct pd_events *events, struct pd_str name)
{
	return (struct pd_text_event){
		.name = name.ptr,
		.title = pd_str_is(name, "-") ? NULL : keep_unescaped(events, name),
		.is_clock =
			pd_event_matches(name, "cpu-clock") || pd_event_matches(name, "task-clock"),
	};
}

uint32_t pd_events_add(struct pd_events *events, struct pd_str spelling)
{
	uint32_t number = pd_strings_add(&events->spellings, spelling);

	if (number == events->id_by_spelling.count) {
		struct pd_buf name = { 0 };
		uint32_t id;

		add_without_hybrid_pmu(&name, spelling);
		id = pd_strings_add(&events->names, pd_buf_str(&name));
		if (id == events->all.count)
			pd_vec_push(&events->all, new_event(events, events->names.keys.items[id]));
		pd_vec_push(&events->id_by_spelling, id);
		pd_buf_release(&name);
	}
	return events->id_by_spelling.items[number];
}

int pd_events_declare(struct pd_events *events, struct pd_str spelling, struct pd_str unit,
		      struct pd_error *err)
{
	uint32_t id = pd_events_add(events, spelling);
	struct pd_text_event *event = &events->all.items[id];

	if (!event->declared_unit)
		event->unit = event->declared_unit = keep_unescaped(events, unit);
	else if (!pd_str_is(unit, event->declared_unit))
		return pd_fail(
			err,
			"%s is in %.*s here, and in %s before; unlike units are not summed, so the rest is left out",
			event->name, PD_STR_ARG(unit), event->declared_unit);
	return 0;
}

uint32_t pd_events_first(const struct pd_events *events)
{
	uint32_t id = 0;

	while (!events->all.items[id].samples)
		id++;
	return id;
}

void pd_events_release(struct pd_events *events)
{
	free(events->all.items);
	free(events->id_by_spelling.items);
	pd_strings_release(&events->names);
	pd_strings_release(&events->spellings);
	pd_arena_release(&events->texts);
	*events = (struct pd_events){ 0 };
}

bool pd_event_is_tracepoint(struct pd_str spelling)
{
	spelling = without_modifiers(spelling);
	return spelling.len && memchr(spelling.ptr, ':', spelling.len);
}

bool pd_event_matches(struct pd_str spelling, const char *wanted)
{
	struct pd_buf name = { 0 };
	bool matches;

	if (pd_str_is(spelling, wanted) || pd_str_is(without_modifiers(spelling), wanted))
		return true;
	add_without_hybrid_pmu(&name, spelling);
	matches = pd_str_is(pd_buf_str(&name), wanted) ||
		  pd_str_is(without_modifiers(pd_buf_str(&name)), wanted);
	pd_buf_release(&name);
	return matches;
}
