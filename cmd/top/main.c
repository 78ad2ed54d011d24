#include <unistd.h>

#include "cli/output.h"
#include "cmd/top/live.h"
#include "profile/options.h"
#include "term/screen.h"

enum {
	BY = PD_LONG_ONLY,
	SORT,
	TSV,
	LIVE
};

enum {
	ROWS_ON_A_TERMINAL = 30
};

static const struct pd_command command = {
	.operands = "[FILE]...",
	.summary = "Rank the functions of a profile, or its threads, objects, lines or fields.",
	.example = "pd-top --by comm,function -n 10 perf.data",
	.options =
		(const struct pd_option[]){
			{ BY, "by", "KEYS",
			  "comm, pid, tid, cpu, object, function, line, ip, or fields" },
			{ 'n', "rows", "N", "print N rows; 0 for all (on a terminal: 30)" },
			{ SORT, "sort", "self|total", "the share to rank by (default: self)" },
			{ 'e', "event", "EVENT", "take this event alone" },
			PD_VIEW_OPTIONS,
			{ TSV, "tsv", NULL, "print tab-separated columns for scripts" },
			{ LIVE, "live", NULL, "refresh in the terminal as samples arrive" },
			{ 'd', "delay", "SECONDS", "time between refreshes (default: 1)" },
			{ 0 },
		},
};

static bool groups_by_level(const struct pd_rows *rows)
{
	for (size_t i = 0; i < rows->keys.count; i++)
		if (!strcmp(rows->keys.items[i].name, "level"))
			return true;
	return false;
}

static void settle_defaults(struct top *top)
{
	struct pd_rows *rows = &top->rows;

	top->default_keys = !rows->keys.count;
	if (top->default_keys)
		pd_rows_add_keys(rows, "object,function");
	top->leaf_only = !top->sort_by_total && (pd_rows_have_key(rows, PD_KEY_IP) ||
						 pd_rows_have_key(rows, PD_KEY_FIELD));
	if (!top->max_rows) {
		top->cut_for_terminal = !top->tsv && isatty(STDOUT_FILENO);
		top->max_rows = top->cut_for_terminal ? ROWS_ON_A_TERMINAL : SIZE_MAX;
	}
}

static void parse_options(int argc, char **argv, struct live *live, struct pd_input_options *input)
{
	struct top *top = live->top;
	int key;

	while ((key = pd_next_option(&command, argc, argv)) != -1) {
		top->tsv |= key == TSV;
		top->live |= key == LIVE;
		if (key == BY)
			pd_rows_add_keys(&top->rows, optarg);
		else if (key == 'n')
			top->max_rows = pd_option_integer(0, UINT32_MAX) ?: SIZE_MAX;
		else if (key == SORT)
			top->sort_by_total = pd_option_choice();

		else if (key == 'd')
			live->delay = pd_option_real(0.1, 3600);
		else
			pd_view_option(key, input, &top->profile);
	}
	settle_defaults(top);
	input->one_event = input->event;
	input->weight_is_default = !input->weight_field && groups_by_level(&top->rows);
	if (input->weight_is_default)
		input->weight_field = "latency";
	pd_rows_ask_for_names(&top->rows, input);
	input->sums_only = !top->live && !pd_rows_have_key(&top->rows, PD_KEY_CPU) &&
			   !pd_rows_have_key(&top->rows, PD_KEY_FIELD);
}

int main(int argc, char **argv)
{
	struct top top = { .profile.commands = PD_NO_COMMANDS };
	struct live live = { .top = &top, .delay = 1 };
	struct pd_input_options options = { .reader.context = &live };
	struct pd_sample sample;
	struct pd_error err;

	parse_options(argc, argv, &live, &options);
	if (top.live && pd_screen_check(&err) < 0)
		pd_die("%s; leave out --live to get one table at the end", err.text);
	if (top.live)
		options.reader.before_read = live_wait;
	top.input = pd_input_open(argv + optind, argc - optind, &options, &top.profile.totals);
	while (pd_input_next(top.input, &sample))
		top_add(&top, sample);
	pd_screen_close();
	return top_finish(&top);
}
