#include "resolve/announce.h"

#include <sys/mman.h>

#include "perf/compose.h"
#include "text/escape.h"

static void keep_kernel_record(struct pd_announcer *announcer, uint64_t address, bool removed,
			       const struct pd_perf_record *record)
{
	free(removed ? pd_map_remove(&announcer->kernel, address)
		     : pd_map_put(&announcer->kernel, address,
				  memcpy(pd_alloc(record->size, 1), record->bytes, record->size)));
}

static bool follow_mapping(struct pd_announcer *announcer, const struct pd_perf_record *record)
{
	struct pd_perf_mmap mmap;

	if (!pd_perf_parse_mmap(record, &mmap))
		return false;
	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL)
		return pd_map_get(&announcer->processes, mmap.pid);
	keep_kernel_record(announcer, mmap.start, false, record);
	return announcer->has_kernel;
}

bool pd_announcer_follow(struct pd_announcer *announcer, const struct pd_perf_record *record)
{
	struct pd_perf_ksymbol symbol;
	struct pd_perf_comm comm;
	struct pd_perf_task task;

	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return follow_mapping(announcer, record);
	case PERF_RECORD_KSYMBOL:
		if (pd_perf_parse_ksymbol(record, &symbol))
			keep_kernel_record(announcer, symbol.start, symbol.removed, record);
		return announcer->has_kernel;
	case PERF_RECORD_COMM:
		return pd_perf_parse_comm(record, &comm) &&
		       pd_map_get(&announcer->processes, comm.pid);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		if (!pd_perf_parse_task(record, &task))
			return false;
		if (task.pid == task.tid)
			pd_map_remove(&announcer->processes, task.pid);
		return pd_map_remove(&announcer->threads, task.tid) &&
		       record->type == PERF_RECORD_EXIT;
	case PERF_RECORD_CGROUP:
		return false;
	default:
		return true;
	}
}

static int compare_addresses(const void *left, const void *right)
{
	const struct pd_map_slot *a = left, *b = right;

	return (a->key > b->key) - (a->key < b->key);
}

/* The kernel's own mapping reaches over what follows it, so the order matters. */
static void announce_kernel(const struct pd_map *kernel, uint64_t time, struct pd_buf *out)
{
	struct pd_map_slot *slots = pd_alloc(kernel->capacity + 1, sizeof(*slots));
	size_t count = 0;

	for (size_t i = 0; i < kernel->capacity; i++)
		if (kernel->slots[i].value)
			slots[count++] = kernel->slots[i];
	qsort(slots, count, sizeof(*slots), compare_addresses);
	for (size_t i = 0; i < count; i++) {
		pd_buf_add(out, slots[i].value, pd_perf_record_at(slots[i].value, false).size);
		memcpy(out->ptr + out->len - sizeof(struct pd_sample_id),
		       &(struct pd_sample_id){ .time = time }, sizeof(struct pd_sample_id));
	}
	free(slots);
}

static void announce_maps(const struct pd_maps_node *node, pid_t pid, uint64_t time,
			  struct pd_buf *out)
{
	for (; node; node = node->above) {
		const struct pd_mapping *mapping = &node->mapping;
		const struct pd_image *image = mapping->image;
		bool is_data = image->kind == PD_IMAGE_DATA;
		struct pd_mmap2_head head = {
			.header.misc =
				PERF_RECORD_MISC_USER | (is_data ? PERF_RECORD_MISC_MMAP_DATA : 0),
			.pid = pid,
			.tid = pid,
			.start = mapping->start,
			.length = mapping->end - mapping->start,
			.offset = mapping->offset,
			.protection = PROT_READ | (is_data ? 0 : PROT_EXEC),
			.flags = MAP_PRIVATE,
		};
		struct pd_buf path = { 0 };

		announce_maps(node->below, pid, time, out);
		if (image->object)
			pd_compose_set_build_id(&head, image->object->build_id.bytes,
						image->object->build_id.len);
		if (image->kind == PD_IMAGE_JIT || pd_str_is(image->name, "[anon]"))
			pd_buf_add_text(&path, "//anon");
		else
			pd_unescape(&path, image->name);
		pd_compose_mmap2(out, &head, pd_buf_str(&path), time);
		pd_buf_release(&path);
	}
}

static void announce_name(pid_t pid, pid_t tid, struct pd_str name, uint16_t misc, uint64_t time,
			  struct pd_buf *out)
{
	size_t start = pd_compose_begin(out, PERF_RECORD_COMM, misc);

	pd_compose_u32(out, pid);
	pd_compose_u32(out, tid);
	pd_compose_text(out, name);
	pd_compose_end_with(out, start, (struct pd_sample_id){ pid, tid, .time = time });
}

/* It tells a reader to forget any earlier task of this id. */
static void announce_fork(pid_t pid, pid_t tid, uint64_t time, struct pd_buf *out)
{
	size_t start = pd_compose_begin(out, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC);
	pid_t parent = pid == tid ? 0 : pid;

	pd_buf_add(out, (int32_t[]){ pid, parent, tid, parent }, 4 * sizeof(int32_t));
	pd_compose_u64(out, time);
	pd_compose_end_with(out, start, (struct pd_sample_id){ pid, tid, .time = time });
}

static void announce_process(const struct pd_tasks *tasks, const struct pd_process *process,
			     uint64_t time, struct pd_buf *out)
{
	struct pd_str name = pd_process_name(tasks, process);
	pid_t pid = process->pid;

	announce_fork(pid, pid, time, out);
	announce_maps(process->maps_before_exec.root, pid, time, out);
	announce_name(pid, pid, name,
		      process->maps_before_exec.root ? PERF_RECORD_MISC_COMM_EXEC : 0, time, out);
	announce_maps(process->maps.root, pid, time, out);
}

void pd_announce(struct pd_announcer *announcer, const struct pd_machine *machine,
		 const struct pd_resolved *sample, struct pd_buf *out)
{
	const struct pd_thread *thread = pd_map_get(&machine->tasks.threads, (uint32_t)sample->tid);
	const char *cgroup = pd_map_get(&machine->cgroups, sample->cgroup);
	void *number;
	pid_t pid;

	if (!announcer->has_kernel)
		announce_kernel(&announcer->kernel, sample->time, out);
	announcer->has_kernel = true;
	if (cgroup && !pd_map_put(&announcer->cgroups, sample->cgroup, announcer))
		pd_compose_cgroup(out, sample->cgroup, cgroup, sample->time);
	if (!thread || sample->tid <= 0)
		return;
	pid = thread->process->pid;
	if (!(number = pd_map_get(&announcer->processes, pid))) {
		pd_map_put(&announcer->processes, pid, number = (void *)++announcer->count);
		announce_process(&machine->tasks, thread->process, sample->time, out);
	}
	if (pd_map_put(&announcer->threads, sample->tid, number) != number && sample->tid != pid) {
		announce_fork(pid, sample->tid, sample->time, out);
		announce_name(pid, sample->tid, sample->comm, 0, sample->time, out);
	}
}

void pd_announcer_restart(struct pd_announcer *announcer)
{
	pd_map_release(&announcer->processes, NULL);
	pd_map_release(&announcer->threads, NULL);
	pd_map_release(&announcer->cgroups, NULL);
	announcer->has_kernel = false;
}

void pd_announcer_release(struct pd_announcer *announcer)
{
	pd_announcer_restart(announcer);
	pd_map_release(&announcer->kernel, free);
}
