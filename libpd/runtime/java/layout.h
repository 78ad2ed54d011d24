/* Where HotSpot keeps things, from the tables that it exports for debuggers. */
#ifndef PD_RUNTIME_JAVA_LAYOUT_H
#define PD_RUNTIME_JAVA_LAYOUT_H

#include "base/error.h"
#include "elf/file.h"

/* Each is an offset, a size, or the address of a static member; -1 if this version lacks it. */
struct pd_java_layout {
	int64_t version, heaps, call_stub_return, interpreter;
	int64_t array_length, array_items, heap_memory, heap_segment_map, heap_segment_bits;
	int64_t space_start, space_end, block_used, block_size;
	int64_t blob_name, blob_size, blob_frame_words, blob_frame_complete;
	int64_t method, compile_id, original_pc, places_offset, place_size, place_pc, place_scope;
	int64_t nmethod_size, const_method, const_method_size, constants, all_words, flags;
	int64_t code_size, name_index, pool_size, pool_length, pool_holder, class_name;
	int64_t pool_source_index, class_source_index, symbol_length, symbol_text;
	int64_t queue_buffer, queue_end, codelet_size, codelet_description;
	/* Up to 21, and since 25. */
	int64_t code_begin, code_end, entry, deopt_begin[2], scopes_begin, metadata_offset;
	int64_t dependencies_offset;
	int64_t code_offset, data_offset, entry_offset, deopt_offset[2], scopes_offset;
	int64_t mutable_data, mutable_size, relocation_size, immutable_data, immutable_size;
};

struct pd_java_vm;

/* For pd_runtime.examine. */
void *pd_java_examine(const struct pd_elf *file, struct pd_error *err);

/* Fill vm->layout, in which `version` then is the major version. Returns 1, 0 if the JVM has not
 * got so far, or -1. */
int pd_java_read_layout(struct pd_java_vm *vm, struct pd_error *err);

#endif
