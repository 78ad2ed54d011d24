/* How to step from an instruction's frame to its caller's, boiled down from the object's call-frame
 * information and kept by file offset. The CFA is the stack pointer as the caller had it. */
#ifndef PD_UNWIND_RULES_H
#define PD_UNWIND_RULES_H

#include <elfutils/libdw.h>

#include "base/table.h"
#include "elf/go_table.h"
#include "unwind/arch.h"

enum pd_rule_kind {
	PD_RULE_OFFSETS, /* the members of the rule say it all */
	PD_RULE_DWARF,	 /* libdw's frame must be evaluated */
	PD_RULE_GO,	 /* offsets, and Go's convention for the frame pointer */
	PD_RULE_SIGNAL,	 /* the kernel has saved every register on the stack */
	PD_RULE_ROOT,
	/* These have no call-frame information. */
	PD_RULE_PLT,
	PD_RULE_NONE,
	PD_RULE_NO_FILE,
	PD_RULE_ANONYMOUS
};

enum {
	PD_UNCHANGED = INT32_MIN /* in place of an offset: the register still holds it */
};

struct pd_rule {
	uint16_t kind;
	uint16_t from_fp; /* the CFA is an offset from the frame pointer, not the stack pointer */
	int32_t cfa_offset;
	int32_t return_offset, fp_offset; /* where each is saved, from the CFA */
};

/* The rules of one object. */
struct pd_rules {
	struct pd_map by_offset;
	struct pd_map distinct; /* by hash: they are few, so sharing them keeps them in the cache */
	struct pd_map frames;	/* by offset, for pd_rules_frame */
	struct pd_object *object;
	const struct pd_machine_facts *facts;
	const struct pd_elf *binary; /* NULL if it is missing, or for another processor */
	Dwarf_CFI *eh_frame;
	struct pd_dwarf *debug_frame;
	bool file_found, sought_debug_frame, is_damaged, is_go;
	struct pd_go_table go;
	struct pd_landmarks *landmarks;
};

struct pd_rules *pd_rules_new(struct pd_object *object, const struct pd_machine_facts *facts);
void pd_rules_free(struct pd_rules *rules);

const struct pd_rule *pd_rules_add(struct pd_rules *rules, uint64_t offset);

static inline const struct pd_rule *pd_rule_at(struct pd_rules *rules, uint64_t offset)
{
	const struct pd_rule *rule = pd_map_get(&rules->by_offset, offset);

	return rule ? rule : pd_rules_add(rules, offset);
}

/* libdw's account of every register at an offset, or NULL. Few frames need it. */
Dwarf_Frame *pd_rules_frame(struct pd_rules *rules, uint64_t offset);

#endif
