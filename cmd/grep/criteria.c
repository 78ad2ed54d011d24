#include "cmd/grep/criteria.h"

#include <fnmatch.h>

#include "cli/input.h"
#include "cli/output.h"
#include "text/escape.h"
#include "text/events.h"

static const char *const option_names[CRITERIA] = { "comm",  "pid",    "tid",  "cpu",
						    "event", "object", "time", "during" };

static void add_numbers(struct criterion *criterion, const char *option, const char *list)
{
	struct pd_str rest = pd_str(list), high, low;

	while (pd_str_split(&rest, ',', &high)) {
		struct range range = { 0 };

		pd_str_split(&high, '-', &low);
		if (!pd_str_to_u64(pd_str_trim(low), &range.low) ||
		    !pd_str_to_u64(pd_str_trim(high.ptr ? high : low), &range.high) ||
		    range.low > range.high)
			pd_usage_error("--%s takes numbers and ranges such as 1,4-7, not '%s'",
				       option, list);
		pd_vec_push(&criterion->ranges, range);
	}
}

/* An empty bound leaves the time as it is. */
static bool parse_bound(struct pd_str text, uint64_t *time, bool *relative)
{
	struct pd_sample sample = { .time = pd_str_trim(text) };

	*relative = pd_str_skip(&sample.time, "+");
	return (!sample.time.len && !*relative) || pd_sample_nanoseconds(&sample, time);
}

static void add_times(struct criterion *criterion, const char *argument)
{
	struct range range = { .high = UINT64_MAX };
	struct pd_str high = pd_str(argument), low;

	pd_str_split(&high, ',', &low);
	if (!high.ptr || !parse_bound(low, &range.low, &range.low_is_relative) ||
	    !parse_bound(high, &range.high, &range.high_is_relative))
		pd_usage_error("--time takes seconds such as 812.5,813 or +1,+2 or 812.5, (to the "
			       "end), not '%s'",
			       argument);
	if (range.low_is_relative == range.high_is_relative && range.low > range.high)
		pd_usage_error("--time %s ends before it starts", argument);
	pd_vec_push(&criterion->ranges, range);
}

/* The commas between an event's slashes, as in cpu/event=1,umask=2/, are its own. */
static void add_names(struct criterion *criterion, enum criterion_kind kind, const char *list)
{
	bool in_terms = false;

	for (const char *start = list, *at = list;; at++) {
		struct pd_str name = pd_str_between(start, at);

		in_terms ^= kind == BY_EVENT && *at == '/';
		if (*at && (*at != ',' || in_terms))
			continue;
		if (kind == BY_OBJECT)
			name = pd_str_basename(name);
		if (!name.len)
			pd_usage_error("--%s takes names with commas between them, not '%s'",
				       option_names[kind], list);
		pd_vec_push(&criterion->names, pd_strndup(name.ptr, name.len));
		if (!*at)
			return;
		start = at + 1;
	}
}

static void add_spans(struct pd_intervals *spans, const char *path)
{
	struct pd_input_options options = { .accept_raw = true, .accept_empty = true };
	struct pd_totals totals = { 0 };
	struct pd_input *input = pd_input_open((char **)&path, 1, &options, &totals);
	struct pd_sample span;

	while (pd_input_next(input, &span)) {
		const struct pd_text_event *event = &totals.events.all.items[span.event_id];

		if (event->is_clock || (event->unit && !pd_unit_is_time(event->unit)) ||
		    !pd_intervals_add(spans, &span))
			pd_die("%s:%zu: this is no span; --during takes what pd-span writes",
			       pd_input_name(input), span.line);
	}
	if (pd_input_close(input))
		exit(PD_EXIT_TROUBLE);
	pd_intervals_sort(spans);
	pd_events_release(&totals.events);
}

void criteria_add(struct criteria *criteria, enum criterion_kind kind, const char *argument)
{
	struct criterion *criterion = &criteria->all[kind];

	criteria->given |= 1U << kind;
	if (kind == BY_TIME)
		add_times(criterion, argument);
	else if (kind == BY_SPANS)
		add_spans(&criteria->spans, argument);
	else if (kind == BY_PID || kind == BY_TID || kind == BY_CPU)
		add_numbers(criterion, option_names[kind], argument);
	else
		add_names(criterion, kind, argument);
}

/* Without a star a name is taken as it is, because "[kernel]" is no set of letters. */
static bool name_matches(const char *wanted, const char *name)
{
	return strchr(wanted, '*') ? !fnmatch(wanted, name, 0) : !strcmp(wanted, name);
}

static bool has_name(struct criterion *criterion, struct pd_buf *name)
{
	if (!name->len)
		return false;
	criterion->seen = true;
	for (size_t i = 0; i < criterion->names.count; i++)
		if (name_matches(criterion->names.items[i], pd_buf_cstr(name)))
			return true;
	return false;
}

static bool has_comm(struct criteria *criteria, const struct pd_sample *sample)
{
	struct pd_buf *name = &criteria->text;
	struct pd_str stack = sample->stack, root;

	name->len = 0;
	if (sample->format != PD_FORMAT_FOLDED) {
		if (!pd_str_is(sample->comm, "-"))
			pd_unescape(name, sample->comm);
		return has_name(&criteria->all[BY_COMM], name);
	}
	if (pd_str_split(&stack, ';', &root))
		pd_buf_add_str(name, root);
	if (has_name(&criteria->all[BY_COMM], name))
		return true;
	/* Folding turned the command's spaces into these. */
	for (size_t i = 0; i < name->len; i++)
		if (name->ptr[i] == '_')
			name->ptr[i] = ' ';
	return has_name(&criteria->all[BY_COMM], name);
}

static bool has_object(struct criteria *criteria, const struct pd_frame *leaf)
{
	criteria->text.len = 0;
	if (leaf)
		pd_buf_add_str(&criteria->text, leaf->object);
	return has_name(&criteria->all[BY_OBJECT], &criteria->text);
}

static bool has_number(struct criterion *criterion, struct pd_str text)
{
	uint64_t number;

	if (!pd_str_to_u64(text, &number))
		return false;
	criterion->seen = true;
	for (size_t i = 0; i < criterion->ranges.count; i++)
		if (number >= criterion->ranges.items[i].low &&
		    number <= criterion->ranges.items[i].high)
			return true;
	return false;
}

static bool has_time(struct criteria *criteria, const struct pd_sample *sample)
{
	struct criterion *criterion = &criteria->all[BY_TIME];
	__int128 first;
	uint64_t time;

	if (!pd_sample_nanoseconds(sample, &time))
		return false;
	if (!criterion->seen)
		criteria->first_time = time;
	criterion->seen = true;
	first = criteria->first_time;
	for (size_t i = 0; i < criterion->ranges.count; i++) {
		const struct range *range = &criterion->ranges.items[i];

		if (time >= range->low + (range->low_is_relative ? first : 0) &&
		    time <= range->high + (range->high_is_relative ? first : 0))
			return true;
	}
	return false;
}

/* A waker's sample belongs with the thread that it woke. */
static bool is_in_span(struct criteria *criteria, const struct pd_sample *sample)
{
	struct pd_str tid = sample->tid;
	uint64_t time;

	if (!pd_sample_nanoseconds(sample, &time) || pd_str_is(sample->tid, "-"))
		return false;
	criteria->all[BY_SPANS].seen = true;
	pd_sample_field(sample, "woke_tid", &tid);
	return pd_intervals_hold(&criteria->spans, tid, time);
}

bool criteria_name_event(const struct criteria *criteria, struct pd_str event)
{
	const struct criterion *criterion = &criteria->all[BY_EVENT];
	char *name = pd_strndup(event.ptr, event.len);
	bool named = false;

	for (size_t i = 0; i < criterion->names.count && !named; i++)
		named = name_matches(criterion->names.items[i], name) ||
			pd_event_matches(event, criterion->names.items[i]);
	free(name);
	return named;
}

static bool holds(struct criteria *criteria, enum criterion_kind kind,
		  const struct pd_sample *sample, const struct pd_frame *leaf)
{
	switch (kind) {
	case BY_COMM:
		return has_comm(criteria, sample);
	case BY_PID:
		return has_number(&criteria->all[kind], sample->pid);
	case BY_TID:
		return has_number(&criteria->all[kind], sample->tid);
	case BY_CPU:
		return has_number(&criteria->all[kind], sample->cpu);
	case BY_EVENT:
		criteria->all[kind].seen |= !pd_str_is(sample->event, "-");
		return criteria_name_event(criteria, sample->event);
	case BY_OBJECT:
		return has_object(criteria, leaf);
	case BY_SPANS:
		return is_in_span(criteria, sample);
	default:
		return has_time(criteria, sample);
	}
}

bool criteria_hold(struct criteria *criteria, const struct pd_sample *sample,
		   const struct pd_frame *leaf)
{
	bool all_hold = true;

	criteria->has_unfolded |= sample->format != PD_FORMAT_FOLDED;
	/* None is passed over, so that each learns whether the input has its column. */
	for (enum criterion_kind kind = BY_COMM; kind < CRITERIA; kind++)
		if (criteria->given & 1U << kind)
			all_hold &= holds(criteria, kind, sample, leaf);
	return all_hold;
}

bool criteria_were_testable(const struct criteria *criteria)
{
	for (enum criterion_kind kind = BY_COMM; kind < CRITERIA; kind++) {
		const char *name = option_names[kind];

		if (!(criteria->given & 1U << kind) || criteria->all[kind].seen)
			continue;
		if (kind == BY_SPANS)
			pd_warn("--during needs samples that have a time and a thread");
		else if (!criteria->has_unfolded)
			pd_warn("folded stacks have no %s for --%s; put pd-grep before pd-fold",
				name, name);
		else if (kind == BY_CPU)
			pd_warn("no sample has a cpu for --cpu; use pd-record, or perf record "
				"--sample-cpu");
		else
			pd_warn("no sample has its %s for --%s; use a sample stream, or perf script "
				"-F +%s",
				name, name, kind == BY_OBJECT ? "dso" : name);
		return false;
	}
	return true;
}

void criteria_release(struct criteria *criteria)
{
	for (enum criterion_kind kind = BY_COMM; kind < CRITERIA; kind++) {
		for (size_t i = 0; i < criteria->all[kind].names.count; i++)
			free(criteria->all[kind].names.items[i]);
		free(criteria->all[kind].names.items);
		free(criteria->all[kind].ranges.items);
	}
	pd_intervals_release(&criteria->spans);
	pd_buf_release(&criteria->text);
}
