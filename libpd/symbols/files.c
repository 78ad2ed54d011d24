#include "symbols/files.h"

#include <inttypes.h>
#include <time.h>
#include <xxhash.h>

#include "elf/cache.h"
#include "elf/dwarf.h"
#include "symbols/inlines.h"
#include "symbols/object.h"

enum {
	MAX_OPEN_FILES = 256,
	MAX_RETRIES = 3,
};

struct open_file {
	struct pd_objects *set; /* of this one object, so that it can be closed alone */
	struct pd_object *object;
	struct pd_cache answers;      /* by offset: the frames, then the outcome in a byte */
	struct pd_object_names names; /* empty until an answer is not in the cache */
	bool loaded;
	enum pd_outcome when_unnamed;
	time_t opened;
	int retries;
};

static enum pd_outcome why_not_found(const struct pd_object *object)
{
	if (!strcmp(object->path, "[vdso]"))
		return PD_VDSO_FOREIGN;
	switch (object->absence->code) {
	case ESTALE:
		return PD_FILE_DIFFERS;
	case EACCES:
	case EPERM:
	case ENOMEM:
		return PD_FILE_UNREADABLE;
	case ENOKEY:
		return PD_FILE_UNPROVEN;
	case ENOEXEC:
		return PD_FILE_NOT_ELF;
	default:
		return PD_FILE_MISSING;
	}
}

/* Nearly every program exports a few stray symbols; a library exports its whole interface. */
static bool is_library(const struct pd_object *object)
{
	return strstr(pd_str_basename(pd_str(object->path)).ptr, ".so") || *object->path == '[';
}

static enum pd_outcome load_symbols(struct open_file *file)
{
	bool complete = pd_symbols_of_object(&file->names.symbols, file->object);
	const struct pd_elf *binary = pd_object_binary(file->object);

	if (!binary)
		return why_not_found(file->object);
	if (complete)
		return PD_NO_SYMBOL;
	file->names.has_go_table = pd_go_table_find(binary, &file->names.go_table);
	return file->names.has_go_table || is_library(file->object) ? PD_PARTLY_STRIPPED
								    : PD_STRIPPED;
}

/* A debug file or a dwz file that comes or goes changes the stamp. */
static void open_answers(struct open_file *file, const struct pd_naming *settings)
{
	const struct pd_object *object = file->object;
	const struct pd_elf *debug = object->debug;
	struct pd_str name = pd_str_basename(pd_str(object->path));
	struct pd_elf *alternate =
		debug && (settings->inlines || settings->lines) && !settings->search.no_cache
			? pd_find_alternate(debug, pd_elf_section_bytes(debug, ".gnu_debugaltlink"),
					    object->search)
			: NULL;
	char *kind =
		pd_format("%s%s%s%s", settings->form == PD_NAME_FULL ? "full-names" : "names",
			  settings->inlines ? "" : "-no-inline", settings->lines ? "-lines" : "",
			  settings->by_range ? "-ranges" : "");
	uint64_t stamp = pd_cache_stamp(
		pd_cache_stamp(XXH3_64bits(name.ptr, name.len), object->binary), debug);

	if (object->binary)
		pd_cache_open(&file->answers, object, kind, pd_cache_stamp(stamp, alternate));
	pd_elf_close(alternate);
	free(kind);
}

static struct open_file *open_file(const struct pd_naming *settings, const char *path,
				   const struct pd_build_id *id)
{
	struct open_file *file = pd_alloc(1, sizeof(*file));

	file->set = pd_objects_new(&settings->search);
	file->object = pd_objects_get(file->set, pd_str(path), id);
	file->names.settings = settings;
	file->names.object = file->object;
	file->names.debug = pd_object_debug(file->object);
	open_answers(file, settings);
	file->opened = time(NULL);
	return file;
}

static void close_file(struct open_file *file)
{
	pd_cache_close(&file->answers);
	pd_object_names_release(&file->names);
	pd_objects_free(file->set);
	free(file);
}

static void reopen(const struct pd_naming *settings, struct open_file **slot)
{
	struct open_file *old = *slot;

	*slot = open_file(settings, old->object->path, &old->object->build_id);
	(*slot)->retries = old->retries + 1;
	close_file(old);
}

static bool is_file(const struct open_file *file, const char *path, const struct pd_build_id *id)
{
	return !memcmp(&file->object->build_id, id, sizeof(*id)) &&
	       !strcmp(file->object->path, path);
}

static void bring_to_front(struct pd_files *files, const char *path, const struct pd_build_id *id)
{
	struct open_file *file;
	size_t at = 0;

	while (at < files->open.count && !is_file(files->open.items[at], path, id))
		at++;
	if (at == MAX_OPEN_FILES) {
		at = --files->open.count;
		pd_cache_save(&files->open.items[at]->answers, &files->store);
		close_file(files->open.items[at]);
	}
	if (at == files->open.count)
		pd_vec_push(&files->open, open_file(files->settings, path, id));
	file = files->open.items[at];
	memmove(files->open.items + 1, files->open.items, at * sizeof(file));
	files->open.items[0] = file;
}

static bool is_intact(const struct open_file *file)
{
	const struct pd_object *object = file->object;

	return (!object->binary || pd_elf_intact(object->binary)) &&
	       (!object->debug || pd_elf_intact(object->debug));
}

static bool answer_by_range(const struct pd_object *object, uint64_t address,
			    const struct pd_answer *answer)
{
	uint64_t start, end;
	char *name;

	if (!object->binary || !pd_unwind_range_at(object->binary, address, &start, &end))
		return false;
	name = pd_format("%s@0x%" PRIx64, pd_str_basename(pd_str(object->path)).ptr, start);
	pd_answer_add(answer, pd_str(name), PD_STR(""), false);
	free(name);
	return true;
}

static enum pd_outcome work_out(struct open_file *file, uint64_t offset,
				const struct pd_answer *answer)
{
	uint64_t address;

	if (!file->loaded)
		file->when_unnamed = load_symbols(file);
	file->loaded = true;
	return pd_object_address(file->object, offset, &address) &&
			       (pd_object_names_answer(&file->names, address, answer) ||
				(file->names.settings->by_range &&
				 answer_by_range(file->object, address, answer)))
		       ? PD_NAMED
		       : file->when_unnamed;
}

static enum pd_outcome answer_from(struct open_file *file, uint64_t offset,
				   const struct pd_answer *answer)
{
	const struct pd_object_names *names = &file->names;
	struct pd_buf *text = answer->text;
	size_t start = text->len;
	enum pd_outcome outcome;
	struct pd_str known;

	if (pd_cache_get(&file->answers, offset, &known)) {
		pd_buf_add(text, known.ptr, known.len - 1);
		return (enum pd_outcome)known.ptr[known.len - 1];
	}
	outcome = work_out(file, offset, answer);
	if (!is_intact(file)) {
		text->len = start;
		return PD_FILE_OVERWRITTEN;
	}
	*pd_buf_room(text, 1) = (char)outcome;
	if (!names->sought_inlines || !names->debug || !names->debug->has_dwarf ||
	    pd_inlines_are_settled(names->inlines))
		pd_cache_put(&file->answers, offset,
			     (struct pd_str){ text->ptr + start, text->len + 1 - start });
	return outcome;
}

enum pd_outcome pd_files_answer(struct pd_files *files, const char *path,
				const struct pd_build_id *id, uint64_t offset,
				const struct pd_answer *answer)
{
	enum pd_outcome outcome;

	bring_to_front(files, path, id);
	outcome = answer_from(files->open.items[0], offset, answer);
	if (outcome == PD_FILE_OVERWRITTEN && id->len) {
		reopen(files->settings, files->open.items);
		outcome = answer_from(files->open.items[0], offset, answer);
	}
	return outcome;
}

bool pd_files_look_again(struct pd_files *files)
{
	time_t now = time(NULL);
	bool found = false;

	for (size_t i = 0; i < files->open.count; i++) {
		struct open_file **slot = &files->open.items[i];
		const struct open_file *file = *slot;

		if (file->object->binary || !file->object->build_id.len ||
		    file->retries >= MAX_RETRIES || now - file->opened < 2)
			continue;
		reopen(files->settings, slot);
		found |= (*slot)->object->binary != NULL;
	}
	return found;
}

void pd_files_save(struct pd_files *files)
{
	for (size_t i = 0; i < files->open.count; i++)
		pd_cache_save(&files->open.items[i]->answers, &files->store);
}

void pd_files_release(struct pd_files *files)
{
	for (size_t i = 0; i < files->open.count; i++)
		close_file(files->open.items[i]);
	free(files->open.items);
	pd_store_close(&files->store);
}
