#include "unwind/analysis.h"

enum {
	MAX_STEPS = 8192,
	MAX_STEPS_TO_CHECK = 256,
	MAX_ENTRY_BYTES = 256
};

/* Some linkers give a library the start of its code as an entry, which means nothing. */
static bool has_real_entry(const struct pd_elf *binary)
{
	GElf_Shdr header;

	return binary->header.e_type != ET_DYN || pd_elf_section(binary, ".interp", &header) ||
	       !pd_elf_section(binary, ".text", &header) ||
	       header.sh_addr != binary->header.e_entry;
}

/* The dynamic linker's entry has no table, and neither has musl's. It is straight code. */
static bool is_in_entry(const struct pd_place *place, struct pd_landmarks *marks)
{
	uint64_t at = place->code->binary->header.e_entry;
	struct pd_extent function;

	if (place->address - at > MAX_ENTRY_BYTES || !has_real_entry(place->code->binary))
		return false;
	if (pd_function_at(marks, place->address - place->is_return, &function) ||
	    pd_function_near(marks, place->address - place->is_return, &function))
		return function.start == at;
	return false;
}

struct pd_rule pd_analyse(const struct pd_place *place, struct pd_landmarks *marks)
{
	uint64_t inside = place->address - place->is_return;
	struct pd_rule onward, from_start;
	struct pd_extent function;
	bool is_certain, has_symbol;

	if (is_in_entry(place, marks))
		return (struct pd_rule){ .kind = PD_RULE_ROOT };
	onward = pd_rule_from_return(place, MAX_STEPS, &is_certain);
	/* Only the start can show that a saved frame pointer was also set, which chains need. */
	if (onward.kind == PD_RULE_OFFSETS && is_certain &&
	    (onward.cfa_register == place->facts->fp ||
	     onward.fp_offset + 8 != onward.return_offset))
		return onward;
	has_symbol = pd_function_at(marks, inside, &function);
	if (!has_symbol && !pd_function_near(marks, inside, &function))
		return onward;
	from_start = pd_rule_from_start(place, function.start, function.end);
	if (from_start.kind != PD_RULE_OFFSETS)
		return onward;
	return onward.kind == PD_RULE_OFFSETS && is_certain &&
			       from_start.cfa_register != place->facts->fp
		       ? onward
		       : from_start;
}

void pd_check_frameless(const struct pd_place *place, struct pd_rule *rule)
{
	struct pd_place checked = { place->code, place->facts, place->address, place->is_return,
				    rule };
	bool is_certain;
	struct pd_rule found = pd_rule_from_return(&checked, MAX_STEPS_TO_CHECK, &is_certain);

	if (found.kind == PD_RULE_OFFSETS && !found.cfa_is_saved &&
	    (found.cfa_register == place->facts->fp ||
	     (found.cfa_register == place->facts->sp && found.cfa_offset > rule->cfa_offset)))
		*rule = found;
}
