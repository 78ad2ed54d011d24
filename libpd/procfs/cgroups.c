#include "procfs/cgroups.h"

#include <dirent.h>
#include <mntent.h>
#include <stdio.h>

#include "base/file.h"
#include "procfs/sysfs.h"

enum {
	SHORT_CONTAINER_ID = 12
};

static char *find_root(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *root = NULL;

	while (mounts && (mount = getmntent(mounts))) {
		if ((!strcmp(mount->mnt_type, "cgroup2") && !root) ||
		    (!strcmp(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event"))) {
			free(root);
			root = pd_strdup(mount->mnt_dir);
		}
	}
	if (mounts)
		endmntent(mounts);
	return root;
}

/* A cgroup's id is its folder's inode. */
static void add_children(struct pd_cgroups *cgroups, const char *path)
{
	char *name = pd_format("%s%s", cgroups->root, path);
	DIR *folder = opendir(name);

	for (const struct dirent *entry; folder && (entry = readdir(folder));)
		if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") &&
		    strcmp(entry->d_name, ".."))
			pd_vec_push(&cgroups->all,
				    (struct pd_cgroup){ entry->d_ino,
							pd_format("%s/%s", path, entry->d_name) });
	if (folder)
		closedir(folder);
	free(name);
}

static void read_below(struct pd_cgroups *cgroups, char *root)
{
	*cgroups = (struct pd_cgroups){ .root = root };
	for (size_t i = 0; root && i <= cgroups->all.count; i++)
		add_children(cgroups, i ? cgroups->all.items[i - 1].path : "");
}

void pd_cgroups_read(struct pd_cgroups *cgroups)
{
	read_below(cgroups, find_root());
}

void pd_cgroups_release(struct pd_cgroups *cgroups)
{
	for (size_t i = 0; i < cgroups->all.count; i++)
		free(cgroups->all.items[i].path);
	free(cgroups->all.items);
	free(cgroups->root);
}

static bool has_short_name(const char *path, const char *name)
{
	struct pd_str last = pd_str_basename(pd_str(path)), rest = last;
	size_t len = strlen(name);

	if (len >= SHORT_CONTAINER_ID && strspn(name, "0123456789abcdef") == len)
		return strstr(last.ptr, name) && !strstr(last.ptr, "conmon");
	return pd_str_skip(&rest, name) && (!rest.len || pd_str_is(rest, ".service") ||
					    pd_str_is(rest, ".scope") || pd_str_is(rest, ".slice"));
}

static char *choose(const struct pd_cgroups *cgroups, const char *name, struct pd_error *err)
{
	struct pd_str path = pd_str(name);
	const char *found = NULL, *second = NULL;

	pd_str_skip(&path, cgroups->root);
	pd_str_skip(&path, "/");
	path.len -= pd_str_ends(path, "/");
	for (size_t i = 0; i < cgroups->all.count; i++) {
		const char *other = cgroups->all.items[i].path;

		if (pd_str_is(path, other + 1))
			return pd_format("%s%s", cgroups->root, other);
		if (has_short_name(other, name))
			*(found ? &second : &found) = other;
	}
	if (*name && !path.len)
		return pd_strdup(cgroups->root);
	if (second)
		pd_error_set(err, 0, "'%s' may mean the cgroup %s or %s; give its path", name,
			     found, second);
	else if (!found)
		pd_error_set(err, 0, "there is no cgroup '%s' under %s; systemd-cgls lists them",
			     name, cgroups->root);
	return found && !second ? pd_format("%s%s", cgroups->root, found) : NULL;
}

char *pd_cgroup_find(const char *name, struct pd_error *err)
{
	struct pd_cgroups cgroups;
	char *folder = NULL;

	pd_cgroups_read(&cgroups);
	if (cgroups.root)
		folder = choose(&cgroups, name, err);
	else
		pd_error_set(err, 0, "-G needs cgroup2, or the perf_event cgroup, to be mounted");
	pd_cgroups_release(&cgroups);
	return folder;
}

void pd_cgroup_processes(const char *folder, pd_task_ids *pids)
{
	struct pd_cgroups below;

	read_below(&below, pd_strdup(folder));
	for (size_t i = 0; i <= below.all.count; i++) {
		char *text = pd_sysfs_text("%s%s/cgroup.procs", folder,
					   i ? below.all.items[i - 1].path : "");
		char *next = text;

		for (long pid; next && (pid = strtol(next, &next, 10)) > 0;)
			pd_vec_push(pids, (pid_t)pid);
		free(text);
	}
	pd_cgroups_release(&below);
}
