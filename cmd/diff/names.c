#include "cmd/diff/names.h"

#include "cmd/diff/spelling.h"
#include "symbols/names/demangle.h"
#include "symbols/names/shorten.h"

static struct pd_str keep(struct names *names, struct pd_str text)
{
	return (struct pd_str){ pd_arena_copy(&names->arena, text.ptr, text.len), text.len };
}

static struct pd_str short_name(struct names *names, struct pd_str name)
{
	static const char *const own_names[] = { "<init>", "<clinit>" };

	/* In Java's constructors and initializers the brackets hold no template arguments. */
	for (size_t i = 0; i < PD_COUNT(own_names); i++) {
		const char *at = memmem(name.ptr, name.len, own_names[i], strlen(own_names[i]));

		if (at && (at == name.ptr || at[-1] == '.' || at[-1] == ':')) {
			const char *blank = memrchr(name.ptr, ' ', (size_t)(at - name.ptr));

			return pd_str_between(blank ? blank + 1 : name.ptr,
					      at + strlen(own_names[i]));
		}
	}
	names->text.len = names->decoded.len = names->name.len = 0;
	pd_add_demangled(&names->text, name, PD_NAME_SHORT);
	spelling_add_unescaped(&names->decoded, pd_buf_str(&names->text));
	pd_add_short_name(&names->name, pd_buf_str(&names->decoded));
	return pd_buf_str(&names->name);
}

static uint32_t function_named(struct names *names, struct pd_str name, struct pd_str key)
{
	uint32_t function = pd_strings_add(&names->keys, key);

	if (function == names->shown.count)
		pd_vec_push(&names->shown, keep(names, name));
	return function;
}

static struct pd_str keep_spelling(struct names *names, struct pd_str text)
{
	names->text.len = 0;
	(names->strip_hex ? spelling_add_without_hex : pd_buf_add_str)(&names->text, text);
	return keep(names, pd_buf_str(&names->text));
}

static void add_frame(struct names *names, const struct pd_frame *frame)
{
	struct spelling spelling = { keep_spelling(names, frame->function), .mark = frame->mark };
	struct pd_str name = spelling.text, key = name;
	uint32_t function;

	if (frame->folded && (frame->object.len || frame->source.len)) {
		names->key.len = 0;
		pd_add_frame_text(&names->key, frame, true);
		spelling.text = keep_spelling(names, pd_buf_str(&names->key));
	}
	if (!names->exact) {
		name = short_name(names, pd_str_trim(name));
		spelling.is_fragment = spelling_drop_suffixes(&name);
		names->key.len = 0;
		spelling_add_key(&names->key, name);
		key = pd_buf_str(&names->key);
	}
	function = function_named(names, name, key);
	*pd_vec_at(&names->is_system, function) |=
		frame->mark == PD_MARK_KERNEL || pd_str_starts(frame->object, "libc.so") ||
		pd_str_starts(frame->object, "ld-") || pd_str_starts(frame->object, "libstdc++");
	pd_vec_push(&names->function_by_frame, function);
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
	free(names->is_system.items);
	pd_strings_release(&names->keys);
	pd_arena_release(&names->arena);
	pd_buf_release(&names->text);
	pd_buf_release(&names->decoded);
	pd_buf_release(&names->name);
	pd_buf_release(&names->key);
}
