/* Code that has no call-frame information and no frame record either: PLT stubs, small leaves, and
 * the trampolines by which Python gives each of its functions an address. */
#include "unwind/landmarks.h"
#include "unwind/walk.h"

enum {
	LARGEST_LEAF = 4096,
	DEEPEST_PLT_WORD = 2 /* lazy binding pushes two words */
};

struct call_site {
	enum pd_call call;
	struct pd_rules *rules;
	uint64_t offset, target;
};

static struct call_site call_site(struct pd_walk *walk, uint64_t return_address)
{
	struct call_site site = { .call = PD_NOT_A_CALL };

	if (pd_walk_find_code(walk, return_address - 1) && walk->code_rules &&
	    walk->code_rules->binary) {
		site.rules = walk->code_rules;
		site.offset = return_address - walk->code.start + walk->code.offset;
		site.call = pd_call_before(site.rules->binary, site.offset, &site.target);
	}
	return site;
}

/* Supposes that the return address is a number of words up the stack, and gives its call. */
static struct call_site try_word(struct pd_walk *walk, const struct pd_level *here, int word,
				 struct pd_level *caller)
{
	caller->sp = here->sp + 8 * word + 8;
	caller->fp = here->fp;
	if (!pd_walk_read(walk, caller->sp - 8, &caller->pc))
		return (struct call_site){ .call = PD_NOT_A_CALL };
	return call_site(walk, caller->pc);
}

static bool is_python_call(struct call_site site)
{
	return site.call != PD_NOT_A_CALL && pd_is_python(site.rules);
}

/* Python 3.12's only lowers the stack pointer by a word and calls the interpreter. Later ones push
 * the frame pointer there instead, and so have a frame record while they call. */
static bool step_over_trampoline(struct pd_walk *walk, const struct pd_level *here,
				 struct pd_level *caller)
{
	if (here->fp == here->sp)
		return false;
	if (here->interrupted)
		return is_python_call(try_word(walk, here, 1 - (here->sp >> 3 & 1), caller));
	return here[-1].rules && pd_is_python(here[-1].rules) &&
	       is_python_call(try_word(walk, here, 1, caller));
}

/* Whether the call went to the start of a function that the sampled instruction may be part of. */
static bool leads_here(struct call_site site, const struct pd_level *here)
{
	return site.call == PD_CALL_DIRECT && site.rules == here->rules &&
	       here->offset - site.target < LARGEST_LEAF;
}

static bool step_from_x86_64_leaf(struct pd_walk *walk, const struct pd_level *here,
				  struct pd_level *caller)
{
	const struct pd_elf *binary = here->rules->binary;
	struct pd_str code = pd_code_at(binary, here->offset);
	struct call_site site;

	if (here->rule->kind == PD_RULE_PLT) {
		for (int word = 0; word <= DEEPEST_PLT_WORD; word++)
			if (try_word(walk, here, word, caller).call)
				return true;
		return false;
	}
	pd_str_skip(&code, "\xf3\x0f\x1e\xfa"); /* endbr64 */
	if (pd_str_starts(code, "\x55\x48\x89\xe5") ||
	    pd_str_starts(code, "\xc3")) /* push, mov; ret */
		return try_word(walk, here, 0, caller).call;
	if (pd_str_starts(pd_code_at(binary, here->offset - 1), "\x55\x48\x89\xe5"))
		return try_word(walk, here, 1, caller).call;

	site = try_word(walk, here, 0, caller);
	if (!leads_here(site, here))
		return false;
	/* If it has pushed the frame pointer, the word was left there by an earlier call. */
	code = pd_code_at(binary, site.target);
	return !memmem(code.ptr, PD_MIN(code.len, here->offset - site.target), "\x55\x48\x89\xe5",
		       4);
}

static bool step_by_link_register(struct pd_walk *walk, const struct pd_level *here,
				  struct pd_level *caller)
{
	struct call_site site;
	uint64_t recorded;

	if (!pd_walk_register(walk, walk->levels.count - 1, walk->facts->return_address,
			      &caller->pc))
		return false;
	caller->pc &= walk->facts->address_mask;
	caller->sp = here->sp;
	caller->fp = here->fp;
	if (here->rule->kind == PD_RULE_PLT)
		return true;
	caller->sp_known = false;
	if (pd_walk_read(walk, here->fp + 8, &recorded) &&
	    (recorded & walk->facts->address_mask) == caller->pc)
		return false;
	/* Once the function has made a call of its own, the register points back into it. */
	site = call_site(walk, caller->pc);
	if (site.call != PD_NOT_A_CALL && !strcmp(here->rules->object->path, "[vdso]"))
		return site.rules != here->rules;
	return leads_here(site, here) &&
	       !(site.offset > site.target && site.offset <= here->offset);
}

bool pd_step_frameless(struct pd_walk *walk, struct pd_level *caller)
{
	const struct pd_level *here = &walk->levels.items[walk->levels.count - 1];

	if (walk->facts->has_link_register)
		return here->interrupted && here->rules &&
		       step_by_link_register(walk, here, caller);
	if (!here->rules)
		return step_over_trampoline(walk, here, caller);
	return here->interrupted && here->rules->binary &&
	       step_from_x86_64_leaf(walk, here, caller);
}
