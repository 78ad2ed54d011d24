#include "cmd/annotate/columns.h"

#include <inttypes.h>

#include "base/display.h"
#include "cli/output.h"
#include "symbols/names/demangle.h"
#include "term/width.h"

#define RED "\033[31m"
#define GREEN "\033[32m"
#define PLAIN "\033[0m"
#define HOT_PERCENT 5.0
#define WARM_PERCENT 0.5

enum {
	SHARE_WIDTH = 7 /* "100.00%" */
};

/* Leaves the event's printable name in printer->text. */
static int column_width(struct printer *printer, size_t column)
{
	printer->text.len = 0;
	pd_add_printable(&printer->text,
			 pd_str(printer->listing->hits->columns.items[column].name));
	return (int)PD_MAX(pd_width(pd_buf_str(&printer->text)), SHARE_WIDTH);
}

static void add_tsv_titles(struct printer *printer, const char *last_titles)
{
	static const char *const titles[] = { "share", "weight", "samples" };
	const struct hits *hits = printer->listing->hits;

	for (size_t column = 0; column < hits->columns.count; column++) {
		for (size_t i = 0; i < PD_COUNT(titles); i++) {
			pd_buf_add_text(&printer->out, titles[i]);
			if (hits->columns.count > 1) {
				pd_buf_add_char(&printer->out, ':');
				pd_add_printable(&printer->out,
						 pd_str(hits->columns.items[column].name));
			}
			pd_buf_add_char(&printer->out, '\t');
		}
	}
	pd_buf_printf(&printer->out, "object\tfunction\t%s\n", last_titles);
}

/* The full name tells overloads apart. */
static void add_full_name(struct printer *printer)
{
	const struct listing *listing = printer->listing;

	printer->text.len = 0;
	pd_add_demangled(&printer->text, pd_str(listing->routine->symbol), PD_NAME_FULL);
	if (pd_str_equal(pd_buf_str(&printer->text), pd_buf_str(&listing->name)))
		return;
	pd_add_printable(&printer->out, pd_buf_str(&printer->text));
	pd_buf_add_char(&printer->out, '\n');
}

static void add_heading(struct printer *printer)
{
	const struct listing *listing = printer->listing;
	const struct hits *hits = listing->hits;
	struct pd_buf *out = &printer->out;

	pd_add_printable(out, pd_buf_str(&listing->name));
	if (!listing->routine->binary->language) {
		pd_buf_add_text(out, " in ");
		pd_add_printable(out, pd_str(listing->routine->binary->object->path));
	}
	pd_buf_add_text(out, listing->routine->symbol || listing->routine->is_whole ||
					     !listing->routine->binary->code
				     ? "\n"
				     : ", from its first sample to its last\n");
	if (listing->routine->symbol)
		add_full_name(printer);
	for (size_t i = 0; i < hits->columns.count; i++) {
		struct pd_text_event part = hits->columns.items[i];

		part.samples = listing->totals[i].samples;
		part.weight = listing->totals[i].weight;
		pd_add_summary(out, &part);
		pd_buf_printf(out, ", %.2f%% of the profile\n",
			      pd_weight_percent(part.weight, hits->columns.items[i].weight));
	}
	pd_add_losses(out, "", &hits->sites.profile.totals.losses, "\n");
	pd_buf_add_char(out, '\n');
	for (size_t i = 0; i < hits->columns.count; i++) {
		int width = column_width(printer, i);

		pd_buf_printf(out, "%*s", width - (int)pd_width(pd_buf_str(&printer->text)), "");
		pd_buf_add_str(out, pd_buf_str(&printer->text));
		pd_buf_add_text(out, i + 1 < hits->columns.count ? "  " : "\n");
	}
}

void begin_listing(struct printer *printer, const struct listing *listing, const char *tsv_titles)
{
	printer->listing = listing;
	if (printer->tsv && !printer->printed_any)
		add_tsv_titles(printer, tsv_titles);
	if (!printer->tsv && printer->printed_any)
		pd_buf_add_char(&printer->out, '\n');
	if (!printer->tsv)
		add_heading(printer);
	printer->printed_any = true;
}

static void begin_tsv_row(struct printer *printer, const struct count *counts)
{
	const struct listing *listing = printer->listing;
	struct pd_buf *out = &printer->out;

	for (size_t i = 0; i < listing->hits->columns.count; i++) {
		pd_buf_printf(out, "%.2f\t",
			      pd_weight_percent(counts[i].weight, listing->totals[i].weight));
		pd_buf_add_weight(out, counts[i].weight);
		pd_buf_printf(out, "\t%" PRIu64 "\t", counts[i].samples);
	}
	pd_add_cell(out, pd_str_basename(pd_str(listing->routine->binary->object->path)));
	pd_buf_add_char(out, '\t');
	pd_add_cell(out, pd_buf_str(&listing->name));
	pd_buf_add_char(out, '\t');
}

void begin_row(struct printer *printer, const struct count *counts)
{
	const struct listing *listing = printer->listing;

	if (printer->tsv && counts) {
		begin_tsv_row(printer, counts);
		return;
	}
	for (size_t i = 0; i < listing->hits->columns.count; i++) {
		int width = column_width(printer, i);
		double share;

		if (!counts || !counts[i].samples) {
			pd_buf_printf(&printer->out, "%*s  ", width, "");
			continue;
		}
		share = pd_weight_percent(counts[i].weight, listing->totals[i].weight);
		set_style(printer, share >= HOT_PERCENT	   ? RED
				   : share >= WARM_PERCENT ? GREEN
							   : PLAIN);
		pd_buf_printf(&printer->out, "%*.2f%%  ", width - 1, share);
	}
}

void set_style(struct printer *printer, const char *style)
{
	if (printer->colour)
		pd_buf_add_text(&printer->out, style);
}

void end_row(struct printer *printer)
{
	while (pd_str_ends(pd_buf_str(&printer->out), " "))
		printer->out.len--;
	set_style(printer, PLAIN);
	pd_buf_add_char(&printer->out, '\n');
	pd_flush_if_full(&printer->out);
}

size_t pass_over_cold(struct printer *printer, const struct count *counts, const bool *shown,
		      size_t first, size_t rows, const char *what)
{
	size_t end = first;
	pd_weight weight = 0;

	for (; end < rows && !shown[end]; end++)
		weight += counts[end * printer->listing->hits->columns.count].weight;
	begin_row(printer, NULL);
	set_style(printer, DIM);
	pd_buf_printf(&printer->out, "... %zu %s%s with %.2f%%%s", end - first, what,
		      end - first == 1 ? "" : "s",
		      pd_weight_percent(weight, printer->listing->totals[0].weight),
		      printer->has_passed_over ? "" : "; --all shows them");
	printer->has_passed_over = true;
	end_row(printer);
	return end;
}

void add_source_text(struct printer *printer, uint32_t file, int line, bool indented)
{
	const struct listing *listing = printer->listing;
	struct pd_str text;

	printer->text.len = 0;
	source_add_line(&printer->text,
			sources_get(&printer->sources, listing->files.keys.items[file].ptr,
				    listing->routine->binary->code),
			line);
	text = pd_buf_str(&printer->text);
	(printer->tsv ? pd_add_cell : pd_add_printable)(&printer->out,
							indented ? text : pd_str_trim(text));
}

void printer_release(struct printer *printer)
{
	sources_release(&printer->sources);
	pd_buf_release(&printer->out);
	pd_buf_release(&printer->text);
}
