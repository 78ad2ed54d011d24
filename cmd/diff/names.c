#include "cmd/diff/names.h"

#include "cmd/diff/spelling.h"
#include "names/demangle.h"
#include "names/shorten.h"

static struct pd_str keep(struct names *names, struct pd_str text)
{
	return (struct pd_str){ pd_arena_copy(&names->arena, text.ptr, text.len), text.len };
}

static struct pd_str short_name(struct names *names, struct pd_str name)
{
	names->text.len = names->decoded.len = names->name.len = 0;
	pd_add_demangled(&names->text, name, PD_NAME_SHORT);
	spelling_add_unescaped(&names->decoded, pd_buf_str(&names->text));
	pd_add_short_name(&names->name, pd_buf_str(&names->decoded));
	return pd_buf_str(&names->name);
}

static void add_stem(struct names *names, struct pd_str stem, uint32_t function)
{
	uint32_t id = pd_strings_add(&names->stems, stem);

	if (id == names->function_by_stem.count)
		pd_vec_push(&names->function_by_stem, function);
	else
		names->function_by_stem.items[id] = PD_NO_ID;
}

/* What the name would be if it were cut in its own template arguments, its class's or a lambda. */
static void add_stems(struct names *names, struct pd_str name, uint32_t function)
{
	const char *lambda = memmem(name.ptr, name.len, "::{lambda", strlen("::{lambda"));
	const char *colon = memrchr(name.ptr, ':', name.len);

	if (lambda) {
		add_stem(names, pd_str_between(name.ptr, lambda + strlen("::{lambda")), function);
		return;
	}
	add_stem(names, name, function);
	if (colon && colon > name.ptr && colon[-1] == ':')
		add_stem(names, pd_str_between(name.ptr, colon - 1), function);
}

/* The only function that a cut name can stand for, or PD_NO_ID. */
static uint32_t complete(struct names *names, struct pd_str stem)
{
	uint32_t id;

	names->text.len = 0;
	pd_add_short_name(&names->text, stem);
	id = pd_strings_find(&names->stems, pd_buf_str(&names->text));
	return id == PD_NO_ID ? PD_NO_ID : names->function_by_stem.items[id];
}

static uint32_t function_named(struct names *names, struct pd_str name, struct pd_str key)
{
	uint32_t id = pd_strings_add(&names->keys, key), function = PD_NO_ID;
	struct pd_str stem;
	bool is_cut;

	if (id < names->function_by_key.count)
		return names->function_by_key.items[id];
	is_cut = !names->exact && spelling_is_cut(name, &stem);
	if (is_cut)
		function = complete(names, stem);
	if (function == PD_NO_ID) {
		function = (uint32_t)names->shown.count;
		pd_vec_push(&names->shown, keep(names, name));
		if (!is_cut)
			add_stems(names, name, function);
	}
	pd_vec_push(&names->function_by_key, function);
	return function;
}

static void add_frame(struct names *names, const struct pd_frame *frame)
{
	struct spelling spelling = { .text = frame->function };
	struct pd_str name, key;

	if (names->strip_hex) {
		names->text.len = 0;
		spelling_add_without_hex(&names->text, frame->function);
		spelling.text = keep(names, pd_buf_str(&names->text));
	}
	name = key = spelling.text;
	if (!names->exact) {
		name = short_name(names, frame->object.len ? name : spelling_function(name));
		spelling.is_fragment = spelling_drop_suffixes(&name);
		names->key.len = 0;
		spelling_add_key(&names->key, name);
		key = pd_buf_str(&names->key);
	}
	pd_vec_push(&names->function_by_frame, function_named(names, name, key));
	pd_vec_push(&names->spelling_by_frame, spelling);
}

void names_update(struct names *names, const struct pd_stacks *stacks)
{
	while (names->function_by_frame.count < stacks->frames.count)
		add_frame(names, &stacks->frames.items[names->function_by_frame.count]);
}

void names_release(struct names *names)
{
	free(names->function_by_frame.items);
	free(names->spelling_by_frame.items);
	free(names->shown.items);
	free(names->function_by_key.items);
	free(names->function_by_stem.items);
	pd_strings_release(&names->keys);
	pd_strings_release(&names->stems);
	pd_arena_release(&names->arena);
	pd_buf_release(&names->text);
	pd_buf_release(&names->decoded);
	pd_buf_release(&names->name);
	pd_buf_release(&names->key);
}
