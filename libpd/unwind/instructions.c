#include "unwind/instructions.h"

#include <capstone/capstone.h>

enum {
	X86_SP = 7,
	X86_FP = 6,
	ARM_FP = 29,
	ARM_LR = 30,
	ARM_SP = 31
};

static void add_effect(struct pd_instruction *out, int kind, unsigned number, unsigned base,
		       int64_t offset)
{
	if (number == PD_NO_REGISTER)
		return;
	if (base != PD_NO_REGISTER && offset == (int32_t)offset)
		out->effects[out->effect_count++] =
			(struct pd_effect){ kind, number, base, (int32_t)offset };
	else if (kind != PD_EFFECT_STORE)
		out->clobbered |= UINT64_C(1) << number;
}

static bool is_one_of(const cs_insn *insn, const char *mnemonics)
{
	struct pd_str rest = pd_str(mnemonics), mnemonic;

	while (pd_str_split(&rest, ' ', &mnemonic))
		if (pd_str_is(mnemonic, insn->mnemonic))
			return true;
	return false;
}

/* The register that this is the whole of, or with `any_part` a part of. */
static unsigned x86_number(unsigned reg, bool any_part)
{
	static const uint16_t names[][4] = {
		{ X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL },
		{ X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL },
		{ X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL },
		{ X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL },
		{ X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL },
		{ X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL },
		{ X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL },
		{ X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL },
		{ X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B },
		{ X86_REG_R9, X86_REG_R9D, X86_REG_R9W, X86_REG_R9B },
		{ X86_REG_R10, X86_REG_R10D, X86_REG_R10W, X86_REG_R10B },
		{ X86_REG_R11, X86_REG_R11D, X86_REG_R11W, X86_REG_R11B },
		{ X86_REG_R12, X86_REG_R12D, X86_REG_R12W, X86_REG_R12B },
		{ X86_REG_R13, X86_REG_R13D, X86_REG_R13W, X86_REG_R13B },
		{ X86_REG_R14, X86_REG_R14D, X86_REG_R14W, X86_REG_R14B },
		{ X86_REG_R15, X86_REG_R15D, X86_REG_R15W, X86_REG_R15B },
	};

	for (unsigned number = 0; number < PD_COUNT(names); number++)
		for (size_t part = 0; part < (any_part ? PD_COUNT(*names) : 1); part++)
			if (names[number][part] == reg)
				return number;
	return PD_NO_REGISTER;
}

static unsigned x86_register(const cs_x86_op *operand)
{
	return operand->type == X86_OP_REG ? x86_number(operand->reg, false) : PD_NO_REGISTER;
}

static unsigned x86_base(const cs_x86_op *operand)
{
	return operand->type == X86_OP_MEM && !operand->mem.index && !operand->mem.segment
		       ? x86_number(operand->mem.base, false)
		       : PD_NO_REGISTER;
}

static bool is_rip_relative(const cs_x86_op *operand)
{
	return operand->type == X86_OP_MEM && operand->mem.base == X86_REG_RIP;
}

static void read_x86_flow(csh capstone, const cs_insn *insn, struct pd_instruction *out)
{
	const cs_x86_op *to = &insn->detail->x86.operands[0];

	if (insn->id == X86_INS_CALL)
		out->flow = PD_FLOW_CALL;
	else if (insn->id == X86_INS_RET || (insn->id == X86_INS_JMP && is_rip_relative(to)))
		out->flow = PD_FLOW_RETURN;
	else if (insn->id == X86_INS_JMP)
		out->flow = PD_FLOW_JUMP;
	else if (is_one_of(insn, "hlt ud2 ud1 ud0 int3"))
		out->flow = PD_FLOW_TRAP;
	else if (is_one_of(insn, "ljmp lcall retf retfq iretq enter"))
		out->flow = PD_FLOW_UNKNOWN;
	else if (cs_insn_group(capstone, insn, CS_GRP_JUMP) || is_one_of(insn, "loop loope loopne"))
		out->flow = PD_FLOW_BRANCH;
	if (out->flow == PD_FLOW_NEXT || out->flow == PD_FLOW_RETURN)
		return;
	out->target = to->type == X86_OP_IMM ? to->imm : 0;
	out->jump_register = x86_register(to);
}

/* False if it is none of those by which a frame is made or left. */
static bool read_x86_effects(const cs_insn *insn, struct pd_instruction *out)
{
	const cs_x86_op *first = &insn->detail->x86.operands[0], *second = first + 1;
	unsigned to = x86_register(first), from = x86_register(second);

	if (insn->id == X86_INS_PUSH || insn->id == X86_INS_PUSHFQ) {
		add_effect(out, PD_EFFECT_STORE, to, X86_SP, -8);
		add_effect(out, PD_EFFECT_MOVE, X86_SP, X86_SP, -8);
	} else if (insn->id == X86_INS_POP || insn->id == X86_INS_POPFQ) {
		add_effect(out, PD_EFFECT_MOVE, X86_SP, X86_SP, 8);
		add_effect(out, PD_EFFECT_LOAD, to, X86_SP, -8);
	} else if (insn->id == X86_INS_LEAVE) {
		add_effect(out, PD_EFFECT_MOVE, X86_SP, X86_FP, 8);
		add_effect(out, PD_EFFECT_LOAD, X86_FP, X86_SP, -8);
	} else if (insn->id == X86_INS_MOV && first->type == X86_OP_MEM) {
		add_effect(out, PD_EFFECT_STORE, from, x86_base(first), first->mem.disp);
	} else if (insn->id == X86_INS_MOV && to != PD_NO_REGISTER && from != PD_NO_REGISTER) {
		add_effect(out, PD_EFFECT_MOVE, to, from, 0);
	} else if ((insn->id == X86_INS_MOV || insn->id == X86_INS_LEA) && to != PD_NO_REGISTER &&
		   x86_base(second) != PD_NO_REGISTER) {
		add_effect(out, insn->id == X86_INS_MOV ? PD_EFFECT_LOAD : PD_EFFECT_MOVE, to,
			   x86_base(second), second->mem.disp);
	} else if ((insn->id == X86_INS_ADD || insn->id == X86_INS_SUB) && to != PD_NO_REGISTER &&
		   second->type == X86_OP_IMM) {
		add_effect(out, PD_EFFECT_MOVE, to, to,
			   insn->id == X86_INS_ADD ? second->imm : -(int64_t)(int32_t)second->imm);
	} else {
		if (insn->id == X86_INS_LEA && is_rip_relative(second))
			out->constant = insn->address + insn->size + second->mem.disp;
		else if (insn->id == X86_INS_MOV && second->type == X86_OP_IMM)
			out->constant = second->imm;
		return false;
	}
	return true;
}

static unsigned arm_number(unsigned reg, bool any_part)
{
	if (reg >= ARM64_REG_X0 && reg <= ARM64_REG_X28)
		return reg - ARM64_REG_X0;
	if (any_part && reg >= ARM64_REG_W0 && reg <= ARM64_REG_W30)
		return reg - ARM64_REG_W0;
	if (reg == ARM64_REG_X29)
		return ARM_FP;
	if (reg == ARM64_REG_X30)
		return ARM_LR;
	return reg == ARM64_REG_SP ? ARM_SP : PD_NO_REGISTER;
}

static unsigned arm_register(const cs_arm64_op *operand)
{
	return operand->type == ARM64_OP_REG ? arm_number(operand->reg, false) : PD_NO_REGISTER;
}

static void read_arm_flow(const cs_insn *insn, struct pd_instruction *out)
{
	const cs_arm64 *arm = &insn->detail->arm64;
	const cs_arm64_op *last = &arm->operands[arm->op_count ? arm->op_count - 1 : 0];

	if (is_one_of(insn, "bl blr"))
		out->flow = PD_FLOW_CALL;
	else if (is_one_of(insn, "b br"))
		out->flow = PD_FLOW_JUMP;
	else if (!strncmp(insn->mnemonic, "b.", 2) || is_one_of(insn, "cbz cbnz tbz tbnz"))
		out->flow = PD_FLOW_BRANCH;
	else if (is_one_of(insn, "ret retaa retab") &&
		 (!arm->op_count || arm_register(last) == ARM_LR))
		out->flow = PD_FLOW_RETURN;
	else if (is_one_of(insn, "brk udf hlt"))
		out->flow = PD_FLOW_TRAP;
	else if (is_one_of(insn, "ret braa brab braaz brabz blraa blrab blraaz blrabz"))
		out->flow = PD_FLOW_UNKNOWN;
	if (out->flow == PD_FLOW_NEXT || !arm->op_count)
		return;
	out->target = last->type == ARM64_OP_IMM ? last->imm : 0;
	out->jump_register = arm_register(last);
}

/* One or two registers, then the address, then for a post-indexed one the step. */
static void read_arm_transfer(const cs_arm64 *arm, int kind, size_t count,
			      struct pd_instruction *out)
{
	const cs_arm64_op *memory = &arm->operands[count];
	bool is_post_indexed = arm->op_count > count + 1;
	unsigned base = memory->mem.index ? PD_NO_REGISTER : arm_number(memory->mem.base, false);

	for (size_t i = 0; i < count; i++) {
		unsigned number = arm_register(&arm->operands[i]);

		add_effect(out, kind, number, base, memory->mem.disp + 8 * (int64_t)i);
		if (kind == PD_EFFECT_LOAD && number == PD_NO_REGISTER)
			add_effect(out, kind, arm_number(arm->operands[i].reg, true),
				   PD_NO_REGISTER, 0);
	}
	if (arm->writeback)
		add_effect(out, PD_EFFECT_MOVE, base, base,
			   is_post_indexed ? memory[1].imm : memory->mem.disp);
}

static bool read_arm_effects(const cs_insn *insn, struct pd_instruction *out)
{
	const cs_arm64 *arm = &insn->detail->arm64;
	const cs_arm64_op *operands = arm->operands;
	unsigned to = arm_register(&operands[0]), from = arm_register(&operands[1]);
	size_t count = is_one_of(insn, "ldp stp") ? 2 : 1;

	if (is_one_of(insn, "ldp stp ldr str ldur stur") && operands[count].type == ARM64_OP_MEM) {
		read_arm_transfer(arm, *insn->mnemonic == 'l' ? PD_EFFECT_LOAD : PD_EFFECT_STORE,
				  count, out);
	} else if (is_one_of(insn, "mov") && to != PD_NO_REGISTER) {
		add_effect(out, PD_EFFECT_MOVE, to, from, 0);
	} else if (is_one_of(insn, "add sub") && to != PD_NO_REGISTER &&
		   operands[2].type == ARM64_OP_IMM) {
		int64_t amount = operands[2].imm << operands[2].shift.value;

		add_effect(out, PD_EFFECT_MOVE, to, from,
			   *insn->mnemonic == 'a' ? amount : -amount);
	} else {
		if (is_one_of(insn, "adr adrp"))
			out->constant = operands[1].imm;
		/* Signing a return address leaves it one, and Capstone has comparisons write. */
		return is_one_of(insn, "paciasp pacibsp autiasp autibsp xpaclri cmp cmn tst");
	}
	return true;
}

static void read_clobbered(csh capstone, const cs_insn *insn, bool is_arm,
			   struct pd_instruction *out)
{
	uint8_t read_count, written_count;
	cs_regs read, written;

	if (cs_regs_access(capstone, insn, read, &read_count, written, &written_count)) {
		out->flow = PD_FLOW_UNKNOWN;
		return;
	}
	for (size_t i = 0; i < written_count; i++)
		out->clobbered |= UINT64_C(1)
				  << (is_arm ? arm_number : x86_number)(written[i], true);
	out->clobbered &= ~(UINT64_C(1) << PD_NO_REGISTER);
}

static struct pd_str code_at(const struct pd_elf *binary, uint64_t address)
{
	for (size_t i = 0; i < binary->segments.count; i++) {
		const GElf_Phdr *segment = &binary->segments.items[i];
		uint64_t inside = address - segment->p_vaddr;

		if (segment->p_flags & PF_X && inside < segment->p_filesz)
			return pd_elf_bytes(binary, segment->p_offset + inside,
					    segment->p_filesz - inside);
	}
	return (struct pd_str){ 0 };
}

static bool open_capstone(struct pd_instructions *code, bool is_arm)
{
	if (!code->capstone &&
	    !cs_open(is_arm ? CS_ARCH_ARM64 : CS_ARCH_X86, is_arm ? CS_MODE_ARM : CS_MODE_64,
		     &code->capstone) &&
	    !cs_option(code->capstone, CS_OPT_DETAIL, CS_OPT_ON))
		code->decoded = cs_malloc(code->capstone);
	return code->decoded;
}

void pd_instructions_use(struct pd_instructions *code, struct pd_str bytes, uint64_t start)
{
	if (code->bytes.ptr == bytes.ptr && code->start == start)
		return;
	pd_map_release(&code->by_address, NULL);
	pd_arena_release(&code->arena);
	code->bytes = bytes;
	code->start = start;
}

static bool is_aarch64(const struct pd_instructions *code)
{
	return code->binary && code->binary->header.e_machine == EM_AARCH64;
}

static struct pd_str bytes_at(const struct pd_instructions *code, uint64_t address)
{
	uint64_t offset = PD_MIN(address - code->start, code->bytes.len);

	return code->binary ? code_at(code->binary, address)
			    : (struct pd_str){ code->bytes.ptr + offset, code->bytes.len - offset };
}

struct pd_instruction pd_instruction_read(struct pd_instructions *code, uint64_t address)
{
	bool is_arm = is_aarch64(code);
	struct pd_instruction out = { .size = is_arm ? 4 : 1, .jump_register = PD_NO_REGISTER };
	struct pd_str bytes = bytes_at(code, address);
	const uint8_t *next = (const uint8_t *)bytes.ptr;

	if (!bytes.len || !open_capstone(code, is_arm))
		return out;
	memset(code->decoded->detail, 0, sizeof(*code->decoded->detail));
	if (!cs_disasm_iter(code->capstone, &next, &bytes.len, &address, code->decoded))
		return out;
	out.size = code->decoded->size;
	out.flow = PD_FLOW_NEXT;
	if (is_arm)
		read_arm_flow(code->decoded, &out);
	else
		read_x86_flow(code->capstone, code->decoded, &out);
	if (out.flow == PD_FLOW_NEXT &&
	    !(is_arm ? read_arm_effects : read_x86_effects)(code->decoded, &out))
		read_clobbered(code->capstone, code->decoded, is_arm, &out);
	return out;
}

const struct pd_instruction *pd_instruction_at(struct pd_instructions *code, uint64_t address)
{
	struct pd_instruction *kept = pd_map_get(&code->by_address, address);

	if (!kept) {
		kept = pd_arena_alloc(&code->arena, sizeof(*kept));
		*kept = pd_instruction_read(code, address);
		pd_map_put(&code->by_address, address, kept);
	}
	return kept;
}

bool pd_follows_call(struct pd_instructions *code, uint64_t address)
{
	/* The commonest first. A prefix makes a call longer, but what follows it is a call too. */
	static const uint8_t sizes[] = { 5, 4, 2, 6, 3, 7 };

	for (size_t i = 0; i < PD_COUNT(sizes); i++) {
		const struct pd_instruction *call;

		if (sizes[i] != 4 && is_aarch64(code))
			continue;
		call = pd_instruction_at(code, address - sizes[i]);
		if (call->flow == PD_FLOW_CALL && call->size == sizes[i])
			return true;
	}
	return false;
}

void pd_instructions_release(struct pd_instructions *code)
{
	if (code->decoded)
		cs_free(code->decoded, 1);
	if (code->capstone)
		cs_close(&code->capstone);
	pd_map_release(&code->by_address, NULL);
	pd_arena_release(&code->arena);
}
