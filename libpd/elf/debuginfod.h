/* Symbol servers. The client library brings curl with it, so it is loaded only when asked for. */
#ifndef PD_ELF_DEBUGINFOD_H
#define PD_ELF_DEBUGINFOD_H

#include "elf/file.h"
#include "elf/search.h"

/* Call before the rest, and before there are threads. Returns 0, or -1. */
int pd_debuginfod_start(struct pd_error *err);

/* The executable, or its debug file, checked against the id and put in the store; or NULL. */
struct pd_elf *pd_debuginfod_fetch(const struct pd_search *search, const struct pd_build_id *id,
				   bool executable);

/* The errno with which the servers could not be reached, after which none is asked again; or 0. */
int pd_debuginfod_fault(void);

#endif
