/* What an instruction does to the flow of control and to the registers that can locate a frame, as
 * Capstone reads it. Addresses are the file's own, and registers go by their DWARF numbers. */
#ifndef PD_UNWIND_INSTRUCTIONS_H
#define PD_UNWIND_INSTRUCTIONS_H

#include "base/table.h"
#include "elf/file.h"

enum pd_flow {
	PD_FLOW_UNKNOWN, /* it is not code, or Capstone cannot read it */
	PD_FLOW_NEXT,
	PD_FLOW_CALL,
	PD_FLOW_JUMP,
	PD_FLOW_BRANCH, /* to the target, or on to the next */
	PD_FLOW_RETURN, /* or a jump through the global offset table, which ends in one */
	PD_FLOW_TRAP
};

enum {
	PD_NO_REGISTER = 63
};

struct pd_effect {
	enum {
		PD_EFFECT_MOVE, /* number = base + offset */
		PD_EFFECT_LOAD, /* number = the word at base + offset */
		PD_EFFECT_STORE /* the word at base + offset = number */
	} kind : 8;
	uint8_t number, base;
	int32_t offset;
};

struct pd_instruction {
	uint8_t size, flow, effect_count;
	uint8_t jump_register; /* that holds the target; or PD_NO_REGISTER */
	struct pd_effect effects[3];
	uint64_t clobbered; /* a bit for each register that it sets in some other way */
	uint64_t target;    /* of a direct call or jump; else 0 */
	uint64_t constant;  /* an address that it puts in the one clobbered register; else 0 */
};

/* Set the binary, which must be for x86-64 or aarch64, and zero the rest. */
struct pd_instructions {
	const struct pd_elf *binary;
	struct pd_str bytes; /* with no binary: x86-64 code from memory */
	uint64_t start;
	struct pd_map by_address;
	struct pd_arena arena;
	size_t capstone;
	struct cs_insn *decoded;
};

/* Turn to other code from memory, and forget what was read. */
void pd_instructions_use(struct pd_instructions *code, struct pd_str bytes, uint64_t start);

/* It lives until that, or the release. */
const struct pd_instruction *pd_instruction_at(struct pd_instructions *code, uint64_t address);
/* Likewise, without keeping it. */
struct pd_instruction pd_instruction_read(struct pd_instructions *code, uint64_t address);

/* Whether a call can end at this address. */
bool pd_follows_call(struct pd_instructions *code, uint64_t address);

void pd_instructions_release(struct pd_instructions *code);

#endif
