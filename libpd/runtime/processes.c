#include "runtime/processes.h"

#include <unistd.h>

#include "procfs/sysfs.h"
#include "procfs/tasks.h"
#include "runtime/go/go.h"
#include "runtime/java/java.h"
#include "runtime/python/python.h"
#include "runtime/v8/v8.h"

static const struct pd_runtime *const known[] = { &pd_python, &pd_java, &pd_v8, &pd_go };

struct file {
	const struct pd_runtime *runtime; /* NULL for an ordinary file */
	void *layout;
	char *fault; /* why there is no layout, until that has been told */
};

static struct file *examine(struct pd_runtimes *runtimes, struct pd_object *object)
{
	struct file *file = pd_map_get(&runtimes->files, object->index);
	struct pd_error err;

	if (file)
		return file;
	pd_map_put(&runtimes->files, object->index, file = pd_alloc(1, sizeof(*file)));
	for (size_t i = 0; i < PD_COUNT(known) && !file->runtime; i++) {
		if (!known[i]->may_be_in(pd_str(object->path)) || !pd_object_binary(object))
			continue;
		file->layout = known[i]->examine(object->binary, &err);
		if (!file->layout && err.code == ENOENT)
			continue;
		file->runtime = known[i];
		if (!file->layout)
			file->fault = pd_format("%s: %s", object->path, err.text);
	}
	return file;
}

/* A mapping starts at a page, which may be before its segment. One that starts later is a copy,
 * such as V8 makes of its builtins. */
static bool find_bias(const struct pd_elf *binary, const struct pd_perf_mmap *mapping,
		      uint64_t *bias)
{
	for (size_t i = 0; i < binary->segments.count; i++) {
		const GElf_Phdr *segment = &binary->segments.items[i];

		if (segment->p_flags & PF_X &&
		    segment->p_offset - mapping->offset < mapping->length) {
			*bias = mapping->start - mapping->offset + segment->p_offset -
				segment->p_vaddr;
			return true;
		}
	}
	return false;
}

struct loaded {
	struct pd_interpreter interpreter;
	struct file *file;
	uint64_t code; /* an address that can be read */
};

static void add_copy(struct pd_interpreter *interpreter, struct pd_range copy)
{
	for (size_t i = 0; i < PD_COUNT(interpreter->copies); i++)
		if (interpreter->copies[i].start == copy.start)
			return;
	memmove(interpreter->copies + 1, interpreter->copies,
		sizeof(interpreter->copies) - sizeof(copy));
	interpreter->copies[0] = copy;
}

const struct pd_interpreter *pd_runtimes_examine(struct pd_runtimes *runtimes,
						 struct pd_object *object,
						 const struct pd_perf_mmap *mapping, uint64_t time)
{
	struct file *file = examine(runtimes, object);
	struct loaded *latest = pd_map_get(&runtimes->interpreters, (uint32_t)mapping->pid), next;
	uint64_t bias;

	if (!file->runtime || !pd_object_binary(object))
		return NULL;
	next = (struct loaded){ { file->runtime, file->layout, .mapped = time }, .file = file };
	if (find_bias(object->binary, mapping, &bias)) {
		/* A running process's mappings come in the order of their addresses. */
		if (latest && latest->file == file && latest->interpreter.mapped == time)
			next = *latest;
		next.interpreter.bias = bias;
		next.code = mapping->start;
	} else {
		if (latest && latest->file == file)
			next = *latest;
		add_copy(&next.interpreter, (struct pd_range){ mapping->start, mapping->length });
	}
	if (!latest || memcmp(latest, &next, sizeof(next))) {
		latest =
			memcpy(pd_arena_alloc(&runtimes->arena, sizeof(next)), &next, sizeof(next));
		pd_map_put(&runtimes->interpreters, (uint32_t)mapping->pid, latest);
	}
	return latest->code ? &latest->interpreter : NULL;
}

static void tell_of_denial(const struct pd_runtimes *runtimes, const char *name, pid_t pid)
{
	char *scope = pd_sysfs_text("/proc/sys/kernel/yama/ptrace_scope");
	const char *cause = "it is protected, or a container forbids process_vm_readv; "
			    "run as root, with CAP_SYS_PTRACE";
	struct pd_task_status status;

	if (pd_task_status(pid, &status) && status.uid != geteuid() && geteuid())
		cause = "it is another user's; run as that user, or as root";
	else if (scope && *scope == '3')
		cause = "kernel.yama.ptrace_scope is 3 until the next boot; have it write a perf map";
	else if (scope && *scope != '0' && geteuid())
		cause = "kernel.yama.ptrace_scope forbids it; run as root, or set that to 0";
	runtimes->warn("no %s frames for process %d, whose memory may not be read: %s", name, pid,
		       cause);
	free(scope);
}

bool pd_runtimes_may_read(struct pd_runtimes *runtimes, const struct pd_interpreter *interpreter,
			  pid_t pid, pid_t tid)
{
	const struct loaded *loaded = (const struct loaded *)interpreter;
	char byte;

	if (loaded->file->fault)
		runtimes->warn("%s", loaded->file->fault);
	free(loaded->file->fault);
	loaded->file->fault = NULL;
	if (!interpreter->layout)
		return false;
	if (process_vm_readv(tid, &(struct iovec){ &byte, 1 }, 1,
			     &(struct iovec){ (void *)(uintptr_t)loaded->code, 1 }, 1, 0) == 1 ||
	    errno == ESRCH || errno == EFAULT)
		return true;
	if (!runtimes->told_of_denial)
		tell_of_denial(runtimes, interpreter->runtime->name, pid);
	runtimes->told_of_denial = true;
	return false;
}

void pd_runtimes_set(struct pd_runtimes *runtimes, pid_t pid,
		     const struct pd_interpreter *interpreter)
{
	const struct pd_interpreter *old = pd_runtimes_get(runtimes, pid);
	size_t block = (uint32_t)pid / PD_PIDS_A_BLOCK;

	if (interpreter && (!interpreter->layout || !interpreter->runtime->capture))
		interpreter = NULL;
	if (interpreter == old || block >= PD_COUNT(runtimes->by_pid))
		return;
	if (!runtimes->by_pid[block])
		runtimes->by_pid[block] = pd_alloc(PD_PIDS_A_BLOCK, sizeof(pd_interpreter_slot));
	runtimes->by_pid[block][pid % PD_PIDS_A_BLOCK] = interpreter;
	runtimes->running += !old - !interpreter;
}

static void free_file(void *value)
{
	struct file *file = value;

	free(file->layout);
	free(file->fault);
	free(file);
}

void pd_runtimes_release(struct pd_runtimes *runtimes)
{
	for (size_t i = 0; i < PD_COUNT(runtimes->by_pid); i++)
		free((void *)runtimes->by_pid[i]);
	pd_map_release(&runtimes->files, free_file);
	pd_map_release(&runtimes->interpreters, NULL);
	pd_arena_release(&runtimes->arena);
}
