/* The kernel's list of its symbols: /proc/kallsyms, a copy of it, or a System.map. */
#ifndef PD_SYMBOLS_KERNEL_LIST_H
#define PD_SYMBOLS_KERNEL_LIST_H

#include "base/error.h"
#include "base/table.h"
#include "symbols/symbols.h"

struct pd_kernel_list {
	struct pd_symbols kernel; /* empty if the addresses are hidden */
	uint64_t text, stext;	  /* the addresses of _text and _stext, or 0 */
	struct pd_strings module_names;
	PD_VEC(struct pd_symbols) modules; /* by the id of the name */
	bool hidden;
};

/* Returns 0, or -1 at the first line that is not a symbol. Either way, release the result. */
int pd_kernel_list_read(struct pd_kernel_list *kallsyms, const char *path, struct pd_error *err);
void pd_kernel_list_release(struct pd_kernel_list *kallsyms);

/* A module's symbols, and the address of its code; or NULL. */
const struct pd_symbols *pd_kernel_list_module(const struct pd_kernel_list *kallsyms,
					       struct pd_str name, uint64_t *base);

#endif
