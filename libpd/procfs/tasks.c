#include "procfs/tasks.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

enum {
	MAX_FILE_SIZE = 1 << 30,
	START_TIME_FIELD = 22, /* of "stat", whose second is the name */
};

static void list_numbers(const char *path, pd_task_ids *ids)
{
	DIR *folder = opendir(path);
	uint64_t id;

	if (!folder)
		return;
	for (struct dirent *entry; (entry = readdir(folder));)
		if (pd_str_to_u64(pd_str(entry->d_name), &id))
			pd_vec_push(ids, (pid_t)id);
	closedir(folder);
}

void pd_list_processes(pd_task_ids *pids)
{
	list_numbers("/proc", pids);
}

void pd_list_threads(pid_t pid, pd_task_ids *tids)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	list_numbers(path, tids);
}

bool pd_task_ids_has(const pd_task_ids *ids, pid_t id)
{
	for (size_t i = 0; i < ids->count; i++)
		if (ids->items[i] == id)
			return true;
	return false;
}

bool pd_task_read(pid_t tid, const char *file, struct pd_buf *text)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", tid, tid, file);
	return pd_read_file(path, MAX_FILE_SIZE, text) == 0 && text->len;
}

/* The last word on a key's line. The task's name, on the first line, cannot pass for a key: its
 * newlines are escaped. */
static const char *status_value(const char *text, const char *key)
{
	const char *line = strstr(text, key), *tab = NULL;

	if (line)
		tab = memrchr(line, '\t', strchrnul(line + 1, '\n') - line);
	return tab ? tab + 1 : "0";
}

void pd_add_descendants(pd_task_ids *pids)
{
	pd_task_ids all = { 0 }, parents = { 0 };
	struct pd_task_status status;

	pd_list_processes(&all);
	for (size_t i = 0; i < all.count; i++)
		pd_vec_push(&parents, pd_task_status(all.items[i], &status) &&
						      status.state != 'Z' &&
						      all.items[i] != getpid()
					      ? status.parent
					      : 0);
	for (size_t known = 0; known < pids->count; known++)
		for (size_t i = 0; i < all.count; i++)
			if (parents.items[i] == pids->items[known] &&
			    !pd_task_ids_has(pids, all.items[i]))
				pd_vec_push(pids, all.items[i]);
	free(all.items);
	free(parents.items);
}

bool pd_task_status(pid_t tid, struct pd_task_status *status)
{
	struct pd_buf text = { 0 };
	bool found = pd_task_read(tid, "status", &text);

	if (found) {
		status->state = *status_value(text.ptr, "\nState:");
		status->pid = atoi(status_value(text.ptr, "\nTgid:"));
		status->inner_pid = atoi(status_value(text.ptr, "\nNStgid:")) ?: status->pid;
		status->parent = atoi(status_value(text.ptr, "\nPPid:"));
		status->uid = strtoul(status_value(text.ptr, "\nUid:"), NULL, 10);
	}
	pd_buf_release(&text);
	return found;
}

/* In place. A newline is the one byte that the kernel escapes in a path. */
static struct pd_str unescape_path(char *path)
{
	char *to = path;

	for (const char *from = path; *from; to++) {
		bool newline = !strncmp(from, "\\012", 4);

		*to = newline ? '\n' : *from;
		from += newline ? 4 : 1;
	}
	return (struct pd_str){ path, PD_MIN(to - path, PATH_MAX) };
}

bool pd_take_task_mapping(char **maps, struct pd_task_mapping *mapping)
{
	const char *format = "%" SCNx64 "-%" SCNx64 " %4c %" SCNx64 " %x:%x %" SCNu64 " %n";
	char *line = strsep(maps, "\n");
	int path_at = 0;

	if (!line ||
	    sscanf(line, format, &mapping->start, &mapping->end, mapping->modes, &mapping->offset,
		   &mapping->major, &mapping->minor, &mapping->inode, &path_at) < 7)
		return false;
	mapping->path = unescape_path(line + path_at);
	return true;
}

uint64_t pd_task_start_time(pid_t tid)
{
	struct pd_buf text = { 0 };
	const char *at = pd_task_read(tid, "stat", &text) ? strrchr(text.ptr, ')') : NULL;
	uint64_t ticks;

	for (int field = 2; at && field < START_TIME_FIELD; field++)
		at = strchr(at + 1, ' ');
	ticks = at ? strtoull(at, NULL, 10) : 0;
	pd_buf_release(&text);
	return ticks * (PD_SECOND / sysconf(_SC_CLK_TCK));
}

bool pd_thread_runs(pid_t tid)
{
	struct pd_task_status status;

	return pd_task_status(tid, &status) && status.state != 'Z' && status.state != 'X';
}

bool pd_process_runs(pid_t pid)
{
	pd_task_ids threads = { 0 };
	bool runs = pd_thread_runs(pid);

	if (!runs) /* the first thread may end before the others */
		pd_list_threads(pid, &threads);
	for (size_t i = 0; i < threads.count && !runs; i++)
		runs = pd_thread_runs(threads.items[i]);
	free(threads.items);
	return runs;
}
