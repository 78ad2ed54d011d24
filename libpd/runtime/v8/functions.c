/* A function is known by its script's id and its number in that script, which never change. Its
 * name is spelled as in V8's perf map. */
#include "base/digits.h"
#include "runtime/v8/heap.h"

enum {
	SCRIPT_NAME = 16,
	SCRIPT_ID = 64,
	SCOPE_LOCALS = 24,
	SCOPE_START = 32, /* where that has a fixed place */
	SCOPE_VARIABLES_WITHOUT_START = 3,
	MAX_LISTED_LOCALS = 75, /* the names of more are in a table */
	DEBUG_INFO_SCRIPT = 24,
	NAME_HEAD = offsetof(struct pd_v8_name, text),
};

void pd_v8_function_from(const struct pd_v8_heap *heap, const char *shared, const char *script,
			 struct pd_v8_function *function)
{
	const struct pd_v8_layout *layout = heap->layout;

	function->script = pd_load_u64(shared + layout->at.script, false);
	function->scope = pd_load_u64(shared + layout->at.scope, false);
	function->literal_id = (int32_t)pd_load_u32(shared + layout->at.flags + 4, false);
	function->script_id = pd_v8_integer(pd_load_u64(script + SCRIPT_ID, false));
	function->key =
		pd_v8_key(heap, PD_V8_MEMO_FUNCTION, function->script_id, function->literal_id);
}

bool pd_v8_function_read(const struct pd_v8_heap *heap, uint64_t shared,
			 struct pd_v8_function *function)
{
	const struct pd_v8_layout *layout = heap->layout;
	char shared_bytes[PD_V8_OBJECT_BYTES], script_bytes[PD_V8_OBJECT_BYTES];
	uint64_t script;

	*function = (struct pd_v8_function){ 0 };
	if (pd_v8_type(heap, &shared) != layout->type.shared)
		return false;
	pd_capture_read(heap->capture, shared - 1, shared_bytes, layout->at.flags + 8);
	script = pd_v8_field(heap, shared, layout->at.script);
	if (pd_v8_type(heap, &script) == layout->type.debug_info)
		script = pd_v8_field(heap, script, DEBUG_INFO_SCRIPT);
	if (pd_v8_type(heap, &script) != layout->type.script)
		return true;
	pd_capture_read(heap->capture, script - 1, script_bytes, sizeof(script_bytes));
	pd_v8_function_from(heap, shared_bytes, script_bytes, function);
	function->script = script;
	return true;
}

size_t pd_v8_name_recall(const struct pd_v8_heap *heap, uint64_t key, struct pd_v8_name *name)
{
	size_t len = 0;

	/* A long name is in several memos, of which the last is not full. */
	for (struct pd_str part = { .len = PD_CAPTURE_MEMO_BYTES };
	     part.len == PD_CAPTURE_MEMO_BYTES; len += part.len) {
		part = pd_capture_recall(heap->capture, key + len);
		if (!part.ptr || len + part.len > sizeof(*name))
			return 0;
		memcpy((char *)name + len, part.ptr, part.len);
	}
	return len - NAME_HEAD;
}

/* After its locals, a function's scope has its name, a slot's number, the name that was inferred
 * for it, and in older versions its start. The code at the top of a script has none of those. */
static char *put_own_name(const struct pd_v8_heap *heap, const struct pd_v8_function *function,
			  char *out, int32_t *start)
{
	int32_t variables = heap->layout->at.scope_variables;
	uint64_t scope = function->scope;
	int64_t locals, at;
	char *end;

	*start = 0;
	if (!function->literal_id)
		return out;
	if (pd_v8_type(heap, &scope) != heap->layout->type.scope) {
		heap->capture->failed = true;
		return out;
	}
	locals = pd_v8_integer(pd_v8_field(heap, scope, SCOPE_LOCALS));
	at = 8 * (1 + (int64_t)variables + (locals < MAX_LISTED_LOCALS ? locals : 1) + locals);
	*start = pd_v8_integer(pd_v8_field(
		heap, scope, variables == SCOPE_VARIABLES_WITHOUT_START ? at + 24 : SCOPE_START));
	end = pd_v8_put_string(heap, pd_v8_field(heap, scope, at), out);
	return end > out ? end : pd_v8_put_string(heap, pd_v8_field(heap, scope, at + 16), out);
}

size_t pd_v8_name_read(const struct pd_v8_heap *heap, const struct pd_v8_function *function,
		       struct pd_v8_name *name)
{
	struct pd_v8_place place;
	int32_t start;
	char *out = put_own_name(heap, function, mempcpy(name->text, "JS:", 3), &start);
	size_t size;

	*out++ = ' ';
	name->file_at = out - name->text;
	out = pd_v8_put_string(heap, pd_v8_field(heap, function->script, SCRIPT_NAME), out);
	name->file_len = out - name->text - name->file_at;
	place = pd_v8_place(heap, function->script, function->script_id, start);
	name->line = place.line;
	*out++ = ':';
	out = pd_put_decimal(out, place.line);
	if (heap->layout->names_columns) {
		*out++ = ':';
		out = pd_put_decimal(out, place.column);
	}
	size = out - (char *)name;
	for (size_t at = 0; at <= size; at += PD_CAPTURE_MEMO_BYTES)
		pd_capture_remember(heap->capture, function->key + at,
				    (struct pd_str){ (char *)name + at,
						     PD_MIN(size - at, PD_CAPTURE_MEMO_BYTES) });
	return heap->capture->failed ? 0 : size - NAME_HEAD;
}
