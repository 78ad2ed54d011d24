#include "event/terms.h"

#include <inttypes.h>

#include "event/nearest.h"
#include "event/syntax.h"

struct term {
	struct pd_str key, value;
	bool has_value;
};

static const char *const common_terms[] = {
	"config", "config1", "config2", "period", "freq", "name",
};

static bool next_term(struct pd_str *terms, struct term *term)
{
	struct pd_str text;

	if (!pd_str_split(terms, ',', &text))
		return false;
	pd_str_split(&text, '=', &term->key);
	term->key = pd_str_trim(term->key);
	term->has_value = text.ptr != NULL;
	term->value = term->has_value ? pd_str_trim(text) : PD_STR("1");
	return true;
}

static int term_number(const struct term *term, uint64_t *value, struct pd_error *err)
{
	if (pd_parse_number(term->value, value))
		return 0;
	return pd_fail(err, "%.*s takes a number, not '%.*s'", PD_STR_ARG(term->key),
		       PD_STR_ARG(term->value));
}

static __u64 *config_word(struct perf_event_attr *attr, struct pd_str name)
{
	if (pd_str_is(name, "config"))
		return &attr->config;
	if (pd_str_is(name, "config1"))
		return &attr->config1;
	return pd_str_is(name, "config2") ? &attr->config2 : NULL;
}

/* From "0-7,32-35". */
static bool parse_bit_ranges(struct pd_str ranges, uint64_t *mask)
{
	struct pd_str range, first;

	*mask = 0;
	while (pd_str_split(&ranges, ',', &range)) {
		uint64_t low, high;

		pd_str_split(&range, '-', &first);
		if (!pd_str_to_u64(first, &low) ||
		    !pd_str_to_u64(range.ptr ? range : first, &high) || low > high || high > 63)
			return false;
		*mask |= UINT64_MAX >> (63 - high) & UINT64_MAX << low;
	}
	return *mask != 0;
}

/* Spread the term's value over the bits that a format such as "config:0-7,32-35" gives it. */
static int apply_format(struct perf_event_attr *attr, const struct term *term, struct pd_str format,
			struct pd_error *err)
{
	struct pd_str ranges = format, word_name = { 0 };
	uint64_t mask, value;
	__u64 *word;
	int width;

	pd_str_split(&ranges, ':', &word_name);
	word = config_word(attr, word_name);
	if (!word || !parse_bit_ranges(ranges, &mask))
		return pd_fail(err, "the term %.*s has a format that pd cannot set: %.*s",
			       PD_STR_ARG(term->key), PD_STR_ARG(format));
	if (term_number(term, &value, err) < 0)
		return -1;
	width = __builtin_popcountll(mask);
	if (width < 64 && value >> width)
		return pd_fail(err, "%.*s is at most 0x%" PRIx64, PD_STR_ARG(term->key),
			       (UINT64_C(1) << width) - 1);
	for (*word &= ~mask; mask; mask &= mask - 1, value >>= 1)
		if (value & 1)
			*word |= mask & -mask;
	return 0;
}

static int apply_name(struct pd_event *event, const struct term *term, struct pd_error *err)
{
	struct pd_str name = term->value;

	if (name.len >= 2 && pd_str_ends(name, "'") && pd_str_skip(&name, "'"))
		name.len--;
	if (!term->has_value || !name.len)
		return pd_fail(err, "name= needs a name");
	free(event->name);
	event->name = pd_strndup(name.ptr, name.len);
	return 0;
}

static int apply_period(struct perf_event_attr *attr, const struct term *term, struct pd_error *err)
{
	uint64_t value;

	if (term_number(term, &value, err) < 0)
		return -1;
	if (!term->has_value || !value || value > INT64_MAX)
		return pd_fail(err, "%.*s takes a number from 1 to 2^63 - 1",
			       PD_STR_ARG(term->key));
	attr->sample_period = value;
	attr->freq = pd_str_is(term->key, "freq");
	return 0;
}

static int refuse_term(const struct pd_pmu *pmu, struct pd_str key, struct pd_error *err)
{
	struct pd_nearest nearest = { .typed = key };
	struct pd_names formats = { 0 }, events = { 0 };
	struct pd_buf known = { 0 };

	if (pmu) {
		formats = pd_sysfs_list("%s/format", pmu->path);
		events = pd_pmu_event_names(pmu);
	}
	for (size_t i = 0; i < PD_COUNT(common_terms); i++)
		pd_vec_push(&formats.all, pd_strdup(common_terms[i]));
	for (size_t i = 0; i < formats.all.count; i++) {
		pd_buf_printf(&known, "%s%s", i ? ", " : "the terms are ", formats.all.items[i]);
		pd_nearest_offer(&nearest, formats.all.items[i]);
	}
	for (size_t i = 0; i < events.all.count; i++)
		pd_nearest_offer(&nearest, events.all.items[i]);
	pd_error_set(err, 0, "no term %scalled '%.*s'", pmu ? "or event " : "", PD_STR_ARG(key));
	pd_nearest_advise(&nearest, err, pd_buf_cstr(&known));
	pd_buf_release(&known);
	pd_names_release(&formats);
	pd_names_release(&events);
	return -1;
}

static int apply_term(struct pd_event *event, const struct pd_pmu *pmu, const struct term *term,
		      struct pd_error *err)
{
	char *format =
		pmu ? pd_sysfs_text("%s/format/%.*s", pmu->path, PD_STR_ARG(term->key)) : NULL;
	__u64 *word = config_word(&event->attr, term->key);
	struct pd_str raw = term->key;
	uint64_t value;

	if (format) {
		int status = apply_format(&event->attr, term, pd_str(format), err);

		free(format);
		return status;
	}
	if (pd_str_is(term->key, "name"))
		return apply_name(event, term, err);
	if (pd_str_is(term->key, "period") || pd_str_is(term->key, "freq"))
		return apply_period(&event->attr, term, err);
	if (word) {
		if (term_number(term, &value, err) < 0)
			return -1;
		*word = value;
		return 0;
	}
	if (pmu && !term->has_value && pd_str_skip(&raw, "r")) {
		pd_str_skip(&raw, "0x");
		if (pd_str_to_hex(raw, &value)) {
			event->attr.config = value;
			return 0;
		}
	}
	return refuse_term(pmu, term->key, err);
}

static bool has_term(struct pd_str terms, struct pd_str key)
{
	struct term term;

	while (next_term(&terms, &term))
		if (pd_str_equal(term.key, key))
			return true;
	return false;
}

/* Apply the terms that a PMU's named event stands for, except those that the user gave too. */
static int apply_named_event(struct pd_event *event, const struct pd_pmu *pmu, struct pd_str name,
			     struct pd_str definition, struct pd_str given, struct pd_error *err)
{
	char *scale = pd_sysfs_text("%s/events/%.*s.scale", pmu->path, PD_STR_ARG(name));
	struct term term;

	if (scale)
		event->scale = strtod(scale, NULL);
	free(scale);
	free(event->count_unit);
	event->count_unit = pd_sysfs_text("%s/events/%.*s.unit", pmu->path, PD_STR_ARG(name));
	while (next_term(&definition, &term)) {
		if (has_term(given, term.key))
			continue;
		if (pd_str_is(term.value, "?"))
			return pd_fail(err, "%.*s needs a value for the term %.*s",
				       PD_STR_ARG(name), PD_STR_ARG(term.key));
		if (apply_term(event, pmu, &term, err) < 0)
			return -1;
	}
	return 0;
}

int pd_apply_terms(struct pd_event *event, const struct pd_pmu *pmu, struct pd_str terms,
		   struct pd_error *err)
{
	struct pd_str rest = terms;
	bool named = false;
	struct term term;

	while (terms.len && next_term(&rest, &term)) {
		char *definition =
			pmu && !term.has_value ? pd_pmu_event_terms(pmu, term.key) : NULL;
		int status;

		if (!definition)
			status = apply_term(event, pmu, &term, err);
		else if (named)
			status = pd_fail(err, "one pair of slashes takes one event");
		else
			status = apply_named_event(event, pmu, term.key, pd_str(definition), terms,
						   err);
		named |= definition != NULL;
		free(definition);
		if (status < 0)
			return -1;
	}
	return 0;
}

static size_t count_letter(struct pd_str letters, char letter)
{
	size_t count = 0;

	for (size_t i = 0; i < letters.len; i++)
		count += letters.ptr[i] == letter;
	return count;
}

int pd_apply_modifiers(struct pd_event *event, struct pd_str letters, struct pd_error *err)
{
	struct perf_event_attr *attr = &event->attr;
	bool user = count_letter(letters, 'u'), kernel = count_letter(letters, 'k');
	bool hypervisor = count_letter(letters, 'h');
	bool guest = count_letter(letters, 'G'), host = count_letter(letters, 'H');

	if (letters.len && !pd_are_modifiers(letters))
		return pd_fail(err, "'%.*s' is not made of the modifiers " PD_MODIFIERS,
			       PD_STR_ARG(letters));
	if (count_letter(letters, 'p') > 3)
		return pd_fail(err, "the most precise that an event can be is ppp");
	event->chose_levels = user || kernel || hypervisor;
	attr->exclude_user = event->chose_levels && !user;
	attr->exclude_kernel = event->chose_levels && !kernel;
	attr->exclude_hv = event->chose_levels && !hypervisor;
	attr->exclude_host = guest && !host;
	attr->exclude_guest = host && !guest;
	attr->exclude_idle = count_letter(letters, 'I') > 0;
	attr->pinned = count_letter(letters, 'D') > 0;
	attr->exclusive = count_letter(letters, 'e') > 0;
	event->max_precise = count_letter(letters, 'P');
	attr->precise_ip = event->max_precise ? 3 : count_letter(letters, 'p');
	event->group_read = count_letter(letters, 'S');
	event->weak_group = count_letter(letters, 'W');
	return 0;
}
