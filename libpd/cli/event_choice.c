#include "cli/event_choice.h"

#include <inttypes.h>

#include "cli/output.h"

/* An exact name beats one that lacks modifiers; else the first in the header, or the first seen. */
static const char *choose(const char *wanted, const struct pd_events *events,
			  const struct pd_sample *sample)
{
	const char *first = NULL;

	for (size_t id = 0; id < events->all.count; id++) {
		const char *name = events->all.items[id].name;

		if (wanted && !strcmp(name, wanted))
			return name;
		if (!first && (wanted ? pd_event_matches(pd_str(name), wanted) : strcmp(name, "-")))
			first = name;
	}
	if (!first && wanted && pd_event_matches(sample->event, wanted))
		return events->all.items[sample->event_id].name;
	return first;
}

static bool is_user_form(struct pd_str name, const char *of)
{
	return pd_str_skip(&name, of) && pd_str_is(name, ":u");
}

bool pd_event_choice_takes(struct pd_event_choice *choice, const struct pd_events *events,
			   struct pd_reader *reader, struct pd_sample *sample)
{
	const char *name = events->all.items[sample->event_id].name;
	bool new_event;

	if (!choice->wanted && !choice->chosen && !strcmp(name, "-"))
		choice->chosen = name;
	new_event = !*pd_vec_at(&choice->left_out, sample->event_id);
	if (!choice->chosen &&
	    (!choice->wanted || new_event || pd_event_matches(sample->event, choice->wanted)))
		choice->chosen = choose(choice->wanted, events, sample);
	/* Asking for one of a hybrid CPU's twins leaves out the other. */
	if (name == choice->chosen &&
	    (!choice->wanted || pd_event_matches(sample->event, choice->wanted)))
		return true;
	/* perf adds ":u" by itself where it may not see the kernel, so joined text may have one
	 * name and then the other. A recording of both events has them mixed. */
	if (!choice->wanted && choice->chosen && sample->format == PD_FORMAT_SCRIPT &&
	    (is_user_form(pd_str(name), choice->chosen) ||
	     is_user_form(pd_str(choice->chosen), name)) &&
	    (choice->twin == name ||
	     (new_event && !pd_reader_event_follows(reader, choice->chosen)))) {
		choice->twin = name;
		sample->event_id = pd_strings_find(&events->names, pd_str(choice->chosen));
		return true;
	}
	choice->left_out.items[sample->event_id] += sample->count;
	return false;
}

bool pd_event_choice_report(const struct pd_event_choice *choice, const struct pd_events *events,
			    uint64_t samples_taken)
{
	struct pd_buf others = { 0 };
	bool nameless = false;

	if (choice->twin)
		pd_warn("counted %s and %s as one event; --event picks one", choice->chosen,
			choice->twin);
	for (size_t id = 0; id < choice->left_out.count; id++) {
		const char *name = events->all.items[id].name;
		uint64_t samples = choice->left_out.items[id];

		nameless |= samples && !events->all.items[id].title;
		if (samples)
			pd_buf_printf(&others, "%s%s (%" PRIu64 " %s%s)", others.len ? ", " : "",
				      strcmp(name, "-") ? name : "text that names no event",
				      samples, strcmp(name, "-") ? "sample" : "stack",
				      samples == 1 ? "" : "s");
	}
	if (!others.len)
		return false;
	if (!samples_taken)
		pd_warn("no samples of %s; the input has %s%s", choice->wanted ?: choice->chosen,
			pd_buf_cstr(&others), choice->wanted ? "" : "; --event picks another");
	else if (!choice->wanted && (nameless || !strcmp(choice->chosen, "-")))
		pd_warn("left out %s, whose unit may be another; to sum them all the same, fold each first",
			pd_buf_cstr(&others));
	else if (!choice->wanted)
		pd_warn("took the event %s and left out %s; --event picks another", choice->chosen,
			pd_buf_cstr(&others));
	else if (strcmp(choice->chosen, choice->wanted) &&
		 pd_strings_find(&events->names, pd_str(choice->wanted)) != PD_NO_ID)
		pd_warn("took the event %s, which came first, and left out %s", choice->chosen,
			pd_buf_cstr(&others));
	pd_buf_release(&others);
	return true;
}
