#include "base/clock.h"
#include "runtime/java/vm.h"

/* The memory of an unloaded class is used again, so what was read is believed only so long. */
#define MAX_AGE (5 * PD_SECOND)

enum {
	MAX_NAME = 1024,
	MAX_LINE_BYTES = 16 << 10,
	HEADER_BYTES = 96,
	HAS_LINES = 1,
	LONG_LINE_ENTRY = 0xff
};

/* A symbol is short, so its start is read with its length. */
static bool add_symbol(struct pd_java_vm *vm, uint64_t address, struct pd_buf *out)
{
	size_t len = pd_java_number(vm, address + vm->layout.symbol_length, 2);

	if (!len || len > MAX_NAME ||
	    !pd_java_read(vm, address + vm->layout.symbol_text, pd_buf_room(out, len), len))
		return false;
	out->len += len;
	return true;
}

/* An entry's low bit may be a tag. */
static bool add_constant(struct pd_java_vm *vm, uint64_t pool, struct pd_str header, uint16_t index,
			 struct pd_buf *out)
{
	return index && index < pd_java_field(header, vm->layout.pool_length, 4) &&
	       add_symbol(vm,
			  pd_java_number(vm, pool + vm->layout.pool_size + 8 * index, 8) &
				  ~UINT64_C(1),
			  out);
}

/* A hidden class, such as a lambda's, ends in its address, which differs from run to run. */
static void tidy_class_name(struct pd_buf *name)
{
	const char *address =
		memmem(name->ptr, name->len, "+0x", 3) ?: memmem(name->ptr, name->len, "/0x", 3);
	const char *lambda = memmem(name->ptr, name->len, "$$Lambda", 8);

	if (lambda || address)
		name->len = (lambda ? lambda + 8 : address) - name->ptr;
	for (size_t i = 0; i < name->len; i++)
		if (name->ptr[i] == '/')
			name->ptr[i] = '.';
}

static struct pd_str keep(struct pd_java_vm *vm, const struct pd_buf *text)
{
	return (struct pd_str){
		memcpy(pd_java_alloc(vm, text->len), pd_buf_str(text).ptr, text->len), text->len
	};
}

static bool read_names(struct pd_java_vm *vm, struct pd_str header, struct pd_buf *name,
		       struct pd_buf *file)
{
	const struct pd_java_layout *at = &vm->layout;
	uint64_t pool = pd_java_field(header, at->constants, 8), class;
	char bytes[HEADER_BYTES];
	struct pd_str constants = { bytes, PD_MIN((size_t)at->pool_size, sizeof(bytes)) };

	if (!pd_java_read(vm, pool, bytes, constants.len))
		return false;
	class = pd_java_field(constants, at->pool_holder, 8);
	if (!add_symbol(vm, pd_java_number(vm, class + at->class_name, 8), name))
		return false;
	tidy_class_name(name);
	pd_buf_add_char(name, '.');
	add_constant(vm, pool, constants,
		     at->class_source_index >= 0
			     ? pd_java_number(vm, class + at->class_source_index, 2)
			     : (uint64_t)pd_java_field(constants, at->pool_source_index, 2),
		     file);
	return add_constant(vm, pool, constants, pd_java_field(header, at->name_index, 2), name);
}

/* Gives the old one if it is the same. */
static struct pd_java_method *read_method(struct pd_java_vm *vm, uint64_t address,
					  struct pd_java_method *old)
{
	const struct pd_java_layout *at = &vm->layout;
	uint64_t start = pd_java_number(vm, address + at->const_method, 8);
	char bytes[HEADER_BYTES];
	struct pd_str header = { bytes, PD_MIN((size_t)at->const_method_size, sizeof(bytes)) };
	struct pd_buf name = { 0 }, file = { 0 };
	struct pd_java_method *method = NULL;

	if (pd_java_read(vm, start, bytes, header.len) && read_names(vm, header, &name, &file)) {
		struct pd_java_method found = { .code = start + at->const_method_size,
						.code_size = (uint16_t)pd_java_field(
							header, at->code_size, 2) };
		uint64_t lines = found.code + found.code_size;
		uint64_t end = start + 8 * pd_java_field(header, at->all_words, 4);

		if (old && old->code == found.code && old->code_size == found.code_size &&
		    pd_str_equal(old->name, pd_buf_str(&name))) {
			method = old;
		} else {
			found.name = keep(vm, &name);
			found.file = keep(vm, &file);
			if (pd_java_field(header, at->flags, 1) & HAS_LINES)
				found.lines = pd_java_copy(
					vm, lines, PD_MIN(end - lines, (uint64_t)MAX_LINE_BYTES));
			method = memcpy(pd_java_alloc(vm, sizeof(found)), &found, sizeof(found));
		}
	}
	pd_buf_release(&name);
	pd_buf_release(&file);
	return method;
}

struct pd_java_method *pd_java_method_at(struct pd_java_vm *vm, uint64_t address)
{
	struct pd_java_method *old = pd_map_get(&vm->methods, address), *method;

	if (old && vm->time < old->read_at + MAX_AGE)
		return old;
	method = address % 8 ? NULL : read_method(vm, address, old);
	if (method) {
		method->read_at = pd_clock(CLOCK_MONOTONIC);
		pd_map_put(&vm->methods, address, method);
	}
	return method;
}

static int32_t take_signed(const struct pd_java_vm *vm, struct pd_str *bytes)
{
	uint32_t number = pd_java_take_number(vm, bytes);

	return (int32_t)(number >> 1 ^ -(number & 1));
}

/* Each entry is a step of the index and of the line, and they are in no order. */
uint32_t pd_java_line(const struct pd_java_vm *vm, struct pd_java_scope scope)
{
	struct pd_str rest = scope.method->lines;
	int64_t index = 0, line = 0, best_index = -1, best_line = 0;

	while (rest.len && *rest.ptr) {
		uint8_t entry = *rest.ptr++;

		rest.len--;
		index += entry == LONG_LINE_ENTRY ? take_signed(vm, &rest) : entry >> 3;
		line += entry == LONG_LINE_ENTRY ? take_signed(vm, &rest) : entry & 7;
		if (index <= scope.index && index > best_index) {
			best_index = index;
			best_line = line;
		}
	}
	return best_line > 0 && best_line <= UINT16_MAX ? best_line : 0;
}
