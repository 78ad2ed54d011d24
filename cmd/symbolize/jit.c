#include "jit.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/table.h"
#include "cli/output.h"
#include "jit/open.h"
#include "jitdump.h"
#include "perf_map.h"
#include "symbols/names/shorten.h"
#include "text/escape.h"

enum {
	MAX_PROCESSES = 256 /* each holds up to two descriptors */
};

struct jit_file {
	char *path; /* NULL if the process has no such file */
	bool open, refused;
	struct stat status; /* when last looked at */
};

struct process {
	char *key;
	uid_t uid;
	struct jit_file map_file, dump_file;
	struct perf_map *map;
	struct jitdump *dump;
	uint64_t checked; /* the round in which its files were last looked at */
	bool given_up;

	struct pd_map frames; /* the text for each name, by where that is in memory */
	struct pd_arena arena;
};

struct jit {
	const struct pd_naming *settings;
	PD_VEC(struct process *) processes; /* the last used comes first */
	uint64_t round;
	uint64_t time; /* of the sample */
	struct pd_buf key;
};

struct jit *jit_new(const struct pd_naming *settings)
{
	struct jit *jit = pd_alloc(1, sizeof(*jit));

	jit->settings = settings;
	jit->round = 1;
	return jit;
}

void jit_files_may_have_changed(struct jit *jit)
{
	jit->round++;
}

static struct pd_str field(const struct pd_sample *sample, const char *key)
{
	struct pd_str value;

	return pd_sample_field(sample, key, &value) ? value : PD_STR("");
}

/* Under --symfs, a path that is only here must have been named by the recording. */
static char *locate(const struct pd_naming *settings, struct pd_str escaped, bool recorded)
{
	struct pd_buf path = { 0 };
	struct stat status;
	char *moved;

	if (!escaped.len)
		return NULL;
	pd_unescape(&path, escaped);
	pd_buf_cstr(&path);
	if (!settings->search.symfs)
		return path.ptr;
	moved = pd_format("%s/%s", settings->search.symfs, path.ptr);
	if (recorded && stat(moved, &status)) {
		free(moved);
		return path.ptr;
	}
	pd_buf_release(&path);
	return moved;
}

static struct process *new_process(struct jit *jit, const struct pd_sample *sample)
{
	struct process *process = pd_alloc(1, sizeof(*process));
	char *usual_map = pd_format("/tmp/perf-%.*s.map", PD_STR_ARG(sample->pid));
	struct pd_str map = field(sample, "jitmap");
	uint64_t uid;

	process->key = pd_strdup(jit->key.ptr);
	process->uid = pd_str_to_u64(field(sample, "uid"), &uid) && uid < PD_UNKNOWN_UID
			       ? (uid_t)uid
			       : PD_UNKNOWN_UID;
	process->map_file.path = locate(jit->settings, map.len ? map : pd_str(usual_map), map.len);
	process->dump_file.path = locate(jit->settings, field(sample, "jitdump"), true);
	free(usual_map);
	return process;
}

static void close_files(struct process *process)
{
	perf_map_free(process->map);
	jitdump_free(process->dump);
	process->map = NULL;
	process->dump = NULL;
	process->map_file.open = process->dump_file.open = false;
	pd_map_release(&process->frames, NULL);
	pd_arena_release(&process->arena);
}

static void free_process(struct process *process)
{
	close_files(process);
	free(process->map_file.path);
	free(process->dump_file.path);
	free(process->key);
	free(process);
}

static struct process *bring_to_front(struct jit *jit, const struct pd_sample *sample)
{
	static const char *const keys[] = { "uid", "jitmap", "jitdump" };
	struct process *process;
	size_t at = 0;

	jit->key.len = 0;
	pd_buf_add_str(&jit->key, sample->pid);
	for (size_t i = 0; i < PD_COUNT(keys); i++) {
		pd_buf_add_char(&jit->key, '\t');
		pd_buf_add_str(&jit->key, field(sample, keys[i]));
	}
	pd_buf_cstr(&jit->key);
	while (at < jit->processes.count && strcmp(jit->processes.items[at]->key, jit->key.ptr))
		at++;
	if (at == MAX_PROCESSES)
		free_process(jit->processes.items[at = --jit->processes.count]);
	if (at == jit->processes.count)
		pd_vec_push(&jit->processes, new_process(jit, sample));
	process = jit->processes.items[at];
	memmove(jit->processes.items + 1, jit->processes.items, at * sizeof(process));
	return jit->processes.items[0] = process;
}

/* As by a later process with the same pid. A file that is merely deleted is still right. */
static bool was_replaced(struct jit_file *file)
{
	struct stat before = file->status;

	return file->open && !stat(file->path, &file->status) &&
	       (file->status.st_ino != before.st_ino || file->status.st_size < before.st_size);
}

static int open_file(const struct jit *jit, const struct process *process, struct jit_file *file)
{
	struct pd_error err;
	int fd;

	if (!file->path || file->open || file->refused)
		return -1;
	fd = pd_jit_open(file->path, process->uid, jit->settings->search.force, &err);
	if (fd < 0 && errno != ENOENT) {
		file->refused = true;
		pd_warn("%s", err.text);
	}
	file->open = fd >= 0;
	if (file->open)
		fstat(fd, &file->status);
	return fd;
}

static void check_files(const struct jit *jit, struct process *process)
{
	struct pd_error err;
	int fd;

	if (was_replaced(&process->map_file) || was_replaced(&process->dump_file))
		close_files(process);
	if ((fd = open_file(jit, process, &process->dump_file)) >= 0)
		process->dump = jitdump_new(fd, process->dump_file.path);
	if ((fd = open_file(jit, process, &process->map_file)) >= 0)
		process->map = perf_map_new(fd, process->map_file.path);
	if (process->map)
		perf_map_read_on(process->map);
	if (process->dump && jitdump_read_on(process->dump, &err))
		pd_warn("%s", err.text);
}

void jit_begin_sample(struct jit *jit, const struct pd_sample *sample)
{
	struct process *process = bring_to_front(jit, sample);

	if (process->checked != jit->round)
		check_files(jit, process);
	process->checked = jit->round;
	if (!process->dump || field(sample, "clock").len ||
	    !pd_sample_nanoseconds(sample, &jit->time))
		jit->time = UNKNOWN_TIME;
}

/* Java writes "int a.B.method(int)". Most other
 * runtimes end a name in a path or a line, where brackets and spaces mean nothing. */
static void add_readable(struct pd_buf *out, struct pd_str name, enum pd_name_form form)
{
	if (pd_str_starts(name, "_Z") || pd_str_starts(name, "_R"))
		pd_add_demangled(out, name, form);
	else if (form == PD_NAME_SHORT && pd_str_ends(name, ")") &&
		 !memchr(name.ptr, ':', name.len))
		pd_add_short_name(out, name);
	else
		pd_buf_add_str(out, name);
}

static void add_frame(const struct jit *jit, struct process *process, struct pd_str name,
		      const struct pd_answer *answer)
{
	const char *known = pd_map_get(&process->frames, (uintptr_t)name.ptr);
	struct pd_buf *text = answer->text, readable = { 0 };
	size_t start = text->len;

	if (known) {
		pd_buf_add_text(text, known);
		return;
	}
	add_readable(&readable, name, jit->settings->form);
	pd_answer_add(answer, pd_buf_str(&readable), PD_STR(""), false);
	pd_buf_release(&readable);
	pd_map_put(&process->frames, (uintptr_t)name.ptr,
		   pd_arena_copy(&process->arena, text->ptr + start, text->len - start));
}

static enum pd_outcome find_name(const struct jit *jit, struct process *process, uint64_t address,
				 struct pd_str *name)
{
	enum jitdump_match match = process->dump
					   ? jitdump_find(process->dump, address, jit->time, name)
					   : JITDUMP_ABSENT;
	const struct pd_str *symbol;

	if (match != JITDUMP_ABSENT)
		return match == JITDUMP_FOUND ? PD_NAMED : PD_JIT_CLOCK;
	if (process->map && (symbol = perf_map_find(process->map, address))) {
		*name = *symbol;
		return PD_NAMED;
	}
	if (process->dump && jitdump_is_unflushed(process->dump))
		return PD_JIT_UNFLUSHED;
	if (process->map_file.refused || process->dump_file.refused)
		return PD_JIT_REFUSED;
	return process->map || process->dump ? PD_JIT_UNLISTED : PD_JIT_MISSING;
}

enum pd_outcome jit_answer(struct jit *jit, uint64_t address, bool patient,
			   const struct pd_answer *answer)
{
	struct process *process = jit->processes.items[0];
	struct pd_str name;
	enum pd_outcome outcome = find_name(jit, process, address, &name);

	if (outcome == PD_NAMED && !name.len)
		return PD_JIT_UNLISTED;
	if (outcome == PD_NAMED)
		add_frame(jit, process, name, answer);
	if (outcome != PD_JIT_UNFLUSHED)
		return outcome;
	process->given_up |= !patient;
	return process->given_up ? PD_JIT_UNFLUSHED : PD_LATER;
}
