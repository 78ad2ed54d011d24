#include "resolve/tasks.h"

#include "runtime/runtime.h"

static void drop_jit(struct pd_process *process, bool has_ended)
{
	if (process->runtime_state)
		process->interpreter->runtime->close(process->runtime_state);
	process->runtime_state = NULL;
	pd_jit_free(process->jit, has_ended);
	process->jit = NULL;
}

static void leave_process(struct pd_tasks *tasks, struct pd_thread *thread)
{
	struct pd_process *process = thread->process;

	process->running_threads -= !thread->exit_number;
	if (--process->threads)
		return;
	if (pd_map_get(&tasks->processes, (uint32_t)process->pid) == process)
		pd_map_remove(&tasks->processes, (uint32_t)process->pid);
	drop_jit(process, false);
	pd_maps_release(&process->maps);
	pd_maps_release(&process->maps_before_exec);
	free(process);
}

static void free_thread(struct pd_tasks *tasks, struct pd_thread *thread)
{
	if (!thread)
		return;
	leave_process(tasks, thread);
	pd_buf_release(&thread->comm);
	pd_map_release(&thread->counters, free);
	free(thread);
}

/* The new thread is in no table yet. */
static struct pd_thread *new_thread(struct pd_tasks *tasks, int32_t pid, int32_t tid)
{
	struct pd_process *process = pd_map_get(&tasks->processes, (uint32_t)pid);
	struct pd_thread *thread = pd_alloc(1, sizeof(*thread));

	if (!process) {
		process = pd_alloc(1, sizeof(*process));
		process->pid = pid;
		pd_map_put(&tasks->processes, (uint32_t)pid, process);
	}
	process->threads++;
	process->running_threads++;
	thread->tid = tid;
	thread->process = process;
	return thread;
}

static const struct pd_thread *find_thread(const struct pd_tasks *tasks, int32_t pid, int32_t tid)
{
	const struct pd_thread *thread = pd_map_get(&tasks->threads, (uint32_t)tid);

	return thread && thread->process->pid == pid ? thread : NULL;
}

struct pd_str pd_process_name(const struct pd_tasks *tasks, const struct pd_process *process)
{
	const struct pd_thread *first = find_thread(tasks, process->pid, process->pid);

	return first ? pd_buf_str(&first->comm) : PD_STR("");
}

/* A thread starts with its creator's name. If that one is unknown, the main thread stands in. */
static void inherit_name(const struct pd_tasks *tasks, struct pd_thread *thread, int32_t pid,
			 int32_t tid)
{
	const struct pd_thread *creator = find_thread(tasks, pid, tid);

	if (!creator)
		creator = find_thread(tasks, pid, pid);
	if (!thread->process->pid)
		pd_buf_add_text(&thread->comm, "swapper");
	else if (creator && pid)
		pd_buf_add_str(&thread->comm, pd_buf_str(&creator->comm));
}

static void enter_thread(struct pd_tasks *tasks, struct pd_thread *thread)
{
	free_thread(tasks, pd_map_put(&tasks->threads, (uint32_t)thread->tid, thread));
}

struct pd_thread *pd_tasks_get(struct pd_tasks *tasks, int32_t pid, int32_t tid)
{
	struct pd_thread *thread = pd_map_get(&tasks->threads, (uint32_t)tid);

	/* The kernel gives pid -1 to a task that is nearly gone. */
	if (!thread ||
	    ((thread->process->pid != pid || thread->process->is_replaced) && pid != -1)) {
		thread = new_thread(tasks, pid, tid);
		inherit_name(tasks, thread, pid, pid);
		enter_thread(tasks, thread);
	}
	return thread;
}

struct pd_process *pd_tasks_fork(struct pd_tasks *tasks, const struct pd_perf_task *fork,
				 bool made_up, uint64_t time)
{
	const struct pd_process *source = pd_map_get(&tasks->processes, (uint32_t)fork->parent_pid);
	bool is_process = fork->pid != fork->parent_pid && fork->pid == fork->tid;
	struct pd_process *earlier;
	struct pd_thread *child;

	if (is_process && (earlier = pd_map_remove(&tasks->processes, (uint32_t)fork->pid)))
		earlier->is_replaced = true;
	child = new_thread(tasks, fork->pid, fork->tid);
	inherit_name(tasks, child, fork->parent_pid, fork->parent_tid);
	if (is_process && source && !made_up) {
		child->process->maps = pd_maps_copy(&source->maps);
		child->process->started = time;
		child->process->runtime = source->runtime;
		child->process->interpreter = source->interpreter;
		if (source->jit)
			child->process->jit = pd_jit_fork(source->jit, fork->pid, time);
	}
	enter_thread(tasks, child);
	return child->process;
}

void pd_tasks_rename(struct pd_tasks *tasks, const struct pd_perf_comm *comm, uint64_t time)
{
	struct pd_thread *thread = pd_tasks_get(tasks, comm->pid, comm->tid);
	struct pd_process *process = thread->process;

	thread->comm.len = 0;
	pd_buf_add_str(&thread->comm, comm->name);
	if (!comm->exec)
		return;
	/* A thread that calls exec takes the tid of the main one, whose exit has been seen. */
	process->running_threads += !!thread->exit_number;
	thread->exit_number = 0;
	drop_jit(process, true);
	process->started = time;
	process->runtime = NULL;
	process->interpreter = NULL;
	process->is_readable = false;
	pd_maps_release(&process->maps_before_exec);
	process->maps_before_exec = process->maps;
	process->maps = (struct pd_maps){ 0 };
}

bool pd_tasks_exit(struct pd_tasks *tasks, const struct pd_perf_task *exit)
{
	struct pd_thread *thread = pd_map_get(&tasks->threads, (uint32_t)exit->tid), *oldest;
	int32_t *slot;
	bool was_last;

	if (!thread || thread->exit_number)
		return false;
	thread->exit_number = ++tasks->exits;
	was_last = !--thread->process->running_threads;
	if (was_last)
		drop_jit(thread->process, true);
	slot = &tasks->lingering[tasks->exits % PD_TASKS_LINGERING];
	oldest = pd_map_get(&tasks->threads, (uint32_t)*slot);
	if (oldest && oldest->exit_number &&
	    oldest->exit_number + PD_TASKS_LINGERING == tasks->exits)
		free_thread(tasks, pd_map_remove(&tasks->threads, (uint32_t)*slot));
	*slot = exit->tid;
	return was_last;
}

void pd_tasks_forget_mappings(struct pd_tasks *tasks)
{
	for (size_t i = 0; i < tasks->processes.capacity; i++) {
		struct pd_process *process = tasks->processes.slots[i].value;

		if (process) {
			pd_maps_release(&process->maps);
			pd_maps_release(&process->maps_before_exec);
		}
	}
}

static void mark_objects(const struct pd_maps_node *node)
{
	for (; node; node = node->above) {
		mark_objects(node->below);
		if (node->mapping.image->object)
			node->mapping.image->object->idle = 0;
	}
}

void pd_tasks_mark_objects(const struct pd_tasks *tasks)
{
	for (size_t i = 0; i < tasks->processes.capacity; i++) {
		const struct pd_process *process = tasks->processes.slots[i].value;

		if (process && process->running_threads)
			mark_objects(process->maps.root);
	}
}

void pd_tasks_release(struct pd_tasks *tasks)
{
	for (size_t i = 0; i < tasks->threads.capacity; i++)
		free_thread(tasks, tasks->threads.slots[i].value);
	pd_map_release(&tasks->threads, NULL);
	pd_map_release(&tasks->processes, NULL);
}
