#include "output.h"

#include <math.h>

#include "base/display.h"
#include "caption.h"
#include "cli/output.h"
#include "label.h"
#include "palette.h"

/* In pixels. share/flame/svg/main.js draws frames by the same rules. */
enum {
	MARGIN = 16,
	LABEL_INSET = 4,
	MIN_LABELLED_WIDTH = 22,
	SWATCH = 10
};

struct picture {
	const struct graph *graph;
	const struct settings *settings;
	struct pd_buf out;
	struct pd_buf text, label; /* scratch */

	struct boxes boxes;
	struct legend legend;
	pd_weight whole; /* the width of the root */
	double scale;	 /* pixels for each unit of that */
	unsigned line;	 /* the height of a line outside the graph */
	uint64_t graph_top;
};

static void add_attribute(struct pd_buf *out, const char *name, double value)
{
	uint64_t hundredths = (uint64_t)(value * 100 + 0.5);

	pd_buf_add_char(out, ' ');
	pd_buf_add_text(out, name);
	pd_buf_add_text(out, "=\"");
	pd_buf_add_weight(out, hundredths * (PD_WEIGHT_ONE / 100));
	pd_buf_add_char(out, '"');
}

static void add_rect(struct pd_buf *out, double x, double y, double width, double height,
		     uint32_t colour)
{
	pd_buf_add_text(out, "<rect");
	add_attribute(out, "x", x);
	add_attribute(out, "y", y);
	add_attribute(out, "width", width);
	add_attribute(out, "height", height);
	pd_buf_add_text(out, " fill=\"");
	pd_buf_add_hex(out, colour | 1 << 24);
	out->ptr[out->len - 7] = '#';
	pd_buf_add_text(out, width > 4 ? "\" rx=\"2\"/>" : "\"/>");
}

/* The text is vertically centred on y. */
static void add_text(struct picture *picture, const char *attributes, double x, double y,
		     struct pd_str xml)
{
	pd_buf_add_text(&picture->out, "<text");
	pd_buf_add_text(&picture->out, attributes);
	add_attribute(&picture->out, "x", x);
	add_attribute(&picture->out, "y", y + picture->settings->font_size * 0.35);
	pd_buf_add_char(&picture->out, '>');
	pd_buf_add_str(&picture->out, xml);
	pd_buf_add_text(&picture->out, "</text>");
}

static void add_line(struct picture *picture, const char *attributes, double x, double y,
		     struct pd_str text)
{
	picture->label.len = 0;
	pd_add_xml(&picture->label, text);
	add_text(picture, attributes, x, y, pd_buf_str(&picture->label));
	pd_buf_add_char(&picture->out, '\n');
}

static uint32_t colour_of(const struct picture *picture, const struct box *box)
{
	const struct settings *settings = picture->settings;

	if (picture->graph->differential)
		return change_swatch(change_step(box, settings->self_change), settings->negate)
			.colour;
	if (!box->depth)
		return ROOT_COLOUR;
	return palette_colour(settings->palette, &picture->graph->names.items[box->name]);
}

static void add_label(struct picture *picture, const struct box *box, struct pd_str name, double x,
		      double y, double width)
{
	const struct settings *settings = picture->settings;
	bool dark = picture->graph->differential &&
		    change_is_dark(change_step(box, settings->self_change));

	picture->text.len = picture->label.len = 0;
	pd_add_printable(&picture->text, name);
	label_add(&picture->label, settings, pd_buf_str(&picture->text), width - LABEL_INSET - 2);
	if (picture->label.len)
		add_text(picture, dark ? " fill=\"#fff\"" : "", x + LABEL_INSET,
			 y + (settings->frame_height - 1) / 2.0, pd_buf_str(&picture->label));
}

static void add_box(struct picture *picture, const struct box *box)
{
	const struct settings *settings = picture->settings;
	struct pd_buf *out = &picture->out;
	struct pd_str name =
		box->depth ? picture->graph->names.items[box->name].text : PD_STR("all");
	uint64_t row = settings->icicle ? box->depth : picture->boxes.deepest - box->depth;
	double x = MARGIN + (double)box->start * picture->scale;
	double y = (double)(picture->graph_top + row * settings->frame_height);
	double width =
		(double)(box->depth ? box->weight + box->before : picture->whole) * picture->scale;

	picture->text.len = 0;
	pd_buf_add_str(&picture->text, name);
	caption_box(&picture->text, box, picture->graph, settings);
	pd_buf_add_text(out, "<g id=\"f");
	pd_buf_add_u64(out, box->first_entry);
	pd_buf_add_char(out, '.');
	pd_buf_add_u64(out, box->depth);
	pd_buf_add_text(out, "\"><title>");
	pd_add_xml(out, pd_buf_str(&picture->text));
	pd_buf_add_text(out, "</title>");
	add_rect(out, x, y, width - fmin(1, width / 8), settings->frame_height - 1,
		 colour_of(picture, box));
	if (width >= MIN_LABELLED_WIDTH)
		add_label(picture, box, name, x, y, width);
	pd_buf_add_text(out, "</g>\n");
	pd_flush_if_full(out);
}

static void add_opening(struct picture *picture, uint64_t height)
{
	const struct settings *settings = picture->settings;
	const char *background = settings->background ? settings->background : "#fdfcfa";
	struct pd_buf *out = &picture->out;

	pd_buf_add_text(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
			     "<svg xmlns=\"http://www.w3.org/2000/svg\"");
	add_attribute(out, "width", settings->width);
	add_attribute(out, "height", (double)height);
	add_attribute(out, "font-size", settings->font_size);
	pd_buf_printf(out, " viewBox=\"0 0 %u %.0f\" class=\"%s\" font-family=\"", settings->width,
		      (double)height, palette_theme(settings->background));
	pd_add_xml(out, pd_str(settings->font ? settings->font : DEFAULT_FONT));
	pd_buf_add_text(out, "\" data-name-type=\"");
	pd_add_xml(out, pd_str(settings->name_type));
	pd_buf_add_text(out, "\">\n");
	if (settings->notes) {
		pd_buf_add_text(out, "<desc>");
		pd_add_xml(out, pd_str(settings->notes));
		pd_buf_add_text(out, "</desc>\n");
	}
	pd_buf_printf(out,
		      "<style>\nsvg { background: %s; }\n%s</style>\n"
		      "<rect id=\"background\" width=\"100%%\" height=\"100%%\" fill=\"%s\"/>\n",
		      background, svg_style, background);
}

static void add_header(struct picture *picture)
{
	const struct settings *settings = picture->settings;
	struct pd_losses_note note = pd_losses_note(&picture->graph->profile.totals.losses);
	struct pd_str rest = pd_str(note.text), loss;
	double y = MARGIN + picture->line * 0.6;

	add_line(picture, " id=\"title\"", MARGIN, y + settings->font_size * 0.15,
		 pd_str(settings->title));
	y += picture->line * 1.2;
	if (settings->subtitle) {
		add_line(picture, " id=\"subtitle\" class=\"quiet\"", MARGIN, y,
			 pd_str(settings->subtitle));
		y += picture->line;
	}
	/* One loss a line, so that each fits. */
	pd_buf_add_text(&picture->out, *note.text ? "<g id=\"warning\">" : "");
	while (rest.len && pd_str_split(&rest, ';', &loss)) {
		add_line(picture, "", MARGIN, y, pd_str_trim(loss));
		y += picture->line;
	}
	pd_buf_add_text(&picture->out, *note.text ? "</g>\n" : "");
	picture->graph_top = (uint64_t)y;
}

/* Returns the middle of its last line. */
static double add_legend(struct picture *picture, double y)
{
	const struct settings *settings = picture->settings;
	double x = MARGIN;

	pd_buf_add_text(&picture->out, "<g id=\"legend\" class=\"quiet\">\n");
	for (size_t i = 0; i < picture->legend.count; i++) {
		struct swatch swatch = picture->legend.swatches[i];
		double width = SWATCH + 4 + label_width(settings, pd_str(swatch.label));

		if (!i || x + width > settings->width - MARGIN) {
			x = MARGIN;
			y += picture->line;
		}
		add_rect(&picture->out, x, y - SWATCH / 2.0, SWATCH, SWATCH, swatch.colour);
		add_line(picture, "", x + SWATCH + 4, y, pd_str(swatch.label));
		x += width + settings->font_size;
	}
	if (picture->graph->differential) {
		picture->text.len = 0;
		caption_change(&picture->text, settings);
		y += picture->line;
		add_line(picture, "", MARGIN, y, pd_buf_str(&picture->text));
	}
	pd_buf_add_text(&picture->out, "</g>\n");
	return y;
}

/* Returns the height of the picture. */
static uint64_t add_footer(struct picture *picture)
{
	uint64_t rows = picture->boxes.deepest + 1;
	double y = (double)(picture->graph_top + rows * picture->settings->frame_height) +
		   picture->line * 0.8;

	picture->text.len = 0;
	caption_profile(&picture->text, picture->graph, picture->settings);
	pd_buf_add_text(&picture->out, "<g id=\"footer\">\n");
	add_line(picture, " id=\"details\"", MARGIN, y, pd_buf_str(&picture->text));
	y = add_legend(picture, y);
	pd_buf_add_text(&picture->out, "</g>\n");
	return (uint64_t)(y + picture->line * 0.3) + MARGIN;
}

/* The opening tag holds the height, which is known once the text around the graph is laid out. */
static void add_surroundings(struct picture *picture)
{
	struct pd_buf surroundings;
	uint64_t height;

	add_header(picture);
	height = add_footer(picture);
	surroundings = picture->out;
	picture->out = (struct pd_buf){ 0 };
	add_opening(picture, height);
	pd_buf_add_str(&picture->out, pd_buf_str(&surroundings));
	pd_buf_release(&surroundings);
}

void svg_write(const struct graph *graph, const struct settings *settings)
{
	double width = settings->width - 2 * MARGIN;
	double min_share = settings->min_width / (settings->min_width_is_percent ? 100 : width);
	pd_weight whole = PD_MAX(graph->weight + graph->before,
				 settings->total * (graph->differential ? 2 : 1));
	struct picture picture = {
		.graph = graph,
		.settings = settings,
		.boxes = boxes_find(graph, settings->reverse,
				    (pd_weight)((double)whole * min_share * (1 - 1e-12))),
		.legend = legend_of(graph, settings),
		.whole = whole,
		.scale = width / (double)whole,
		.line = (unsigned)(settings->font_size * 1.7) + 1,
	};

	add_surroundings(&picture);
	pd_buf_add_text(&picture.out, "<g id=\"frames\" fill=\"#221c16\">\n");
	for (size_t i = 0; i < picture.boxes.all.count; i++)
		add_box(&picture, &picture.boxes.all.items[i]);
	pd_buf_add_text(&picture.out, "</g>\n");
	payload_write(&picture.out, graph, settings);
	pd_buf_printf(&picture.out,
		      "<script><![CDATA[\n\"use strict\";\n%s%s]]></script>\n</svg>\n",
		      common_script, svg_script);
	pd_flush(&picture.out);

	free(picture.boxes.all.items);
	pd_buf_release(&picture.out);
	pd_buf_release(&picture.text);
	pd_buf_release(&picture.label);
}
