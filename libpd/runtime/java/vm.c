#include "runtime/java/vm.h"

enum {
	MAX_KEPT_BYTES = 32 << 20,
	MAX_COPY = 8 << 20
};

struct pd_java_vm *pd_java_open(const struct pd_interpreter *interpreter)
{
	struct pd_java_vm *vm = pd_alloc(1, sizeof(*vm));

	vm->interpreter = interpreter;
	return vm;
}

static void forget(struct pd_java_vm *vm)
{
	for (size_t i = 0; i < vm->all_blobs.count; i++)
		pd_map_release(&vm->all_blobs.items[i]->leaf_rules, NULL);
	vm->all_blobs.count = vm->bytes = 0;
	pd_map_release(&vm->blobs, NULL);
	pd_map_release(&vm->methods, NULL);
	pd_arena_release(&vm->arena);
}

void pd_java_close(struct pd_java_vm *vm)
{
	forget(vm);
	pd_instructions_release(&vm->instructions);
	free(vm->all_blobs.items);
	free(vm->codelets.items);
	free(vm->steps.items);
	free(vm);
}

/* A thread that has ended leaves its process readable through the first. */
bool pd_java_read(struct pd_java_vm *vm, uint64_t address, void *to, size_t len)
{
	struct iovec here = { to, len }, there = { (void *)(uintptr_t)address, len };
	ssize_t got;

	if (vm->is_gone)
		return false;
	while ((got = process_vm_readv(vm->tid, &here, 1, &there, 1, 0)) < 0 && errno == ESRCH &&
	       vm->tid != vm->pid)
		vm->tid = vm->pid;
	vm->is_gone = got < 0 && errno == ESRCH;
	return got == (ssize_t)len;
}

uint64_t pd_java_number(struct pd_java_vm *vm, uint64_t address, size_t len)
{
	uint64_t number = 0;

	return pd_java_read(vm, address, &number, len) ? number : 0;
}

void *pd_java_alloc(struct pd_java_vm *vm, size_t size)
{
	vm->bytes += size;
	return memset(pd_arena_alloc(&vm->arena, size + 1), 0, size + 1);
}

struct pd_str pd_java_copy(struct pd_java_vm *vm, uint64_t address, size_t len)
{
	char *copy = len <= MAX_COPY && vm->bytes <= 2 * (size_t)MAX_KEPT_BYTES
			     ? pd_java_alloc(vm, len)
			     : NULL;

	return copy && (!len || pd_java_read(vm, address, copy, len)) ? (struct pd_str){ copy, len }
								      : (struct pd_str){ 0 };
}

int64_t pd_java_field(struct pd_str bytes, int64_t offset, size_t len)
{
	uint64_t value = 0;

	if (offset < 0 || (uint64_t)offset + len > bytes.len)
		return 0;
	memcpy(&value, bytes.ptr + offset, len);
	return (int64_t)(value << (64 - 8 * len)) >> (64 - 8 * len);
}

/* Each byte from 192 up is followed by another. Since Java 20 no byte is 0. */
uint32_t pd_java_take_number(const struct pd_java_vm *vm, struct pd_str *bytes)
{
	uint32_t number = 0;

	for (int i = 0; i < 5 && bytes->len; i++) {
		uint8_t byte = *bytes->ptr++;

		bytes->len--;
		number += (uint32_t)(byte - (vm->layout.version >= 20)) << 6 * i;
		if (byte < 192)
			break;
	}
	return number;
}

/* The call stub is the first code that runs, so the heaps are there once it is. */
static void find_heaps(struct pd_java_vm *vm)
{
	const struct pd_java_layout *at = &vm->layout;
	uint64_t array = pd_java_number(vm, at->heaps, 8);
	uint64_t count = pd_java_number(vm, array + at->array_length, 4);
	uint64_t items = pd_java_number(vm, array + at->array_items, 8);

	vm->call_stub_return = pd_java_number(vm, at->call_stub_return, 8);
	vm->heap_count = vm->call_stub_return ? PD_MIN(count, (uint64_t)PD_JAVA_MAX_HEAPS) : 0;
	for (size_t i = 0; i < vm->heap_count; i++) {
		uint64_t heap = pd_java_number(vm, items + 8 * i, 8);
		uint64_t start = pd_java_number(vm, heap + at->heap_memory + at->space_start, 8);
		uint64_t end = pd_java_number(vm, heap + at->heap_memory + at->space_end, 8);
		uint64_t bits = pd_java_number(vm, heap + at->heap_segment_bits, 4);

		vm->heaps[i] = (struct pd_java_heap){
			{ start, bits >= 4 && bits < 16 ? end - start : 0 },
			pd_java_number(vm, heap + at->heap_segment_map + at->space_start, 8),
			bits
		};
	}
}

int pd_java_begin(struct pd_java_vm *vm, const struct pd_perf_sample *sample, struct pd_error *err)
{
	int found;

	vm->pid = sample->pid;
	vm->tid = sample->tid;
	vm->time = sample->time;
	vm->is_gone = false;
	vm->steps.count = 0;
	if (vm->bytes > MAX_KEPT_BYTES)
		forget(vm);
	if (!vm->has_layout && !vm->is_unknown) {
		found = pd_java_read_layout(vm, err);
		vm->has_layout = found > 0;
		vm->is_unknown = found < 0;
		if (found < 0)
			return -1;
	}
	if (vm->has_layout && !vm->heap_count)
		find_heaps(vm);
	return 0;
}
