#include "base/display.h"
#include "cli/output.h"
#include "cmd/annotate/columns.h"

enum {
	CONTEXT = 2,	      /* lines with code on either side of a hot one */
	MAX_LINES_BETWEEN = 8 /* lines with no code that are shown between two that have some */
};

/* By file, in the order met, then by line. Instructions with no line come last. */
static int compare_lines(const void *left, const void *right, void *context)
{
	const struct instruction *instructions = context;
	const struct instruction *a = &instructions[*(const size_t *)left];
	const struct instruction *b = &instructions[*(const size_t *)right];

	if (!a->line || !b->line)
		return !a->line - !b->line;
	if (a->file != b->file)
		return a->file < b->file ? -1 : 1;
	return (a->line > b->line) - (a->line < b->line);
}

static void print_line(struct printer *printer, uint32_t file, int line, const struct count *counts)
{
	struct pd_buf *out = &printer->out;

	begin_row(printer, counts);
	if (!line) {
		pd_buf_add_text(out, printer->tsv ? "-\t-\t" : "(code that has no line)");
	} else {
		if (printer->tsv)
			pd_add_cell(out, printer->listing->files.keys.items[file]);
		pd_buf_printf(out, printer->tsv ? "\t%d\t" : "%5d  ", line);
		add_source_text(printer, file, line, !printer->tsv);
	}
	end_row(printer);
}

/* The file's name, or what lies between two of its lines. */
static void print_lead_in(struct printer *printer, const struct instruction *previous,
			  const struct instruction *next)
{
	const struct listing *listing = printer->listing;
	struct pd_str path = listing->files.keys.items[next->file];
	bool found =
		sources_get(&printer->sources, path.ptr, listing->routine->binary->code)->found;

	if (!previous || previous->file != next->file) {
		begin_row(printer, NULL);
		set_style(printer, DIM);
		pd_add_printable(&printer->out, path);
		if (!found)
			pd_buf_add_text(&printer->out, " (not here; see --source-dir)");
		end_row(printer);
	} else if (found &&
		   next->line - previous->line - 1 > (next->file ? 0 : MAX_LINES_BETWEEN)) {
		begin_row(printer, NULL);
		pd_buf_add_text(&printer->out, "  ...");
		end_row(printer);
	} else if (found) {
		for (int line = previous->line + 1; line < next->line; line++)
			print_line(printer, next->file, line, NULL);
	}
}

/* Sum the instructions that share the line of order[first]. Returns where the next line starts. */
static size_t sum_line(const struct listing *listing, const size_t *order, size_t first,
		       struct count *sums)
{
	size_t columns = listing->hits->columns.count, end = first;

	memset(sums, 0, columns * sizeof(*sums));
	for (; end < listing->instructions.count &&
	       !compare_lines(&order[first], &order[end], listing->instructions.items);
	     end++) {
		for (size_t i = 0; i < columns; i++) {
			sums[i].weight += listing_counts(listing, order[end])[i].weight;
			sums[i].samples += listing_counts(listing, order[end])[i].samples;
		}
	}
	return end;
}

static bool has_samples(const struct count *sums, size_t columns)
{
	for (size_t i = 0; i < columns; i++)
		if (sums[i].samples)
			return true;
	return false;
}

void print_source(struct printer *printer, const struct listing *listing)
{
	size_t count = listing->instructions.count, columns = listing->hits->columns.count;
	size_t *order = pd_alloc(count, sizeof(*order));
	struct count *sums = pd_alloc(count * columns, sizeof(*sums));
	const struct instruction *previous = NULL;
	size_t rows = 0;
	bool *shown, resumes = false;

	for (size_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(*order), compare_lines, listing->instructions.items);
	for (size_t at = 0; at < count;) {
		size_t position = order[at];
		const struct instruction *first = &listing->instructions.items[position];

		at = sum_line(listing, order, at, sums + rows * columns);
		/* The routine's own file is shown whole; of what was inlined, only the sampled
		 * lines. */
		if ((!first->file && first->line) || has_samples(sums + rows * columns, columns))
			order[rows++] = position;
	}
	shown = listing_find_hot(listing, sums, rows, CONTEXT);
	begin_listing(printer, listing, "file\tline\tsource");
	for (size_t row = 0; row < rows; row++) {
		const struct instruction *first = &listing->instructions.items[order[row]];

		if (printer->hot_only && !shown[row]) {
			row = pass_over_cold(printer, sums, shown, row, rows, "line") - 1;
			resumes = previous;
			continue;
		}
		if (!printer->tsv && first->line && !(resumes && previous->file == first->file))
			print_lead_in(printer, previous, first);
		print_line(printer, first->file, first->line, sums + row * columns);
		previous = first;
		resumes = false;
	}
	pd_flush(&printer->out);
	free(shown);
	free(order);
	free(sums);
}
