#include "unwind/rules.h"

#include <dwarf.h>
#include <malloc.h>

#include "elf/dwarf.h"

enum {
	ENTRY_CODE_SIZE = 64,
	LARGEST_FRAME = 16384
};

struct pd_rules *pd_rules_new(struct pd_object *object, const struct pd_machine_facts *facts)
{
	struct pd_rules *rules = pd_alloc(1, sizeof(*rules));
	const struct pd_elf *binary = pd_object_binary(object);

	*rules = (struct pd_rules){ .object = object, .facts = facts, .file_found = binary };
	if (binary && binary->header.e_machine == facts->elf_machine &&
	    binary->header.e_ident[EI_CLASS] == ELFCLASS64) {
		rules->binary = binary;
		rules->eh_frame = dwarf_getcfi_elf(binary->elf);
		rules->is_go = pd_go_table_find(binary, &rules->go);
	}
	return rules;
}

void pd_rules_free(struct pd_rules *rules)
{
	if (!rules)
		return;
	pd_map_release(&rules->frames, free);
	pd_map_release(&rules->distinct, free);
	pd_map_release(&rules->by_offset, NULL);
	if (rules->eh_frame)
		dwarf_cfi_end(rules->eh_frame);
	pd_dwarf_close(rules->debug_frame);
	free(rules->landmarks);
	free(rules);
}

static Dwarf_CFI *debug_frame_of(struct pd_rules *rules)
{
	struct pd_object *object = rules->object;

	if (!rules->sought_debug_frame) {
		rules->sought_debug_frame = true;
		rules->debug_frame = pd_dwarf_open(rules->binary, PD_DWARF_FRAMES, object->search);
		if (!rules->debug_frame && pd_object_debug(object) &&
		    object->debug != rules->binary)
			rules->debug_frame =
				pd_dwarf_open(object->debug, PD_DWARF_FRAMES, object->search);
	}
	return rules->debug_frame ? dwarf_getcfi(rules->debug_frame->dwarf) : NULL;
}

static Dwarf_Frame *frame_at(struct pd_rules *rules, uint64_t address)
{
	Dwarf_Frame *frame;

	if (rules->is_damaged || (dwarf_cfi_addrframe(rules->eh_frame, address, &frame) &&
				  dwarf_cfi_addrframe(debug_frame_of(rules), address, &frame)))
		return NULL;
	/* libdw makes room for whatever register number it meets, up to 2 GB. Once is enough. */
	rules->is_damaged = malloc_usable_size(frame) > LARGEST_FRAME;
	if (!rules->is_damaged)
		return frame;
	free(frame);
	return NULL;
}

Dwarf_Frame *pd_rules_frame(struct pd_rules *rules, uint64_t offset)
{
	Dwarf_Frame *frame = pd_map_get(&rules->frames, offset);
	uint64_t address;

	if (!frame && pd_elf_address(rules->binary, offset, &address) &&
	    (frame = frame_at(rules, address)))
		pd_map_put(&rules->frames, offset, frame);
	return frame;
}

static bool narrow(uint64_t wide, int32_t *offset)
{
	*offset = (int32_t)wide;
	return (uint64_t)*offset == wide && *offset != PD_UNCHANGED;
}

enum saving {
	SAVED_AT_OFFSET,
	SAVED_OTHERWISE,
	UNDEFINED
};

static enum saving saving_of(Dwarf_Frame *frame, int column, int32_t *offset)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	*offset = PD_UNCHANGED;
	if (dwarf_frame_register(frame, column, room, &ops, &count))
		return SAVED_OTHERWISE;
	if (!count)
		return ops ? UNDEFINED : SAVED_AT_OFFSET;
	if (ops[0].atom != DW_OP_call_frame_cfa || count > 2 ||
	    (count == 2 && ops[1].atom != DW_OP_plus_uconst))
		return SAVED_OTHERWISE;
	return narrow(count == 2 ? ops[1].number : 0, offset) ? SAVED_AT_OFFSET : SAVED_OTHERWISE;
}

static enum pd_rule_kind boil_down(const struct pd_machine_facts *facts, Dwarf_Frame *frame,
				   struct pd_rule *rule)
{
	bool is_signal_frame = false;
	int column = dwarf_frame_info(frame, NULL, NULL, &is_signal_frame);
	enum saving return_saving = saving_of(frame, column, &rule->return_offset);
	int32_t sp_offset;
	Dwarf_Op *cfa;
	size_t count;

	if (return_saving == UNDEFINED)
		return PD_RULE_ROOT;
	if (dwarf_frame_cfa(frame, &cfa, &count) || !count)
		return PD_RULE_NONE;
	rule->from_fp = cfa->number == facts->fp;
	if (is_signal_frame || count > 1 || cfa->atom != DW_OP_bregx ||
	    !(rule->from_fp || cfa->number == facts->sp) ||
	    !narrow(cfa->number2, &rule->cfa_offset) || column != (int)facts->return_address ||
	    return_saving == SAVED_OTHERWISE ||
	    saving_of(frame, facts->fp, &rule->fp_offset) == SAVED_OTHERWISE ||
	    (saving_of(frame, facts->sp, &sp_offset) == SAVED_AT_OFFSET &&
	     sp_offset != PD_UNCHANGED))
		return PD_RULE_DWARF;
	return PD_RULE_OFFSETS;
}

/* Go's own table, unlike its DWARF, survives stripping and tells which functions switch stacks. */
static bool go_rule(const struct pd_rules *rules, uint64_t address, struct pd_rule *rule)
{
	struct pd_go_function function;
	int32_t size;

	if (!rules->is_go || !pd_go_function_at(&rules->go, address, &function) ||
	    !pd_go_frame_size(&rules->go, &function, address, &size) || size < 0 ||
	    size > INT32_MAX - 8)
		return false;
	/* Go's own tracebacks stop at its signal handler, but the interrupted code lies beyond. */
	if (pd_str_is(function.name, "runtime.sigtramp"))
		function.flags = 0;
	if (function.flags & PD_GO_TOP_FRAME || pd_str_is(function.name, "runtime.goexit"))
		*rule = (struct pd_rule){ .kind = PD_RULE_ROOT };
	else if (function.flags & PD_GO_WRITES_SP)
		*rule = (struct pd_rule){ .kind = PD_RULE_NONE };
	else if (rules->facts->has_link_register)
		*rule = (struct pd_rule){ .kind = PD_RULE_GO,
					  .cfa_offset = size,
					  .return_offset = size ? -size : PD_UNCHANGED };
	else
		*rule = (struct pd_rule){ .kind = PD_RULE_GO,
					  .cfa_offset = size + 8,
					  .return_offset = -8 };
	return true;
}

/* A handler returns to its first byte, which is looked up one byte back. */
static bool is_signal_trampoline(const struct pd_rules *rules, uint64_t offset)
{
	struct pd_str code = rules->facts->signal_code;

	for (size_t back = 0; back <= code.len && back <= offset + 1; back++) {
		struct pd_str here = pd_code_at(rules->binary, offset + 1 - back);

		if (here.len >= code.len && here.ptr[0] == code.ptr[0] &&
		    !memcmp(here.ptr, code.ptr, code.len))
			return true;
	}
	return false;
}

static bool is_in_plt(const struct pd_elf *binary, uint64_t address)
{
	static const char *const names[] = { ".plt", ".plt.got", ".plt.sec", ".iplt" };
	GElf_Shdr header;

	for (size_t i = 0; i < PD_COUNT(names); i++)
		if (pd_elf_section(binary, names[i], &header) &&
		    address - header.sh_addr < header.sh_size)
			return true;
	return false;
}

/* The dynamic linker's entry has no call-frame information, and neither has musl's. */
static bool is_bare_entry(struct pd_rules *rules, uint64_t address)
{
	const struct pd_elf *binary = rules->binary;
	Dwarf_Frame *frame;
	GElf_Shdr header;

	if (address - binary->header.e_entry >= ENTRY_CODE_SIZE)
		return false;
	frame = frame_at(rules, binary->header.e_entry);
	if (frame) {
		free(frame);
		return false;
	}
	/* Some linkers give a library the start of its code as an entry, which means nothing. */
	return binary->header.e_type != ET_DYN || pd_elf_section(binary, ".interp", &header) ||
	       !pd_elf_section(binary, ".text", &header) ||
	       header.sh_addr != binary->header.e_entry;
}

static enum pd_rule_kind kind_without_cfi(struct pd_rules *rules, uint64_t address)
{
	if (is_bare_entry(rules, address))
		return PD_RULE_ROOT;
	return is_in_plt(rules->binary, address) ? PD_RULE_PLT : PD_RULE_NONE;
}

static void dwarf_rule(struct pd_rules *rules, uint64_t address, struct pd_rule *rule)
{
	Dwarf_Frame *frame = frame_at(rules, address);

	rule->kind =
		frame ? boil_down(rules->facts, frame, rule) : kind_without_cfi(rules, address);
	free(frame);
}

static void work_out(struct pd_rules *rules, uint64_t offset, struct pd_rule *rule)
{
	uint64_t address;

	if (!rules->binary || !pd_elf_intact(rules->binary) ||
	    !pd_elf_address(rules->binary, offset, &address)) {
		rule->kind = PD_RULE_NO_FILE;
		return;
	}
	if (!go_rule(rules, address, rule))
		dwarf_rule(rules, address, rule);
	/* Looking at the code of every rule would fault most of the file in. */
	if (rule->kind != PD_RULE_OFFSETS && is_signal_trampoline(rules, offset))
		rule->kind = PD_RULE_SIGNAL;
}

const struct pd_rule *pd_rules_add(struct pd_rules *rules, uint64_t offset)
{
	struct pd_rule rule = { 0 }, *shared;
	uint64_t key;

	work_out(rules, offset, &rule);
	key = pd_hash(&rule, sizeof(rule));
	while ((shared = pd_map_get(&rules->distinct, key)) && memcmp(shared, &rule, sizeof(rule)))
		key++;
	if (!shared) {
		shared = memcpy(pd_alloc(1, sizeof(rule)), &rule, sizeof(rule));
		pd_map_put(&rules->distinct, key, shared);
	}
	pd_map_put(&rules->by_offset, offset, shared);
	return shared;
}
