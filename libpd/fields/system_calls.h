/* The names of system calls. pd has its own tables, as a recording may be from another machine. */
#ifndef PD_FIELDS_SYSTEM_CALLS_H
#define PD_FIELDS_SYSTEM_CALLS_H

#include <stdint.h>

enum pd_call_table {
	PD_CALLS_UNKNOWN,
	PD_CALLS_X86_64,
	PD_CALLS_AARCH64
};

/* NULL if it is not known. */
const char *pd_system_call_name(enum pd_call_table table, uint64_t number);

#endif
