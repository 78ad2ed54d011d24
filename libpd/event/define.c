/* Defines a list's probes in the kernel, which makes tracepoints of them. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "event/lease.h"
#include "event/list.h"
#include "event/nearest.h"
#include "event/tracefs.h"
#include "procfs/kallsyms.h"

static int check_support(const struct pd_lease *lease, const struct pd_event *event,
			 struct pd_error *err)
{
	bool user = event->probe->path;
	char *path = pd_format("%s/%cprobe_events", lease->tracefs, user ? 'u' : 'k');
	bool supported = access(path, F_OK) == 0;

	free(path);
	if (supported)
		return 0;
	return pd_fail(err, "%s: this kernel has no %cprobes; it needs CONFIG_%cPROBE_EVENTS",
		       event->name, user ? 'u' : 'k', user ? 'U' : 'K');
}

static int refuse_kernel_function(const struct pd_event *event, struct pd_str function,
				  struct pd_error *err)
{
	struct pd_nearest nearest = { .typed = function };
	struct pd_buf name = { 0 };
	struct pd_kallsyms list;
	struct pd_kallsym symbol;

	if (pd_kallsyms_open(&list, PD_KALLSYMS, err) == 0) {
		for (; pd_kallsyms_next(&list, &symbol, err) > 0; name.len = 0) {
			pd_buf_add_str(&name, symbol.name);
			if (pd_kallsym_is_function(&symbol))
				pd_nearest_offer(&nearest, pd_buf_cstr(&name));
		}
		pd_kallsyms_close(&list);
	}
	pd_buf_release(&name);
	pd_error_set(err, 0, "%s: the kernel has no such function", event->name);
	return pd_nearest_advise(&nearest, err, "/proc/kallsyms lists those that were not inlined");
}

static int refuse_site(const struct pd_event *event, const char *site, struct pd_error *err)
{
	if (event->probe->path)
		return pd_fail(err, "%s: the kernel refused the probe: %m", event->name);
	if (errno == ENOENT)
		return refuse_kernel_function(event, (struct pd_str){ site, strcspn(site, " ") },
					      err);
	return pd_fail(err,
		       "%s: the kernel refused the probe: %m; it takes only functions that may "
		       "be traced and have a name of their own",
		       event->name);
}

/* `file` is what precedes the place of a site. */
static int define_sites(const struct pd_lease *lease, const struct pd_event *event,
			const char *file, struct pd_error *err)
{
	const struct pd_probe *probe = event->probe;
	int status = 0;

	for (size_t i = 0; i < probe->sites.all.count && status == 0; i++) {
		char *line = pd_format("%c:%s %s%s\n", probe->returns ? 'r' : 'p',
				       event->tracepoint, file, probe->sites.all.items[i]);

		if (write(lease->control, line, strlen(line)) < 0)
			status = refuse_site(event, probe->sites.all.items[i], err);
		free(line);
	}
	return status;
}

/* The binary goes by a descriptor, since the kernel's syntax cannot spell a path with blanks. */
static int define_probe(const struct pd_lease *lease, const struct pd_event *event,
			struct pd_error *err)
{
	char file[32];
	int fd, status;

	if (!event->probe->path)
		return define_sites(lease, event, "", err);
	fd = open(event->probe->path, O_PATH | O_CLOEXEC);
	if (fd < 0)
		return pd_fail(err, "cannot open %s: %m", event->probe->path);
	snprintf(file, sizeof(file), "/proc/self/fd/%d:", fd);
	status = define_sites(lease, event, file, err);
	close(fd);
	return status;
}

int pd_event_list_define_probes(struct pd_event_list *list, struct pd_error *err)
{
	for (size_t i = 0; i < list->all.count; i++) {
		struct pd_event *event = &list->all.items[i];
		uint64_t id;

		if (!event->probe)
			continue;
		if (!list->lease && !(list->lease = pd_lease_take(err)))
			return -1;
		if (!list->tracefs)
			list->tracefs = pd_strdup(list->lease->tracefs);
		event->tracepoint = pd_format("%s/probe_%zu", list->lease->group, i);
		if (check_support(list->lease, event, err) < 0 ||
		    define_probe(list->lease, event, err) < 0 ||
		    pd_tracefs_id(list->tracefs, event->tracepoint, &id, err) < 0)
			return -1;
		event->attr.config = id;
		if (event->probe->lacks_arguments && list->warn)
			list->warn("%s: some arguments are left out: floats, or ones at an address "
				   "that the kernel cannot work out",
				   event->name);
	}
	if (!list->lease)
		pd_lease_remove_stale();
	return 0;
}
