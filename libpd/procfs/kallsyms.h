/* Reads the kernel's list of its symbols: /proc/kallsyms, a copy of it, or a System.map. The kernel
 * takes some 50 ms to print the whole list, so stop as early as possible. */
#ifndef PD_PROCFS_KALLSYMS_H
#define PD_PROCFS_KALLSYMS_H

#include "text/lines.h"

#define PD_KALLSYMS "/proc/kallsyms"

struct pd_kallsym {
	uint64_t address; /* 0 for a user from whom addresses are hidden */
	char type;	  /* as nm prints it */
	struct pd_str name;
	struct pd_str module; /* without its brackets; empty for the kernel itself */
};

struct pd_kallsyms {
	const char *path;
	struct pd_lines lines;
};

/* The path is borrowed. The file may be a pipe, or compressed with zstd. Close only on success. */
int pd_kallsyms_open(struct pd_kallsyms *list, const char *path, struct pd_error *err);
/* 1 with *symbol filled, 0 at the end, or -1. Its strings live until the next call. */
int pd_kallsyms_next(struct pd_kallsyms *list, struct pd_kallsym *symbol, struct pd_error *err);
void pd_kallsyms_close(struct pd_kallsyms *list);

/* Whether it is code, and not a mere bound of a section such as _text. */
bool pd_kallsym_is_function(const struct pd_kallsym *symbol);

#endif
