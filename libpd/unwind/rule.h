/* How to step from one instruction's frame to its caller's. The CFA is the stack pointer as the
 * caller had it. */
#ifndef PD_UNWIND_RULE_H
#define PD_UNWIND_RULE_H

#include <stdbool.h>
#include <stdint.h>

enum pd_rule_kind {
	PD_RULE_OFFSETS, /* the members of the rule say it all */
	PD_RULE_DWARF,	 /* libdw's frame must be evaluated */
	PD_RULE_GO,	 /* offsets, and Go's convention for the frame pointer */
	PD_RULE_SIGNAL,	 /* the kernel has saved every register on the stack */
	PD_RULE_ROOT,
	PD_RULE_NOT_CALLED, /* a return address that no call left, as at the start of a fiber */
	/* These say nothing of the frame. */
	PD_RULE_GO_SWITCH, /* Go may be on another stack; only the frame pointer leads back */
	PD_RULE_PLT,
	PD_RULE_ENDLESS, /* the code cannot return */
	PD_RULE_NONE,
	PD_RULE_NO_FILE,
	PD_RULE_ANONYMOUS
};

/* In place of an offset. */
enum {
	PD_UNCHANGED = INT32_MIN, /* the register still holds it */
	PD_LOST
};

/* It has no padding, so that rules can be compared as bytes. */
struct pd_rule {
	uint8_t kind;
	uint8_t cfa_register;
	bool from_instructions; /* not from a table */
	bool cfa_is_saved;	/* it counts from the word at the register plus cfa_slot */
	int32_t cfa_slot, cfa_offset;
	int32_t return_offset, fp_offset; /* where each is saved, from the CFA */
};

#endif
