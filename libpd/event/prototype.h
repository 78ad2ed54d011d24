/* Which of a function's registers hold integers, and of what width and sign. */
#ifndef PD_EVENT_PROTOTYPE_H
#define PD_EVENT_PROTOTYPE_H

#include "base/error.h"
#include "symbols/units.h"

enum {
	PD_MAX_ARGUMENTS = 6
};

/* Types are the kernel's words for them: "s32", "x64", "string". */
struct pd_prototype {
	size_t count;
	struct {
		const char *type;
		unsigned position; /* from 1; past that of its register after a float */
	} arguments[PD_MAX_ARGUMENTS];
	const char *result; /* NULL if it returns no integer */
};

/* When nothing is known: every register, whole. */
struct pd_prototype pd_prototype_unknown(void);

/* From the user's "s32,x64". The first type is also that of the result. */
int pd_prototype_parse(struct pd_prototype *prototype, struct pd_str text, struct pd_error *err);

/* That of the C or C++ function which starts at an address, if DWARF leaves no doubt about it. */
struct pd_prototype pd_prototype_at(const struct pd_units *units, uint64_t address);

#endif
