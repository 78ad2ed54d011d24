/* The rules of one object, each worked out once and kept by file offset. They come from Go's own
 * table, from call-frame information, or failing those from the instructions. */
#ifndef PD_UNWIND_RULES_H
#define PD_UNWIND_RULES_H

#include "elf/cache.h"
#include "elf/go_table.h"
#include "unwind/arch.h"
#include "unwind/landmarks.h"
#include "unwind/rule.h"
#include "unwind/table.h"

struct pd_rules {
	struct pd_map by_place;
	struct pd_strings distinct; /* they are few, so sharing them keeps them in the cache */
	PD_VEC(struct pd_rule *) by_number;
	struct pd_map rows;    /* by offset, for pd_rules_row */
	struct pd_map answers; /* to the questions below, by the key of each */
	struct pd_cache cache; /* of rules and answers */
	struct pd_object *object;
	/* Both are NULL if the file is missing, or is for a processor that pd cannot unwind. */
	const struct pd_elf *binary;
	const struct pd_arch_facts *facts;
	bool file_found, sought_debug_frame, is_go;
	bool passed_eh_frame; /* in working out the latest rule */

	Dwarf_CFI *eh_frame_cfi;
	struct pd_dwarf *dwarf;
	struct pd_frame_table eh_frame, debug_frame;
	struct pd_go_table go;
	struct pd_instructions code;
	struct pd_landmarks landmarks;
};

struct pd_rules *pd_rules_new(struct pd_object *object);
void pd_rules_free(struct pd_rules *rules);

const struct pd_rule *pd_rules_add(struct pd_rules *rules, uint64_t offset, bool is_return);

/* The offset is of an instruction about to run, or if `is_return` of the last byte of a call. */
static inline const struct pd_rule *pd_rule_at(struct pd_rules *rules, uint64_t offset,
					       bool is_return)
{
	const struct pd_rule *rule = pd_map_get(&rules->by_place, 2 * offset + is_return);

	return rule ? rule : pd_rules_add(rules, offset, is_return);
}

/* libdw's account of every register at an offset, or NULL. Few frames need it. */
Dwarf_Frame *pd_rules_row(struct pd_rules *rules, uint64_t offset);

/* False if the byte at the offset is known not to be the last of a call. */
bool pd_rules_may_end_call(struct pd_rules *rules, uint64_t offset);

/* Whether the frame pointer is still, or again, the caller's at an instruction whose rule has it
 * saved already. */
bool pd_rules_in_prologue_or_epilogue(struct pd_rules *rules, uint64_t offset);

#endif
