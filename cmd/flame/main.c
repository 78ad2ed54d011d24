#include "cli/output.h"
#include "output.h"
#include "palette.h"
#include "profile/options.h"

enum {
	HTML = PD_LONG_ONLY,
	ORDER,
	FLAMECHART,
	REVERSE,
	INVERTED,
	OBJECTS,
	DIFF,
	NO_DIFF,
	CHANGE,
	NEGATE,
	TITLE,
	SUBTITLE,
	NOTES,
	COUNTNAME,
	NAMETYPE,
	TOTAL,
	FACTOR,
	WIDTH,
	HEIGHT,
	MINWIDTH,
	FONTTYPE,
	FONTSIZE,
	COLORS,
	BGCOLORS,
	HASH
};

static const struct pd_option options[] = {
	{ HTML, "html", NULL, "write an interactive page instead of SVG" },
	{ 'e', "event", "EVENT", "draw this event (default: the first)" },
	PD_VIEW_OPTIONS,
	{ ORDER, "order", "name|weight", "sort frames by name, or heaviest first" },
	{ FLAMECHART, "flamechart", NULL, "keep the input's order: time runs left to right" },
	{ REVERSE, "reverse", NULL, "merge stacks from their leaves" },
	{ INVERTED, "inverted", NULL, "hang the graph from the top, as icicles" },
	{ OBJECTS, "objects", NULL, "show each frame's object, as object`function" },
	{ DIFF, "diff", NULL, "read two counts a line, before and after" },
	{ NO_DIFF, "no-diff", NULL, "read one count a line, even if all have two" },
	{ CHANGE, "change", "total|self", "what a differential graph's colours show" },
	{ NEGATE, "negate", NULL, "swap the colours of growing and shrinking" },
	{ TITLE, "title", "TEXT", "the heading" },
	{ SUBTITLE, "subtitle", "TEXT", "a line under the heading" },
	{ NOTES, "notes", "TEXT", "text to keep in the file, undrawn" },
	{ COUNTNAME, "countname", "TEXT", "the unit of the counts, such as bytes" },
	{ NAMETYPE, "nametype", "TEXT", "what frames are (default: Function:)" },
	{ TOTAL, "total", "COUNT", "the count that the full width stands for" },
	{ FACTOR, "factor", "NUMBER", "multiply the counts shown by this" },
	{ WIDTH, "width", "PIXELS", "the width of the picture (default: 1200)" },
	{ HEIGHT, "height", "PIXELS", "the height of a frame (default: 18)" },
	{ MINWIDTH, "minwidth", "PIXELS", "omit thinner frames (default: 0.1; or N%)" },
	{ FONTTYPE, "fonttype", "FONT", "the font family" },
	{ FONTSIZE, "fontsize", "PIXELS", "the font size (default: 12)" },
	{ COLORS, "colors", PALETTE_NAMES, "the palette (default: kind)" },
	{ BGCOLORS, "bgcolors", "COLOR", "yellow, blue, green, grey or #rrggbb" },
	{ HASH, "hash", NULL, "no effect: colours always follow names" },
	{ 0 },
};

static const struct pd_command command = {
	.operands = "[FILE]...",
	.summary = "Draw a recording or a profile as a flame graph.",
	.example = "pd-record -a -F 99 sleep 5 | pd-flame > out.svg",
	.options = options,
};

static const char *parse_background(const char *text)
{
	static const char *const named[][2] = {
		{ "yellow", "#fbf7dc" }, { "blue", "#eaf0fc" }, { "green", "#eaf6e8" },
		{ "grey", "#f0f0f0" },	 { "gray", "#f0f0f0" },
	};

	for (size_t i = 0; i < PD_COUNT(named); i++)
		if (!strcmp(text, named[i][0]))
			return named[i][1];
	if (text[0] != '#' || strspn(text + 1, "0123456789abcdefABCDEF") != 6 || text[7])
		pd_die("--bgcolors takes yellow, blue, green, grey or #rrggbb, not '%s'", text);
	return text;
}

static void parse_look_option(struct settings *settings, int key)
{
	if (key == WIDTH)
		settings->width = pd_option_integer(100, 1000000);
	else if (key == HEIGHT)
		settings->frame_height = pd_option_integer(2, 1000);
	else if (key == FONTTYPE)
		settings->font = optarg;
	else if (key == FONTSIZE)
		settings->font_size = pd_option_real(1, 500);
	else if (key == COLORS)
		settings->palette = palette_at(pd_option_choice());
	else if (key == BGCOLORS)
		settings->background = parse_background(optarg);
	else if (key == CHANGE)
		settings->self_change = pd_option_choice() == 1;
	if (key != MINWIDTH)
		return;
	settings->min_width_is_percent = strchr(optarg, '%');
	settings->min_width = settings->min_width_is_percent ? pd_option_percent(0, 100)
							     : pd_option_real(0, 1000000);
}

static void parse_caption_option(struct settings *settings, int key)
{
	if (key == TITLE)
		settings->title = optarg;
	else if (key == SUBTITLE)
		settings->subtitle = *optarg ? optarg : NULL;
	else if (key == NOTES)
		settings->notes = optarg;
	else if (key == COUNTNAME)
		settings->count_name = optarg;
	else if (key == NAMETYPE)
		settings->name_type = optarg;
	else if (key == FACTOR)
		settings->factor = pd_option_real(1e-18, 1e18);
	else if (key == TOTAL && !pd_weight_parse(pd_str(optarg), &settings->total))
		pd_die("--total takes a count, such as 12 or 1.5, not '%s'", optarg);
}

static void parse_shape_option(struct settings *settings, int key)
{
	settings->html |= key == HTML;
	settings->objects |= key == OBJECTS;
	settings->reverse |= key == REVERSE;
	settings->icicle |= key == INVERTED;
	settings->negate |= key == NEGATE;
	if (key == ORDER)
		settings->order = pd_option_choice() ? ORDER_WEIGHT : ORDER_NAME;
	else if (key == FLAMECHART)
		settings->order = ORDER_TIME;
	else if (key == DIFF || key == NO_DIFF)
		settings->diff = key == DIFF ? DIFF_ALWAYS : DIFF_NEVER;
}

static struct settings parse_options(int argc, char **argv, struct pd_profile *profile)
{
	struct settings settings = {
		.name_type = "Function:",
		.factor = 1,
		.width = 1200,
		.frame_height = 18,
		.min_width = 0.1,
		.font_size = 12,
		.palette = palette_at(0),
	};
	int key;

	while ((key = pd_next_option(&command, argc, argv)) != -1) {
		pd_view_option(key, &settings.input, profile);
		parse_shape_option(&settings, key);
		parse_caption_option(&settings, key);
		parse_look_option(&settings, key);
	}
	return settings;
}

static const char *default_title(const struct graph *graph, const struct settings *settings)
{
	if (graph->differential)
		return "Differential Flame Graph";
	if (settings->order == ORDER_TIME)
		return "Flame Chart";
	return settings->icicle ? "Icicle Graph" : "Flame Graph";
}

int main(int argc, char **argv)
{
	struct graph graph = { 0 };
	struct settings settings = parse_options(argc, argv, &graph.profile);
	int status = graph_read(&graph, argv + optind, argc - optind, &settings);

	if (!settings.title)
		settings.title = default_title(&graph, &settings);
	if (settings.total && settings.total < graph.weight) {
		pd_warn("--total is less than the sum of the counts, so it is ignored");
		settings.total = 0;
	}
	if (settings.html) {
		/* The page sorts for itself. Sorted stacks pack best, but times keep their order.
		 */
		if (!graph.timed && settings.order != ORDER_TIME)
			graph_sort(&graph, ORDER_NAME, false);
		html_write(&graph, &settings);
	} else {
		graph_sort(&graph, settings.order, settings.reverse);
		svg_write(&graph, &settings);
	}
	graph_release(&graph);
	return status;
}
