/* V8, as in Node 18 to 24. Its frames are linked by frame pointers, and each holds its function.
 * frames.c follows those links, code.c finds what optimised code has inlined, functions.c and
 * strings.c give names and lines, and merge.c puts them in place of the native frames. */
#ifndef PD_RUNTIME_V8_V8_H
#define PD_RUNTIME_V8_V8_H

#include "runtime/binary.h"
#include "runtime/runtime.h"

extern const struct pd_runtime pd_v8;

struct pd_v8_layout {
	struct pd_range text, builtins; /* addresses in the file; the second is within the first */
	struct {
		int32_t function, last_function, shared, script, debug_info, scope, bytecode, code,
			code_header;
	} type;
	int32_t baseline_kind;
	struct {
		int32_t shared;			  /* of a function */
		int32_t scope, script, flags;	  /* of its shared part */
		int32_t scope_variables;	  /* in words, after the map */
		int32_t bytecode, bytecode_lines; /* of a bytecode array */
		int32_t code_flags, code_start, code_data, code_lines;
		int32_t literals, owner, inlinings; /* indexes in a code's data */
	} at;
	bool names_columns;	 /* its perf map does */
	bool has_code_in_header; /* V8 10 has no separate object for instructions */
};

struct pd_v8_head {
	uint16_t count;
	uint16_t owns_leaf; /* the sampled instruction is known to be the first frame's */
};

/* A capture is that head, so many of these from the leaf, and strings. A string is a length
 * of 16 bits and UTF-8. */
struct pd_v8_frame {
	uint64_t return_address; /* 0 for a function that is inlined in the next */
	uint16_t name, file;	 /* their offsets in the capture; 0 if it is not JavaScript's */
	uint32_t line;
};

static inline bool pd_v8_is_builtin(const struct pd_interpreter *interpreter, uint64_t address)
{
	const struct pd_v8_layout *layout = interpreter->layout;

	for (size_t i = 0; i < PD_COUNT(interpreter->copies) && interpreter->copies[i].size; i++)
		if (pd_range_holds(interpreter->copies[i], address))
			return true;
	return pd_range_holds(layout->builtins, address - interpreter->bias);
}

void *pd_v8_examine(const struct pd_elf *file, struct pd_error *err);
bool pd_v8_capture(const struct pd_interpreter *interpreter, struct pd_capture *capture);

#endif
