/* The formats of other tools. Each goes to standard output. */
#ifndef EXPORT_FORMATS_H
#define EXPORT_FORMATS_H

#include "profile/profile.h"

/* These need a profile by thread, with at least one sample and a frame in every stack. For pprof
 * the group of an entry numbers its CPU, host and cgroup, with tabs between them; the others take
 * each sample of a single event. */
void write_pprof(const struct pd_profile *profile, const struct pd_strings *places);
void write_speedscope(const struct pd_profile *profile);
void write_firefox(const struct pd_profile *profile);

/* Append the member "categories" of a Firefox profile's "meta". */
void firefox_add_categories(struct pd_buf *out);
/* Append its member "shared", flushing as it goes. Returns, for each of the profile's stacks, its
 * row in the stack table; the caller frees that. */
uint32_t *firefox_add_shared(struct pd_buf *out, const struct pd_profile *profile);

/* Reads the files and writes as it goes, with the profile for its stacks and totals. Returns the
 * exit status. */
int export_script(char *const *paths, int count, struct pd_input_options options,
		  struct pd_profile *profile);

static inline const struct pd_text_event *first_event(const struct pd_profile *profile)
{
	return &profile->totals.events.all.items[pd_events_first(&profile->totals.events)];
}

/* Append as JSON the name that a viewer shows for the profile: its event, and what it lacks. */
void add_title(struct pd_buf *out, const struct pd_profile *profile);

/* A pid, tid or CPU; PD_NO_ID if the input lacks it. */
static inline uint32_t id_in(struct pd_str column)
{
	uint64_t number;

	return pd_str_to_u64(column, &number) && number < PD_NO_ID ? (uint32_t)number : PD_NO_ID;
}

static inline bool has_name(const struct pd_thread *thread)
{
	return thread->comm.len && !pd_str_is(thread->comm, "-");
}

/* Round a weight so that the rounded ones add up as the exact ones do. *sum starts at 0. */
static inline uint64_t whole_units(pd_weight *sum, pd_weight weight)
{
	pd_weight before = (*sum + PD_WEIGHT_ONE / 2) / PD_WEIGHT_ONE;

	*sum += weight;
	return (uint64_t)((*sum + PD_WEIGHT_ONE / 2) / PD_WEIGHT_ONE - before);
}

#endif
