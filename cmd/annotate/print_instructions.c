#include <inttypes.h>

#include "base/display.h"
#include "cli/output.h"
#include "cmd/annotate/columns.h"

enum {
	CONTEXT = 4 /* instructions on either side of a hot one */
};

static void print_tsv_row(struct printer *printer, const struct instruction *instruction,
			  const struct count *counts)
{
	struct pd_buf *out = &printer->out;

	begin_row(printer, counts);
	if (instruction->line) {
		pd_add_cell(out, printer->listing->files.keys.items[instruction->file]);
		pd_buf_printf(out, "\t%d\t", instruction->line);
	} else {
		pd_buf_add_text(out, "-\t-\t");
	}
	pd_buf_printf(out, "%" PRIx64 "\t%d\t", instruction->address, instruction->is_target);
	pd_add_cell(out, pd_str(instruction->text));
	end_row(printer);
}

static void print_source_row(struct printer *printer, const struct instruction *instruction)
{
	begin_row(printer, NULL);
	set_style(printer, DIM);
	pd_add_printable(&printer->out,
			 pd_str_basename(printer->listing->files.keys.items[instruction->file]));
	pd_buf_printf(&printer->out, ":%d  ", instruction->line);
	add_source_text(printer, instruction->file, instruction->line, false);
	end_row(printer);
}

static void print_row(struct printer *printer, const struct instruction *instruction,
		      const struct count *counts)
{
	const char *jump = !instruction->is_jump			   ? " "
			   : instruction->jumps_to <= instruction->address ? "↑"
									   : "↓";

	begin_row(printer, counts);
	pd_buf_printf(&printer->out, "  %s %" PRIx64 ": %s ", instruction->is_target ? "→" : " ",
		      instruction->address, jump);
	pd_add_printable(&printer->out, pd_str(instruction->text));
	end_row(printer);
}

void print_instructions(struct printer *printer, const struct listing *listing)
{
	size_t count = listing->instructions.count;
	bool *shown = listing_find_hot(listing, listing->counts, count, CONTEXT);
	struct instruction previous = { 0 };

	begin_listing(printer, listing, "file\tline\taddress\ttarget\tinstruction");
	for (size_t i = 0; i < count; i++) {
		const struct instruction *instruction = &listing->instructions.items[i];

		if (printer->tsv) {
			print_tsv_row(printer, instruction, listing_counts(listing, i));
			continue;
		}
		if (printer->hot_only && !shown[i]) {
			i = pass_over_cold(printer, listing->counts, shown, i, count,
					   "instruction") -
			    1;
			previous.line = 0;
			continue;
		}
		if (instruction->line &&
		    (instruction->line != previous.line || instruction->file != previous.file))
			print_source_row(printer, instruction);
		print_row(printer, instruction, listing_counts(listing, i));
		previous = *instruction;
	}
	pd_flush(&printer->out);
	free(shown);
}
