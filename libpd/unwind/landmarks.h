/* Where an object's functions start, and the few that the unwinder has to recognise. Addresses are
 * the file's own. */
#ifndef PD_UNWIND_LANDMARKS_H
#define PD_UNWIND_LANDMARKS_H

#include "unwind/instructions.h"

struct pd_extent {
	uint64_t start, end;
};

typedef PD_VEC(struct pd_extent) pd_extents;

/* Set the code, and zero the rest. The symbols are read on first use. */
struct pd_landmarks {
	struct pd_instructions *code;

	bool has_landmarks, has_functions, is_python, is_v8;
	bool names_fiber_maker, exports_fiber_maker;
	pd_extents starters, around_starters, functions;
	struct pd_map swept; /* the entries found in each block of code, by its number */
};

/* Whether the object holds CPython's interpreter; or V8, all of whose code keeps frame pointers. */
bool pd_is_python(struct pd_landmarks *marks);
bool pd_is_v8(struct pd_landmarks *marks);

/* Whether it calls makecontext or the like. A fiber starts with its maker's frame pointer. */
bool pd_makes_fibers(struct pd_landmarks *marks);

/* Whether the address is in the C or C++ library's code that calls main or a thread's function. */
bool pd_starts_threads(struct pd_landmarks *marks, uint64_t address);

/* The function that holds an address, going by its symbol. */
bool pd_function_at(struct pd_landmarks *marks, uint64_t address, struct pd_extent *function);
/* Likewise by the entries around the address, which is slow and only a guess. */
bool pd_function_near(struct pd_landmarks *marks, uint64_t address, struct pd_extent *function);

void pd_landmarks_release(struct pd_landmarks *marks);

#endif
