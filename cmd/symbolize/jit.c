#include "jit.h"

#include "cli/output.h"
#include "elf/store.h"
#include "jit/process.h"
#include "symbols/known.h"
#include "text/escape.h"

enum {
	MAX_PROCESSES = 256 /* each holds up to three descriptors */
};

struct process {
	char *key;
	struct pd_jit_names names, parent;
	uint64_t checked; /* the round in which its files were last looked at */
	bool given_up;

	struct pd_map frames; /* the text for each name, by where that is in memory */
	struct pd_arena arena;
};

struct jit {
	const struct pd_naming *settings;
	PD_VEC(struct process *) processes; /* the last used comes first */
	uint64_t round;
	uint64_t time;		 /* of the sample */
	enum pd_outcome verdict; /* if not PD_NAMED, why its source says to look nothing up */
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
	struct pd_jit_names *names = &process->names;
	struct pd_str map = field(sample, "jitmap");
	uint64_t uid;

	process->key = pd_strdup(jit->key.ptr);
	names->uid = pd_str_to_u64(field(sample, "uid"), &uid) && uid < PD_UNKNOWN_UID
			     ? (uid_t)uid
			     : PD_UNKNOWN_UID;
	names->force = jit->settings->search.force;
	names->warn = pd_warn;
	process->parent = *names;
	process->parent.map_file.path = locate(jit->settings, field(sample, "parentmap"), true);
	if (!pd_str_to_u64(field(sample, "started"), &names->started))
		names->started = 0;
	names->map_file.path = locate(jit->settings, map.len ? map : pd_str(usual_map), map.len);
	names->dump_file.path = locate(jit->settings, field(sample, "jitdump"), true);
	free(usual_map);
	return process;
}

static void forget_frames(struct process *process)
{
	pd_map_release(&process->frames, NULL);
	pd_arena_release(&process->arena);
}

static void free_process(struct process *process)
{
	forget_frames(process);
	pd_jit_names_release(&process->names);
	pd_jit_names_release(&process->parent);
	free(process->key);
	free(process);
}

static struct process *bring_to_front(struct jit *jit, const struct pd_sample *sample)
{
	static const char *const keys[] = { "uid", "started", "jitmap", "jitdump", "parentmap" };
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

/* What the recorder saved is this process's own, whatever has its path by now. */
static void prefer_stored(struct pd_jit_file *file, struct pd_str pid, uint64_t started,
			  const char *kind)
{
	char *name = pd_jit_store_name(pid, started, kind);
	char *path = file->open || memchr(pid.ptr, '/', pid.len) ? NULL : pd_store_find(name);

	if (path) {
		free(file->path);
		file->path = path;
	}
	free(name);
}

static void check_files(const struct jit *jit, struct process *process, struct pd_str pid)
{
	struct pd_jit_names *names = &process->names;

	if (names->started && !jit->settings->search.no_cache) {
		prefer_stored(&names->map_file, pid, names->started, "map");
		prefer_stored(&names->dump_file, pid, names->started, "dump");
		prefer_stored(&process->parent.map_file, pid, names->started, "parent.map");
	}
	if (pd_jit_names_update(names))
		forget_frames(process);
	if (pd_jit_names_update(&process->parent))
		forget_frames(process);
}

void jit_begin_sample(struct jit *jit, const struct pd_sample *sample)
{
	struct process *process = bring_to_front(jit, sample);
	struct pd_str verdict = field(sample, "jit");

	jit->verdict = !verdict.len		     ? PD_NAMED
		       : pd_str_is(verdict, "stale") ? PD_JIT_STALE
						     : PD_JIT_REUSED;
	if (process->checked != jit->round && jit->verdict == PD_NAMED) {
		check_files(jit, process, sample->pid);
		process->checked = jit->round;
	}
	if (!process->names.dump_file.open || field(sample, "clock").len ||
	    !pd_sample_nanoseconds(sample, &jit->time))
		jit->time = PD_UNKNOWN_TIME;
}

static void add_frame(const struct jit *jit, struct process *process, struct pd_str name,
		      const struct pd_answer *answer)
{
	const char *known = pd_map_get(&process->frames, (uintptr_t)name.ptr);
	struct pd_buf *text = answer->text;
	size_t start = text->len;

	if (known) {
		pd_buf_add_text(text, known);
		return;
	}
	pd_answer_add_known(text, &(struct pd_known_code){ PD_ANY_JIT, .name = name }, 0,
			    jit->settings);
	pd_map_put(&process->frames, (uintptr_t)name.ptr,
		   pd_arena_copy(&process->arena, text->ptr + start, text->len - start));
}

static enum pd_outcome find_name(const struct jit *jit, struct process *process, uint64_t address,
				 struct pd_str *name)
{
	const struct pd_jit_names *names = &process->names;
	enum pd_jit_match match;

	if (jit->verdict != PD_NAMED)
		return jit->verdict;
	match = pd_jit_names_find(names, address, jit->time, true, name);
	if (!match)
		match = pd_jit_names_find(&process->parent, address, PD_UNKNOWN_TIME, true, name);
	if (match)
		return match == PD_JIT_FOUND ? PD_NAMED : PD_JIT_REUSED;
	if (names->dump.unflushed)
		return PD_JIT_UNFLUSHED;
	if (names->map_file.refused || names->dump_file.refused)
		return PD_JIT_REFUSED;
	if (names->map_is_stale)
		return PD_JIT_STALE;
	return names->map.offset || names->dump_file.open ? PD_JIT_UNLISTED : PD_JIT_MISSING;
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
