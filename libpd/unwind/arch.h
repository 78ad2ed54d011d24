/* What the unwinder must know about each processor. Registers go by their DWARF numbers. */
#ifndef PD_UNWIND_ARCH_H
#define PD_UNWIND_ARCH_H

#include "unwind/unwind.h"

struct pd_machine_facts {
	unsigned elf_machine;
	unsigned sp, fp, pc;
	unsigned return_address; /* its column; on aarch64 that is the link register */
	bool has_link_register;
	uint64_t callee_saved;	   /* a bit for each */
	uint8_t perf_numbers[33];  /* the bit of each register, up to pc, in sample_regs_user */
	uint64_t address_mask;	   /* takes pointer authentication bits off a return address */
	size_t signal_context;	   /* from a signal trampoline's sp to the saved registers */
	uint8_t signal_slots[33];  /* the word of each register there */
	struct pd_str signal_code; /* the trampoline */
};

/* NULL for PD_ARCH_OTHER. */
const struct pd_machine_facts *pd_arch_facts(enum pd_arch arch);

enum pd_call {
	PD_NOT_A_CALL,
	PD_CALL_INDIRECT,
	PD_CALL_DIRECT
};

/* The instruction that ends at an offset in the file, as far as its last bytes tell. Sets *target,
 * an offset too, for a direct call. */
enum pd_call pd_call_before(const struct pd_elf *binary, uint64_t offset, uint64_t *target);

/* The file's bytes from an offset on. */
struct pd_str pd_code_at(const struct pd_elf *binary, uint64_t offset);

#endif
