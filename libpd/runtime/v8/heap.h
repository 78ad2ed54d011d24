/* V8's heap, as one capture sees it. A pointer has its lowest bit set; any other word is a small
 * integer in its upper half. Objects move, so nothing is remembered by its address but a map's
 * type. */
#ifndef PD_RUNTIME_V8_HEAP_H
#define PD_RUNTIME_V8_HEAP_H

#include "runtime/v8/v8.h"

enum {
	PD_V8_OBJECT_BYTES = 72, /* enough for all that is needed of a function or a script */
	PD_V8_MAX_TEXT = 1024,
	PD_V8_MAX_INLINED = 20,
};

struct pd_v8_heap {
	const struct pd_v8_layout *layout;
	struct pd_capture *capture;
};

static inline bool pd_v8_is_pointer(uint64_t word)
{
	return word % 8 == 1 && word >> 16 && !(word >> 47);
}

static inline int32_t pd_v8_integer(uint64_t word)
{
	return (int32_t)(word >> 32);
}

static inline uint64_t pd_v8_field(const struct pd_v8_heap *heap, uint64_t object, int64_t offset)
{
	return pd_capture_word(heap->capture, object - 1 + offset);
}

/* A key for pd_capture_remember. Each thread has a heap of its own. */
enum pd_v8_memo {
	PD_V8_MEMO_TYPE,
	PD_V8_MEMO_FUNCTION,
	PD_V8_MEMO_LINE,
	PD_V8_MEMO_BYTECODE,
	PD_V8_MEMO_CODE,
	PD_V8_MEMO_SCRIPT,
};

uint64_t pd_v8_key(const struct pd_v8_heap *heap, enum pd_v8_memo kind, uint64_t a, uint64_t b);

/* The type of the objects that have this map, or of an object; -1 for what is none. Neither fails.
 * While the collector runs, *object may become the address that it has moved to. */
int pd_v8_map_type(const struct pd_v8_heap *heap, uint64_t map);
int pd_v8_type(const struct pd_v8_heap *heap, uint64_t *object);

/* The contents of a byte array, in memory of the capture's. */
struct pd_str pd_v8_bytes(const struct pd_v8_heap *heap, uint64_t array);

/* strings.c */

/* Write a string as UTF-8, if it is one, and give the end. It writes at most PD_V8_MAX_TEXT
 * bytes. */
char *pd_v8_put_string(const struct pd_v8_heap *heap, uint64_t string, char *out);

struct pd_v8_place {
	uint32_t line, column; /* from 1 */
};

/* Where in its script a character is. `id` is the script's own. */
struct pd_v8_place pd_v8_place(const struct pd_v8_heap *heap, uint64_t script, int32_t id,
			       int32_t position);

/* functions.c */

struct pd_v8_function {
	uint64_t key; /* the same for as long as its script lasts; 0 for one of V8's own */
	uint64_t script, scope;
	int32_t script_id, literal_id;
};

/* From the first bytes of a shared function and of its script. */
void pd_v8_function_from(const struct pd_v8_heap *heap, const char *shared, const char *script,
			 struct pd_v8_function *function);
/* Reads those itself. False if it is no such object. */
bool pd_v8_function_read(const struct pd_v8_heap *heap, uint64_t shared,
			 struct pd_v8_function *function);

/* What is remembered of a function: its first line, and its name "JS:NAME FILE:LINE:COLUMN". */
struct pd_v8_name {
	uint32_t line;
	uint16_t file_at, file_len;
	char text[2 * PD_V8_MAX_TEXT + 64];
};

/* Both give the length of the text, or 0: if it is forgotten, or cannot be read. */
size_t pd_v8_name_recall(const struct pd_v8_heap *heap, uint64_t key, struct pd_v8_name *name);
size_t pd_v8_name_read(const struct pd_v8_heap *heap, const struct pd_v8_function *function,
		       struct pd_v8_name *name);

/* code.c */

/* A function and its line, which is 0 where V8 has kept none. */
struct pd_v8_call {
	struct pd_v8_function function;
	uint32_t line;
};

uint32_t pd_v8_bytecode_line(const struct pd_v8_heap *heap, const struct pd_v8_function *function,
			     uint64_t bytecode, int32_t offset);

/* If an address is in compiled code of that function, whose frame may hold `bytecode`: what runs
 * there, from the innermost to the function itself. Gives how many, or 0. There is room for
 * PD_V8_MAX_INLINED. */
size_t pd_v8_calls_at(const struct pd_v8_heap *heap, const struct pd_v8_function *function,
		      uint64_t bytecode, uint64_t address, struct pd_v8_call *calls);

#endif
