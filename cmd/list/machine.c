/* Lists the events that this machine has. */
#include <errno.h>
#include <strings.h>
#include <unistd.h>

#include "cli/output.h"
#include "cmd/list/list.h"
#include "event/catalog.h"
#include "event/nearest.h"
#include "event/tracefs.h"
#include "fields/format.h"
#include "sampling/open.h"

static const struct {
	const char *name, *abbreviation;
} kinds[] = {
	[PD_EVENT_HARDWARE] = { "hardware", "hw" },
	[PD_EVENT_SOFTWARE] = { "software", "sw" },
	[PD_EVENT_CACHE] = { "cache", "hwcache" },
	[PD_EVENT_PMU] = { "PMU", "pmu" },
	[PD_EVENT_TRACEPOINT] = { "tracepoint", "tracepoints" },
};

enum {
	ANY_KIND = -1
};

struct machine {
	struct listing *listing;
	struct pd_pmus pmus;
	struct pd_catalog catalog;
	char *tracefs;
	struct pd_error no_tracefs;
	int kind;
	bool exact; /* the word is the whole name of a tracepoint */
	size_t lacked;
};

static int kind_called(const char *word)
{
	for (size_t kind = 0; word && kind < PD_COUNT(kinds); kind++)
		if (!strcasecmp(word, kinds[kind].name) ||
		    !strcasecmp(word, kinds[kind].abbreviation))
			return (int)kind;
	return ANY_KIND;
}

/* Only the kernel knows which generic events a CPU has. Without leave to ask, assume all. */
static bool is_countable(const struct machine *machine, const char *name)
{
	struct pd_event_list list = { 0 };
	struct pd_error err;
	bool countable = false;

	pd_event_list_parse(&list, name, &err);
	for (size_t i = 0; i < list.all.count && !countable; i++)
		countable = pd_can_open(list.all.items[i].attr, &err) ||
			    (pd_perf_denied(err.code) && machine->pmus.cores);
	pd_event_list_release(&list);
	return countable;
}

static void add_tracepoint_fields(const struct machine *machine, const char *name)
{
	struct pd_str event = pd_str(name), system;
	struct pd_tracepoint *tracepoint;
	char *format;

	pd_str_split(&event, ':', &system);
	format = pd_sysfs_text("%s/events/%.*s/%s/format", machine->tracefs, PD_STR_ARG(system),
			       event.ptr);
	/* Another program's probe may have gone since it was listed. */
	if (!format && (errno == ENOENT || errno == ENODEV))
		return;
	if (!format)
		pd_die("cannot read the fields of %s: %m", name);
	tracepoint = pd_tracepoint_parse(system, pd_str(format), sizeof(long));
	if (!tracepoint)
		pd_die("%s has a format that pd cannot read", name);
	for (size_t i = 0; i < tracepoint->arguments.count; i++)
		listing_add_field(machine->listing, pd_str(tracepoint->arguments.items[i].name),
				  pd_str(tracepoint->arguments.items[i].type));
	pd_tracepoint_free(tracepoint);
	free(format);
}

static bool is_selected(const struct machine *machine, const struct pd_catalog_entry *entry)
{
	if (machine->kind != ANY_KIND)
		return (int)entry->kind == machine->kind;
	if (machine->exact)
		return !strcmp(entry->name, machine->listing->word);
	return listing_selects(machine->listing, entry->name);
}

static void add_entry(struct machine *machine, const struct pd_catalog_entry *entry)
{
	if ((entry->kind == PD_EVENT_HARDWARE || entry->kind == PD_EVENT_CACHE) &&
	    !is_countable(machine, entry->name)) {
		machine->lacked++;
		return;
	}
	listing_add_event(machine->listing, entry->name, kinds[entry->kind].name);
	if (entry->kind == PD_EVENT_TRACEPOINT && (machine->exact || machine->listing->with_fields))
		add_tracepoint_fields(machine, entry->name);
}

static int explain_nothing(const struct machine *machine)
{
	const char *word = machine->listing->word;
	struct pd_nearest nearest = { .typed = pd_str(word) };
	struct pd_error err;

	if (machine->lacked) {
		pd_warn("this machine has no hardware counter for '%s'", word);
		return PD_EXIT_NO;
	}
	if (!machine->tracefs && (machine->kind == PD_EVENT_TRACEPOINT || strchr(word, ':')))
		pd_die("%s", machine->no_tracefs.text);
	for (size_t i = 0; i < machine->catalog.all.count && machine->kind == ANY_KIND; i++)
		pd_nearest_offer(&nearest, machine->catalog.all.items[i].name);
	pd_error_set(&err, 0, "no event matches '%s'", word);
	pd_nearest_advise(&nearest, &err,
			  machine->tracefs ? "for a program's probes, give its path with a slash"
					   : machine->no_tracefs.text);
	pd_warn("%s", err.text);
	return PD_EXIT_NO;
}

int list_machine(struct listing *listing)
{
	struct machine machine = { .listing = listing, .kind = kind_called(listing->word) };
	bool wants_tracepoints = machine.kind == ANY_KIND || machine.kind == PD_EVENT_TRACEPOINT;
	int status = PD_EXIT_DONE;

	pd_pmus_load(&machine.pmus);
	machine.tracefs = pd_tracefs_find(&machine.no_tracefs);
	pd_catalog_load(&machine.catalog, &machine.pmus,
			wants_tracepoints ? machine.tracefs : NULL);
	for (size_t i = 0; i < machine.catalog.all.count && listing->word; i++)
		machine.exact |= machine.catalog.all.items[i].kind == PD_EVENT_TRACEPOINT &&
				 !strcmp(machine.catalog.all.items[i].name, listing->word);
	for (size_t i = 0; i < machine.catalog.all.count; i++)
		if (is_selected(&machine, &machine.catalog.all.items[i]))
			add_entry(&machine, &machine.catalog.all.items[i]);
	listing_finish(listing);
	if (!listing->events && listing->word)
		status = explain_nothing(&machine);
	else if (wants_tracepoints && !machine.tracefs)
		pd_warn("%s", machine.no_tracefs.text);
	pd_catalog_release(&machine.catalog);
	pd_pmus_release(&machine.pmus);
	free(machine.tracefs);
	return status;
}
