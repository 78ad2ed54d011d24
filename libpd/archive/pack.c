#include "archive/pack.h"

#include <archive.h>
#include <archive_entry.h>
#include <dirent.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "elf/find.h"
#include "elf/keep.h"
#include "elf/store.h"
#include "jit/open.h"
#include "resolve/replay.h"
#include "symbols/files.h"
#include "text/escape.h"

enum {
	BLOCK_BYTES = 1 << 20
};

#define leave_out(packer, ...)                                                                     \
	((packer)->counts.left_out++, pd_search_warn((packer)->needs->search, __VA_ARGS__))

static void note_write_failure(struct pd_packer *packer)
{
	int code = archive_errno(packer->archive);

	if (!*packer->failure.text)
		pd_error_set(&packer->failure, code, "cannot write the archive: %s",
			     code > 0 ? strerror(code) : archive_error_string(packer->archive));
}

static void begin_member(struct pd_packer *packer, const char *name, uint64_t size, time_t modified)
{
	struct archive_entry *entry = archive_entry_new();

	if (!entry)
		pd_out_of_memory();
	archive_entry_set_pathname(entry, name);
	archive_entry_set_mode(entry, AE_IFREG | 0600);
	archive_entry_set_size(entry, (int64_t)size);
	archive_entry_set_mtime(entry, modified, 0);
	if (!*packer->failure.text && archive_write_header(packer->archive, entry) < ARCHIVE_WARN)
		note_write_failure(packer);
	archive_entry_free(entry);
}

static void add_bytes(struct pd_packer *packer, struct pd_str bytes)
{
	for (size_t at = 0; at < bytes.len && !*packer->failure.text; at += BLOCK_BYTES)
		if (archive_write_data(packer->archive, bytes.ptr + at,
				       PD_MIN(bytes.len - at, (size_t)BLOCK_BYTES)) < 0)
			note_write_failure(packer);
}

/* False, with errno set and nothing added, if the file cannot be opened. */
static bool add_file(struct pd_packer *packer, const char *name, const char *path)
{
	struct stat status;
	int fd = pd_open_regular(path, &status);
	ssize_t got = 0;
	char *block;

	if (fd < 0)
		return false;
	block = pd_realloc(NULL, BLOCK_BYTES, 1);
	/* Rounded up, since the time of a recording bounds that of its samples. */
	begin_member(packer, name, status.st_size, status.st_mtime + !!status.st_mtim.tv_nsec);
	for (off_t left = status.st_size; left && !*packer->failure.text; left -= got) {
		got = read(fd, block, PD_MIN(left, (off_t)BLOCK_BYTES));
		if (got > 0)
			add_bytes(packer, (struct pd_str){ block, got });
		else
			pd_error_set(&packer->failure, 0, "%s: %s", path,
				     got ? strerror(errno) : "it shrank while it was read");
	}
	free(block);
	close(fd);
	return true;
}

static void add_recording_file(struct pd_packer *packer, const char *name, const char *path)
{
	if (!add_file(packer, name, path))
		pd_error_set(&packer->failure, errno, "%s: %m", path);
}

static int is_data_file(const struct dirent *entry)
{
	return pd_is_data_file(pd_str(entry->d_name));
}

static void add_recording(struct pd_packer *packer)
{
	struct dirent **files = NULL;
	int count = scandir(packer->path, &files, is_data_file, alphasort);

	if (count < 0)
		add_recording_file(packer, packer->name, packer->path);
	for (int i = 0; i < count; i++) {
		char *name = pd_format("%s/%s", packer->name, files[i]->d_name);
		char *path = pd_format("%s/%s", packer->path, files[i]->d_name);

		add_recording_file(packer, name, path);
		free(path);
		free(name);
		free(files[i]);
	}
	free(files);
	packer->counts.recordings++;
}

static char *member_name(const char *entry, const char *path)
{
	const char *file = pd_str_basename(pd_str(path)).ptr;

	return pd_format(PD_STORE_FOLDER "/%s/%s", entry, file[strspn(file, ".")] ? file : "file");
}

static bool is_new(struct pd_packer *packer, const char *entry)
{
	size_t known = packer->entries.keys.count;

	return pd_strings_add(&packer->entries, pd_str(entry)) == known;
}

static void add_entry(struct pd_packer *packer, const char *entry, const char *path,
		      struct pd_str bytes, time_t modified)
{
	char *name = member_name(entry, path);

	begin_member(packer, name, bytes.len, modified);
	add_bytes(packer, bytes);
	pd_archive_count(&packer->counts, pd_str(entry));
	free(name);
}

static bool add_entry_from(struct pd_packer *packer, const char *entry, const char *path)
{
	char *name = member_name(entry, path);
	bool added = add_file(packer, name, path);

	if (added)
		pd_archive_count(&packer->counts, pd_str(entry));
	free(name);
	return added;
}

static bool add_elf(void *context, const char *entry, const struct pd_elf *file)
{
	struct pd_packer *packer = context;

	if (!is_new(packer, entry))
		return false;
	add_entry(packer, entry, packer->object->path, (struct pd_str){ file->image, file->size },
		  file->status.st_mtime);
	if (!pd_elf_intact(file))
		pd_error_set(&packer->failure, 0, "%s: it was overwritten while it was read",
			     file->path);
	return true;
}

static bool add_kallsyms(struct pd_packer *packer, const struct pd_object *object)
{
	char *entry = pd_format("%s.kallsyms", pd_build_id_hex(&object->build_id).text);
	struct pd_places places = { 0 };
	struct pd_buf list = { 0 };
	bool found = pd_object_kallsyms(object, &list);

	if (found)
		add_entry(packer, entry, object->path, pd_buf_str(&list), 0);
	pd_places_of_kallsyms(&places, object->search, &object->build_id);
	for (size_t i = 0; !found && i < places.paths.count; i++)
		found = add_entry_from(packer, entry, places.paths.items[i]);
	pd_places_release(&places);
	pd_buf_release(&list);
	free(entry);
	return found;
}

/* False if it is not here. */
static bool add_source(struct pd_packer *packer, const char *path)
{
	const struct pd_object *object = packer->object;
	char *entry = pd_store_source_name(&object->build_id, path);
	char *stored = object->search->no_cache ? NULL : pd_store_find(entry);
	char *here = pd_format("%s%s", object->search->symfs ?: "", path);
	time_t built = object->debug->status.st_mtime;
	struct pd_buf text = { 0 };
	struct stat status;
	/* Files in /proc claim to be empty, and reading some of them blocks. */
	bool found = !stat(stored ?: here, &status) && status.st_size &&
		     !pd_read_file(stored ?: here, PD_MAX_SOURCE_BYTES, &text);

	if (found && !stored && built && status.st_mtime > built)
		leave_out(packer, "%s: not packed, as it has changed since %s was built", path,
			  object->path);
	else if (found)
		add_entry(packer, entry, path, pd_buf_str(&text), status.st_mtime);
	pd_buf_release(&text);
	free(here);
	free(stored);
	free(entry);
	return found;
}

static void list_sources(struct pd_strings *paths, struct pd_str frames)
{
	struct pd_buf path = { 0 };
	struct pd_named_frame frame;
	struct pd_str text;
	uint64_t line;

	while (pd_str_split(&frames, ';', &text)) {
		pd_named_frame_parse(text, &frame);
		if (!pd_source_take_line(&frame.source, &line))
			continue;
		path.len = 0;
		pd_unescape(&path, frame.source);
		pd_strings_add(paths, pd_buf_str(&path));
	}
	pd_buf_release(&path);
}

static void add_sources(struct pd_packer *packer, const struct pd_needed_object *needed)
{
	const struct pd_object *object = needed->object;
	struct pd_naming settings = { *object->search, .form = PD_NAME_FULL, .inlines = true,
				      .lines = true };
	struct pd_files files = { .settings = &settings };
	struct pd_strings paths = { 0 };
	struct pd_buf frames = { 0 }, name = { 0 };
	const char *example = NULL;
	size_t missing = 0;

	pd_escape_name(&name, pd_str_basename(pd_str(object->path)));
	for (size_t i = 0; i < needed->offsets.capacity; i++) {
		frames.len = 0;
		if (needed->offsets.slots[i].value)
			pd_files_answer(
				&files, object->path, &object->build_id,
				needed->offsets.slots[i].key,
				&(struct pd_answer){ &frames, pd_buf_str(&name), PD_MARK_NONE });
		list_sources(&paths, pd_buf_str(&frames));
	}
	for (size_t i = 0; i < paths.keys.count; i++)
		if (!add_source(packer, paths.keys.items[i].ptr) && !missing++)
			example = paths.keys.items[i].ptr;
	if (missing)
		leave_out(packer,
			  "%s: %zu of its %zu sampled source files are not here, such as %s",
			  object->path, missing, paths.keys.count, example);
	pd_files_release(&files);
	pd_strings_release(&paths);
	pd_buf_release(&frames);
	pd_buf_release(&name);
}

static void add_object(struct pd_packer *packer, const struct pd_needed_object *needed)
{
	struct pd_object *object = needed->object;

	packer->object = object;
	if (!object->build_id.len) {
		leave_out(packer, "%s: not packed, as nothing proves which build of it ran",
			  object->path);
		return;
	}
	pd_object_files(object, add_elf, packer);
	if (pd_object_is_kernel(object)) {
		if (!add_kallsyms(packer, object) && !object->debug)
			leave_out(
				packer,
				"%s: its symbols are not here, or are hidden from this user; pack as root where it was recorded",
				object->path);
		return;
	}
	if (!object->binary)
		leave_out(packer, "%s: not packed: %s", object->path, object->absence->text);
	if (packer->with_sources && object->debug && object->debug->has_dwarf)
		add_sources(packer, needed);
}

/* The copy will be believed, so it must pass the checks that pd-symbolize would make here. */
static void add_jit_file(struct pd_packer *packer, const char *entry,
			 const struct pd_needed_jit_file *file, bool is_wanted)
{
	const struct pd_search *search = packer->needs->search;
	char *stored = search->no_cache ? NULL : pd_store_find(file->kept_as);
	char *path = stored ?: pd_format("%s%s", search->symfs ?: "", file->path);
	struct pd_error err;
	struct stat status;
	int fd = pd_jit_open(path, file->uid, search->force, &err);

	if (fd < 0 && (is_wanted || errno != ENOENT))
		leave_out(packer, "JIT names are not packed: %s", err.text);
	else if (fd >= 0 && !search->force && !fstat(fd, &status) &&
		 pd_nanoseconds(status.st_mtim) + PD_SECOND < file->started)
		leave_out(packer, "%s: not packed, as it is older than its process", path);
	else if (fd >= 0)
		add_entry_from(packer, entry, path);
	if (fd >= 0)
		close(fd);
	free(path);
}

static void add_jit_files(struct pd_packer *packer)
{
	const struct pd_needs *needs = packer->needs;
	const struct pd_str *entries = needs->jit_entries.keys.items;

	for (size_t i = 0; i < needs->jit_files.count; i++) {
		/* A process that has a jitdump needs no map. */
		bool has_dump =
			i + 1 < needs->jit_files.count && pd_str_ends(entries[i + 1], ".dump");

		add_jit_file(packer, entries[i].ptr, &needs->jit_files.items[i], !has_dump);
	}
}

int pd_pack(struct pd_packer *packer, int fd, struct pd_error *err)
{
	const struct pd_needs *needs = packer->needs;

	packer->archive = archive_write_new();
	if (!packer->archive)
		pd_out_of_memory();
	/* GNU's format takes names as bytes, where pax would convert them. */
	if (archive_write_set_format_gnutar(packer->archive) ||
	    archive_write_add_filter_zstd(packer->archive) ||
	    archive_write_set_bytes_in_last_block(packer->archive, 1) ||
	    archive_write_open_fd(packer->archive, fd))
		note_write_failure(packer);
	add_recording(packer);
	if (needs->proofs.len)
		add_entry(packer, pd_proofs_name(needs->proofs_key).text, packer->name,
			  pd_buf_str(&needs->proofs), 0);
	add_jit_files(packer);
	for (size_t i = 0; i < needs->objects.count && !*packer->failure.text; i++)
		add_object(packer, &needs->objects.items[i]);
	if (!*packer->failure.text && archive_write_close(packer->archive))
		note_write_failure(packer);
	archive_write_free(packer->archive);
	pd_strings_release(&packer->entries);
	*err = packer->failure;
	return *err->text ? -1 : 0;
}
