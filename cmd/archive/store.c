#include "cmd/archive/store.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "base/display.h"
#include "cli/options.h"
#include "cli/output.h"
#include "elf/store.h"

/* False if there is none yet. */
static bool open_store(struct pd_store *store)
{
	struct pd_error err;

	if (pd_store_open(store, false, &err) == 0)
		return true;
	if (err.code != ENOENT)
		pd_die("%s", err.text);
	pd_store_close(store);
	return false;
}

static double mebibytes(const struct pd_store_list *list)
{
	double total = 0;

	for (size_t i = 0; i < list->entries.count; i++)
		total += (double)list->entries.items[i].size / (1 << 20);
	return total;
}

static void add_row(struct pd_buf *out, const struct pd_store_entry *entry)
{
	char used[32] = "-";
	struct tm local;

	if (localtime_r(&entry->used.tv_sec, &local))
		strftime(used, sizeof(used), "%FT%T", &local);
	pd_buf_printf(out, "%" PRIu64 "\t%s\t%s\t", entry->size, used,
		      entry->replaceable ? "no" : "yes");
	pd_add_printable(out, pd_str(entry->name));
	pd_buf_add_char(out, '\t');
	pd_add_printable(out, pd_str(*entry->origin ? entry->origin : "-"));
	pd_buf_add_char(out, '\n');
}

int list_store(void)
{
	struct pd_store_list list = { 0 };
	struct pd_buf out = { 0 };
	struct pd_store store;

	if (open_store(&store))
		list = pd_store_list(&store);
	pd_buf_add_text(&out, "bytes\tused\tunique\tentry\torigin\n");
	for (size_t i = 0; i < list.entries.count; i++)
		add_row(&out, &list.entries.items[i]);
	pd_flush(&out);
	if (store.path && isatty(STDOUT_FILENO))
		pd_warn("%s holds %.1f of at most %" PRIu64 " MiB", store.path, mebibytes(&list),
			store.limit >> 20);
	pd_buf_release(&out);
	pd_store_list_release(&list);
	pd_store_close(&store);
	return PD_EXIT_DONE;
}

int prune_store(const char *size)
{
	struct pd_store_list before, after;
	struct pd_store store;
	uint64_t limit = 0;

	if (size && !pd_store_parse_size(size, &limit))
		pd_usage_error("--prune %s: expected a size, such as 500M or 8G", size);
	if (!open_store(&store))
		return PD_EXIT_DONE;
	before = pd_store_list(&store);
	for (size_t i = 0; !size && i < before.entries.count; i++)
		if (before.entries.items[i].replaceable)
			pd_store_remove(&store, before.entries.items[i].name);
	if (size)
		store.limit = limit;
	pd_store_trim(&store);
	after = pd_store_list(&store);
	pd_warn("%s: %zu files and %.1f MiB are left, of %zu and %.1f MiB", store.path,
		after.entries.count, mebibytes(&after), before.entries.count, mebibytes(&before));
	pd_store_list_release(&before);
	pd_store_list_release(&after);
	pd_store_close(&store);
	return PD_EXIT_DONE;
}
