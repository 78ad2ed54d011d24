/* The tables that all threads of a Firefox Profiler file share. */
#include "base/display.h"
#include "cli/output.h"
#include "cmd/export/formats.h"
#include "profile/tree.h"

enum {
	CATEGORY_OTHER,
	CATEGORY_USER,
	CATEGORY_KERNEL,
	CATEGORY_JIT
};

/* A table is an object of equally long arrays. PD_NO_ID stands for null. */
struct column {
	uint32_t *items;
	size_t count, capacity;
};

struct tables {
	const struct pd_profile *profile;
	struct pd_buf *out;
	struct pd_strings strings, resources, sources;
	struct column frame_function, frame_category, frame_line, frame_inlined;
	struct column function_name, function_resource, function_source;
	struct column resource_name, source_name;
	struct column stack_frame, stack_prefix;
};

void firefox_add_categories(struct pd_buf *out)
{
	static const char *const categories[][2] = { [CATEGORY_OTHER] = { "Other", "grey" },
						     [CATEGORY_USER] = { "User", "yellow" },
						     [CATEGORY_KERNEL] = { "Kernel", "orange" },
						     [CATEGORY_JIT] = { "JIT", "green" } };

	for (size_t i = 0; i < PD_COUNT(categories); i++)
		pd_buf_printf(out,
			      "%s{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\"]}",
			      i ? "," : "\"categories\":[", categories[i][0], categories[i][1]);
	pd_buf_add_char(out, ']');
}

/* The row of a table that has only names. */
static uint32_t named_row(struct tables *tables, struct pd_strings *rows, struct column *names,
			  struct pd_str name)
{
	uint32_t row = pd_strings_add(rows, name);

	if (row == names->count)
		pd_vec_push(names, pd_strings_add(&tables->strings, name));
	return row;
}

static void collect_frame(struct tables *tables, const struct pd_frame *frame, uint32_t function)
{
	uint32_t source = PD_NO_ID;
	uint64_t line;
	struct pd_str file = pd_frame_file(frame, &line);

	if (file.len)
		source = named_row(tables, &tables->sources, &tables->source_name, file);
	if (function == tables->function_name.count) {
		pd_vec_push(&tables->function_name,
			    pd_strings_add(&tables->strings, frame->function));
		pd_vec_push(&tables->function_resource,
			    named_row(tables, &tables->resources, &tables->resource_name,
				      frame->object));
		pd_vec_push(&tables->function_source, source);
	}
	/* A function has one file here, so a line in another would point at the wrong text. */
	if (source != *pd_vec_at(&tables->function_source, function))
		line = 0;
	pd_vec_push(&tables->frame_function, function);
	pd_vec_push(&tables->frame_line, line ? (uint32_t)line : PD_NO_ID);
	pd_vec_push(&tables->frame_inlined, frame->mark == PD_MARK_INLINED);
	/* A frame with no category takes its caller's. */
	pd_vec_push(&tables->frame_category, frame->mark == PD_MARK_KERNEL    ? CATEGORY_KERNEL
					     : frame->mark == PD_MARK_JIT     ? CATEGORY_JIT
					     : frame->mark == PD_MARK_INLINED ? PD_NO_ID
									      : CATEGORY_USER);
}

/* The stack table is the call tree, with each node after its parent. */
static uint32_t *collect_stacks(struct tables *tables)
{
	const struct pd_stacks *stacks = &tables->profile->stacks;
	uint32_t *row_by_stack = pd_alloc(stacks->stacks.count, sizeof(*row_by_stack));
	struct pd_tree_nodes waiting = { 0 };
	struct column row_by_depth = { 0 };
	struct pd_tree tree = { 0 };

	for (uint32_t id = 0; id < stacks->stacks.count; id++)
		pd_tree_add(&tree, stacks->stacks.items[id], 0, id);
	pd_vec_push(&row_by_depth, PD_NO_ID);
	pd_tree_children(&tree, pd_tree_root(&tree), &waiting);
	while (waiting.count) {
		struct pd_tree_node node = waiting.items[--waiting.count];
		uint32_t row = (uint32_t)tables->stack_frame.count;

		pd_vec_push(&tables->stack_frame, node.label);
		pd_vec_push(&tables->stack_prefix, row_by_depth.items[node.depth - 1]);
		*pd_vec_at(&row_by_depth, node.depth) = row;
		for (uint32_t i = node.first; i < node.end; i++)
			if (pd_tree_path_at(&tree, i)->depth == node.depth)
				row_by_stack[pd_tree_path_at(&tree, i)->id] = row;
		pd_tree_children(&tree, node, &waiting);
	}
	free(waiting.items);
	free(row_by_depth.items);
	pd_tree_release(&tree);
	return row_by_stack;
}

static void begin_table(struct tables *tables, const char *name, size_t rows)
{
	pd_buf_printf(tables->out, "\n\"%s\":{\"length\":%zu", name, rows);
}

/* This also releases the column. */
static void add_column(struct tables *tables, const char *name, struct column column)
{
	pd_buf_printf(tables->out, ",\"%s\":[", name);
	for (size_t i = 0; i < column.count; i++) {
		if (i)
			pd_buf_add_char(tables->out, ',');
		if (column.items[i] == PD_NO_ID)
			pd_buf_add_text(tables->out, "null");
		else
			pd_buf_add_u64(tables->out, column.items[i]);
		pd_flush_if_full(tables->out);
	}
	pd_buf_add_char(tables->out, ']');
	free(column.items);
}

static void add_constant(struct tables *tables, const char *name, const char *value, size_t rows)
{
	pd_buf_printf(tables->out, ",\"%s\":[", name);
	for (size_t i = 0; i < rows; i++) {
		pd_buf_add_text(tables->out, i ? "," : "");
		pd_buf_add_text(tables->out, value);
		pd_flush_if_full(tables->out);
	}
	pd_buf_add_char(tables->out, ']');
}

static void add_frame_table(struct tables *tables)
{
	size_t rows = tables->frame_function.count;

	begin_table(tables, "frameTable", rows);
	add_column(tables, "func", tables->frame_function);
	add_column(tables, "category", tables->frame_category);
	add_column(tables, "line", tables->frame_line);
	add_column(tables, "inlineDepth", tables->frame_inlined);
	add_constant(tables, "subcategory", "0", rows);
	add_constant(tables, "address", "-1", rows);
	add_constant(tables, "nativeSymbol", "null", rows);
	add_constant(tables, "innerWindowID", "null", rows);
	add_constant(tables, "column", "null", rows);
	pd_buf_add_text(tables->out, "},");
}

static void add_function_table(struct tables *tables)
{
	size_t rows = tables->function_name.count;

	begin_table(tables, "funcTable", rows);
	add_column(tables, "name", tables->function_name);
	add_column(tables, "resource", tables->function_resource);
	add_column(tables, "source", tables->function_source);
	add_constant(tables, "isJS", "false", rows);
	add_constant(tables, "relevantForJS", "false", rows);
	add_constant(tables, "lineNumber", "null", rows);
	add_constant(tables, "columnNumber", "null", rows);
	pd_buf_add_text(tables->out, "},");
}

static void add_file_tables(struct tables *tables)
{
	size_t rows = tables->resource_name.count;

	begin_table(tables, "resourceTable", rows);
	add_column(tables, "name", tables->resource_name);
	/* The type "unknown", because a library would be symbolized again. */
	add_constant(tables, "type", "0", rows);
	add_constant(tables, "lib", "null", rows);
	add_constant(tables, "host", "null", rows);
	pd_buf_add_text(tables->out, "},");

	begin_table(tables, "sources", tables->source_name.count);
	add_column(tables, "filename", tables->source_name);
	add_constant(tables, "id", "null", tables->source_name.count);
	pd_buf_add_text(tables->out, "},\n\"nativeSymbols\":{\"length\":0,\"libIndex\":[],"
				     "\"address\":[],\"name\":[],\"functionSize\":[]},");
}

uint32_t *firefox_add_shared(struct pd_buf *out, const struct pd_profile *profile)
{
	struct tables tables = { .profile = profile, .out = out };
	uint32_t *row_by_stack = collect_stacks(&tables);

	for (size_t id = 0; id < profile->stacks.frames.count; id++)
		collect_frame(&tables, &profile->stacks.frames.items[id],
			      profile->function_by_frame.items[id]);
	pd_buf_add_text(out, "\"shared\":{");
	begin_table(&tables, "stackTable", tables.stack_frame.count);
	add_column(&tables, "frame", tables.stack_frame);
	add_column(&tables, "prefix", tables.stack_prefix);
	pd_buf_add_text(out, "},");
	add_frame_table(&tables);
	add_function_table(&tables);
	add_file_tables(&tables);
	pd_buf_add_text(out, "\n\"stringArray\":[");
	for (size_t i = 0; i < tables.strings.keys.count; i++) {
		pd_buf_add_text(out, i ? "," : "");
		pd_add_json(out, tables.strings.keys.items[i]);
		pd_flush_if_full(out);
	}
	pd_buf_add_text(out, "]}");

	pd_strings_release(&tables.strings);
	pd_strings_release(&tables.resources);
	pd_strings_release(&tables.sources);
	return row_by_stack;
}
