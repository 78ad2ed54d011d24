/* Works out the rule of code that has no unwind table, by following its instructions along every
 * path. Whatever cannot be followed, or on which two paths disagree, gives PD_RULE_NONE. */
#ifndef PD_UNWIND_PATHS_H
#define PD_UNWIND_PATHS_H

#include "unwind/arch.h"
#include "unwind/instructions.h"
#include "unwind/rule.h"

/* An instruction that is about to run, or that a call will return to. */
struct pd_place {
	struct pd_instructions *code;
	const struct pd_arch_facts *facts;
	uint64_t address;
	bool is_return;
	const struct pd_rule
		*expected; /* if not NULL, the first return that bears it out will do */
};

/* From the place on to a return, in at most so many instructions. Sets *is_certain unless the way
 * leads past a call, which might never come back. */
struct pd_rule pd_rule_from_return(const struct pd_place *place, size_t budget, bool *is_certain);

/* From what may be the start of a function, which stops before `end`, on to the place. The code
 * must bear the start out, since even a symbol may be a label inside an interpreter. */
struct pd_rule pd_rule_from_start(const struct pd_place *place, uint64_t start, uint64_t end);

#endif
