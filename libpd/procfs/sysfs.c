#include "procfs/sysfs.h"

#include <dirent.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/file.h"

enum {
	MAX_TEXT_SIZE = 1 << 20
};

void pd_names_release(struct pd_names *names)
{
	for (size_t i = 0; i < names->all.count; i++)
		free(names->all.items[i]);
	free(names->all.items);
	*names = (struct pd_names){ 0 };
}

const char *pd_sysfs_root(void)
{
	const char *root = secure_getenv("SYSFS_PATH");

	return root && *root ? root : "/sys";
}

char *pd_sysfs_text(const char *format, ...)
{
	struct pd_buf contents = { 0 };
	char path[PATH_MAX], *text = NULL;
	va_list args;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	if (pd_read_file(path, MAX_TEXT_SIZE, &contents) == 0) {
		struct pd_str trimmed = pd_buf_str(&contents);

		trimmed.len -= pd_str_ends(trimmed, "\n");
		trimmed = pd_str_trim(trimmed);
		text = pd_strndup(trimmed.ptr, trimmed.len);
	}
	pd_buf_release(&contents);
	return text;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

struct pd_names pd_sysfs_list(const char *format, ...)
{
	struct pd_names names = { 0 };
	struct dirent **entries = NULL;
	char path[PATH_MAX];
	va_list args;
	int count;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	count = scandir(path, &entries, is_visible, versionsort);
	for (int i = 0; i < count; i++) {
		pd_vec_push(&names.all, pd_strdup(entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
	return names;
}

bool pd_parse_number(struct pd_str text, uint64_t *value)
{
	if (pd_str_skip(&text, "0x") || pd_str_skip(&text, "0X"))
		return pd_str_to_hex(text, value);
	return pd_str_to_u64(text, value);
}
