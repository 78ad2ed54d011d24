#include "output.h"

#include "base/display.h"
#include "palette.h"

/* Every value is written with a comma after it, and this replaces the last one. */
static void end_with(struct pd_buf *out, const char *closing)
{
	out->len -= out->ptr[out->len - 1] == ',';
	pd_buf_add_text(out, closing);
}

static void add_text(struct pd_buf *out, const char *key, const char *text)
{
	pd_buf_printf(out, "\"%s\":", key);
	pd_add_json(out, pd_str(text ? text : ""));
	pd_buf_add_char(out, ',');
}

static void add_number(struct pd_buf *out, const char *key, double number)
{
	pd_buf_printf(out, "\"%s\":%.17g,", key, number);
}

static void add_flag(struct pd_buf *out, const char *key, bool flag)
{
	pd_buf_printf(out, "\"%s\":%s,", key, flag ? "true" : "false");
}

static void add_settings(struct pd_buf *out, const struct settings *settings)
{
	static const char *const orders[] = { "name", "weight", "time" };

	add_text(out, "order", orders[settings->order]);
	add_flag(out, "reverse", settings->reverse);
	add_flag(out, "icicle", settings->icicle);
	add_number(out, "factor", settings->factor);
	add_number(out, "frameHeight", settings->frame_height);
	add_number(out, "minWidth", settings->min_width);
	add_flag(out, "minWidthIsPercent", settings->min_width_is_percent);
	add_text(out, "font", settings->font ? settings->font : DEFAULT_FONT);
	add_number(out, "fontSize", settings->font_size);
	add_flag(out, "selfChange", settings->self_change);
}

static void add_names(struct pd_buf *out, const struct graph *graph, const struct palette *palette)
{
	pd_buf_add_text(out, "\"names\":[");
	for (size_t i = 0; i < graph->names.count; i++) {
		pd_add_json(out, graph->names.items[i].text);
		pd_buf_add_char(out, ',');
	}
	end_with(out, "],\"colours\":[");
	for (size_t i = 0; i < graph->names.count; i++) {
		pd_buf_add_u64(out, palette_colour(palette, &graph->names.items[i]));
		pd_buf_add_char(out, ',');
	}
	end_with(out, "],\"kinds\":\"");
	for (size_t i = 0; i < graph->names.count; i++)
		pd_buf_add_char(out, graph->names.items[i].kind == KIND_JIT	  ? 'j'
				     : graph->names.items[i].kind == KIND_INLINED ? 'i'
										  : '-');
	pd_buf_add_text(out, "\",");
	add_number(out, "rootColour", ROOT_COLOUR);
}

static void add_legend(struct pd_buf *out, const struct graph *graph,
		       const struct settings *settings)
{
	struct legend legend = legend_of(graph, settings);

	pd_buf_add_text(out, "\"legend\":[");
	for (size_t i = 0; i < legend.count; i++) {
		pd_buf_add_char(out, '{');
		add_text(out, "label", legend.swatches[i].label);
		add_number(out, "colour", legend.swatches[i].colour);
		end_with(out, "},");
	}
	end_with(out, "],\"changeBounds\":[");
	for (size_t i = 0; i < CHANGE_BOUNDS; i++)
		pd_buf_printf(out, "%u,", change_bounds[i]);
	end_with(out, "],");
}

static void add_tracks(struct pd_buf *out, const struct pd_strings *threads,
		       const struct pd_strings *tracks)
{
	pd_buf_add_text(out, "\"threads\":[");
	for (size_t i = 0; i < threads->keys.count; i++) {
		pd_add_json(out, threads->keys.items[i]);
		pd_buf_add_char(out, ',');
	}
	end_with(out, "],\"tracks\":[");
	for (size_t i = 0; i < tracks->keys.count; i++) {
		uint32_t key[2];

		memcpy(key, tracks->keys.items[i].ptr, sizeof(key));
		pd_buf_printf(out, "{\"thread\":%u,\"event\":%u},", key[1], key[0]);
	}
	end_with(out, "],");
}

static void add_events(struct pd_buf *out, const struct pd_events *events,
		       const struct settings *settings)
{
	pd_buf_add_text(out, "\"events\":[");
	for (size_t i = 0; i < events->all.count; i++) {
		const struct pd_text_event *event = &events->all.items[i];

		pd_buf_add_char(out, '{');
		add_text(out, "name", event->title);
		add_text(out, "unit", graph_unit(event, settings));
		add_flag(out, "counted", event->samples && !event->folded);
		end_with(out, "},");
	}
	end_with(out, "],");
}

void manifest_add(struct pd_buf *out, const struct graph *graph, const struct settings *settings,
		  pd_weight quantum, const struct pd_strings *threads,
		  const struct pd_strings *tracks)
{
	pd_buf_add_char(out, '{');
	add_settings(out, settings);
	add_number(out, "entryCount", (double)graph->order.count);
	add_number(out, "perUnit", (double)PD_WEIGHT_ONE / (double)quantum);
	add_number(out, "total", (double)settings->total / (double)quantum);
	add_flag(out, "differential", graph->differential);
	add_flag(out, "timed", graph->timed);
	add_flag(out, "merged", graph->merged);
	add_legend(out, graph, settings);
	add_events(out, &graph->profile.totals.events, settings);
	add_tracks(out, threads, tracks);
	add_number(out, "firstEvent", graph->first_event);
	add_names(out, graph, settings->palette);
	end_with(out, "}");
}
