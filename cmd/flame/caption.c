#include "caption.h"

static void add_with_commas(struct pd_buf *out, const char *number)
{
	size_t digits = strcspn(number, ".");

	for (size_t i = 0; i < digits; i++) {
		if (i && (digits - i) % 3 == 0)
			pd_buf_add_char(out, ',');
		pd_buf_add_char(out, number[i]);
	}
	pd_buf_add_text(out, number + digits);
}

/* Exact, unless --factor scales it. */
static void add_count(struct pd_buf *out, pd_weight weight, double factor)
{
	struct pd_buf number = { 0 };

	if (factor == 1) {
		pd_buf_add_weight(&number, weight);
	} else {
		pd_buf_printf(&number, "%.6f", pd_weight_to_double(weight) * factor);
		while (number.ptr[number.len - 1] == '0')
			number.len--;
		number.len -= number.ptr[number.len - 1] == '.';
	}
	add_with_commas(out, pd_buf_cstr(&number));
	pd_buf_release(&number);
}

static void add_amount(struct pd_buf *out, pd_weight weight, const struct graph *graph,
		       const struct settings *settings)
{
	add_count(out, weight, settings->factor);
	pd_buf_add_char(out, ' ');
	pd_buf_add_text(out, graph_unit(&graph->profile.totals.events.all.items[graph->first_event],
					settings));
}

static void add_change(struct pd_buf *out, const struct box *box, const struct graph *graph,
		       const struct settings *settings)
{
	add_count(out, box->before, settings->factor);
	pd_buf_add_text(out, " → ");
	add_amount(out, box->weight, graph, settings);
	if (!box->before)
		pd_buf_add_text(out, ", new");
	else if (!box->weight)
		pd_buf_add_text(out, ", vanished");
	else
		pd_buf_printf(out, ", %+.2f%%", pd_weight_percent(box->weight, box->before) - 100);
}

void caption_box(struct pd_buf *out, const struct box *box, const struct graph *graph,
		 const struct settings *settings)
{
	pd_weight whole = PD_MAX(graph->weight, settings->total);
	pd_weight weight = box->depth ? box->weight : whole;

	pd_buf_add_text(out, " (");
	if (!graph->differential) {
		add_amount(out, weight, graph, settings);
		pd_buf_add_text(out, ", ");
		pd_buf_add_fixed(out, pd_weight_percent(weight, whole), 2);
		pd_buf_add_char(out, '%');
	} else {
		add_change(out, box, graph, settings);
	}
	if (graph->differential && (box->self || box->self_before)) {
		pd_buf_add_text(out, "; self ");
		add_count(out, box->self_before, settings->factor);
		pd_buf_add_text(out, " → ");
		add_count(out, box->self, settings->factor);
	}
	pd_buf_add_char(out, ')');
}

static void add_duration(struct pd_buf *out, double nanoseconds)
{
	static const char *const units[] = { "ns", "µs", "ms", "s" };
	size_t unit = 0;

	for (; nanoseconds >= 1000 && unit + 1 < PD_COUNT(units); unit++)
		nanoseconds /= 1000;
	pd_buf_printf(out, "%.*f %s", unit ? 2 : 0, nanoseconds, units[unit]);
}

void caption_profile(struct pd_buf *out, const struct graph *graph, const struct settings *settings)
{
	const struct pd_text_event *event =
		&graph->profile.totals.events.all.items[graph->first_event];

	if (event->title)
		pd_buf_printf(out, "%s · ", event->title);
	else
		pd_buf_add_text(out, "Total: ");
	if (graph->differential)
		add_change(out, &(struct box){ .weight = graph->weight, .before = graph->before },
			   graph, settings);
	else if (pd_unit_is_time(graph_unit(event, settings)))
		add_duration(out, pd_weight_to_double(graph->weight) * settings->factor);
	else
		add_amount(out, graph->weight, graph, settings);
	if (!event->folded) {
		pd_buf_add_text(out, " · ");
		add_count(out, event->samples * PD_WEIGHT_ONE, 1);
		pd_buf_add_text(out, event->samples == 1 ? " sample" : " samples");
	}
}

void caption_change(struct pd_buf *out, const struct settings *settings)
{
	pd_buf_printf(out, "Colour: %s change. Width: before and after together.",
		      settings->self_change ? "self" : "total");
}
