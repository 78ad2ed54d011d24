#include "unwind/rules.h"

#include <dwarf.h>

#include "elf/dwarf.h"
#include "unwind/analysis.h"

enum {
	MAX_PROLOGUE_BYTES = 16,
	MAX_PROLOGUE_STEPS = 8
};

/* With an offset, each makes a key of the cache. */
enum question {
	RULE,
	RULE_OF_RETURN,
	ENDS_CALL,
	IN_PROLOGUE,
	QUESTION_COUNT
};

struct cached_rule {
	struct pd_rule rule;
	uint32_t debug_stamp; /* 0 unless a debug file may have a say */
};

struct pd_rules *pd_rules_new(struct pd_object *object)
{
	struct pd_rules *rules = pd_alloc(1, sizeof(*rules));
	const struct pd_elf *binary = pd_object_binary(object);

	*rules = (struct pd_rules){ .object = object,
				    .file_found = binary,
				    .landmarks.code = &rules->code };
	if (binary && binary->header.e_ident[EI_DATA] == ELFDATA2LSB)
		rules->facts = pd_arch_facts_of_elf(binary->header.e_machine,
						    binary->header.e_ident[EI_CLASS]);
	if (rules->facts) {
		rules->binary = rules->code.binary = binary;
		rules->eh_frame_cfi = dwarf_getcfi_elf(binary->elf);
		pd_frame_table_of_eh_frame(&rules->eh_frame, binary, rules->eh_frame_cfi);
		rules->is_go = pd_go_table_find(binary, &rules->go);
		pd_cache_open(&rules->cache, object, "rules", pd_cache_stamp(0, binary));
	}
	return rules;
}

void pd_rules_free(struct pd_rules *rules)
{
	if (!rules)
		return;
	pd_cache_close(&rules->cache);
	pd_map_release(&rules->answers, NULL);
	pd_map_release(&rules->rows, free);
	pd_map_release(&rules->by_place, NULL);
	pd_strings_release(&rules->distinct);
	for (size_t i = 0; i < rules->by_number.count; i++)
		free(rules->by_number.items[i]);
	free(rules->by_number.items);
	if (rules->eh_frame_cfi)
		dwarf_cfi_end(rules->eh_frame_cfi);
	pd_dwarf_close(rules->dwarf);
	pd_landmarks_release(&rules->landmarks);
	pd_instructions_release(&rules->code);
	free(rules);
}

static void open_debug_frame(struct pd_rules *rules)
{
	struct pd_object *object = rules->object;

	rules->sought_debug_frame = true;
	rules->dwarf = pd_dwarf_open(rules->binary, PD_DWARF_FRAMES, object->search);
	if (!rules->dwarf && pd_object_debug(object) && object->debug != rules->binary)
		rules->dwarf = pd_dwarf_open(object->debug, PD_DWARF_FRAMES, object->search);
	if (rules->dwarf)
		pd_frame_table_of_debug_frame(&rules->debug_frame, rules->binary,
					      pd_dwarf_section(rules->dwarf, ".debug_frame"),
					      dwarf_getcfi(rules->dwarf->dwarf));
}

static Dwarf_Frame *row_at(struct pd_rules *rules, uint64_t address)
{
	Dwarf_Frame *row = pd_frame_table_row(&rules->eh_frame, address);

	rules->passed_eh_frame = !row;
	if (!row && !rules->sought_debug_frame)
		open_debug_frame(rules);
	return row ? row : pd_frame_table_row(&rules->debug_frame, address);
}

Dwarf_Frame *pd_rules_row(struct pd_rules *rules, uint64_t offset)
{
	Dwarf_Frame *row = pd_map_get(&rules->rows, offset);
	uint64_t address;

	if (!row && pd_elf_address(rules->binary, offset, &address) &&
	    (row = row_at(rules, address)))
		pd_map_put(&rules->rows, offset, row);
	return row;
}

/* 32-bit code is left to its tables. */
static bool can_read_code(const struct pd_rules *rules)
{
	return rules->facts->word == 8;
}

static bool may_end_call(struct pd_rules *rules, uint64_t offset)
{
	uint64_t address;

	/* Go's scheduler and V8's deoptimiser make calls up. */
	return !can_read_code(rules) || rules->is_go ||
	       (pd_elf_address(rules->binary, offset, &address) &&
		pd_follows_call(&rules->code, address + 1)) ||
	       pd_is_v8(&rules->landmarks);
}

static bool in_prologue_or_epilogue(struct pd_rules *rules, uint64_t offset)
{
	uint64_t address;

	if (!can_read_code(rules) || !pd_elf_address(rules->binary, offset, &address))
		return false;
	for (int step = 0; step < MAX_PROLOGUE_STEPS; step++) {
		const struct pd_instruction *next = pd_instruction_at(&rules->code, address);

		if (next->flow != PD_FLOW_NEXT)
			return next->flow == PD_FLOW_RETURN;
		for (size_t i = 0; i < next->effect_count; i++)
			if (next->effects[i].number == rules->facts->fp &&
			    next->effects[i].kind != PD_EFFECT_STORE)
				return next->effects[i].kind == PD_EFFECT_MOVE;
		address += next->size;
	}
	return false;
}

static bool answer(struct pd_rules *rules, uint64_t offset, enum question question)
{
	static const bool truths[] = { false, true };
	uint64_t key = QUESTION_COUNT * offset + question;
	const bool *known = pd_map_get(&rules->answers, key);
	struct pd_str value;

	if (known)
		return *known;
	if (pd_cache_get(&rules->cache, key, &value)) {
		known = &truths[*value.ptr != 0];
	} else {
		known = &truths[(question == ENDS_CALL ? may_end_call
						       : in_prologue_or_epilogue)(rules, offset)];
		pd_cache_put(&rules->cache, key, PD_BYTES(*known));
	}
	pd_map_put(&rules->answers, key, (void *)known);
	return *known;
}

bool pd_rules_may_end_call(struct pd_rules *rules, uint64_t offset)
{
	return answer(rules, offset, ENDS_CALL);
}

bool pd_rules_in_prologue_or_epilogue(struct pd_rules *rules, uint64_t offset)
{
	return answer(rules, offset, IN_PROLOGUE);
}

static bool narrow(uint64_t wide, int32_t *offset)
{
	*offset = (int32_t)wide;
	return (uint64_t)*offset == wide && *offset > PD_LOST;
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

/* A function that realigns the stack still has a frame record, though no offset can say so. */
static bool is_saved_at_itself(Dwarf_Frame *row, unsigned fp)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	return !dwarf_frame_register(row, (int)fp, room, &ops, &count) && count &&
	       ops[count - 1].atom == DW_OP_breg0 + fp && !ops[count - 1].number;
}

static enum pd_rule_kind boil_down(const struct pd_arch_facts *facts, Dwarf_Frame *row,
				   struct pd_rule *rule)
{
	bool is_signal_frame = false;
	int column = dwarf_frame_info(row, NULL, NULL, &is_signal_frame);
	enum saving return_saving = saving_of(row, column, &rule->return_offset);
	int32_t sp_offset;
	Dwarf_Op *cfa;
	size_t count;

	if (return_saving == UNDEFINED)
		return PD_RULE_ROOT;
	if (dwarf_frame_cfa(row, &cfa, &count) || !count)
		return PD_RULE_NONE;
	if (saving_of(row, facts->fp, &rule->fp_offset) == SAVED_OTHERWISE) {
		rule->fp_offset = PD_LOST;
		if (is_saved_at_itself(row, facts->fp))
			*rule = (struct pd_rule){ .cfa_register = facts->fp,
						  .cfa_offset = 2 * facts->word,
						  .return_offset = -facts->word,
						  .fp_offset = -2 * facts->word };
		return PD_RULE_DWARF;
	}
	rule->cfa_register = PD_NO_REGISTER;
	if (is_signal_frame || count > 1 || cfa->atom != DW_OP_bregx ||
	    (cfa->number != facts->fp && cfa->number != facts->sp) ||
	    !narrow(cfa->number2, &rule->cfa_offset) || column != (int)facts->return_address ||
	    return_saving == SAVED_OTHERWISE ||
	    (saving_of(row, facts->sp, &sp_offset) == SAVED_AT_OFFSET && sp_offset != PD_UNCHANGED))
		return PD_RULE_DWARF;
	rule->cfa_register = cfa->number;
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
	*rule = (struct pd_rule){ .kind = function.flags & PD_GO_WRITES_SP ? PD_RULE_GO_SWITCH
									   : PD_RULE_GO,
				  .cfa_register = rules->facts->sp,
				  .cfa_offset = size + 8,
				  .return_offset = -8,
				  .fp_offset = size ? PD_LOST : PD_UNCHANGED };
	if (rules->facts->has_link_register) {
		rule->cfa_offset = size;
		rule->return_offset = size ? -size : PD_UNCHANGED;
	}
	/* mcall leaves its goroutine for good. */
	if (function.flags & PD_GO_TOP_FRAME || pd_str_is(function.name, "runtime.goexit") ||
	    pd_str_is(function.name, "runtime.mcall"))
		rule->kind = PD_RULE_ROOT;
	return true;
}

/* A handler returns to its first byte, which is looked up one byte back. */
static bool is_signal_trampoline(const struct pd_rules *rules, uint64_t offset)
{
	struct pd_str code = rules->facts->signal_code;

	for (size_t back = 0; code.len && back <= code.len; back++)
		if (pd_str_equal(pd_elf_bytes(rules->binary, offset + 1 - back, code.len), code))
			return true;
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

/* Reading the code of every rule would fault most of the file in. So a row is checked only where a
 * return address is at its very end, or where it says that there is no frame. */
static void check_row(struct pd_rules *rules, Dwarf_Frame *row, const struct pd_place *place,
		      uint64_t offset, struct pd_rule *rule)
{
	bool is_frameless = rule->cfa_register == rules->facts->sp &&
			    rule->cfa_offset == (rules->facts->has_link_register ? 0 : 8);
	Dwarf_Addr start, end;

	dwarf_frame_info(row, &start, &end, NULL);
	if (place->is_return && (is_frameless || end == place->address) &&
	    !pd_rules_may_end_call(rules, offset))
		rule->kind = PD_RULE_NOT_CALLED;
	else if (is_frameless && (place->is_return || end - start > MAX_PROLOGUE_BYTES))
		pd_check_frameless(place, rule);
}

static struct pd_rule rule_without_table(struct pd_rules *rules, const struct pd_place *place,
					 uint64_t offset)
{
	if (is_in_plt(rules->binary, place->address) && !place->is_return)
		return (struct pd_rule){ .kind = PD_RULE_PLT };
	if (place->is_return && !pd_rules_may_end_call(rules, offset))
		return (struct pd_rule){ .kind = PD_RULE_NOT_CALLED };
	/* V8's functions pop their own arguments, so only its leaves can be followed. */
	if (!can_read_code(rules) || (place->is_return && pd_is_v8(&rules->landmarks)))
		return (struct pd_rule){ .kind = PD_RULE_NONE };
	return pd_analyse(place, &rules->landmarks);
}

static struct pd_rule work_out(struct pd_rules *rules, uint64_t offset, bool is_return)
{
	struct pd_place place = { &rules->code, rules->facts, .is_return = is_return };
	struct pd_rule rule = { .kind = PD_RULE_NONE };
	Dwarf_Frame *row;
	uint64_t address;

	if (!pd_elf_intact(rules->binary) || !pd_elf_address(rules->binary, offset, &address))
		return (struct pd_rule){ .kind = PD_RULE_NO_FILE };
	place.address = address + is_return;
	row = go_rule(rules, address, &rule) ? NULL : row_at(rules, address);
	if (row)
		rule.kind = boil_down(rules->facts, row, &rule);
	if (rule.kind == PD_RULE_OFFSETS && can_read_code(rules))
		check_row(rules, row, &place, offset, &rule);
	free(row);
	if (rule.kind != PD_RULE_OFFSETS && is_signal_trampoline(rules, offset))
		return (struct pd_rule){ .kind = PD_RULE_SIGNAL };
	return rule.kind == PD_RULE_NONE ? rule_without_table(rules, &place, offset) : rule;
}

static uint32_t debug_stamp(struct pd_rules *rules)
{
	return (uint32_t)pd_cache_stamp(0, pd_object_debug(rules->object)) | 1;
}

static struct pd_rule recall_or_work_out(struct pd_rules *rules, uint64_t offset, bool is_return)
{
	uint64_t key = QUESTION_COUNT * offset + (is_return ? RULE_OF_RETURN : RULE);
	struct cached_rule cached;
	struct pd_str value;

	if (pd_cache_get(&rules->cache, key, &value) && value.len == sizeof(cached)) {
		memcpy(&cached, value.ptr, sizeof(cached));
		if (!cached.debug_stamp || cached.debug_stamp == debug_stamp(rules))
			return cached.rule;
	}
	rules->passed_eh_frame = false;
	cached.rule = work_out(rules, offset, is_return);
	cached.debug_stamp = rules->passed_eh_frame ? debug_stamp(rules) : 0;
	pd_cache_put(&rules->cache, key, PD_BYTES(cached));
	return cached.rule;
}

const struct pd_rule *pd_rules_add(struct pd_rules *rules, uint64_t offset, bool is_return)
{
	struct pd_rule rule = recall_or_work_out(rules, offset, is_return);
	struct pd_rule **shared = pd_vec_at(
		&rules->by_number,
		pd_strings_add(&rules->distinct, (struct pd_str){ (char *)&rule, sizeof(rule) }));

	if (!*shared)
		*shared = memcpy(pd_alloc(1, sizeof(rule)), &rule, sizeof(rule));
	pd_map_put(&rules->by_place, 2 * offset + is_return, *shared);
	return *shared;
}
