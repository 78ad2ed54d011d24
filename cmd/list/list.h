/* The three things that pd-list shows. Each returns the exit status. */
#ifndef PD_LIST_LIST_H
#define PD_LIST_LIST_H

#include "event/list.h"

struct listing {
	const char *word; /* NULL for everything */
	bool tsv;
	bool with_fields;

	struct pd_buf out;
	size_t events;
	size_t fields; /* of the last event */
};

int list_machine(struct listing *listing);
int list_binary(struct listing *listing, const char *path);
int list_attributes(struct listing *listing, const struct pd_event_list *events);

/* Whether the word, as a shell pattern or else as a part in either case, selects this name. */
bool listing_selects(const struct listing *listing, const char *name);
void listing_add_event(struct listing *listing, const char *name, const char *kind);
/* These belong to the event that was added last. */
void listing_add_field(struct listing *listing, struct pd_str name, struct pd_str type);
void listing_add_probe_fields(struct listing *listing, const char *fields);
void listing_finish(struct listing *listing);

#endif
