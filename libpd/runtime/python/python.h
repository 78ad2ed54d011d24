/* CPython 3.9 to 3.14. layout.c knows the versions, frames.c reads a thread's chain of frames, and
 * merge.c cuts that chain among the native calls of the evaluator. */
#ifndef PD_RUNTIME_PYTHON_PYTHON_H
#define PD_RUNTIME_PYTHON_PYTHON_H

#include "runtime/binary.h"
#include "runtime/runtime.h"

extern const struct pd_runtime pd_python;

/* Offsets in CPython's structures, on a 64-bit machine. 0 where a version has no such field. */
struct pd_python_offsets {
	uint16_t interpreters;		    /* of _PyRuntime */
	uint16_t next_interpreter, threads; /* of an interpreter */
	struct {
		uint16_t frame; /* in 3.11 and 3.12 a _PyCFrame, which has the frame at `cframe` */
		uint16_t cframe, pthread, tid;
	} thread;
	struct {
		uint16_t previous, code, instruction, is_entry, owner, size;
	} frame;
	struct {
		uint16_t first_line, file, name, lines, first_traceable, instructions;
	} code;
	uint16_t ascii_text, other_text; /* of a string */
};

struct pd_python_layout {
	int minor;
	struct pd_python_offsets at;
	uint64_t runtime, code_type; /* addresses in the file */
	/* _PyEval_EvalFrameDefault, and the parts that the compiler has moved out of it. */
	struct pd_range evaluator[4];
};

/* A capture is a count of 32 bits, so many of these from the leaf, and strings. A string is a
 * length of 16 bits and UTF-8, and is given by its offset in the capture. */
struct pd_python_frame {
	uint16_t name, file; /* both 0 for a frame that is not shown */
	uint32_t line : 31;
	uint32_t is_entry : 1; /* the outermost of those that one call of the evaluator runs */
};

void *pd_python_examine(const struct pd_elf *file, struct pd_error *err);
bool pd_python_capture(const struct pd_interpreter *interpreter, struct pd_capture *capture);

/* The line of the instruction at a byte offset, from a code object's table; 0 if it has none. */
uint32_t pd_python_line(int minor, struct pd_str table, int32_t first_line, int64_t offset);

#endif
