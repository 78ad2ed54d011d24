/* What the unwinder must know about each processor. Registers go by their DWARF numbers. */
#ifndef PD_UNWIND_ARCH_H
#define PD_UNWIND_ARCH_H

#include "base/str.h"

enum pd_arch {
	PD_ARCH_OTHER,
	PD_ARCH_X86_64,
	PD_ARCH_AARCH64,
	PD_ARCH_I386
};

enum {
	PD_MAX_REGISTERS = 33
};

struct pd_arch_facts {
	unsigned elf_machine;
	int word; /* its bytes */
	unsigned sp, fp, pc;
	unsigned return_address; /* its column; on aarch64 that is the link register */
	bool has_link_register;
	uint64_t callee_saved, arguments; /* a bit for each */
	uint64_t address_mask; /* takes pointer authentication bits off a return address */
	uint8_t perf_numbers[PD_MAX_REGISTERS]; /* the bit of each in sample_regs_user */
	size_t signal_context; /* from a signal trampoline's sp to the saved registers */
	uint8_t signal_slots[PD_MAX_REGISTERS]; /* the word of each register there */
	struct pd_str signal_code;		/* the trampoline; empty if its table will do */
};

/* From uname's machine, as a recording gives it. */
enum pd_arch pd_arch_named(const char *machine);
/* The sample_regs_user to record with; 0 for PD_ARCH_OTHER. */
uint64_t pd_arch_register_mask(enum pd_arch arch);

/* Both are NULL for any other processor. */
const struct pd_arch_facts *pd_arch_facts(enum pd_arch arch);
const struct pd_arch_facts *pd_arch_facts_of_elf(unsigned machine, unsigned class);

#endif
