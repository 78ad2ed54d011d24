/* pd-list: what can be measured. */
#include <sys/stat.h>

#include "cli/options.h"
#include "cli/output.h"
#include "cmd/list/list.h"
#include "event/syntax.h"

enum {
	OPTION_TSV = PD_LONG_ONLY,
	OPTION_FIELDS,
	OPTION_ATTR,
	OPTION_MEM
};

static const struct pd_option options[] = {
	{ OPTION_FIELDS, "fields", NULL, "show the fields of each tracepoint and USDT probe" },
	{ OPTION_TSV, "tsv", NULL, "write tab-separated columns under a header line" },
	{ OPTION_ATTR, "attr", "EVENT", "show what a list of events asks of the kernel" },
	{ OPTION_MEM, "mem", NULL, "show the same for the events of pd-record --mem" },
	{ 0 },
};

static const struct pd_command command = {
	.operands = "[BINARY] [WORD]",
	.summary = "List this machine's events, or a binary's functions and USDT probes.\n"
		   "WORD is a kind, a part of a name, or a shell pattern.",
	.example = "pd-list sched:sched_switch",
	.options = options,
};

/* An event such as msr/tsc/ has slashes too, but does not start like a path, and is no file. */
static bool names_binary(const char *word)
{
	struct stat status;

	if (*word == '/' || *word == '.')
		return true;
	return stat(word, &status) == 0 && S_ISREG(status.st_mode) &&
	       (strchr(word, '/') || status.st_mode & S_IXUSR);
}

static int list_probe(struct listing *listing)
{
	char *kind = pd_strndup(listing->word, strcspn(listing->word, ":"));
	struct pd_probes probes = { 0 };
	struct pd_error err;

	if (pd_probes_plan(&probes, listing->word, &err) < 0)
		pd_die("%s: %s", listing->word, err.text);
	for (size_t i = 0; i < probes.all.count; i++) {
		listing_add_event(listing, listing->word, kind);
		listing_add_probe_fields(listing, probes.all.items[i]->fields);
	}
	listing_finish(listing);
	pd_probes_release(&probes);
	free(kind);
	return PD_EXIT_DONE;
}

int main(int argc, char **argv)
{
	static struct pd_event_list events;
	struct listing listing = { 0 };
	struct pd_error err;
	int key, operands;

	while ((key = pd_next_option(&command, argc, argv)) != -1) {
		listing.tsv |= key == OPTION_TSV;
		listing.with_fields |= key == OPTION_FIELDS;
		if ((key == OPTION_ATTR && pd_event_list_parse(&events, optarg, &err) < 0) ||
		    (key == OPTION_MEM && pd_event_list_add_memory(&events, &err) < 0))
			pd_die("%s", err.text);
	}
	operands = argc - optind;
	if (operands > (events.all.count ? 0 : 2))
		pd_usage_error("unexpected operand '%s'", argv[argc - 1]);
	if (events.all.count)
		return list_attributes(&listing, &events);
	listing.word = argv[optind];
	if (operands == 2 || (operands && names_binary(argv[optind]))) {
		listing.word = argv[optind + 1];
		return list_binary(&listing, argv[optind]);
	}
	if (operands && pd_event_form_of(pd_str(listing.word)) == PD_FORM_PROBE)
		return list_probe(&listing);
	return list_machine(&listing);
}
