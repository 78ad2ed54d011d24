/* The functions of a kernel and its modules, from a list in the form of /proc/kallsyms. */
#ifndef PD_SYMBOLS_KERNEL_LIST_H
#define PD_SYMBOLS_KERNEL_LIST_H

#include "base/error.h"
#include "base/table.h"
#include "symbols/symbols.h"

struct pd_kernel_list {
	struct pd_strings modules;	   /* the kernel itself is "" */
	PD_VEC(struct pd_symbols) symbols; /* by the id of the module; unsorted */
	uint64_t text, stext, etext;	   /* the addresses of _text, _stext and _etext, or 0 */
	bool hidden;			   /* all addresses are zero */
};

/* It fails at the first line that is not a symbol. Even then, release the result. */
int pd_kernel_list_read(struct pd_kernel_list *list, const char *path, struct pd_error *err);
void pd_kernel_list_release(struct pd_kernel_list *list);

/* Move a module's functions out of the list, and sort them. False if it has none left. */
bool pd_kernel_list_take(struct pd_kernel_list *list, struct pd_str module,
			 struct pd_symbols *symbols);

#endif
