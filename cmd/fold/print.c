#include <unistd.h>

#include "base/display.h"
#include "cli/output.h"
#include "cmd/fold/fold.h"

struct line {
	pd_weight weight;
	uint32_t *names; /* ids, root first */
	size_t depth;
};

struct printer {
	struct pd_strings names;
	uint32_t *name_by_frame;
	uint32_t prefix;       /* a name, or PD_NO_ID */
	bool keep_leaf_blanks; /* as stackcollapse-perf.pl does */
	struct pd_arena arena;
	struct pd_buf text;
};

static uint32_t name_frame(struct printer *printer, const struct pd_frame *frame,
			   const struct fold_style *style)
{
	struct pd_buf *text = &printer->text;

	text->len = 0;
	if (style->objects && frame->object.len && !frame->unnamed) {
		pd_add_folded_name(text, frame->object);
		pd_buf_add_char(text, '`');
	}
	pd_add_folded_name(text, frame->function);
	if (frame->source.len) {
		pd_buf_add_char(text, '`');
		pd_add_folded_name(text, frame->source);
	}
	if (!style->plain)
		pd_buf_add_text(text, pd_mark_text(frame->mark));
	return pd_strings_add(&printer->names, pd_buf_str(text));
}

/* Readers drop blanks at the ends of a stack, so the names there must have none. */
static uint32_t trim_name(struct printer *printer, uint32_t id, bool is_only_name)
{
	struct pd_str name = printer->names.keys.items[id], trimmed = pd_str_trim(name);

	if (!trimmed.len && is_only_name)
		trimmed = PD_STR("[unknown]");
	return pd_str_equal(trimmed, name) ? id : pd_strings_add(&printer->names, trimmed);
}

/* Keep a line from passing for a comment, or its start for a byte-order mark. */
static uint32_t guard_root(struct printer *printer, uint32_t id)
{
	struct pd_str name = printer->names.keys.items[id];

	if (!pd_str_starts(name, "#") && !pd_str_starts(name, "\xef\xbb\xbf"))
		return id;
	printer->text.len = 0;
	pd_buf_add_char(&printer->text, '_');
	pd_buf_add_str(&printer->text, name);
	return pd_strings_add(&printer->names, pd_buf_str(&printer->text));
}

static struct line make_line(struct printer *printer, const struct fold_sum *sum,
			     const struct pd_stack *stack)
{
	uint32_t *names = pd_arena_alloc(&printer->arena, (stack->depth + 2) * sizeof(*names));
	size_t depth = 0;

	if (printer->prefix != PD_NO_ID)
		names[depth++] = printer->prefix;
	if (sum->root != PD_NO_ID)
		names[depth++] = printer->name_by_frame[sum->root];
	for (size_t i = 0; i < stack->depth; i++)
		names[depth++] = printer->name_by_frame[stack->frames[i]];
	if (!depth)
		names[depth++] = pd_strings_add(&printer->names, PD_STR(""));
	if (!printer->keep_leaf_blanks || depth == 1)
		names[depth - 1] = trim_name(printer, names[depth - 1], depth == 1);
	names[0] = guard_root(printer, trim_name(printer, names[0], false));
	return (struct line){ sum->weight, names, depth };
}

/* The byte at an offset into one of a line's names, where ';' follows it; -1 at the line's end. */
static int byte_at(const struct line *line, size_t position, struct pd_str name, size_t offset)
{
	if (offset < name.len)
		return (unsigned char)name.ptr[offset];
	return position + 1 < line->depth ? ';' : -1;
}

/* The byte order of the lines' texts. */
static int compare_lines(const void *left, const void *right, void *context)
{
	const struct line *a = left, *b = right;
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

static void print_lines(const struct line *lines, size_t count, struct pd_str *names)
{
	bool terminal = isatty(STDOUT_FILENO);
	struct pd_buf out = { 0 };
	pd_weight weight = 0;

	for (const struct line *line = lines; line < lines + count; line++) {
		weight += line->weight;
		if (line + 1 < lines + count && !compare_lines(line, line + 1, names))
			continue;
		for (size_t i = 0; i < line->depth; i++) {
			if (terminal)
				pd_add_printable(&out, names[line->names[i]]);
			else
				pd_buf_add_str(&out, names[line->names[i]]);
			pd_buf_add_char(&out, i + 1 < line->depth ? ';' : ' ');
		}
		pd_buf_add_weight(&out, weight);
		pd_buf_add_char(&out, '\n');
		pd_flush_if_full(&out);
		weight = 0;
	}
	pd_flush(&out);
	pd_buf_release(&out);
}

void fold_print(const struct fold *fold)
{
	const struct pd_stacks *stacks = &fold->stacks;
	struct printer printer = { .prefix = PD_NO_ID, .keep_leaf_blanks = fold->from_script };
	struct line *lines = pd_alloc(fold->sums.count, sizeof(*lines));

	if (fold->style.prefix)
		printer.prefix = name_frame(
			&printer, &(struct pd_frame){ .function = pd_str(fold->style.prefix) },
			&fold->style);
	printer.name_by_frame = pd_alloc(stacks->frames.count, sizeof(*printer.name_by_frame));
	for (size_t i = 0; i < stacks->frames.count; i++)
		printer.name_by_frame[i] =
			name_frame(&printer, &stacks->frames.items[i], &fold->style);
	for (size_t i = 0; i < fold->sums.count; i++) {
		const struct fold_sum *sum = &fold->sums.items[i];

		lines[i] = make_line(&printer, sum, &stacks->stacks.items[sum->stack]);
	}
	qsort_r(lines, fold->sums.count, sizeof(*lines), compare_lines, printer.names.keys.items);
	print_lines(lines, fold->sums.count, printer.names.keys.items);

	free(lines);
	free(printer.name_by_frame);
	pd_strings_release(&printer.names);
	pd_arena_release(&printer.arena);
	pd_buf_release(&printer.text);
}
