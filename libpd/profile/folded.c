#include "profile/folded.h"

#include <unistd.h>

#include "base/display.h"
#include "cli/output.h"
#include "profile/tree.h"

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
	pd_vec_push(&folded->lines, (struct pd_folded_line){ weight, names, depth });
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

/* A token is a name with what follows it: twice its id, plus 1 for a semicolon or 0 for the end of
 * the stack. Lines are in byte order if their tokens are. */
static int compare_tokens(const void *left, const void *right, void *context)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct pd_str *names = context;
	struct pd_str name_a = names[a / 2], name_b = names[b / 2];
	size_t shared = PD_MIN(name_a.len, name_b.len);
	int next_a = shared < name_a.len ? (unsigned char)name_a.ptr[shared] : a % 2 ? ';' : -1;
	int next_b = shared < name_b.len ? (unsigned char)name_b.ptr[shared] : b % 2 ? ';' : -1;

	return memcmp(name_a.ptr, name_b.ptr, shared) ?: next_a - next_b;
}

/* Replace the lines' names with the ranks of their tokens, and sort the lines into the tree.
 * Returns the names by rank, for the caller to free. */
static struct pd_str *sort_lines(struct pd_folded *folded, struct pd_tree *tree)
{
	size_t count = 2 * folded->names.keys.count;
	uint32_t *tokens = pd_alloc(count, sizeof(*tokens)),
		 *ranks = pd_alloc(count, sizeof(*ranks));
	struct pd_str *names = pd_alloc(count, sizeof(*names));

	for (uint32_t i = 0; i < count; i++)
		tokens[i] = i;
	qsort_r(tokens, count, sizeof(*tokens), compare_tokens, folded->names.keys.items);
	for (uint32_t rank = 0; rank < count; rank++) {
		ranks[tokens[rank]] = rank;
		names[rank] = folded->names.keys.items[tokens[rank] / 2];
	}
	for (uint32_t id = 0; id < folded->lines.count; id++) {
		struct pd_folded_line *line = &folded->lines.items[id];

		for (size_t i = 0; i < line->depth; i++)
			line->names[i] = ranks[2 * line->names[i] + (i + 1 < line->depth)];
		pd_tree_add(tree, (struct pd_stack){ line->names, line->depth }, line->weight, id);
	}
	pd_tree_sort(tree);
	free(tokens);
	free(ranks);
	return names;
}

static bool are_equal(const struct pd_tree_path *a, const struct pd_tree_path *b)
{
	return a->depth == b->depth && !memcmp(a->frames, b->frames, a->depth * sizeof(*a->frames));
}

static void print_lines(struct pd_folded *folded, struct pd_buf *out)
{
	struct pd_tree tree = { .order = PD_BY_LABEL };
	struct pd_str *names = sort_lines(folded, &tree);
	size_t count = folded->lines.count;
	bool terminal = isatty(STDOUT_FILENO);
	pd_weight weight = 0, before = 0;

	for (size_t at = 0; at < count; at++) {
		const struct pd_tree_path *line = pd_tree_path_at(&tree, at);

		__builtin_prefetch(pd_tree_path_at(&tree, PD_MIN(at + 8, count - 1)));
		__builtin_prefetch(pd_tree_path_at(&tree, PD_MIN(at + 4, count - 1))->frames);
		weight += line->weight;
		before += folded->two_counts ? folded->before.items[line->id] : 0;
		if (at + 1 < count && are_equal(line, pd_tree_path_at(&tree, at + 1)))
			continue;
		for (size_t i = 0; i < line->depth; i++)
			__builtin_prefetch(names[line->frames[i]].ptr);
		for (size_t i = 0; i < line->depth; i++) {
			if (terminal)
				pd_add_printable(out, names[line->frames[i]]);
			else
				pd_buf_add_str(out, names[line->frames[i]]);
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
	pd_tree_release(&tree);
	free(names);
}

void pd_folded_print(struct pd_folded *folded)
{
	for (size_t i = 0; i < folded->lines.count; i++)
		make_readable(folded, &folded->lines.items[i]);
	folded->text.len = 0;
	if (folded->lines.count)
		print_lines(folded, &folded->text);
	free(folded->lines.items);
	free(folded->before.items);
	pd_strings_release(&folded->names);
	pd_arena_release(&folded->arena);
	pd_buf_release(&folded->text);
}
