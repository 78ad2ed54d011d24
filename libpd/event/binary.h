/* A program or library to put probes in. */
#ifndef PD_EVENT_BINARY_H
#define PD_EVENT_BINARY_H

#include "base/buf.h"
#include "elf/object.h"
#include "symbols/symbols.h"

struct pd_binary {
	struct pd_object *object; /* its path is absolute */
	struct pd_elf *file;
	struct pd_objects *objects;
};

/* A name without a slash is looked for in $PATH, then in the current folder. Close it even after a
 * failure. */
int pd_binary_open(struct pd_binary *binary, const char *name, struct pd_error *err);
void pd_binary_close(struct pd_binary *binary);

/* Replace *name with what a probe of this symbol is called, and return it; or NULL if it is no
 * function's entry. */
const char *pd_probe_name(struct pd_buf *name, const struct pd_symbol *symbol);

#endif
