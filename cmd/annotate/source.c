#include "cmd/annotate/source.h"

#include "base/file.h"
#include "cli/output.h"
#include "elf/store.h"

enum {
	TAB_WIDTH = 4
};

static bool read_under(const char *folder, const char *path, const struct pd_elf *binary,
		       struct source_file *file)
{
	char *whole = pd_format("%s%s%s", folder, *folder && *path != '/' ? "/" : "", path);
	struct stat status;

	/* Files in /proc claim to be empty, and reading some of them blocks. */
	file->found = stat(whole, &status) == 0 && status.st_size &&
		      pd_read_file(whole, PD_MAX_SOURCE_BYTES, &file->text) == 0;
	if (file->found && !*folder && binary && binary->status.st_mtime &&
	    status.st_mtime > binary->status.st_mtime) {
		pd_warn("%s is newer than %s, so its lines may have moved and its text is left out; give the recorded sources with --source-dir, or use --force",
			whole, binary->path);
		file->found = false;
	}
	free(whole);
	return file->found;
}

/* pd-archive --sources brings the very files that a build was made from. */
static bool read_stored(const char *path, const struct pd_elf *binary, struct source_file *file)
{
	struct pd_build_id id = pd_elf_id(binary);
	char *name = pd_store_source_name(&id, path), *stored = pd_store_find(name);

	file->found = stored && pd_read_file(stored, PD_MAX_SOURCE_BYTES, &file->text) == 0;
	free(stored);
	free(name);
	return file->found;
}

/* Under the user's folders, ever shorter ends of the path are tried. */
static bool find(const struct sources *sources, const char *path, const struct pd_elf *binary,
		 struct source_file *file)
{
	for (const char *tail = path; tail && *tail; tail = strchr(tail + 1, '/'))
		for (size_t i = 0; i < sources->folders.count; i++)
			if (read_under(sources->folders.items[i], tail, binary, file))
				return true;
	if (binary && !sources->no_cache && read_stored(path, binary, file))
		return true;
	return read_under(sources->symfs ?: "", path, sources->force ? NULL : binary, file);
}

const struct source_file *sources_get(struct sources *sources, const char *path,
				      const struct pd_elf *binary)
{
	uint32_t id = pd_strings_add(&sources->paths, pd_str(path));
	bool is_new = id == sources->files.count;
	struct source_file *file = pd_vec_at(&sources->files, id);
	struct pd_str rest, line;

	if (!is_new || !find(sources, path, binary, file))
		return file;
	rest = pd_buf_str(&file->text);
	pd_str_skip(&rest, "\xef\xbb\xbf");
	while (rest.len && pd_str_split(&rest, '\n', &line))
		pd_vec_push(&file->lines, line);
	return file;
}

void source_add_line(struct pd_buf *out, const struct source_file *file, int line)
{
	struct pd_str text, trimmed;
	size_t start = out->len;

	if (line < 1 || (size_t)line > file->lines.count)
		return;
	text = file->lines.items[line - 1];
	trimmed = pd_str_trim(text);
	for (const char *at = text.ptr; trimmed.len && at < trimmed.ptr + trimmed.len; at++) {
		pd_buf_add_char(out, *at == '\t' ? ' ' : *at);
		while (*at == '\t' && (out->len - start) % TAB_WIDTH)
			pd_buf_add_char(out, ' ');
	}
}

void sources_release(struct sources *sources)
{
	for (size_t i = 0; i < sources->files.count; i++) {
		pd_buf_release(&sources->files.items[i].text);
		free(sources->files.items[i].lines.items);
	}
	free(sources->files.items);
	free(sources->folders.items);
	pd_strings_release(&sources->paths);
}
