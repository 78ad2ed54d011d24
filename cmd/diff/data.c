/* The output for programs: tab-separated columns and JSON. */
#include <math.h>

#include "base/display.h"
#include "cli/output.h"
#include "cmd/diff/print.h"

/* With no exponent, and up to 15 significant digits but at most nine decimals. */
static void add_number(struct pd_buf *out, double value, const char *missing)
{
	int decimals = 9;

	if (!isfinite(value)) {
		pd_buf_add_text(out, missing);
		return;
	}
	if (fabs(value) >= 1e6)
		decimals = (int)fmax(0, 14 - floor(log10(fabs(value))));
	pd_buf_printf(out, "%.*f", decimals, fabs(value) < 5e-10 ? 0 : value);
	while (decimals && out->ptr[out->len - 1] == '0')
		out->len--;
	out->len -= out->ptr[out->len - 1] == '.';
}

static const char *const number_names[] = {
	"total_before", "total_after",	"total_change", "total_percent", "self_before",
	"self_after",	"self_change",	"self_percent", "low",		 "high",
	"low_percent",	"high_percent", "p_value",
};

struct numbers {
	double values[PD_COUNT(number_names)];
};

static double two_decimals(double percent)
{
	return round(percent * 100) / 100;
}

static struct numbers numbers_of(const struct row *row)
{
	bool measured = row->noise.freedom;
	double low = measured ? row->low : NAN, high = measured ? row->high : NAN;

	return (struct numbers){ {
		row->total.before,
		row->total.after,
		row->total.absolute,
		two_decimals(row->total.percent),
		row->self.before,
		row->self.after,
		row->self.absolute,
		two_decimals(row->self.percent),
		low,
		high,
		row->base ? two_decimals(row_percent(row, low)) : NAN,
		row->base ? two_decimals(row_percent(row, high)) : NAN,
		measured ? row->p_value : NAN,
	} };
}

void print_tsv(const struct comparison *comparison, size_t limit)
{
	struct pd_buf out = { 0 };

	pd_buf_add_text(&out, "function\tpresence\t");
	for (size_t i = 0; i < PD_COUNT(number_names); i++)
		pd_buf_printf(&out, "%s\t", number_names[i]);
	pd_buf_add_text(&out, "verdict\n");
	for (size_t i = 0; i < PD_MIN(limit, comparison->rows.count); i++) {
		const struct row *row = &comparison->rows.items[i];
		struct numbers numbers = numbers_of(row);

		pd_add_cell(&out, row->name);
		pd_buf_printf(&out, "\t%s\t", row_presence(row));
		for (size_t k = 0; k < PD_COUNT(number_names); k++) {
			add_number(&out, numbers.values[k], "-");
			pd_buf_add_char(&out, '\t');
		}
		pd_buf_printf(&out, "%s\n", verdict_name(row->verdict));
		pd_flush_if_full(&out);
	}
	pd_flush(&out);
	pd_buf_release(&out);
}

static void add_string_or_null(struct pd_buf *out, const char *text)
{
	if (text)
		pd_add_json(out, pd_str(text));
	else
		pd_buf_add_text(out, "null");
}

static void add_name_or_null(struct pd_buf *out, const struct row *row)
{
	if (row && row->function != PD_NO_ID)
		pd_add_json(out, row->name);
	else
		pd_buf_add_text(out, "null");
}

static void add_json_row(struct pd_buf *out, const struct row *row, const struct gate *gate)
{
	struct numbers numbers = numbers_of(row);

	pd_buf_add_text(out, "{\"function\": ");
	add_name_or_null(out, row);
	pd_buf_printf(out, ", \"presence\": \"%s\"", row_presence(row));
	for (size_t i = 0; i < PD_COUNT(number_names); i++) {
		pd_buf_printf(out, ", \"%s\": ", number_names[i]);
		add_number(out, numbers.values[i], "null");
	}
	pd_buf_add_text(out, ", \"verdict\": ");
	add_string_or_null(out, row->verdict ? verdict_name(row->verdict) : NULL);
	pd_buf_add_text(out, ", \"gate\": ");
	add_string_or_null(out, gate && !gate->unsound && row->tested
					? outcome_name(gate_outcome(gate, row))
					: NULL);
	pd_buf_add_char(out, '}');
}

static void add_json_time(struct pd_buf *out, const char *key, const struct row *row,
			  const struct gate *gate)
{
	pd_buf_printf(out, ",\n  \"%s\": ", key);
	if (row->name.len)
		add_json_row(out, row, gate);
	else
		pd_buf_add_text(out, "null");
}

static void add_json_gate(struct pd_buf *out, const struct gate *gate)
{
	const struct comparison *comparison = gate->comparison;
	const struct pd_str *names = comparison->runs->names.shown.items;

	pd_buf_printf(out,
		      "{\"outcome\": \"%s\", \"threshold\": %g, \"min_share\": %g, \"tests\": %zu, "
		      "\"noise_known\": %s, \"runs_needed\": ",
		      outcome_name(gate->outcome), comparison->margin, comparison->min_share,
		      comparison->tests, comparison->repeated ? "true" : "false");
	add_number(out, gate->runs_needed ? (double)gate->runs_needed : NAN, "null");
	pd_buf_add_text(out, ", \"function\": ");
	add_name_or_null(out, gate->culprit ?: gate->suspect);
	pd_buf_add_text(out, ", \"suspect\": ");
	add_name_or_null(out, gate->suspect);
	pd_buf_add_text(out, ", \"path\": [");
	for (size_t i = 0; i < gate->path.functions.count; i++) {
		pd_buf_add_text(out, i ? ", " : "");
		pd_add_json(out, names[gate->path.functions.items[i]]);
	}
	pd_buf_add_text(out, "]}");
}

static const char *unit_of(const struct runs *runs)
{
	return runs->normalize ? "percent" : runs->count_samples ? "samples" : runs->unit;
}

void print_json(const struct comparison *comparison, const struct gate *gate, size_t limit)
{
	const struct runs *runs = comparison->runs;
	struct pd_buf out = { 0 };

	pd_buf_printf(&out, "{\n  \"runs_before\": %zu,\n  \"runs_after\": %zu,\n  \"unit\": ",
		      runs->count[BEFORE], runs->count[AFTER]);
	add_string_or_null(&out, unit_of(runs));
	for (enum side side = BEFORE; side < SIDES; side++)
		pd_add_losses(&out,
			      side == BEFORE ? ",\n  \"incomplete_before\": \""
					     : ",\n  \"incomplete_after\": \"",
			      &runs->losses[side], "\"");
	pd_buf_add_text(&out, ",\n  \"gate\": ");
	if (gate)
		add_json_gate(&out, gate);
	else
		pd_buf_add_text(&out, "null");
	pd_buf_add_text(&out, ",\n  \"whole\": ");
	add_json_row(&out, &comparison->whole, gate);
	add_json_time(&out, "elapsed", &comparison->elapsed, gate);
	add_json_time(&out, "blocked", &comparison->blocked, gate);
	pd_buf_add_text(&out, ",\n  \"functions\": [");
	for (size_t i = 0; i < PD_MIN(limit, comparison->rows.count); i++) {
		pd_buf_add_text(&out, i ? ",\n    " : "\n    ");
		add_json_row(&out, &comparison->rows.items[i], gate);
		pd_flush_if_full(&out);
	}
	pd_buf_add_text(&out, "\n  ]\n}\n");
	pd_flush(&out);
	pd_buf_release(&out);
}
