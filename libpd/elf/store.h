/* $XDG_CACHE_HOME/pd: files that a profile needs and that no path leads to any more. It is private
 * to its user, and the files used longest ago make way for new ones. */
#ifndef PD_ELF_STORE_H
#define PD_ELF_STORE_H

#include "base/error.h"
#include "base/str.h"

enum {
	PD_STORE_BYTES = 1 << 30,
	PD_STORE_FILES = 4096
};

/* The path of an entry, for free(), which counts as a use; NULL if it is not there. */
char *pd_store_find(const char *name);

/* Add an entry whole or not at all. Returns 0, or -1. */
int pd_store_save(const char *name, struct pd_str contents, struct pd_error *err);

/* Start an entry that grows, in place of any old one. Returns its descriptor or -1, and may set
 * *path, for free(). Call pd_store_reserve before each write. */
int pd_store_create(const char *name, char **path, struct pd_error *err);
/* Make room for more bytes. False if they cannot fit. */
bool pd_store_reserve(size_t size);

#endif
