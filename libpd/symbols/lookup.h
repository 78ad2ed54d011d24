/* What every source of names is asked, and how it answers. */
#ifndef PD_SYMBOLS_LOOKUP_H
#define PD_SYMBOLS_LOOKUP_H

#include "elf/search.h"
#include "symbols/names/demangle.h"
#include "text/frame.h"

struct settings {
	struct pd_search search;
	const char *kallsyms, *vmlinux;
	enum pd_name_form form;
	bool inlines, lines, explain;
};

/* That a frame has its name, will have it later, or why not; and why a stack is cut short. */
enum outcome {
	NAMED,
	LATER,

	NO_SYMBOL,
	PARTLY_STRIPPED,
	JIT_UNLISTED,
	OTHER_MACHINE,
	/* From here on, a whole object lacks names. */
	STRIPPED,
	NO_MAPPING,
	FILE_MISSING,
	FILE_DIFFERS,
	FILE_UNREADABLE,
	FILE_NOT_ELF,
	FILE_OVERWRITTEN,
	VDSO_FOREIGN,
	KERNEL_HIDDEN,
	KERNEL_UNPLACED,
	KERNEL_FOREIGN,
	KERNEL_DIFFERS,
	MODULE_MISSING,
	JIT_MISSING,
	JIT_REFUSED,
	JIT_UNFLUSHED,
	JIT_CLOCK,

	CUT_STACK,
	CUT_DEPTH,
	CUT_BRANCHES,
	CUT_FILE,
	CUT_UNWIND,
	CUT_OTHER,
};

/* Where the frames of one address go. */
struct answer {
	struct pd_buf *text;
	struct pd_str object; /* as a named frame spells it */
	enum pd_mark mark;    /* of the function that was not inlined */
};

/* Append one frame with a semicolon after it. The source, "file:line", may be empty. Neither it nor
 * the function is escaped yet. */
void answer_add(const struct answer *answer, struct pd_str function, struct pd_str source,
		bool inlined);

/* Likewise for a symbol, which may be mangled. */
void answer_add_symbol(const struct answer *answer, struct pd_str symbol, enum pd_name_form form);

#endif
