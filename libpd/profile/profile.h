/* The profile that every view is written over: a list of entries, each the sum of the samples that
 * share a stack and an event. A view sets the options, reads, prints and releases:
 *
 *	struct pd_profile profile = { .by_thread = true };
 *	int status = pd_profile_read(&profile, paths, count, input_options);
 *
 * One that must see each sample calls pd_input_open with &profile.totals, then pd_profile_add. */
#ifndef PD_PROFILE_PROFILE_H
#define PD_PROFILE_PROFILE_H

#include "cli/input.h"
#include "profile/stacks.h"

#define PD_NO_TIME UINT64_MAX

struct pd_entry {
	pd_weight weight;
	uint64_t samples; /* folded text does not say, and each of its lines counts as 1 */
	uint64_t time;	  /* nanoseconds if the entry is a single sample, else PD_NO_TIME */
	uint32_t stack, event, thread;
	uint32_t group; /* a view's own reason to keep entries apart, such as a run or a CPU */
};

/* One thread under one name. Folded text has a single one, with no name and no ids. */
struct pd_thread {
	struct pd_str comm, pid, tid; /* plain bytes, or "-" */
	pd_weight weight;
	PD_VEC(uint32_t) entries;
};

/* Set the options, and zero the rest. */
struct pd_profile {
	enum {
		PD_ALL_COMMANDS, /* each stack starts with its command, as in folded text */
		PD_KNOWN_COMMANDS,
		PD_NO_COMMANDS
	} commands;
	bool by_thread;	  /* keep threads apart, list them, and note the span of the times */
	bool each_sample; /* sum nothing, and keep the times */

	struct pd_totals totals; /* events and losses */
	struct pd_stacks stacks;
	PD_VEC(struct pd_entry) entries; /* in the order first seen, as are the threads */
	PD_VEC(struct pd_thread) threads;
	uint64_t start, end; /* the least and greatest time; both 0 if there is none */
	/* Frames that differ only in their source line, or in being inlined, have one function. Its
	 * first frame stands for it. pd_profile_find_functions fills these. */
	PD_VEC(struct pd_frame) functions;
	PD_VEC(uint32_t) function_by_frame;

	PD_VEC(uint32_t) first_entry_by_stack, entry_by_key;
	struct pd_strings entry_keys, thread_keys, function_keys;
	struct pd_buf key;
	bool has_times;
};

/* Add all samples of the files, and find the functions. Returns pd_input_close's status. */
int pd_profile_read(struct pd_profile *profile, char *const *paths, int count,
		    struct pd_input_options options);

/* Returns the id of the sample's entry. A new one gets the old count. */
uint32_t pd_profile_add(struct pd_profile *profile, const struct pd_sample *sample, uint32_t group);
/* Take in the frames that are new since the last call. */
void pd_profile_find_functions(struct pd_profile *profile);

/* Drop the entries, threads and stacks, so that a view of an endless input stays small. Returns
 * whether the frames and functions went too, as pd_stacks_forget does. */
bool pd_profile_forget(struct pd_profile *profile);

void pd_profile_release(struct pd_profile *profile);

static inline struct pd_stack pd_entry_stack(const struct pd_profile *profile, size_t entry)
{
	return profile->stacks.stacks.items[profile->entries.items[entry].stack];
}

/* Append a function's name, not yet printable. Where no object tells kernel and JIT code from the
 * rest, as in folded text, the mark stays. */
void pd_add_function_name(struct pd_buf *out, const struct pd_frame *frame);
/* Append that name, printable, and with_object the object after it, unless the name says it all. */
void pd_add_function_label(struct pd_buf *out, const struct pd_frame *frame, bool with_object);

/* Append what the profile lacks, between two texts; nothing if it is whole. */
void pd_add_losses(struct pd_buf *out, const char *before, const struct pd_losses *losses,
		   const char *after);

/* Append "cpu-clock: 12 samples, 12.0 ms", printable: the line over a view that says
 * what its percentages are of. With no unit, the number is called a weight. */
void pd_add_summary(struct pd_buf *out, const struct pd_text_event *event);

#endif
