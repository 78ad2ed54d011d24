/* Small files and folders of sysfs and tracefs. */
#ifndef PD_PROCFS_SYSFS_H
#define PD_PROCFS_SYSFS_H

#include "base/alloc.h"
#include "base/str.h"

/* Strings that the list owns. All zeroes is empty. */
struct pd_names {
	PD_VEC(char *) all;
};

void pd_names_release(struct pd_names *names);

/* "/sys", or $SYSFS_PATH as for perf. */
const char *pd_sysfs_root(void);

/* The text of the file whose path the format gives, trimmed, to be freed. NULL if there is none. */
char *pd_sysfs_text(const char *format, ...) PD_PRINTF(1);

/* The names in a folder, sorted, without those that start with a dot. None if it is unreadable. */
struct pd_names pd_sysfs_list(const char *format, ...) PD_PRINTF(1);

/* Decimal, or hexadecimal after "0x". */
bool pd_parse_number(struct pd_str text, uint64_t *value);

#endif
