#include "resolve/machine.h"

#include "elf/live.h"
#include "resolve/languages.h"

void pd_machine_init(struct pd_machine *machine, const struct pd_resolver_options *options)
{
	struct pd_images *images = &machine->images;

	*machine =
		(struct pd_machine){ .options = options,
				     .jits = { options->live, options->search,
					       .warn = options->warn, .key = options->jit_key } };
	pd_kernel_init(&machine->kernel, images, options->live ? options->objects : NULL);
	machine->jit = pd_images_get(images, PD_IMAGE_JIT, PD_STR("[jit]"), NULL);
	machine->unknown = pd_images_get(images, PD_IMAGE_UNKNOWN, PD_STR("[unknown]"), NULL);
	machine->guest = pd_images_get(images, PD_IMAGE_UNKNOWN, PD_STR("[guest]"), NULL);
	machine->hypervisor = pd_images_get(images, PD_IMAGE_UNKNOWN, PD_STR("[hypervisor]"), NULL);
}

static bool is_anonymous(struct pd_str path)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero",	"/anon_hugepage",
						"/SYSV",  "[heap]",	"[stack",
						"[anon",  "/dev/ashmem" };

	for (size_t i = 0; i < PD_COUNT(prefixes); i++)
		if (pd_str_starts(path, prefixes[i]))
			return true;
	return !path.len;
}

static bool is_user_code(const struct pd_perf_record *record, const struct pd_perf_mmap *mmap)
{
	return (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL &&
	       mmap->executable;
}

static bool is_32_bit_vdso(const struct pd_perf_mmap *mmap)
{
	return pd_str_is(mmap->path, "[vdso]") && mmap->start <= UINT32_MAX;
}

static struct pd_object *live_object(struct pd_machine *machine, const struct pd_perf_mmap *mmap,
				     uint64_t time)
{
	if (is_32_bit_vdso(mmap) || (mmap->path.ptr[0] != '/' && !pd_str_is(mmap->path, "[vdso]")))
		return NULL;
	return pd_objects_get_live(machine->options->objects, mmap, time);
}

static struct pd_object *recorded_object(struct pd_machine *machine,
					 const struct pd_perf_mmap *mmap, uint64_t time)
{
	const struct pd_resolver_options *options = machine->options;
	struct pd_build_id id = pd_build_id_from(mmap->build_id.ptr, mmap->build_id.len);
	struct pd_str path = mmap->path;

	if (!id.len && is_32_bit_vdso(mmap)) {
		id = pd_images_listed_id(&machine->images, PD_STR("[vdso32]"));
	} else if (!id.len) {
		id = pd_images_listed_id(&machine->images, path);
		if (options->identify)
			options->identify(options->context, mmap, time, &id);
	}
	/* Only an id can tell whether what is now at the path is the same file. */
	if (id.len && pd_str_ends(path, " (deleted)"))
		path.len -= strlen(" (deleted)");
	if (!id.len && pd_str_starts(path, "["))
		return NULL; /* this machine's vDSO need not be that one's */
	return pd_objects_get(machine->options->objects, path, &id);
}

static const struct pd_image *code_image(struct pd_machine *machine,
					 const struct pd_perf_mmap *mmap, uint64_t time)
{
	struct pd_object *object;
	struct pd_image *image;

	if (is_anonymous(mmap->path))
		return machine->jit;
	object = machine->options->live ? live_object(machine, mmap, time)
					: recorded_object(machine, mmap, time);
	if (!object)
		return pd_images_get(&machine->images, PD_IMAGE_FILE, mmap->path, NULL);
	/* Some JIT compilers map their code twice, through a memfd. */
	if (!object->build_id.len && pd_str_starts(mmap->path, "/memfd:") &&
	    !pd_object_binary(object))
		return machine->jit;
	image = pd_images_get(&machine->images, PD_IMAGE_FILE, pd_str(object->path),
			      &object->build_id);
	image->object = object;
	return image;
}

void pd_machine_add_build_id(struct pd_machine *machine, struct pd_str path,
			     const struct pd_build_id *id)
{
	struct pd_perf_mmap mmap = { .path = path,
				     .build_id = { (const char *)id->bytes, id->len },
				     .start = UINT64_MAX };
	struct pd_image *mapped;

	machine->changes++;
	if (pd_str_is(path, PD_KERNEL_PATH)) {
		pd_kernel_set_build_id(&machine->kernel, id);
		return;
	}
	pd_images_list_id(&machine->images, path, id);
	/* In a pipe, perf inject sends an id after the mapping that it is for. */
	mapped = pd_images_get(&machine->images, PD_IMAGE_FILE, path, NULL);
	if (mapped->object && !machine->options->live)
		*mapped = *code_image(machine, &mmap, 0);
}

struct pd_jit *pd_machine_jit(struct pd_machine *machine, struct pd_process *process,
			      uint64_t address)
{
	const struct pd_resolver_options *options = machine->options;

	if (process->jit)
		return process->jit;
	process->jit = pd_jit_new(&machine->jits, process->pid, address, process->started);
	if (options->earliest)
		pd_jit_check_age(process->jit,
				 options->earliest(options->context, process->started));
	return process->jit;
}

/* Programs move their own code to anonymous huge pages. If `code` is a mapping of a program whose
 * code segment holds the start of `anonymous`, make that a mapping of the program too. A library
 * proves nothing, since the kernel does not tell when it is unloaded. */
static bool restore_program(struct pd_mapping *anonymous, const struct pd_mapping *code)
{
	uint64_t offset;

	if (!code || code->image->kind != PD_IMAGE_FILE || !code->image->object)
		return false;
	offset = code->offset + anonymous->start - code->start;
	if (!pd_object_binary(code->image->object) ||
	    !pd_elf_is_program_code(code->image->object->binary, offset))
		return false;
	anonymous->image = code->image;
	anonymous->offset = offset;
	return true;
}

/* A process that was running already shows only what is left of the program's mapping. */
static void restore_below(struct pd_machine *machine, struct pd_maps *maps,
			  const struct pd_mapping *code)
{
	const struct pd_mapping *below = pd_maps_find(maps, code->start - 1);
	struct pd_mapping moved = below ? *below : (struct pd_mapping){ 0 };

	if (moved.image == machine->jit && restore_program(&moved, code))
		pd_maps_put(maps, &moved);
}

static void note_runtime(struct pd_process *process, struct pd_str path)
{
	struct pd_str name = pd_str_basename(path);

	if (pd_str_is(name, "libjvm.so"))
		process->runtime = "java";
	else if (pd_str_is(name, "node") || pd_str_is(name, "nodejs") ||
		 pd_str_starts(name, "libnode."))
		process->runtime = "node";
}

static void map_user(struct pd_machine *machine, const struct pd_perf_mmap *mmap, uint64_t time)
{
	struct pd_process *process = pd_tasks_get(&machine->tasks, mmap->pid, mmap->tid)->process;
	struct pd_mapping mapping = { mmap->start,
				      mmap->start + PD_MIN(mmap->length, UINT64_MAX - mmap->start),
				      mmap->offset, NULL };

	if (pd_is_jitdump(mmap->path)) {
		pd_jit_set_dump(pd_machine_jit(machine, process, mmap->start), mmap->path);
		return;
	}
	if (mmap->executable)
		mapping.image = code_image(machine, mmap, time);
	else if (pd_str_is(mmap->path, "//anon") || !mmap->path.len)
		mapping.image =
			pd_images_get(&machine->images, PD_IMAGE_DATA, PD_STR("[anon]"), NULL);
	else
		mapping.image = pd_images_get(&machine->images, PD_IMAGE_DATA, mmap->path, NULL);
	if (mapping.image == machine->jit)
		restore_program(&mapping,
				pd_maps_find(&process->maps, mapping.start)
					?: pd_maps_find(&process->maps, mapping.start - 1));
	else if (!time)
		restore_below(machine, &process->maps, &mapping);
	if (mapping.image == machine->jit) {
		mapping.offset = mapping.start;
		pd_machine_jit(machine, process, mmap->start);
	} else if (pd_str_starts(mmap->path, "[")) {
		mapping.offset = 0; /* the vDSO's can be junk */
	}
	if (mmap->executable && mmap->path.len && !is_anonymous(mmap->path)) {
		note_runtime(process, mmap->path);
		pd_languages_map(machine, process, mapping.image->object, mmap, time);
	}
	pd_maps_put(&process->maps, &mapping);
}

static void apply_mmap(struct pd_machine *machine, const struct pd_perf_record *record,
		       uint64_t time)
{
	struct pd_perf_mmap mmap;

	if (!pd_perf_parse_mmap(record, &mmap))
		return;
	switch (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_KERNEL:
		pd_kernel_map(&machine->kernel, &mmap);
		break;
	case PERF_RECORD_MISC_GUEST_KERNEL:
	case PERF_RECORD_MISC_GUEST_USER:
		break;
	default:
		map_user(machine, &mmap, time);
	}
}

static void apply_cgroup(struct pd_machine *machine, const struct pd_perf_record *record)
{
	struct pd_cursor body = pd_perf_record_body(record);
	uint64_t id = pd_take_u64(&body);
	struct pd_str path = pd_take_padded(&body, pd_cursor_left(&body));

	free(pd_map_put(&machine->cgroups, id, pd_strndup(path.ptr, path.len)));
}

bool pd_machine_preview(struct pd_machine *machine, const struct pd_perf_event *event,
			const struct pd_perf_record *record)
{
	uint64_t time = pd_perf_record_time(event, record);
	struct pd_perf_ksymbol symbol;
	struct pd_perf_mmap mmap;
	struct pd_perf_comm comm;
	struct pd_perf_task task;

	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (!pd_perf_parse_mmap(record, &mmap))
			return false;
		/* By the record's turn the process may be gone, and its files with it. */
		if (machine->options->live && is_user_code(record, &mmap) &&
		    !is_anonymous(mmap.path) && !pd_is_jitdump(mmap.path))
			pd_languages_map(machine, NULL, live_object(machine, &mmap, time), &mmap,
					 time);
		return true;
	case PERF_RECORD_COMM:
		if (!pd_perf_parse_comm(record, &comm))
			return false;
		if (comm.exec)
			pd_languages_end(machine, comm.pid, time);
		return true;
	case PERF_RECORD_FORK:
		if (!pd_perf_parse_task(record, &task))
			return false;
		pd_languages_fork(machine, NULL, &task, time);
		return true;
	case PERF_RECORD_EXIT:
		return pd_perf_parse_task(record, &task);
	case PERF_RECORD_KSYMBOL:
		return pd_perf_parse_ksymbol(record, &symbol);
	default:
		return true;
	}
}

void pd_machine_apply(struct pd_machine *machine, const struct pd_perf_event *event,
		      const struct pd_perf_record *record)
{
	struct pd_perf_ksymbol symbol;
	struct pd_perf_comm comm;
	struct pd_perf_task task;
	uint64_t time = pd_perf_record_time(event, record), lost;

	machine->changes +=
		record->type != PERF_RECORD_SWITCH && record->type != PERF_RECORD_SWITCH_CPU_WIDE &&
		record->type != PERF_RECORD_THROTTLE && record->type != PERF_RECORD_UNTHROTTLE;
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		apply_mmap(machine, record, time);
		break;
	case PERF_RECORD_COMM:
		if (!pd_perf_parse_comm(record, &comm))
			break;
		pd_tasks_rename(&machine->tasks, &comm, time);
		if (comm.exec)
			pd_languages_end(machine, comm.pid, time);
		break;
	case PERF_RECORD_FORK:
		if (pd_perf_parse_task(record, &task))
			pd_languages_fork(machine,
					  pd_tasks_fork(&machine->tasks, &task,
							record->misc & PERF_RECORD_MISC_FORK_EXEC,
							time),
					  &task, time);
		break;
	case PERF_RECORD_EXIT:
		if (pd_perf_parse_task(record, &task) && pd_tasks_exit(&machine->tasks, &task))
			pd_languages_end(machine, task.pid, time);
		break;
	case PERF_RECORD_KSYMBOL:
		if (pd_perf_parse_ksymbol(record, &symbol))
			pd_kernel_add_symbol(&machine->kernel, &symbol);
		break;
	case PERF_RECORD_LOST:
		if (pd_perf_lost_mappings(record) && pd_perf_parse_lost(record, &lost) && !lost)
			pd_tasks_forget_mappings(&machine->tasks);
		break;
	case PERF_RECORD_CGROUP:
		apply_cgroup(machine, record);
		break;
	default:
		break;
	}
}

void pd_machine_release(struct pd_machine *machine)
{
	pd_tasks_release(&machine->tasks);
	free(machine->jits.watched.items);
	pd_map_release(&machine->noted, NULL);
	pd_kernel_release(&machine->kernel);
	pd_map_release(&machine->cgroups, free);
	pd_images_release(&machine->images);
}
