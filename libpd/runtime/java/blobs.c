#include "base/clock.h"
#include "runtime/java/vm.h"

/* Once the JVM has exited, compiled code is taken to have stayed so long after it was last seen. */
#define MAX_UNSEEN PD_SECOND

enum {
	FREE_SEGMENT = 0xff,
	MAX_HOPS = 4096,
	MAX_HEADER = 512,
	MAX_NAME = 64
};

/* Each segment's byte says how many to go back, and that of a block's first is 0. */
static uint64_t find_block(struct pd_java_vm *vm, const struct pd_java_heap *heap, uint64_t address)
{
	uint64_t segment = (address - heap->range.start) >> heap->segment_bits;
	uint8_t back;

	for (int hops = 0;
	     hops < MAX_HOPS && pd_java_read(vm, heap->segment_map + segment, &back, 1) &&
	     back != FREE_SEGMENT && back <= segment;
	     hops++, segment -= back)
		if (!back)
			return heap->range.start + (segment << heap->segment_bits);
	return 0;
}

static struct pd_str part(struct pd_str bytes, int64_t start, int64_t end)
{
	return start >= 0 && start <= end && (uint64_t)end <= bytes.len
		       ? (struct pd_str){ bytes.ptr + start, end - start }
		       : (struct pd_str){ 0 };
}

/* Up to Java 21 all of it is in the blob. */
static void find_tables(const struct pd_java_layout *at, struct pd_java_blob *blob,
			struct pd_str all)
{
	int64_t scopes = pd_java_field(all, at->scopes_begin, 8) - (int64_t)blob->address;
	int64_t places = pd_java_field(all, at->places_offset, 4);

	blob->entry = pd_java_field(all, at->entry, 8);
	for (size_t i = 0; i < PD_COUNT(blob->deopt_handlers); i++)
		blob->deopt_handlers[i] = pd_java_field(all, at->deopt_begin[i], 8);
	blob->metadata = part(all, pd_java_field(all, at->metadata_offset, 4), scopes);
	blob->scopes = part(all, scopes, places);
	blob->places = part(all, places, pd_java_field(all, at->dependencies_offset, 4));
}

static void read_tables(struct pd_java_vm *vm, struct pd_java_blob *blob, struct pd_str all)
{
	const struct pd_java_layout *at = &vm->layout;
	struct pd_str fixed = pd_java_copy(vm, pd_java_field(all, at->immutable_data, 8),
					   pd_java_field(all, at->immutable_size, 4));
	int64_t scopes = pd_java_field(all, at->scopes_offset, 4);
	int64_t relocations = pd_java_field(all, at->relocation_size, 4);

	blob->entry = blob->code_start + (uint16_t)pd_java_field(all, at->entry_offset, 2);
	for (size_t i = 0; i < PD_COUNT(blob->deopt_handlers); i++)
		blob->deopt_handlers[i] =
			blob->address + pd_java_field(all, at->deopt_offset[i], 4);
	blob->metadata = pd_java_copy(vm, pd_java_field(all, at->mutable_data, 8) + relocations,
				      pd_java_field(all, at->mutable_size, 4) - relocations);
	blob->scopes = part(fixed, scopes, (int64_t)fixed.len);
	blob->places = part(fixed, pd_java_field(all, at->places_offset, 4), scopes);
}

static bool read_compiled(struct pd_java_vm *vm, struct pd_java_blob *blob, struct pd_str all)
{
	const struct pd_java_layout *at = &vm->layout;

	if (at->version < 25)
		find_tables(at, blob, all);
	else
		read_tables(vm, blob, all);
	blob->original_pc_at = (int32_t)pd_java_field(all, at->original_pc, 4);
	blob->methods = pd_java_alloc(vm, blob->metadata.len);
	blob->loops = pd_java_alloc(vm, blob->places.len / at->place_size * sizeof(*blob->loops));
	blob->method = pd_java_method_at(vm, pd_java_field(all, at->method, 8));
	return blob->method;
}

static void classify(struct pd_java_blob *blob)
{
	if (pd_str_ends(blob->name, "nmethod"))
		blob->kind = PD_BLOB_COMPILED;
	else if (pd_str_is(blob->name, "Interpreter"))
		blob->kind = PD_BLOB_INTERPRETER;
	else if (pd_str_starts(blob->name, "I2C/C2I"))
		blob->kind = PD_BLOB_ADAPTER;
	else if (pd_str_starts(blob->name, "vtable") || pd_str_starts(blob->name, "InlineCache"))
		blob->kind = PD_BLOB_DISPATCH;
	else
		blob->kind = PD_BLOB_STUB;
}

static struct pd_java_blob *read_blob(struct pd_java_vm *vm, uint64_t block)
{
	const struct pd_java_layout *at = &vm->layout;
	uint64_t address = block + at->block_size;
	bool is_new = at->version >= 25;
	struct pd_java_blob *blob;
	int64_t start, end;
	struct pd_str all;

	if (!block || !pd_java_number(vm, block + at->block_used, 1) ||
	    !(all = pd_java_copy(vm, address, pd_java_number(vm, address + at->blob_size, 4))).len)
		return NULL;
	start = is_new ? pd_java_field(all, at->code_offset, 4)
		       : pd_java_field(all, at->code_begin, 8) - (int64_t)address;
	end = is_new ? pd_java_field(all, at->data_offset, 4)
		     : pd_java_field(all, at->code_end, 8) - (int64_t)address;
	blob = pd_java_alloc(vm, sizeof(*blob));
	*blob = (struct pd_java_blob){
		.address = address,
		.code_start = address + start,
		.frame_complete = address + start +
				  pd_java_field(all, at->blob_frame_complete, is_new ? 2 : 4),
		.name = pd_java_copy(vm, pd_java_field(all, at->blob_name, 8), MAX_NAME),
		.header = all,
		.code = part(all, start, end),
		.frame_bytes = 8 * pd_java_field(all, at->blob_frame_words, 4),
	};
	if (!blob->name.ptr || !blob->code.len)
		return NULL;
	blob->name = pd_str(blob->name.ptr);
	classify(blob);
	if (blob->kind == PD_BLOB_INTERPRETER)
		pd_java_read_codelets(vm, blob);
	return blob->kind != PD_BLOB_COMPILED || read_compiled(vm, blob, all) ? blob : NULL;
}

/* Each compilation has a number of its own, and a freed blob may keep its header. Stubs stay for
 * good. */
static bool is_still_there(struct pd_java_vm *vm, struct pd_java_blob *blob)
{
	const struct pd_java_layout *at = &vm->layout;
	char bytes[MAX_HEADER];
	struct pd_str block = { bytes, PD_MIN((size_t)(at->block_size + at->nmethod_size),
					      sizeof(bytes)) };
	struct pd_str now = part(block, at->block_size, (int64_t)block.len);
	uint64_t time;

	if (blob->kind != PD_BLOB_COMPILED || vm->time <= blob->seen_at)
		return true;
	time = pd_clock(CLOCK_MONOTONIC);
	if (!pd_java_read(vm, blob->address - at->block_size, bytes, block.len))
		return vm->is_gone && vm->time < blob->seen_at + MAX_UNSEEN;
	if (!pd_java_field(block, at->block_used, 1) ||
	    pd_java_field(now, at->compile_id, 4) !=
		    pd_java_field(blob->header, at->compile_id, 4) ||
	    pd_java_field(now, at->blob_name, 8) != pd_java_field(blob->header, at->blob_name, 8) ||
	    pd_java_field(now, at->blob_size, 4) != (int64_t)blob->header.len)
		return false;
	blob->seen_at = time;
	return true;
}

struct pd_java_blob *pd_java_blob_at(struct pd_java_vm *vm, uint64_t address)
{
	const struct pd_java_heap *heap = vm->heaps;
	struct pd_java_blob *blob, *old;

	while (heap < vm->heaps + vm->heap_count && !pd_range_holds(heap->range, address))
		heap++;
	if (heap == vm->heaps + vm->heap_count)
		return NULL;
	blob = old = pd_map_get(&vm->blobs, address >> heap->segment_bits);
	if (!blob || !is_still_there(vm, blob)) {
		uint64_t time = pd_clock(CLOCK_MONOTONIC);

		if (!(blob = read_blob(vm, find_block(vm, heap, address))))
			return NULL;
		blob->seen_at = time;
		/* Code that was in use a moment ago may be the code that was sampled. */
		blob->replaced_at = old && vm->time < old->seen_at + MAX_UNSEEN ? time : 0;
		pd_vec_push(&vm->all_blobs, blob);
		for (uint64_t segment = blob->code_start >> heap->segment_bits;
		     segment <= (blob->code_start + blob->code.len - 1) >> heap->segment_bits;
		     segment++)
			pd_map_put(&vm->blobs, segment, blob);
	}
	return vm->time >= blob->replaced_at && address - blob->code_start < blob->code.len ? blob
											    : NULL;
}

struct pd_instructions *pd_java_instructions(struct pd_java_vm *vm, const struct pd_java_blob *blob)
{
	pd_instructions_use(&vm->instructions, blob->code, blob->code_start);
	return &vm->instructions;
}
