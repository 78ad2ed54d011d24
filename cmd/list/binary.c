/* Lists the functions and USDT probes of a binary, spelled as events. */
#include "event/binary.h"
#include "base/table.h"
#include "cli/output.h"
#include "cmd/list/list.h"
#include "event/usdt.h"
#include "symbols/object.h"

static int compare_names(const void *a, const void *b)
{
	return pd_str_compare(*(const struct pd_str *)a, *(const struct pd_str *)b);
}

static void add_fields_of(struct listing *listing, const char *event)
{
	struct pd_probes probes = { 0 };
	struct pd_error err;

	if (pd_probes_plan(&probes, event, &err) == 0)
		listing_add_probe_fields(listing, probes.all.items[0]->fields);
	pd_probes_release(&probes);
}

/* Releases the names. */
static void add_probes(struct listing *listing, const char *kind, const char *path,
		       struct pd_strings *names, bool with_fields)
{
	if (names->keys.count)
		qsort(names->keys.items, names->keys.count, sizeof(struct pd_str), compare_names);
	for (size_t i = 0; i < names->keys.count; i++) {
		const char *name = names->keys.items[i].ptr;
		char *event = pd_format("%s:%s:%s", kind, path, name);

		if (listing_selects(listing, name) || !strcmp(listing->word, kind)) {
			listing_add_event(listing, event, kind);
			if (with_fields)
				add_fields_of(listing, event);
		}
		free(event);
	}
	pd_strings_release(names);
}

static void add_functions(struct listing *listing, struct pd_binary *binary, const char *path)
{
	struct pd_symbols symbols = { 0 };
	struct pd_strings names = { 0 };
	struct pd_buf name = { 0 };

	pd_symbols_of_object(&symbols, binary->object);
	for (size_t i = 0; i < symbols.all.count; i++)
		if (!symbols.all.items[i].indirect && pd_probe_name(&name, &symbols.all.items[i]))
			pd_strings_add(&names, pd_buf_str(&name));
	add_probes(listing, "uprobe", path, &names, false);
	pd_buf_release(&name);
	pd_symbols_release(&symbols);
}

static void add_usdts(struct listing *listing, const struct pd_binary *binary, const char *path)
{
	struct pd_strings names = { 0 };
	pd_usdts usdts = { 0 };

	pd_usdts_read(&usdts, binary->file);
	for (size_t i = 0; i < usdts.count; i++) {
		char *name = pd_format("%s:%s", usdts.items[i].provider, usdts.items[i].name);

		pd_strings_add(&names, pd_str(name));
		free(name);
	}
	add_probes(listing, "usdt", path, &names, listing->with_fields);
	free(usdts.items);
}

int list_binary(struct listing *listing, const char *path)
{
	struct pd_binary binary;
	struct pd_error err;

	if (pd_binary_open(&binary, path, &err) < 0)
		pd_die("%s", err.text);
	add_functions(listing, &binary, path);
	add_usdts(listing, &binary, path);
	listing_finish(listing);
	pd_binary_close(&binary);
	if (listing->events)
		return PD_EXIT_DONE;
	if (listing->word)
		pd_warn("no function or USDT probe of %s matches '%s'", path, listing->word);
	else
		pd_warn("%s has no function names and no USDT probes; install its debug file",
			path);
	return PD_EXIT_NO;
}
