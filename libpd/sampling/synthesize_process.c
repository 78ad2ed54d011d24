#include <sys/mman.h>

#include "perf/compose.h"
#include "procfs/cgroups.h"
#include "sampling/synthesize.h"

static void add_thread(struct pd_buf *out, pid_t pid, pid_t tid, struct pd_buf *text, uint64_t time)
{
	size_t start;

	if (!pd_task_read(tid, "comm", text))
		return;
	start = pd_compose_begin(out, PERF_RECORD_COMM, 0);
	pd_compose_u32(out, pid);
	pd_compose_u32(out, tid);
	/* The kernel's own records have no more than this of a worker thread's long name. */
	pd_compose_text(out, (struct pd_str){ text->ptr, PD_MIN(text->len - 1, 15) });
	pd_compose_end_with(out, start, (struct pd_sample_id){ .time = time });
}

static void add_mapping(struct pd_buf *out, pid_t pid, const struct pd_task_mapping *mapping,
			uint64_t time)
{
	const char *modes = mapping->modes;
	struct pd_mmap2_head head = {
		.header.misc =
			PERF_RECORD_MISC_USER | (modes[2] == 'x' ? 0 : PERF_RECORD_MISC_MMAP_DATA),
		.pid = pid,
		.tid = pid,
		.start = mapping->start,
		.length = mapping->end - mapping->start,
		.offset = mapping->offset,
		.file = { mapping->major, mapping->minor, .inode = mapping->inode },
		.protection = (modes[0] == 'r' ? PROT_READ : 0) |
			      (modes[1] == 'w' ? PROT_WRITE : 0) |
			      (modes[2] == 'x' ? PROT_EXEC : 0),
		.flags = modes[3] == 's' ? MAP_SHARED : MAP_PRIVATE,
	};

	pd_compose_mmap2(out, &head, mapping->path.len ? mapping->path : PD_STR("//anon"), time);
}

void pd_synthesize_process(struct pd_buf *out, pid_t pid, bool data, uint64_t time)
{
	pd_task_ids tids = { 0 };
	struct pd_buf text = { 0 };
	struct pd_task_mapping mapping;
	char *maps = NULL;

	pd_list_threads(pid, &tids);
	for (size_t i = 0; i < tids.count; i++)
		add_thread(out, pid, tids.items[i], &text, time);
	/* A thread that has ended shows no mappings, even if it is the first. */
	for (size_t i = 0; i < tids.count && !maps; i++)
		if (pd_task_read(tids.items[i], "maps", &text))
			maps = text.ptr;
	while (pd_take_task_mapping(&maps, &mapping))
		if (data || mapping.modes[2] == 'x')
			add_mapping(out, pid, &mapping, time);
	pd_buf_release(&text);
	free(tids.items);
}

void pd_synthesize_cgroups(struct pd_buf *out)
{
	struct pd_cgroups cgroups;

	pd_cgroups_read(&cgroups);
	for (size_t i = 0; i < cgroups.all.count; i++)
		pd_compose_cgroup(out, cgroups.all.items[i].id, cgroups.all.items[i].path, 0);
	pd_cgroups_release(&cgroups);
}
