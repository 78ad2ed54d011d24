#include "event/binary.h"

#include <unistd.h>

#include "symbols/names/demangle.h"

/* The absolute path, to be freed; or NULL with errno set. */
static char *locate(const char *name)
{
	const char *path = getenv("PATH");
	struct pd_str folders = pd_str(path ? path : ""), folder;
	char *found = NULL;

	while (!found && !strchr(name, '/') && pd_str_split(&folders, ':', &folder)) {
		char *candidate = pd_format("%.*s/%s", PD_STR_ARG(folder), name);
		struct stat status;

		if (folder.len && stat(candidate, &status) == 0 && S_ISREG(status.st_mode) &&
		    access(candidate, X_OK) == 0)
			found = realpath(candidate, NULL);
		free(candidate);
	}
	/* realpath would turn /proc/PID/root/bin/app, in a container, into the host's /bin/app. */
	if (!found && pd_str_starts(pd_str(name), "/proc/"))
		return access(name, F_OK) == 0 ? pd_strdup(name) : NULL;
	return found ? found : realpath(name, NULL);
}

int pd_binary_open(struct pd_binary *binary, const char *name, struct pd_error *err)
{
	static const struct pd_search default_search;
	char *path = locate(name);
	struct pd_elf *file;

	*binary = (struct pd_binary){ 0 };
	if (!path)
		return pd_fail(err, "cannot find %s: %m", name);
	file = pd_elf_open(path, err);
	if (file) {
		binary->objects = pd_objects_new(&default_search);
		binary->object = pd_objects_get(binary->objects, pd_str(path), &file->build_id);
		binary->object->trusted = true;
		binary->file = pd_object_binary(binary->object);
		pd_elf_close(file);
	}
	if (!binary->file && access(path, R_OK) < 0)
		pd_error_set(err, 0, "cannot read %s: %m", path);
	else if (!binary->file)
		pd_error_set(err, 0, "%s is not an ELF program or library", path);
	free(path);
	return binary->file ? 0 : -1;
}

void pd_binary_close(struct pd_binary *binary)
{
	if (binary->objects)
		pd_objects_free(binary->objects);
}

const char *pd_probe_name(struct pd_buf *name, const struct pd_symbol *symbol)
{
	struct pd_str text = pd_str(symbol->name);

	if (pd_str_ends(text, "@plt") || pd_str_starts(text, ".") || strstr(symbol->name, ".cold"))
		return NULL;
	name->len = 0;
	pd_add_demangled(name, text, PD_NAME_SHORT);
	return pd_buf_cstr(name);
}
