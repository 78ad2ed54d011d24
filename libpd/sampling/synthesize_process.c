#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/file.h"
#include "perf/compose.h"
#include "sampling/synthesize.h"

enum {
	LONGEST_MAPS = 1 << 30
};

static void add_thread(struct pd_buf *out, pid_t pid, pid_t tid, struct pd_buf *text)
{
	char path[64];
	size_t start;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/comm", pid, tid);
	if (pd_read_file(path, 4096, text) < 0 || !text->len)
		return;
	start = compose_begin(out, PERF_RECORD_COMM, 0);
	compose_u32(out, pid);
	compose_u32(out, tid);
	/* The kernel's own records have no more than this of a worker thread's long name. */
	compose_text(out, (struct pd_str){ text->ptr, PD_MIN(text->len - 1, 15) });
	compose_end_with(out, start, (struct trailer){ 0 });
}

/* In place. A newline is the one byte that the kernel escapes there. */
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

/* A line reads: START-END rwxp OFFSET MAJOR:MINOR INODE PATH */
static void add_mapping(struct pd_buf *out, pid_t pid, char *line, bool data)
{
	struct mmap2_head head = { .header.misc = PERF_RECORD_MISC_USER, .pid = pid, .tid = pid };
	const char *modes = strchr(line, ' ');
	int path_at = 0;
	uint64_t end;

	if (!modes || strnlen(modes, 5) < 5 || (modes[3] != 'x' && !data) ||
	    sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &head.start, &end, &head.offset, &head.file.major, &head.file.minor,
		   &head.file.inode, &path_at) < 6)
		return;
	head.length = end - head.start;
	head.protection = (modes[1] == 'r' ? PROT_READ : 0) | (modes[2] == 'w' ? PROT_WRITE : 0) |
			  (modes[3] == 'x' ? PROT_EXEC : 0);
	head.flags = modes[4] == 's' ? MAP_SHARED : MAP_PRIVATE;
	if (modes[3] != 'x')
		head.header.misc |= PERF_RECORD_MISC_MMAP_DATA;
	compose_mmap2(out, &head, line[path_at] ? unescape_path(line + path_at) : PD_STR("//anon"));
}

/* False if the thread shows none, as one that has ended does. */
static bool add_mappings(struct pd_buf *out, pid_t pid, pid_t tid, bool data, struct pd_buf *text)
{
	char path[64], *rest;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/maps", pid, tid);
	if (pd_read_file(path, LONGEST_MAPS, text) < 0 || !text->len)
		return false;
	for (char *line = strtok_r(text->ptr, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest))
		add_mapping(out, pid, line, data);
	return true;
}

void census_process(struct pd_buf *out, pid_t pid, bool data)
{
	pd_task_ids tids = { 0 };
	struct pd_buf text = { 0 };

	pd_list_threads(pid, &tids);
	for (size_t i = 0; i < tids.count; i++)
		add_thread(out, pid, tids.items[i], &text);
	for (size_t i = 0; i < tids.count; i++)
		if (add_mappings(out, pid, tids.items[i], data, &text))
			break;
	pd_buf_release(&text);
	free(tids.items);
}
