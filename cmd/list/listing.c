/* The lines of a listing, for people or for scripts. */
#include <fnmatch.h>

#include "base/display.h"
#include "cli/output.h"
#include "cmd/list/list.h"

enum {
	NAME_WIDTH = 50,
	FIELD_WIDTH = 26
};

bool listing_selects(const struct listing *listing, const char *name)
{
	if (!listing->word)
		return true;
	if (strpbrk(listing->word, "*?["))
		return !fnmatch(listing->word, name, FNM_CASEFOLD);
	return strcasestr(name, listing->word) != NULL;
}

static void add_padded(struct pd_buf *out, struct pd_str text, size_t width)
{
	pd_add_printable(out, text);
	pd_buf_printf(out, "%*s ", (int)(width - PD_MIN(text.len, width)), "");
}

static void end_event(struct listing *listing)
{
	if (listing->events)
		pd_buf_add_char(&listing->out, '\n');
	listing->fields = 0;
}

void listing_add_event(struct listing *listing, const char *name, const char *kind)
{
	struct pd_buf *out = &listing->out;

	end_event(listing);
	pd_flush_if_full(out);
	if (listing->tsv) {
		if (!listing->events)
			pd_buf_add_text(out, "event\tkind\tfields\n");
		pd_add_printable(out, pd_str(name));
		pd_buf_printf(out, "\t%s\t", kind);
	} else {
		add_padded(out, pd_str(name), NAME_WIDTH);
		pd_buf_add_text(out, kind);
	}
	listing->events++;
}

void listing_add_field(struct listing *listing, struct pd_str name, struct pd_str type)
{
	struct pd_buf *out = &listing->out;

	if (listing->tsv) {
		pd_buf_printf(out, "%s%.*s:", listing->fields++ ? "," : "", PD_STR_ARG(name));
	} else {
		pd_buf_add_text(out, "\n    ");
		add_padded(out, name, FIELD_WIDTH);
	}
	pd_add_printable(out, type);
}

void listing_add_probe_fields(struct listing *listing, const char *fields)
{
	struct pd_str rest = pd_str(fields), field, name;

	while (pd_str_split(&rest, ' ', &field))
		if (field.len && pd_str_split(&field, ':', &name))
			listing_add_field(listing, name, field);
}

void listing_finish(struct listing *listing)
{
	end_event(listing);
	pd_flush(&listing->out);
	pd_buf_release(&listing->out);
}
