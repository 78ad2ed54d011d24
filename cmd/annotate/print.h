/* Listings, on standard output: for people, or tab-separated under one header line. */
#ifndef ANNOTATE_PRINT_H
#define ANNOTATE_PRINT_H

#include "cmd/annotate/listing.h"
#include "cmd/annotate/source.h"

/* Set the first four members, and leave the rest zero. */
struct printer {
	bool tsv, colour, hot_only;
	struct sources sources;

	const struct listing *listing;
	bool printed_any, has_passed_over;
	struct pd_buf out, text;
};

void print_instructions(struct printer *printer, const struct listing *listing);

/* The listing must have at least one source file. */
void print_source(struct printer *printer, const struct listing *listing);

void printer_release(struct printer *printer);

#endif
