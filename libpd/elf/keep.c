#include "elf/keep.h"

#include <dwarf.h>
#include <signal.h>
#include <zstd.h>

#include "elf/set.h"
#include "elf/split.h"
#include "elf/store.h"
#include "procfs/kallsyms.h"

struct taker {
	pd_file_fn take;
	void *context;
};

static bool give(const struct taker *taker, const struct pd_build_id *id, const char *ending,
		 const struct pd_elf *file)
{
	char *name = pd_format("%s%s", pd_build_id_hex(id).text, ending);
	bool fresh = file && taker->take(taker->context, name, file);

	free(name);
	return fresh;
}

static void give_split_files(const struct taker *taker, const struct pd_object *object)
{
	struct pd_dwarf *dwarf = pd_dwarf_open(object->debug, PD_DWARF_UNITS, object->search);
	struct pd_split_files files = { object->path, object->debug, dwarf, object->search,
					.build_id = object->build_id };
	Dwarf_CU *unit = NULL;
	Dwarf_Die skeleton, root;
	uint8_t type;

	while (dwarf && !files.package.file &&
	       !dwarf_get_units(dwarf->dwarf, unit, &unit, NULL, &type, &skeleton, NULL)) {
		struct pd_build_id id = pd_split_id(&skeleton);

		if (type == DW_UT_skeleton && pd_split_unit(&files, &skeleton, &root) &&
		    !files.package.file) {
			give(taker, &id, ".debug", files.opened.items[files.opened.count - 1].file);
			pd_split_files_release(&files);
		}
	}
	give(taker, &object->build_id, ".dwp", files.package.file);
	pd_split_files_release(&files);
	pd_dwarf_close(dwarf);
}

void pd_object_files(struct pd_object *object, pd_file_fn take, void *context)
{
	struct taker taker = { take, context };
	const struct pd_elf *binary = pd_object_binary(object), *debug;
	bool fresh = give(&taker, &object->build_id, "", binary);
	struct pd_elf *alternate;
	GElf_Shdr header;

	debug = pd_object_debug(object);
	if (debug != binary)
		fresh |= give(&taker, &object->build_id, ".debug", debug);
	if (!debug || !debug->has_dwarf)
		return;
	alternate = pd_find_alternate(debug, pd_elf_section_bytes(debug, ".gnu_debugaltlink"),
				      object->search);
	if (alternate)
		give(&taker, &alternate->build_id, ".debug", alternate);
	pd_elf_close(alternate);
	/* Every skeleton has its addresses there. */
	if (fresh && (pd_elf_section(debug, ".debug_addr", &header) ||
		      pd_elf_section(debug, ".zdebug_addr", &header)))
		give_split_files(&taker, object);
}

static bool list_functions(struct pd_str module, struct pd_buf *text)
{
	struct pd_error ignored;
	struct pd_kallsyms list;
	struct pd_kallsym symbol;
	int got;

	if (pd_kallsyms_open(&list, PD_KALLSYMS, &ignored) < 0)
		return false;
	while ((got = pd_kallsyms_next(&list, &symbol, &ignored)) > 0) {
		if (!symbol.address && pd_kallsym_is_function(&symbol))
			break;
		if (!strchr("tTwW", symbol.type) || !pd_str_equal(symbol.module, module))
			continue;
		pd_buf_add_hex(text, symbol.address);
		pd_buf_add(text, (char[]){ ' ', symbol.type, ' ' }, 3);
		pd_buf_add_str(text, symbol.name);
		if (module.len)
			pd_buf_printf(text, "\t[%.*s]", PD_STR_ARG(module));
		pd_buf_add_char(text, '\n');
	}
	pd_kallsyms_close(&list);
	return !got && text->len;
}

bool pd_object_kallsyms(const struct pd_object *object, struct pd_buf *out)
{
	struct pd_build_id running = pd_build_id_of_running(pd_object_module(object));
	struct pd_buf text = { 0 };
	size_t size = 0;

	if (pd_object_is_kernel(object) && pd_build_id_equal(&running, &object->build_id) &&
	    list_functions(pd_object_module(object), &text)) {
		size = ZSTD_compressBound(text.len);
		size = ZSTD_compress(pd_buf_room(out, size), size, text.ptr, text.len, 1);
		if (ZSTD_isError(size))
			pd_out_of_memory();
		out->len += size;
	}
	pd_buf_release(&text);
	return size;
}

/* One sampled object. The saving thread works on a copy of it. */
struct pd_keep_job {
	struct pd_object object;
	struct stat status; /* of the binary; all zeroes if it has no file */
	char *root;	    /* of the process */
	struct pd_store *store;
	struct pd_error failure; /* the first; empty if none */
	bool done;
};

static void note_failure(struct pd_keep_job *job, const char *path, const struct pd_error *cause)
{
	if (!*job->failure.text)
		pd_error_set(
			&job->failure, 0,
			"%s: cannot keep a copy, so its names last only as long as it does: %s",
			path, cause->text);
}

static bool save_file(void *context, const char *name, const struct pd_elf *file)
{
	struct pd_keep_job *job = context;
	struct pd_str origin = pd_str(file->path);
	struct pd_error err;
	int saved;

	pd_str_skip(&origin, job->root);
	if (pd_str_starts(origin, "//"))
		origin.ptr++;
	saved = pd_store_save_file(job->store, name, file, origin.ptr, &err);
	if (saved < 0)
		note_failure(job, origin.ptr, &err);
	return saved > 0;
}

static void save_kernel(struct pd_keep_job *job)
{
	char *name = pd_format("%s.kallsyms", pd_build_id_hex(&job->object.build_id).text);
	struct pd_buf contents = { 0 };
	struct pd_error err;

	if (!pd_store_has(name, 0) && pd_object_kallsyms(&job->object, &contents) &&
	    pd_store_save(job->store, name, pd_buf_str(&contents), job->object.path, &err) < 0)
		note_failure(job, job->object.path, &err);
	pd_buf_release(&contents);
	free(name);
}

static void run_job(struct pd_keep_job *job)
{
	struct pd_object *object = &job->object;
	/* A container may have debug files of its own. */
	struct pd_search search = { .symfs = object->search->symfs ?: job->root, .no_cache = true };
	struct pd_error err;

	search.debug_dirs = object->search->debug_dirs;
	search.debug_index = object->search->debug_index;
	object->search = &search;
	if (pd_store_open_once(job->store, &err) < 0) {
		note_failure(job, object->path, &err);
		job->failure.code = ENOENT;
	} else if (pd_object_is_kernel(object)) {
		save_kernel(job);
	} else {
		pd_object_files(object, save_file, job);
	}
	pd_object_close(object);
	object->search = NULL;
}

static void *run_jobs(void *context)
{
	struct pd_keeper *keeper = context;

	pthread_mutex_lock(&keeper->lock);
	while (keeper->started < keeper->jobs.count) {
		struct pd_keep_job *job = keeper->jobs.items[keeper->started++];

		pthread_mutex_unlock(&keeper->lock);
		job->store = &keeper->store;
		run_job(job);
		pthread_mutex_lock(&keeper->lock);
		job->done = true;
		pthread_cond_broadcast(&keeper->progress);
	}
	keeper->running = false;
	pthread_mutex_unlock(&keeper->lock);
	return NULL;
}

/* The thread ends whenever it has nothing to do. It takes no signal that the recorder waits for. */
static void start_job(struct pd_keeper *keeper, struct pd_keep_job *job)
{
	sigset_t blocked, previous;
	bool idle;

	pthread_mutex_lock(&keeper->lock);
	pd_vec_push(&keeper->jobs, job);
	idle = !keeper->running;
	keeper->running = true;
	pthread_mutex_unlock(&keeper->lock);
	if (!idle)
		return;
	if (keeper->joinable)
		pthread_join(keeper->thread, NULL);
	sigfillset(&blocked);
	sigdelset(&blocked, SIGBUS);
	sigdelset(&blocked, SIGSEGV);
	pthread_sigmask(SIG_BLOCK, &blocked, &previous);
	keeper->joinable = !pthread_create(&keeper->thread, NULL, run_jobs, keeper);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	if (!keeper->joinable)
		run_jobs(keeper);
}

void pd_object_keep(struct pd_object *object)
{
	bool was_held = object->binary || !strcmp(object->path, "[vdso]");
	const struct pd_elf *binary = was_held ? pd_object_binary(object) : NULL;
	struct pd_keep_job *job;

	object->sampled = true;
	if (object->search->no_cache || !object->build_id.len ||
	    !(was_held || pd_object_is_kernel(object)))
		return;
	job = pd_alloc(1, sizeof(*job));
	job->object = (struct pd_object){ object->path, object->build_id, .search = object->search,
					  .binary = binary ? pd_elf_borrow(binary) : NULL,
					  .sought_binary = true };
	job->root = pd_format("/proc/%d/root", object->pid);
	if (binary)
		job->status = binary->status;
	else if (was_held)
		note_failure(job, object->path,
			     &(struct pd_error){ .text = "it was overwritten first" });
	start_job(&object->set->keeper, job);
}

static bool is_at_its_path(const struct pd_keep_job *job)
{
	struct stat now;

	return !job->status.st_ino ||
	       (!stat(job->object.path, &now) && pd_is_same_version(&now, &job->status));
}

void pd_objects_keep(struct pd_objects *objects, bool all, pd_warn_fn warn)
{
	struct pd_keeper *keeper = &objects->keeper;

	pthread_mutex_lock(&keeper->lock);
	for (size_t i = keeper->reported; i < keeper->jobs.count; i++)
		while (!keeper->jobs.items[i]->done &&
		       (all || !is_at_its_path(keeper->jobs.items[i])))
			pthread_cond_wait(&keeper->progress, &keeper->lock);
	for (; keeper->reported < keeper->jobs.count && keeper->jobs.items[keeper->reported]->done;
	     keeper->reported++) {
		struct pd_keep_job *job = keeper->jobs.items[keeper->reported];

		/* A store that cannot be opened fails every file alike. */
		if (*job->failure.text && warn && !(job->failure.code && keeper->told_of_store))
			warn("%s", job->failure.text);
		keeper->told_of_store |= job->failure.code != 0;
		free(job->root);
		free(job);
	}
	if (keeper->reported == keeper->jobs.count)
		keeper->jobs.count = keeper->started = keeper->reported = 0;
	pthread_mutex_unlock(&keeper->lock);
	if (all && keeper->joinable)
		pthread_join(keeper->thread, NULL);
	keeper->joinable &= !all;
}
