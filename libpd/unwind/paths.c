#include "unwind/paths.h"

enum {
	MAX_STORES = 6,
	MAX_STEPS_FROM_START = 16384,
	UNKNOWN = PD_NO_REGISTER,
	FIRST_LOAD
};

/* A register as it was where the search began, or a word loaded since, plus an offset. */
struct value {
	uint32_t base;
	int32_t offset;
};

struct path {
	uint64_t address;
	struct value registers[PD_MAX_REGISTERS];
	struct {
		struct value where, what;
	} stores[MAX_STORES];
	size_t store_count;
	uint16_t call_alignments; /* a bit for the stack pointer, modulo 16, at each call passed */
	bool has_called, follows_call;
};

struct search {
	const struct pd_place *place;
	PD_VEC(struct path) paths, past_calls;
	PD_VEC(struct value) loads; /* their addresses */
	struct pd_map seen;	    /* the stack pointer at each address */
	struct pd_arena arena;
	size_t budget;
	bool disagrees, is_partial;
};

static const struct pd_rule no_rule = { .kind = PD_RULE_NONE };

static bool is_same(struct value a, struct value b)
{
	return a.base != UNKNOWN && a.base == b.base && a.offset == b.offset;
}

static bool is_untouched(const struct path *path, unsigned number)
{
	return is_same(path->registers[number], (struct value){ number, 0 });
}

static struct value plus(struct value value, int32_t offset)
{
	int64_t sum = (int64_t)value.offset + offset;

	return llabs(sum) < 1 << 30 ? (struct value){ value.base, (int32_t)sum }
				    : (struct value){ UNKNOWN, 0 };
}

static struct value load(struct search *search, const struct path *path, struct value where)
{
	for (size_t i = 0; i < path->store_count; i++)
		if (is_same(path->stores[i].where, where))
			return path->stores[i].what;
	if (where.base == UNKNOWN)
		return where;
	pd_vec_push(&search->loads, where);
	return (struct value){ FIRST_LOAD + search->loads.count - 1, 0 };
}

/* Only what a rule can need is remembered. */
static void store(const struct pd_arch_facts *facts, struct path *path, struct value where,
		  struct value what)
{
	size_t at = 0;

	while (at < path->store_count && !is_same(path->stores[at].where, where))
		at++;
	if (at == path->store_count && (at == MAX_STORES || where.base == UNKNOWN ||
					(what.base != facts->sp && what.base != facts->fp &&
					 what.base != facts->return_address)))
		return;
	path->stores[at].where = where;
	path->stores[at].what = what;
	path->store_count = PD_MAX(path->store_count, at + 1);
}

static void clobber(struct path *path, uint64_t registers)
{
	for (registers &= (UINT64_C(1) << PD_MAX_REGISTERS) - 1; registers;
	     registers &= registers - 1)
		path->registers[__builtin_ctzll(registers)].base = UNKNOWN;
}

static void pass_call(const struct pd_arch_facts *facts, struct path *path)
{
	struct value sp = path->registers[facts->sp];

	if (sp.base == facts->sp)
		path->call_alignments |= 1 << (sp.offset & 15);
	path->has_called = path->follows_call = true;
	clobber(path, ~(facts->callee_saved | UINT64_C(1) << facts->sp));
}

static void apply(struct search *search, struct path *path,
		  const struct pd_instruction *instruction)
{
	for (size_t i = 0; i < instruction->effect_count; i++) {
		const struct pd_effect *effect = &instruction->effects[i];
		struct value value = plus(path->registers[effect->base], effect->offset);

		if (effect->kind == PD_EFFECT_STORE)
			store(search->place->facts, path, value, path->registers[effect->number]);
		else
			path->registers[effect->number] =
				effect->kind == PD_EFFECT_LOAD ? load(search, path, value) : value;
	}
	clobber(path, instruction->clobbered);
}

/* False if another path has been here. A loop that moves the stack pointer is a disagreement. */
static bool visit(struct search *search, const struct path *path)
{
	struct value sp = path->registers[search->place->facts->sp];
	struct value *before = pd_map_get(&search->seen, path->address);

	if (before) {
		search->disagrees |= sp.base != UNKNOWN && before->base == sp.base &&
				     before->offset != sp.offset;
		return false;
	}
	if (!search->budget) {
		search->is_partial = true;
		return false;
	}
	search->budget--;
	before = pd_arena_alloc(&search->arena, sizeof(*before));
	*before = sp;
	pd_map_put(&search->seen, path->address, before);
	return true;
}

/* Run one instruction, and queue the other side of a branch. False where the path ends. */
static bool advance(struct search *search, struct path *path,
		    const struct pd_instruction *instruction)
{
	uint64_t next = path->address + instruction->size;

	path->follows_call = false;
	switch (instruction->flow) {
	case PD_FLOW_NEXT:
		apply(search, path, instruction);
		break;
	case PD_FLOW_BRANCH:
		path->address = instruction->target;
		pd_vec_push(&search->paths, *path);
		break;
	case PD_FLOW_CALL:
		pass_call(search->place->facts, path);
		path->address = next;
		pd_vec_push(&search->past_calls, *path);
		return false;
	case PD_FLOW_JUMP:
		next = instruction->target;
		search->is_partial |= !next;
		if (!next)
			return false;
		break;
	default:
		search->is_partial |= instruction->flow == PD_FLOW_UNKNOWN;
		return false;
	}
	path->address = next;
	return true;
}

static void begin(struct search *search, uint64_t address, bool is_return)
{
	struct path path = { .address = address };

	for (unsigned number = 0; number < PD_MAX_REGISTERS; number++)
		path.registers[number].base = number;
	if (is_return)
		pass_call(search->place->facts, &path);
	pd_vec_push(&search->paths, path);
}

/* Paths that pass fewer calls come first. Those with more come only if `go_further`. */
static bool next_path(struct search *search, bool go_further, struct path *path)
{
	while (go_further && !search->paths.count && search->past_calls.count)
		for (; search->past_calls.count; search->past_calls.count--)
			pd_vec_push(&search->paths,
				    search->past_calls.items[search->past_calls.count - 1]);
	if (!search->paths.count)
		return false;
	*path = search->paths.items[--search->paths.count];
	return true;
}

static void release(struct search *search)
{
	free(search->paths.items);
	free(search->past_calls.items);
	free(search->loads.items);
	pd_map_release(&search->seen, NULL);
	pd_arena_release(&search->arena);
}

static struct value address_of(const struct search *search, struct value loaded)
{
	return loaded.base >= FIRST_LOAD ? search->loads.items[loaded.base - FIRST_LOAD]
					 : (struct value){ UNKNOWN, 0 };
}

/* Where a register that is about to be returned was, when the search began. */
static int32_t origin_of(const struct search *search, const struct path *path, unsigned number,
			 struct value cfa)
{
	struct value slot = address_of(search, path->registers[number]);

	if (is_untouched(path, number))
		return PD_UNCHANGED;
	return slot.base == cfa.base && !path->registers[number].offset ? slot.offset - cfa.offset
									: PD_LOST;
}

static struct pd_rule rule_at_return(const struct search *search, const struct path *path)
{
	const struct pd_arch_facts *facts = search->place->facts;
	struct value cfa = plus(path->registers[facts->sp], facts->has_link_register ? 0 : 8);
	struct value slot = cfa.base >= FIRST_LOAD ? address_of(search, cfa) : cfa;
	struct pd_rule rule = {
		.kind = PD_RULE_OFFSETS,
		.cfa_register = slot.base,
		.from_instructions = true,
		.cfa_is_saved = cfa.base >= FIRST_LOAD,
		.cfa_slot = cfa.base >= FIRST_LOAD ? slot.offset : 0,
		.cfa_offset = cfa.offset,
		.return_offset = facts->has_link_register
					 ? origin_of(search, path, facts->return_address, cfa)
					 : -8,
		.fp_offset = origin_of(search, path, facts->fp, cfa),
	};

	/* Past a call that never returns lies other code, in which the stack is out of line. */
	if (slot.base >= UNKNOWN || rule.return_offset == PD_LOST ||
	    (cfa.base == facts->sp &&
	     (cfa.offset < -rule.return_offset * !facts->has_link_register ||
	      path->call_alignments & ~(1 << (cfa.offset & 15)))))
		return no_rule;
	return rule;
}

struct pd_rule pd_rule_from_return(const struct pd_place *place, size_t budget, bool *is_certain)
{
	struct search search = { place, .budget = budget };
	struct pd_rule rule = no_rule, other;
	bool can_return = false, is_ambiguous = false;
	struct path path;

	*is_certain = false;
	begin(&search, place->address, place->is_return);
	while (next_path(&search, rule.kind == PD_RULE_NONE, &path)) {
		const struct pd_instruction *instruction = NULL;

		while (visit(&search, &path) &&
		       advance(&search, &path,
			       instruction = pd_instruction_at(place->code, path.address)))
			continue;
		if (!instruction || instruction->flow != PD_FLOW_RETURN)
			continue;
		can_return = true;
		other = rule_at_return(&search, &path);
		if (other.kind == PD_RULE_NONE)
			continue;
		is_ambiguous |= rule.kind != PD_RULE_NONE &&
				rule.cfa_register == other.cfa_register &&
				rule.cfa_offset != other.cfa_offset;
		rule = other;
		*is_certain = !path.has_called;
		if (place->expected && rule.cfa_register == place->expected->cfa_register &&
		    rule.cfa_offset == place->expected->cfa_offset)
			break;
	}
	if (is_ambiguous || (search.disagrees && rule.cfa_register == place->facts->sp))
		rule = no_rule;
	if (!can_return && !search.is_partial)
		rule.kind = PD_RULE_ENDLESS;
	release(&search);
	return rule;
}

/* Where the caller's value of a register is, on a path from the start. */
static int32_t home_of(const struct pd_arch_facts *facts, const struct path *path, unsigned number,
		       int32_t cfa)
{
	if (is_untouched(path, number))
		return PD_UNCHANGED;
	for (size_t i = 0; i < path->store_count; i++)
		if (is_same(path->stores[i].what, (struct value){ number, 0 }) &&
		    path->stores[i].where.base == facts->sp)
			return path->stores[i].where.offset - cfa;
	return PD_LOST;
}

static struct pd_rule rule_from_start(const struct pd_arch_facts *facts, const struct path *path)
{
	int32_t cfa = facts->has_link_register ? 0 : 8;
	struct value fp = path->registers[facts->fp];
	struct pd_rule rule = {
		.kind = PD_RULE_OFFSETS,
		.cfa_register = facts->sp,
		.from_instructions = true,
		.return_offset = cfa ? -cfa : home_of(facts, path, facts->return_address, cfa),
		.fp_offset = home_of(facts, path, facts->fp, cfa),
	};

	if (fp.base == facts->sp &&
	    (fp.offset - cfa == rule.fp_offset || path->registers[facts->sp].base != facts->sp))
		rule.cfa_register = facts->fp;
	if (path->registers[rule.cfa_register].base != facts->sp || rule.return_offset == PD_LOST)
		return no_rule;
	rule.cfa_offset = cfa - path->registers[rule.cfa_register].offset;
	return rule;
}

/* What the code after a supposed start says of it. */
struct evidence {
	bool returns, calls, calls_amiss, is_refuted;
};

static void weigh(struct evidence *evidence, const struct pd_arch_facts *facts,
		  const struct path *path, const struct pd_instruction *instruction)
{
	struct value sp = path->registers[facts->sp];
	unsigned via = instruction->jump_register;

	if (sp.base != facts->sp)
		return;
	evidence->is_refuted |= sp.offset > 0 || (instruction->flow == PD_FLOW_RETURN && sp.offset);
	/* A jump to an argument is a tail call; any other may be an interpreter's. */
	evidence->returns |= instruction->flow == PD_FLOW_RETURN ||
			     (instruction->flow == PD_FLOW_JUMP && via != PD_NO_REGISTER &&
			      !sp.offset && path->registers[via].base < PD_MAX_REGISTERS &&
			      facts->arguments >> path->registers[via].base & 1);
	if (instruction->flow != PD_FLOW_CALL)
		return;
	evidence->calls = true;
	evidence->calls_amiss |= facts->has_link_register ? !sp.offset : (sp.offset & 15) != 8;
}

struct pd_rule pd_rule_from_start(const struct pd_place *place, uint64_t start, uint64_t end)
{
	struct search search = { place, .budget = MAX_STEPS_FROM_START };
	struct evidence evidence = { 0 };
	struct pd_rule rule = no_rule;
	bool is_reached = false;
	struct path path;

	begin(&search, start, false);
	while (next_path(&search, true, &path)) {
		const struct pd_instruction *instruction;

		do {
			if (path.address == place->address && !is_reached &&
			    (path.follows_call || !place->is_return)) {
				is_reached = true;
				rule = rule_from_start(place->facts, &path);
			}
			if ((path.address == end && path.follows_call) || !visit(&search, &path))
				break;
			instruction = pd_instruction_at(place->code, path.address);
			weigh(&evidence, place->facts, &path, instruction);
		} while (advance(&search, &path, instruction) &&
			 (path.address != end || instruction->flow == PD_FLOW_JUMP));
	}
	/* A frame pointer set up from the start holds whatever the stack pointer does later. */
	if (rule.cfa_register != place->facts->fp &&
	    (search.disagrees || evidence.is_refuted ||
	     !(evidence.returns || (evidence.calls && !evidence.calls_amiss))))
		rule = no_rule;
	release(&search);
	return rule;
}
