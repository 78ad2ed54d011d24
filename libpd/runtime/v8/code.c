/* Bytecode and optimised code have tables from their offsets to positions in the source. A position
 * may be in a function that was inlined, and the code's data then tells which, and from where. */
#include "runtime/v8/heap.h"

enum {
	MAX_CODE_SIZE = 512 << 10,
	HEADER_CODE = 8,
	KIND_MASK = 15,
	ARRAY_DATA = 16,
	WRAPPED = 8,
	INLINING_BYTES = 16, /* a position, and the index of a literal */
	FIRST_OTHER_TYPE = 128,
	ODDBALL_TYPE = 131,
};

static int32_t script_offset(uint64_t position)
{
	return position & 1 ? -1 : (int32_t)(position >> 1 & 0x3fffffff) - 1;
}

/* From 1; 0 if it is in the code's own function. */
static uint32_t inlining_of(uint64_t position)
{
	return position >> 31 & 0xffff;
}

static int64_t take_number(struct pd_str *table)
{
	uint64_t value = 0;

	for (unsigned shift = 0; table->len && shift < 64; shift += 7) {
		uint8_t byte = *table->ptr++;

		table->len--;
		value |= (uint64_t)(byte & 127) << shift;
		if (byte < 128)
			break;
	}
	return (int64_t)(value >> 1 ^ -(value & 1));
}

/* Pairs of steps, in the code and in the source. The first is negative for an expression. */
static uint64_t position_at(struct pd_str table, int64_t offset)
{
	uint64_t position = 0;

	for (uint64_t left = offset + 1; table.len; position += take_number(&table)) {
		int64_t step = take_number(&table);

		step = step < 0 ? -(step + 1) : step;
		if ((uint64_t)step > left)
			break;
		left -= step;
	}
	return position;
}

static uint32_t line_at(const struct pd_v8_heap *heap, const struct pd_v8_function *function,
			uint64_t position)
{
	int32_t offset = script_offset(position);
	uint64_t key = pd_v8_key(heap, PD_V8_MEMO_LINE, function->script_id, offset);
	struct pd_str known = pd_capture_recall(heap->capture, key);
	uint32_t line;

	if (offset < 0 || !function->key)
		return 0;
	if (known.len == sizeof(line))
		return pd_load_u32(known.ptr, false);
	line = pd_v8_place(heap, function->script, function->script_id, offset).line;
	pd_capture_remember(heap->capture, key, PD_BYTES(line));
	return line;
}

/* Until V8 needs a table, an oddball such as `undefined` stands in. */
static struct pd_str table_in(const struct pd_v8_heap *heap, uint64_t object, int32_t field)
{
	uint64_t table = pd_v8_field(heap, object, field);
	int type = pd_v8_type(heap, &table);

	return type < FIRST_OTHER_TYPE || type == ODDBALL_TYPE ? PD_STR("")
							       : pd_v8_bytes(heap, table);
}

uint32_t pd_v8_bytecode_line(const struct pd_v8_heap *heap, const struct pd_v8_function *function,
			     uint64_t bytecode, int32_t offset)
{
	uint64_t key = pd_v8_key(heap, PD_V8_MEMO_BYTECODE, function->key, offset);
	struct pd_str known = pd_capture_recall(heap->capture, key);
	const struct pd_v8_layout *layout = heap->layout;
	uint32_t line = 0;

	if (known.len == sizeof(line))
		return pd_load_u32(known.ptr, false);
	if (pd_v8_type(heap, &bytecode) == layout->type.bytecode)
		line = line_at(heap, function,
			       position_at(table_in(heap, bytecode, layout->at.bytecode_lines),
					   PD_MAX((int64_t)offset + 1 - layout->at.bytecode, -1)));
	pd_capture_remember(heap->capture, key, PD_BYTES(line));
	return line;
}

/* Instructions follow a header, which starts with the only map among them. */
static uint64_t header_before(const struct pd_v8_heap *heap, uint64_t address)
{
	uint64_t page[PD_CAPTURE_PAGE / 8], start = address / PD_CAPTURE_PAGE * PD_CAPTURE_PAGE;
	size_t count = (address - start) / 8;

	for (; address - start < MAX_CODE_SIZE &&
	       pd_capture_try(heap->capture, start, page, sizeof(page));
	     start -= PD_CAPTURE_PAGE, count = PD_COUNT(page))
		while (count--)
			if (pd_v8_map_type(heap, page[count]) == heap->layout->type.code_header)
				return start + 8 * count + 1;
	return 0;
}

/* It may be weak, or in a wrapper. */
static bool read_element(const struct pd_v8_heap *heap, uint64_t array, int64_t index,
			 struct pd_v8_function *function)
{
	uint64_t element = pd_v8_field(heap, array, ARRAY_DATA + 8 * index) & ~UINT64_C(2);

	return pd_v8_function_read(heap, element, function) ||
	       (pd_v8_is_pointer(element) &&
		pd_v8_function_read(heap, pd_v8_field(heap, element, WRAPPED), function));
}

size_t pd_v8_calls_at(const struct pd_v8_heap *heap, const struct pd_v8_function *function,
		      uint64_t bytecode, uint64_t address, struct pd_v8_call *calls)
{
	const struct pd_v8_layout *layout = heap->layout;
	uint64_t header = header_before(heap, address), code, start, data, position;
	struct pd_str inlinings = PD_STR("");
	size_t count = 0;
	int32_t kind;

	code = !header || layout->has_code_in_header ? header
						     : pd_v8_field(heap, header, HEADER_CODE);
	if (pd_v8_type(heap, &code) != layout->type.code)
		return 0;
	kind = (int32_t)(pd_v8_field(heap, code, layout->at.code_flags) & KIND_MASK);
	*calls = (struct pd_v8_call){ *function, 0 };
	if (kind <= layout->baseline_kind)
		return kind == layout->baseline_kind &&
		       pd_v8_field(heap, code, layout->at.code_data) == bytecode;
	start = layout->has_code_in_header ? code - 1 + layout->at.code_start
					   : pd_v8_field(heap, code, layout->at.code_start);
	data = pd_v8_field(heap, code, layout->at.code_data);
	if (address - start >= MAX_CODE_SIZE || pd_v8_type(heap, &data) < 0 ||
	    !read_element(heap, data, layout->at.owner, &calls->function) ||
	    calls->function.key != function->key)
		return 0;
	position = position_at(table_in(heap, code, layout->at.code_lines),
			       (int64_t)(address - start));
	if (inlining_of(position))
		inlinings = table_in(heap, data, ARRAY_DATA + 8 * layout->at.inlinings);
	for (; inlining_of(position); count++) {
		const char *inlining =
			inlinings.ptr + (size_t)INLINING_BYTES * (inlining_of(position) - 1);
		int32_t literal;

		if (count + 1 == PD_V8_MAX_INLINED ||
		    inlining_of(position) > inlinings.len / INLINING_BYTES)
			return 0;
		literal = (int32_t)pd_load_u32(inlining + 8, false);
		calls[count].function = *function;
		if (literal >= 0 &&
		    !read_element(heap,
				  pd_v8_field(heap, data, ARRAY_DATA + 8 * layout->at.literals),
				  literal, &calls[count].function))
			return 0;
		calls[count].line = line_at(heap, &calls[count].function, position);
		position = pd_load_u64(inlining, false);
	}
	calls[count] = (struct pd_v8_call){ *function, line_at(heap, function, position) };
	return count + 1;
}
