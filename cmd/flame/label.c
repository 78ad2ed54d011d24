#include "label.h"

#include "base/display.h"

#define ELLIPSIS "…"

/* In ems. The first byte of a character takes all of its width. */
static double byte_width(unsigned char byte)
{
	static const struct {
		const char *bytes;
		double ems;
	} widths[] = { { "ijlIJ.,' ", 0.31 },
		       { "frt:;()[]/\\-!|", 0.40 },
		       { "_csz*`\"", 0.54 },
		       { "<>=+~#&^w", 0.84 },
		       { "mMW@%", 0.98 } };

	if (byte >= 0x80)
		return byte >= 0xf0 ? 1.3 : byte >= 0xe0 ? 1 : byte >= 0xc0 ? 0.72 : 0;
	for (size_t i = 0; byte && i < PD_COUNT(widths); i++)
		if (strchr(widths[i].bytes, byte))
			return widths[i].ems;
	return byte >= 'A' && byte <= 'Z' ? 0.72 : 0.63;
}

static double pixels(const struct settings *settings, char byte)
{
	double ems = byte_width((unsigned char)byte);

	/* A font that the user chose may be monospaced. */
	if (settings->font && ems)
		ems = PD_MAX(ems, 0.61);
	return ems * settings->font_size;
}

double label_width(const struct settings *settings, struct pd_str text)
{
	double width = 0;

	for (size_t i = 0; i < text.len; i++)
		width += pixels(settings, text.ptr[i]);
	return width;
}

/* The length of "std::", "java/" or "<T as Trait>::" at the start of a name, or 0. */
static size_t qualifier_length(struct pd_str text)
{
	long nesting = 0;

	for (size_t i = 0; i + 2 < text.len; i++) {
		char byte = text.ptr[i];

		nesting += !!strchr("<([", byte) - !!strchr(">)]", byte);
		if (nesting)
			continue;
		if (byte == ' ' || byte == '`')
			break;
		if (byte == '/')
			return i + 1;
		if (byte == ':' && text.ptr[i + 1] == ':')
			return i + 2;
	}
	return 0;
}

static void add_start(struct pd_buf *out, const struct settings *settings, struct pd_str text,
		      double room)
{
	size_t kept = 0;

	while (kept < text.len && (room -= pixels(settings, text.ptr[kept])) >= 0)
		kept++;
	if (kept < 2)
		return;
	pd_add_xml(out, (struct pd_str){ text.ptr, kept });
	pd_buf_add_text(out, ELLIPSIS);
}

void label_add(struct pd_buf *out, const struct settings *settings, struct pd_str text, double room)
{
	double width = label_width(settings, text),
	       ellipsis = label_width(settings, PD_STR(ELLIPSIS));
	size_t dropped;

	while (width > room && (dropped = qualifier_length(text))) {
		width -= label_width(settings, (struct pd_str){ text.ptr, dropped });
		text = (struct pd_str){ text.ptr + dropped, text.len - dropped };
		if (width + ellipsis <= room)
			pd_buf_add_text(out, ELLIPSIS);
	}
	if (width <= room)
		pd_add_xml(out, text);
	else
		add_start(out, settings, text, room - ellipsis);
}
