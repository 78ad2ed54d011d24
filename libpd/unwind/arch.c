#include "unwind/arch.h"

#include <elf.h>

#include "base/alloc.h"

#define COUNTING_TO_32                                                                             \
	{                                                                                          \
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,  \
			23, 24, 25, 26, 27, 28, 29, 30, 31, 32                                     \
	}

static const struct pd_arch_facts x86_64 = {
	.elf_machine = EM_X86_64,
	.word = 8,
	.sp = 7,
	.fp = 6,
	.pc = 16,
	.return_address = 16,
	.callee_saved = 1 << 3 | 1 << 6 | 0xf << 12,
	.arguments = 1 << 1 | 1 << 2 | 3 << 4 | 3 << 8,
	.perf_numbers = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 },
	.address_mask = UINT64_MAX,
	.signal_context = 40,
	.signal_slots = { 13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16 },
	.signal_code = { "\x48\xc7\xc0\x0f\0\0\0\x0f\x05", 9 },
};

static const struct pd_arch_facts aarch64 = {
	.elf_machine = EM_AARCH64,
	.word = 8,
	.sp = 31,
	.fp = 29,
	.pc = 32,
	.return_address = 30,
	.has_link_register = true,
	.callee_saved = 0x7ffULL << 19,
	.arguments = 0xff,
	.perf_numbers = COUNTING_TO_32,
	.address_mask = (1ULL << 48) - 1,
	.signal_context = 312,
	.signal_slots = COUNTING_TO_32,
	.signal_code = { "\x68\x11\x80\xd2\x01\0\0\xd4", 8 },
};

static const struct pd_arch_facts x86_32 = {
	.elf_machine = EM_386,
	.word = 4,
	.sp = 4,
	.fp = 5,
	.pc = 8,
	.return_address = 8,
	.callee_saved = 1 << 3 | 7 << 5,
	.perf_numbers = { 0, 2, 3, 1, 7, 6, 4, 5, 8 },
	.address_mask = UINT32_MAX,
};

static const struct pd_arch_facts *const all[] = { NULL, &x86_64, &aarch64, &x86_32 };

enum pd_arch pd_arch_named(const char *machine)
{
	if (!strcmp(machine, "x86_64") || !strcmp(machine, "amd64"))
		return PD_ARCH_X86_64;
	if (!strcmp(machine, "aarch64") || !strcmp(machine, "arm64"))
		return PD_ARCH_AARCH64;
	return !strcmp(machine, "i686") || !strcmp(machine, "i386") ? PD_ARCH_I386 : PD_ARCH_OTHER;
}

const struct pd_arch_facts *pd_arch_facts(enum pd_arch arch)
{
	return all[arch];
}

const struct pd_arch_facts *pd_arch_facts_of_elf(unsigned machine, unsigned class)
{
	for (size_t i = 1; i < PD_COUNT(all); i++)
		if (all[i]->elf_machine == machine && all[i]->word == (class == ELFCLASS64 ? 8 : 4))
			return all[i];
	return NULL;
}

uint64_t pd_arch_register_mask(enum pd_arch arch)
{
	const struct pd_arch_facts *facts = pd_arch_facts(arch);
	uint64_t mask = 0;

	for (unsigned number = 0; facts && number <= facts->pc; number++)
		mask |= 1ULL << facts->perf_numbers[number];
	return mask;
}
