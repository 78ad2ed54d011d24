#include <signal.h>

#include "cli/output.h"
#include "cmd/annotate/options.h"
#include "cmd/browse/browser.h"
#include "profile/options.h"
#include "term/screen.h"

enum {
	CALLERS = PD_LONG_ONLY,
	NO_COMM
};

static const struct pd_command command = {
	.operands = "[FILE]...",
	.summary = "Browse the call tree of a profile in the terminal. The key ? lists the keys.",
	.example = "pd-browse perf.data",
	.options =
		(const struct pd_option[]){
			{ CALLERS, "callers", NULL,
			  "start with the sampled functions and their callers" },
			{ 'e', "event", "EVENT", "start with this event (default: the first)" },
			PD_VIEW_OPTIONS,
			{ NO_COMM, "no-comm", NULL, "leave the command out of each stack" },
			PD_ANNOTATE_OPTIONS,
			{ 0 },
		},
};

/* Returns the event that was asked for, or NULL. */
static const char *parse_options(int argc, char **argv, struct browser *browser,
				 struct pd_input_options *input)
{
	const char *event = NULL;
	int key;

	while ((key = pd_next_option(&command, argc, argv)) != -1) {
		if (key == CALLERS)
			browser->selection.callers = true;
		else if (key == NO_COMM)
			browser->profile.commands = PD_NO_COMMANDS;
		else if (key == 'e')
			event = optarg;
		else if (!pd_view_option(key, input, &browser->profile))
			pd_option_repeat(&browser->annotation.options);
		pass_to_stages(key, input);
	}
	return event;
}

static size_t find_event(const struct browser *browser, const char *wanted)
{
	struct pd_buf names = { 0 };

	for (size_t i = 0; i < browser->events.count; i++)
		if (!strcmp(browser_event(browser, i)->name, wanted))
			return i;
	for (size_t i = 0; i < browser->events.count; i++) {
		if (pd_event_matches(pd_str(browser_event(browser, i)->name), wanted))
			return i;
		pd_buf_printf(&names, "%s%s", i ? ", " : "", browser_event(browser, i)->name);
	}
	pd_die("no samples of %s; the input has %s", wanted,
	       pd_str_is(pd_buf_str(&names), "-") ? "no event's name" : pd_buf_cstr(&names));
}

static int read_profile(struct browser *browser, char **paths, int count,
			const struct pd_input_options *options)
{
	struct pd_totals *totals = &browser->profile.totals;
	struct pd_input *input = pd_input_open(paths, count, options, totals);
	struct pd_sample sample;

	while (pd_input_next(input, &sample))
		filter_add(&browser->filter, &browser->profile, &browser->annotation.sites,
			   &sample);
	pd_profile_find_functions(&browser->profile);
	for (uint32_t id = 0; id < totals->events.all.count; id++)
		if (totals->events.all.items[id].samples)
			pd_vec_push(&browser->events, id);
	return pd_input_close(input);
}

static void release(struct browser *browser)
{
	free(browser->events.items);
	free(browser->wanted);
	free(browser->matches.items);
	free(browser->filter.samples.items);
	outline_release(&browser->outline);
	annotation_release(&browser->annotation);
	pd_profile_release(&browser->profile);
	pd_buf_release(&browser->search);
	pd_buf_release(&browser->message);
}

int main(int argc, char **argv)
{
	struct browser browser = { .profile = { PD_KNOWN_COMMANDS, .by_thread = true },
				   .selection.focus = PD_NO_ID };
	struct pd_input_options options = { 0 };
	const char *event = parse_options(argc, argv, &browser, &options);
	struct pd_error err;
	int status;

	if (pd_screen_check(&err) < 0)
		pd_die("%s; pd-callgraph prints the same tree as text", err.text);
	status = read_profile(&browser, argv + optind, argc - optind, &options);
	if (!browser.events.count)
		return PD_EXIT_TROUBLE;
	if (event)
		browser.event = find_event(&browser, event);
	pd_add_losses(&browser.message, "", &browser.profile.totals.losses,
		      status ? "; quit to see why" : "");
	/* ncurses restores the terminal on Ctrl-C only if the signal has no handler. */
	signal(SIGINT, SIG_DFL);
	if (pd_screen_open(&err) < 0)
		pd_die("%s", err.text);
	browser_run(&browser);
	pd_screen_close();
	release(&browser);
	return status;
}
