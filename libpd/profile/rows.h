/* The keys of --by, and the rows that their values make. */
#ifndef PD_PROFILE_ROWS_H
#define PD_PROFILE_ROWS_H

#include "profile/profile.h"

enum pd_key_kind {
	PD_KEY_OBJECT,
	PD_KEY_FUNCTION,
	PD_KEY_LINE,
	/* Those above come from a frame, those below from the sample. */
	PD_KEY_COMM,
	PD_KEY_PID,
	PD_KEY_TID,
	PD_KEY_CPU,
	PD_KEY_IP,
	PD_KEY_FIELD
};

struct pd_key {
	enum pd_key_kind kind;
	char *name;
	bool seen; /* some sample had a value for it */
};

/* A row is a context (the values of a sample's keys) with a place (those of a frame's). */
struct pd_row {
	uint32_t context, place;
	uint32_t previous; /* the row before it in its context, plus one */
};

struct pd_row_at_hand {
	uint32_t context; /* plus one */
	uint32_t row;
};

struct pd_rows {
	PD_VEC(struct pd_key) keys;
	struct pd_strings contexts, places;
	PD_VEC(struct pd_row) all;
	PD_VEC(uint32_t) last_by_context; /* plus one */
	PD_VEC(uint32_t) place_by_frame;  /* empty it when the profile forgets its frames */

	/* The rows of one context are at hand, with no hashing. */
	uint32_t context_at_hand; /* plus one */
	PD_VEC(struct pd_row_at_hand) by_place;

	bool closed; /* make no more rows, but count them */
	size_t unmade;

	PD_VEC(uint32_t) path;
	struct pd_buf text, name;
};

/* Add the keys of a list that has commas between them. Exits on a mistake. */
void pd_rows_add_keys(struct pd_rows *rows, const char *list);
bool pd_rows_have_key(const struct pd_rows *rows, enum pd_key_kind kind);
bool pd_rows_have_frame_keys(const struct pd_rows *rows);

/* Have the input named only as far as the keys need. */
void pd_rows_ask_for_names(const struct pd_rows *rows, struct pd_input_options *input);
/* A key's heading, made in the buffer. A field keeps its "=" if another key, or one of the other
 * columns, has its name. */
const char *pd_rows_title(const struct pd_rows *rows, size_t position, const char *const *others,
			  size_t count, struct pd_buf *title);

/* The id of the values that the sample has for the keys. It is the group of its entry. */
uint32_t pd_rows_context(struct pd_rows *rows, const struct pd_sample *sample);
/* The row of each of an entry's frames, or of its leaf alone; valid until the next call. A change
 * of context costs as much as that context has rows, so take the entries in the order of their
 * groups. */
struct pd_stack pd_rows_of_entry(struct pd_rows *rows, const struct pd_profile *profile,
				 size_t entry, bool leaf_only);

static inline size_t pd_rows_count(const struct pd_rows *rows)
{
	return rows->all.count;
}

/* Its context or its place, whichever decides its value for the key at this position. */
static inline uint32_t pd_rows_part(const struct pd_rows *rows, uint32_t row, size_t position)
{
	return rows->keys.items[position].kind <= PD_KEY_LINE ? rows->all.items[row].place
							      : rows->all.items[row].context;
}

/* A row's value for the key at this position, escaped as in the sample stream. */
struct pd_str pd_rows_value(const struct pd_rows *rows, uint32_t row, size_t position);

void pd_rows_release(struct pd_rows *rows);

#endif
