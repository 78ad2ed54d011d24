#include "profile/folded.h"

#include <unistd.h>

#include "base/display.h"
#include "cli/output.h"

uint32_t pd_folded_name(struct pd_folded *folded, const struct pd_frame *frame, bool with_object)
{
	struct pd_buf *text = &folded->text;

	text->len = 0;
	pd_add_frame_text(text, frame, with_object);
	pd_buf_add_text(text, pd_mark_text(frame->mark));
	for (char *at = pd_buf_cstr(text); at < text->ptr + text->len; at++)
		*at = *at == ';' ? ':' : *at == '\n' || *at == '\r' ? ' ' : *at;
	return pd_strings_add(&folded->names, pd_buf_str(text));
}

uint32_t *pd_folded_add(struct pd_folded *folded, uint32_t depth, pd_weight before,
			pd_weight weight)
{
	uint32_t *names = pd_arena_alloc(&folded->arena, (depth ?: 1) * sizeof(*names));

	if (!depth)
		names[depth++] = pd_strings_add(&folded->names, PD_STR(""));
	if (folded->two_counts)
		pd_vec_push(&folded->before, before);
	pd_vec_push(&folded->lines,
		    (struct pd_folded_line){ weight, names, depth, (uint32_t)folded->lines.count });
	return names;
}

static void trim_name(struct pd_folded *folded, uint32_t *id, bool is_only_name)
{
	struct pd_str name = folded->names.keys.items[*id], trimmed = pd_str_trim(name);

	if (!trimmed.len && is_only_name)
		trimmed = PD_STR("[unknown]");
	if (!pd_str_equal(trimmed, name))
		*id = pd_strings_add(&folded->names, trimmed);
}

/* Readers drop blanks at the ends of a stack, and may take its start for a comment or a byte-order
 * mark. */
static void make_readable(struct pd_folded *folded, struct pd_folded_line *line)
{
	struct pd_str root;

	if (!folded->keep_leaf_blanks || line->depth == 1)
		trim_name(folded, &line->names[line->depth - 1], line->depth == 1);
	trim_name(folded, &line->names[0], false);
	root = folded->names.keys.items[line->names[0]];
	if (!pd_str_starts(root, "#") && !pd_str_starts(root, "\xef\xbb\xbf"))
		return;
	folded->text.len = 0;
	pd_buf_add_char(&folded->text, '_');
	pd_buf_add_str(&folded->text, root);
	line->names[0] = pd_strings_add(&folded->names, pd_buf_str(&folded->text));
}

/* The byte at an offset into one of a line's names, where ';' follows it; -1 at the line's end. */
static int byte_at(const struct pd_folded_line *line, size_t position, struct pd_str name,
		   size_t offset)
{
	if (offset < name.len)
		return (unsigned char)name.ptr[offset];
	return position + 1 < line->depth ? ';' : -1;
}

/* The byte order of the lines' texts. */
static int compare_lines(const void *left, const void *right, void *context)
{
	const struct pd_folded_line *a = left, *b = right;
	const struct pd_str *names = context;
	size_t depth = PD_MIN(a->depth, b->depth), at = 0, shared;
	struct pd_str name_a, name_b;

	/* Lines share long beginnings, which go faster four names at a time. */
	while (at + 4 <= depth && !memcmp(a->names + at, b->names + at, 4 * sizeof(*a->names)))
		at += 4;
	while (at < depth && a->names[at] == b->names[at])
		at++;
	if (at == depth)
		return (a->depth > b->depth) - (a->depth < b->depth);
	name_a = names[a->names[at]];
	name_b = names[b->names[at]];
	shared = PD_MIN(name_a.len, name_b.len);
	return memcmp(name_a.ptr, name_b.ptr, shared)
		       ?: byte_at(a, at, name_a, shared) - byte_at(b, at, name_b, shared);
}

static void print_lines(struct pd_folded *folded, struct pd_buf *out)
{
	const struct pd_folded_line *end = folded->lines.items + folded->lines.count;
	struct pd_str *names = folded->names.keys.items;
	bool terminal = isatty(STDOUT_FILENO);
	pd_weight weight = 0, before = 0;

	for (const struct pd_folded_line *line = folded->lines.items; line < end; line++) {
		weight += line->weight;
		before += folded->two_counts ? folded->before.items[line->position] : 0;
		if (line + 1 < end && !compare_lines(line, line + 1, names))
			continue;
		for (size_t i = 0; i < line->depth; i++) {
			if (terminal)
				pd_add_printable(out, names[line->names[i]]);
			else
				pd_buf_add_str(out, names[line->names[i]]);
			pd_buf_add_char(out, i + 1 < line->depth ? ';' : ' ');
		}
		if (folded->two_counts) {
			pd_buf_add_weight(out, before);
			pd_buf_add_char(out, ' ');
		}
		pd_buf_add_weight(out, weight);
		pd_buf_add_char(out, '\n');
		pd_flush_if_full(out);
		weight = before = 0;
	}
	pd_flush(out);
}

void pd_folded_print(struct pd_folded *folded)
{
	for (size_t i = 0; i < folded->lines.count; i++)
		make_readable(folded, &folded->lines.items[i]);
	folded->text.len = 0;
	if (folded->lines.count) {
		qsort_r(folded->lines.items, folded->lines.count, sizeof(*folded->lines.items),
			compare_lines, folded->names.keys.items);
		print_lines(folded, &folded->text);
	}
	free(folded->lines.items);
	free(folded->before.items);
	pd_strings_release(&folded->names);
	pd_arena_release(&folded->arena);
	pd_buf_release(&folded->text);
}
