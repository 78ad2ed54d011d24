#include "unwind/arch.h"

#include <endian.h>

#define COUNTING_TO_32                                                                             \
	{                                                                                          \
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,  \
			23, 24, 25, 26, 27, 28, 29, 30, 31, 32                                     \
	}

static const struct pd_machine_facts x86_64 = {
	.elf_machine = EM_X86_64,
	.sp = 7,
	.fp = 6,
	.pc = 16,
	.return_address = 16,
	.callee_saved = 1 << 3 | 1 << 6 | 0xf << 12,
	.perf_numbers = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 },
	.address_mask = UINT64_MAX,
	.signal_context = 40,
	.signal_slots = { 13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16 },
	.signal_code = { "\x48\xc7\xc0\x0f\0\0\0\x0f\x05", 9 },
};

static const struct pd_machine_facts aarch64 = {
	.elf_machine = EM_AARCH64,
	.sp = 31,
	.fp = 29,
	.pc = 32,
	.return_address = 30,
	.has_link_register = true,
	.callee_saved = 0x7ffULL << 19,
	.perf_numbers = COUNTING_TO_32,
	.address_mask = (1ULL << 48) - 1,
	.signal_context = 312,
	.signal_slots = COUNTING_TO_32,
	.signal_code = { "\x68\x11\x80\xd2\x01\0\0\xd4", 8 },
};

enum pd_arch pd_arch_named(const char *machine)
{
	if (!strcmp(machine, "x86_64") || !strcmp(machine, "amd64"))
		return PD_ARCH_X86_64;
	if (!strcmp(machine, "aarch64") || !strcmp(machine, "arm64"))
		return PD_ARCH_AARCH64;
	return PD_ARCH_OTHER;
}

const struct pd_machine_facts *pd_arch_facts(enum pd_arch arch)
{
	if (arch == PD_ARCH_X86_64)
		return &x86_64;
	return arch == PD_ARCH_AARCH64 ? &aarch64 : NULL;
}

uint64_t pd_arch_register_mask(enum pd_arch arch)
{
	const struct pd_machine_facts *facts = pd_arch_facts(arch);
	uint64_t mask = 0;

	for (unsigned number = 0; facts && number <= facts->pc; number++)
		mask |= 1ULL << facts->perf_numbers[number];
	return mask;
}

struct pd_str pd_code_at(const struct pd_elf *binary, uint64_t offset)
{
	return pd_str_between(binary->image + PD_MIN(offset, binary->size),
			      binary->image + binary->size);
}

static uint32_t word_before(const uint8_t *end)
{
	uint32_t word;

	memcpy(&word, end - sizeof(word), sizeof(word));
	return le32toh(word);
}

/* The length of a "call *OPERAND", from the bytes after its 0xff. */
static int indirect_call_length(uint8_t modrm, uint8_t sib)
{
	int mode = modrm >> 6, base = modrm & 7, length = 2;

	if (mode == 3)
		return length;
	if (base == 4) {
		length++;
		base = sib & 7;
	}
	return length + (mode == 1 ? 1 : 0) + (mode == 2 || (!mode && base == 5) ? 4 : 0);
}

static enum pd_call x86_64_call(const uint8_t *end, int64_t *distance)
{
	if (end[-5] == 0xe8) {
		*distance = (int32_t)word_before(end);
		return PD_CALL_DIRECT;
	}
	for (int length = 2; length <= 7; length++) {
		const uint8_t *start = end - length;

		if (start[0] == 0xff && (start[1] & 0x38) == 0x10 &&
		    indirect_call_length(start[1], length > 2 ? start[2] : 0) == length)
			return PD_CALL_INDIRECT;
	}
	return PD_NOT_A_CALL;
}

static enum pd_call aarch64_call(const uint8_t *end, int64_t *distance)
{
	uint32_t instruction = word_before(end);

	if ((instruction & 0xfc000000) == 0x94000000) { /* bl */
		*distance = (int64_t)((int32_t)(instruction << 6) / 64) * 4 - 4;
		return PD_CALL_DIRECT;
	}
	/* blr, with or without authentication */
	return (instruction & 0xfefff000) == 0xd63f0000 ? PD_CALL_INDIRECT : PD_NOT_A_CALL;
}

enum pd_call pd_call_before(const struct pd_elf *binary, uint64_t offset, uint64_t *target)
{
	const uint8_t *end;
	int64_t distance = 0;
	enum pd_call call;

	if (offset < 8 || offset > binary->size)
		return PD_NOT_A_CALL;
	end = (const uint8_t *)binary->image + offset;
	call = binary->header.e_machine == EM_AARCH64 ? aarch64_call(end, &distance)
						      : x86_64_call(end, &distance);
	*target = offset + distance;
	return call;
}
