/* One running JVM, as far as it has been read. Its memory is untrusted. */
#ifndef PD_RUNTIME_JAVA_VM_H
#define PD_RUNTIME_JAVA_VM_H

#include "runtime/java/java.h"
#include "runtime/java/layout.h"
#include "unwind/paths.h"
#include "unwind/walk.h"

enum {
	PD_JAVA_MAX_HEAPS = 8,
	PD_JAVA_MAX_INLINED = 64
};

struct pd_java_method {
	struct pd_str name, file, lines;
	uint64_t code; /* the address of its bytecode; a native method has none */
	uint32_t code_size;
	uint64_t read_at;
	const struct pd_image *image; /* NULL until a frame needs it */
};

/* A place in a method. The index of its bytecode is -1 if that is not known. */
struct pd_java_scope {
	struct pd_java_method *method;
	int32_t index;
};

/* The methods that one frame holds, the outermost first. */
struct pd_java_scopes {
	size_t count;
	struct pd_java_scope all[PD_JAVA_MAX_INLINED];
};

/* A piece of the code cache. */
struct pd_java_blob {
	enum {
		PD_BLOB_COMPILED,
		PD_BLOB_INTERPRETER,
		PD_BLOB_ADAPTER,  /* between the interpreter's calling convention and the compilers'
				   */
		PD_BLOB_DISPATCH, /* it only jumps on */
		PD_BLOB_STUB
	} kind;
	uint64_t address, code_start, frame_complete;
	struct pd_str name, header, code;
	int64_t frame_bytes;
	/* It was there from the first time to the second. Code that was here before it was last
	 * seen at some time before the first; 0 if there was none. */
	uint64_t replaced_at, seen_at;
	struct pd_map leaf_rules; /* by address */

	/* Of compiled code. */
	struct pd_java_method *method;
	uint64_t entry, deopt_handlers[2];
	int32_t original_pc_at;
	struct pd_str places, scopes, metadata;
	struct pd_java_method **methods; /* by index in the metadata; filled as needed */
	struct pd_range *loops;		 /* by place; likewise */
};

/* A piece of the interpreter. */
struct pd_java_codelet {
	uint64_t start, end;
	uint64_t frame_start; /* in a method's entry: where the frame pointer has been set; or 0 */
	bool is_entry, may_leave;
};

struct pd_java_step {
	uint64_t pc, original_pc; /* they differ in a frame that is being deoptimised */
	bool is_return;
	struct pd_java_scope interpreted;
};

struct pd_java_vm {
	const struct pd_interpreter *interpreter;
	pid_t pid, tid;
	uint64_t time; /* of the sample */
	bool is_gone;
	bool has_compiled, keeps_frame_pointers; /* as compiled code has shown */

	bool has_layout, is_unknown;
	struct pd_java_layout layout;
	size_t heap_count;
	struct pd_java_heap {
		struct pd_range range;
		uint64_t segment_map;
		unsigned segment_bits;
	} heaps[PD_JAVA_MAX_HEAPS];
	uint64_t call_stub_return;
	PD_VEC(struct pd_java_codelet) codelets;

	/* All that is kept is in the arena, and is forgotten together. */
	struct pd_arena arena;
	size_t bytes;
	struct pd_map blobs, methods; /* by the address of each segment; by address */
	PD_VEC(struct pd_java_blob *) all_blobs;
	struct pd_instructions instructions;

	PD_VEC(struct pd_java_step) steps; /* of the sample, from the leaf */
};

/* vm.c */

struct pd_java_vm *pd_java_open(const struct pd_interpreter *interpreter);
void pd_java_close(struct pd_java_vm *vm);
/* Before each sample. Returns 0, also while the JVM is still starting, or once -1 if its version
 * cannot be read. */
int pd_java_begin(struct pd_java_vm *vm, const struct pd_perf_sample *sample, struct pd_error *err);

bool pd_java_read(struct pd_java_vm *vm, uint64_t address, void *to, size_t len);
/* A number of up to 8 bytes; 0 if it cannot be read. */
uint64_t pd_java_number(struct pd_java_vm *vm, uint64_t address, size_t len);
/* Memory in the arena: zeroed, or a copy that is a null ptr if it cannot be read. */
void *pd_java_alloc(struct pd_java_vm *vm, size_t size);
struct pd_str pd_java_copy(struct pd_java_vm *vm, uint64_t address, size_t len);
/* A field of what was copied, with its sign; 0 if it lies outside. */
int64_t pd_java_field(struct pd_str bytes, int64_t offset, size_t len);
/* Take one of HotSpot's compressed numbers; 0 at the end. */
uint32_t pd_java_take_number(const struct pd_java_vm *vm, struct pd_str *bytes);

/* methods.c */

/* NULL if there is no method at that address. */
struct pd_java_method *pd_java_method_at(struct pd_java_vm *vm, uint64_t address);
/* 0 if it is not known. */
uint32_t pd_java_line(const struct pd_java_vm *vm, struct pd_java_scope scope);

/* blobs.c */

/* The one that held an address at the time of the sample; NULL if that cannot be known. */
struct pd_java_blob *pd_java_blob_at(struct pd_java_vm *vm, uint64_t address);
/* A reader of its instructions, until the next call. */
struct pd_instructions *pd_java_instructions(struct pd_java_vm *vm,
					     const struct pd_java_blob *blob);

/* scopes.c */

/* Whether the compiler has described exactly this address. */
bool pd_java_has_place(const struct pd_java_vm *vm, const struct pd_java_blob *blob, uint64_t pc);
void pd_java_find_scopes(struct pd_java_vm *vm, struct pd_java_blob *blob, uint64_t pc,
			 struct pd_java_scopes *scopes);

/* steps.c; the context is the vm */

bool pd_java_step(void *context, struct pd_walk *walk, struct pd_level *caller);
enum pd_frame_pointer pd_java_frame_pointer(void *context, const struct pd_level *level);
/* Whether a call in generated code can return there. */
bool pd_java_is_return(struct pd_java_vm *vm, uint64_t pc);

/* pushes.c, for a place in the body of compiled code */

/* A quick test; false only if the stack pointer is where the frame's size says. */
bool pd_java_may_have_pushed(const struct pd_java_blob *blob, const struct pd_level *here);
/* Mend the rule of the whole frame. */
void pd_java_allow_for_pushes(const struct pd_place *place, struct pd_rule *rule);

/* interpreter.c */

void pd_java_read_codelets(struct pd_java_vm *vm, const struct pd_java_blob *interpreter);
/* Sets the scope if it is sure of it, even where it finds no caller. */
bool pd_java_step_interpreted(struct pd_java_vm *vm, struct pd_walk *walk, struct pd_level *caller,
			      struct pd_java_scope *scope);

#endif
