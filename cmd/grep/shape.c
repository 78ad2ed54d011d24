#include "cmd/grep/shape.h"

#include "cli/output.h"

enum {
	MAX_CYCLE_FRAMES = 32 /* frames */
};

static bool has_role(unsigned roles, enum role role)
{
	return roles & 1U << role;
}

void shaper_add_rule(struct shaper *shaper, enum role role, const char *text)
{
	pd_vec_push(&shaper->rules, (struct rule){ .role = role, .text = text });
	shaper->roles |= 1U << role;
}

void shaper_compile(struct shaper *shaper, bool ignore_case)
{
	struct pd_error err;

	for (size_t i = 0; i < shaper->rules.count; i++) {
		struct rule *rule = &shaper->rules.items[i];

		if (pd_pattern_compile(&rule->pattern, rule->text, ignore_case, &err) < 0)
			pd_die("%s", err.text);
	}
}

/* A mark goes only if a pattern spells out its name, not with a broad one such as "^\[". */
static bool hides_mark_by_chance(const struct rule *rule, const struct pd_frame *frame)
{
	return rule->role == ROLE_HIDE && pd_frame_is_missing(frame) &&
	       !memmem(rule->text, strlen(rule->text), frame->function.ptr + 1,
		       frame->function.len - 2);
}

static unsigned char roles_of(struct shaper *shaper, const struct pd_frame *frame)
{
	/* Without its [truncated] or [gap], a stack would have a false root or a false call. */
	unsigned char roles = pd_frame_is_missing(frame) << ROLE_ONLY;

	for (size_t i = 0; i < shaper->rules.count; i++)
		if (pd_pattern_matches(&shaper->rules.items[i].pattern, frame) &&
		    !hides_mark_by_chance(&shaper->rules.items[i], frame))
			roles |= 1U << shaper->rules.items[i].role;
	return roles;
}

static bool same_function(const struct shaper *shaper, uint32_t frame, uint32_t other)
{
	return shaper->profile.function_by_frame.items[frame] ==
		       shaper->profile.function_by_frame.items[other] &&
	       pd_frame_has_name(&shaper->profile.stacks.frames.items[frame]);
}

/* If the kept frames now end in the same run twice, drop the outer one. */
static void collapse_repeat(struct shaper *shaper, const uint32_t *frames)
{
	size_t count = shaper->kept.count;

	for (size_t length = 1; length <= PD_MIN(count / 2, MAX_CYCLE_FRAMES); length++) {
		uint32_t *inner = shaper->kept.items + count - length, *outer = inner - length;
		size_t equal = 0;

		while (equal < length &&
		       same_function(shaper, frames[inner[equal]], frames[outer[equal]]))
			equal++;
		if (equal == length) {
			memcpy(outer, inner, length * sizeof(*inner));
			shaper->kept.count -= length;
			return;
		}
	}
}

/* Where the native work below the language's last frame starts; 0 if there is no such frame.
 * CPython's loop stands under the function that it runs. share/flame/html/language.js has the same
 * rule. */
static uint32_t native_work_start(const struct pd_frame *frames, struct pd_stack stack)
{
	uint32_t at = stack.depth;

	while (at && frames[stack.frames[at - 1]].mark != PD_MARK_JIT)
		at--;
	if (!at || at == stack.depth ||
	    !pd_str_starts(frames[stack.frames[at]].function, "_PyEval_EvalFrameDefault"))
		return at;
	do
		at++;
	while (at < stack.depth && frames[stack.frames[at]].mark == PD_MARK_INLINED);
	return at;
}

/* For a frame before the native work. The first of a folded stack is its command. */
static bool is_plumbing(const struct pd_frame *frame, uint32_t at)
{
	return frame->mark != PD_MARK_JIT && !pd_frame_is_missing(frame) && (at || !frame->folded);
}

static struct shape work_out(struct shaper *shaper, struct pd_stack stack)
{
	struct shape shape = { .matches = !has_role(shaper->roles, ROLE_FRAME),
			       .has_root = !has_role(shaper->roles, ROLE_ROOT),
			       .depth = stack.depth };
	const struct pd_frame *frames = shaper->profile.stacks.frames.items;
	uint32_t native = shaper->language_only ? native_work_start(frames, stack) : 0;

	shaper->kept.count = 0;
	for (uint32_t at = 0; at < stack.depth; at++) {
		unsigned roles = shaper->roles_by_frame.items[stack.frames[at]];

		shape.leaf = stack.frames[at];
		shape.matches |= has_role(roles, ROLE_FRAME);
		shape.has_root |= has_role(roles, ROLE_ROOT);
		if (!shape.has_root || has_role(roles, ROLE_HIDE) ||
		    has_role(shaper->roles & ~roles, ROLE_ONLY) ||
		    (at < native && is_plumbing(&frames[stack.frames[at]], at)))
			continue;
		pd_vec_push(&shaper->kept, at);
		if (shaper->collapse_recursion)
			collapse_repeat(shaper, stack.frames);
	}
	shape.kept_count = (uint32_t)shaper->kept.count;
	if (shape.kept_count < stack.depth) {
		uint32_t *kept =
			pd_arena_alloc(&shaper->arena, (shape.kept_count + 1) * sizeof(*kept));

		for (uint32_t i = 0; i < shape.kept_count; i++)
			kept[i] = shaper->kept.items[i];
		shape.kept = kept;
	}
	return shape;
}

static void forget_stacks(struct shaper *shaper)
{
	if (pd_profile_forget(&shaper->profile))
		shaper->roles_by_frame.count = 0;
	pd_arena_release(&shaper->arena);
	shaper->shapes.count = 0;
}

struct shape shaper_shape(struct shaper *shaper, const struct pd_sample *sample)
{
	uint32_t id;

	if (pd_stacks_are_large(&shaper->profile.stacks))
		forget_stacks(shaper);
	id = pd_stacks_add(&shaper->profile.stacks, sample, false);
	if (id < shaper->shapes.count)
		return shaper->shapes.items[id];
	if (shaper->collapse_recursion)
		pd_profile_find_functions(&shaper->profile);
	for (size_t i = shaper->roles_by_frame.count; i < shaper->profile.stacks.frames.count; i++)
		pd_vec_push(&shaper->roles_by_frame,
			    roles_of(shaper, &shaper->profile.stacks.frames.items[i]));
	pd_vec_push(&shaper->shapes, work_out(shaper, shaper->profile.stacks.stacks.items[id]));
	return shaper->shapes.items[id];
}

void shaper_release(struct shaper *shaper)
{
	pd_profile_release(&shaper->profile);
	pd_arena_release(&shaper->arena);
	for (size_t i = 0; i < shaper->rules.count; i++)
		pd_pattern_release(&shaper->rules.items[i].pattern);
	free(shaper->rules.items);
	free(shaper->roles_by_frame.items);
	free(shaper->shapes.items);
	free(shaper->kept.items);
}
