#include "event/tracefs.h"

#include <errno.h>
#include <fnmatch.h>
#include <mntent.h>
#include <stdio.h>
#include <unistd.h>

struct search {
	char *found;
	char *forbidden;
};

static void try_folder(struct search *search, const char *parent, const char *child)
{
	char *events = pd_format("%s%s/events", parent, child);

	if (!search->found && access(events, R_OK | X_OK) == 0)
		search->found = pd_format("%s%s", parent, child);
	else if (!search->found && !search->forbidden && errno == EACCES)
		search->forbidden = pd_format("%s%s", parent, child);
	free(events);
}

static void try_mounts(struct search *search)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;

	if (!mounts)
		return;
	while (!search->found && (mount = getmntent(mounts))) {
		if (!strcmp(mount->mnt_type, "tracefs"))
			try_folder(search, mount->mnt_dir, "");
		else if (!strcmp(mount->mnt_type, "debugfs"))
			try_folder(search, mount->mnt_dir, "/tracing");
	}
	endmntent(mounts);
}

char *pd_tracefs_find(struct pd_error *err)
{
	struct search search = { 0 };

	try_folder(&search, pd_sysfs_root(), "/kernel/tracing");
	if (!search.found && !strcmp(pd_sysfs_root(), "/sys"))
		try_mounts(&search);
	if (!search.found && search.forbidden)
		pd_error_set(err, 0, "no permission to read the tracepoints in %s; run as root",
			     search.forbidden);
	else if (!search.found)
		pd_error_set(err, 0,
			     "tracepoints need tracefs, which is not mounted; "
			     "as root: mount -t tracefs nodev /sys/kernel/tracing");
	free(search.forbidden);
	return search.found;
}

static void match_in_system(struct pd_names *matches, const char *tracefs, const char *system,
			    const char *pattern)
{
	struct pd_names names = pd_sysfs_list("%s/events/%s", tracefs, system);

	for (size_t i = 0; i < names.all.count; i++) {
		const char *name = names.all.items[i];
		char *id;

		if (fnmatch(pattern, name, 0) || !strcmp(name, "enable") || !strcmp(name, "filter"))
			continue;
		/* Only ftrace's own events may lack an id, and looking costs time. */
		id = pd_format("%s/events/%s/%s/id", tracefs, system, name);
		if (strcmp(system, "ftrace") || access(id, F_OK) == 0)
			pd_vec_push(&matches->all, pd_format("%s/%s", system, name));
		free(id);
	}
	pd_names_release(&names);
}

struct pd_names pd_tracefs_match(const char *tracefs, const char *system, const char *name)
{
	struct pd_names systems = pd_sysfs_list("%s/events", tracefs), matches = { 0 };

	for (size_t i = 0; i < systems.all.count; i++)
		if (!fnmatch(system, systems.all.items[i], 0))
			match_in_system(&matches, tracefs, systems.all.items[i], name);
	pd_names_release(&systems);
	return matches;
}

int pd_tracefs_id(const char *tracefs, const char *tracepoint, uint64_t *id, struct pd_error *err)
{
	char *text = pd_sysfs_text("%s/events/%s/id", tracefs, tracepoint);
	bool valid;

	if (!text)
		return pd_fail(err, "cannot read %s/events/%s/id: %m%s", tracefs, tracepoint,
			       errno == EACCES ? "; run as root" : "");
	valid = pd_str_to_u64(pd_str(text), id);
	free(text);
	return valid ? 0 : pd_fail(err, "%s/events/%s/id is not a number", tracefs, tracepoint);
}
