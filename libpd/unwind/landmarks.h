/* The few functions that the unwinder has to recognise. */
#ifndef PD_UNWIND_LANDMARKS_H
#define PD_UNWIND_LANDMARKS_H

#include "unwind/rules.h"

/* Whether the object holds CPython's interpreter. */
bool pd_is_python(struct pd_rules *rules);

/* Whether the offset is in the C library's code that calls main or a thread's function. */
bool pd_starts_threads(struct pd_rules *rules, uint64_t offset);

#endif
