/* What every source of names is asked, and how it answers. */
#ifndef PD_SYMBOLS_LOOKUP_H
#define PD_SYMBOLS_LOOKUP_H

#include "elf/search.h"
#include "symbols/names/demangle.h"
#include "text/frame.h"

struct pd_naming {
	struct pd_search search;
	const char *kallsyms, *vmlinux;
	enum pd_name_form form;
	bool inlines, lines, explain;
	bool by_range; /* a function with no name gets one from its unwind entry */
};

/* That a frame has its name, will have it later, or why not; and why a stack is cut short. */
enum pd_outcome {
	PD_NAMED,
	PD_LATER,

	PD_NO_SYMBOL,
	PD_PARTLY_STRIPPED,
	PD_JIT_UNLISTED,
	PD_OTHER_MACHINE,
	/* From here on, a whole object lacks names. */
	PD_STRIPPED,
	PD_NO_MAPPING,
	PD_FILE_MISSING,
	PD_FILE_DIFFERS,
	PD_FILE_UNPROVEN,
	PD_FILE_UNREADABLE,
	PD_FILE_NOT_ELF,
	PD_FILE_OVERWRITTEN,
	PD_VDSO_FOREIGN,
	PD_KERNEL_HIDDEN,
	PD_KERNEL_UNPLACED,
	PD_KERNEL_FOREIGN,
	PD_KERNEL_DIFFERS,
	PD_MODULE_MISSING,
	PD_JIT_MISSING,
	PD_JIT_REFUSED,
	PD_JIT_UNFLUSHED,
	PD_JIT_REUSED,
	PD_JIT_STALE,
	PD_JAVA_MISSING,
	PD_NODE_MISSING,
	PD_PYTHON_MISSING,
	PD_RUNTIME_UNREAD,
	PD_JAVA_ROOTLESS,
	PD_JIT_ROOTLESS,

	PD_UNPROVEN_CALLER, /* a [gap] */
	/* A stack lacks its root for no known cause; add an enum pd_cut for a known one. */
	PD_ROOTLESS
};

/* Where the frames of one address go. */
struct pd_answer {
	struct pd_buf *text;
	struct pd_str object; /* as a named frame spells it */
	enum pd_mark mark;    /* of the function that was not inlined */
};

/* Append one frame with a semicolon after it. The source, "file:line", may be empty. Neither it nor
 * the function is escaped yet. */
void pd_answer_add(const struct pd_answer *answer, struct pd_str function, struct pd_str source,
		   bool inlined);

/* Likewise for a symbol, which may be mangled. */
void pd_answer_add_symbol(const struct pd_answer *answer, struct pd_str symbol,
			  enum pd_name_form form);

#endif
