/* Symbol servers. The client library brings curl with it, so it is loaded only when asked for. */
#ifndef PD_ELF_DEBUGINFOD_H
#define PD_ELF_DEBUGINFOD_H

#include "elf/file.h"
#include "elf/search.h"

/* It sets an environment variable, so call it before there are threads. */
struct pd_debuginfod *pd_debuginfod_start(struct pd_error *err);

/* The "executable" or the "debuginfo" that is served for an id; or NULL. It is put in the store if
 * it has that id. Servers
 * that cannot be reached earn one warning, and are not asked again. */
struct pd_elf *pd_debuginfod_fetch(const struct pd_search *search, const struct pd_build_id *id,
				   const char *kind);

#endif
