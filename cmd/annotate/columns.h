/* The parts that both kinds of listing have. Each appends to the printer's output. */
#ifndef ANNOTATE_COLUMNS_H
#define ANNOTATE_COLUMNS_H

#include "cmd/annotate/print.h"

#define DIM "\033[2m"

/* Start a listing. The titles are those of the columns after the events'. */
void begin_listing(struct printer *printer, const struct listing *listing, const char *tsv_titles);

/* Start a row with each event's share of the routine, or with blanks if counts is NULL. For scripts
 * the weights, the samples, the object and the function follow. */
void begin_row(struct printer *printer, const struct count *counts);
void set_style(struct printer *printer, const char *style);
void end_row(struct printer *printer);

/* A row in place of those from `first` to the next that is shown. Returns the position of that one.
 */
size_t pass_over_cold(struct printer *printer, const struct count *counts, const bool *shown,
		      size_t first, size_t rows, const char *what);

/* A line of one of the listing's files, printable; with or without its indentation. */
void add_source_text(struct printer *printer, uint32_t file, int line, bool indented);

#endif
