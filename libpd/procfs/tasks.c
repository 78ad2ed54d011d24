#include "procfs/tasks.h"

#include <dirent.h>
#include <stdio.h>

#include "base/file.h"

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

/* The name comes first in the file, with its newlines escaped, so it cannot pass for a key. */
static const char *status_value(const char *text, const char *key)
{
	const char *line = strstr(text, key);

	return line ? line + strlen(key) : "0";
}

bool pd_task_status(pid_t tid, struct pd_task_status *status)
{
	struct pd_buf text = { 0 };
	char path[64];
	bool found;

	snprintf(path, sizeof(path), "/proc/%d/status", tid);
	found = pd_read_file(path, 1 << 20, &text) == 0;
	if (found) {
		status->state = *status_value(text.ptr, "\nState:\t");
		status->pid = atoi(status_value(text.ptr, "\nTgid:\t"));
		status->parent = atoi(status_value(text.ptr, "\nPPid:\t"));
	}
	pd_buf_release(&text);
	return found;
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
