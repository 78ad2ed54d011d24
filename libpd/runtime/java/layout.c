#include "runtime/java/layout.h"

#include <stdio.h>

#include "runtime/java/vm.h"

enum {
	OLDEST = 11,
	NEWEST = 25,
	MAX_ENTRIES = 8192,
	MAX_STRIDE = 128,
	MAX_NAME = 48,
	PAGE = 4096
};

/* The exported variables that describe the tables. */
enum variable {
	FIELDS,
	FIELD_STRIDE,
	FIELD_TYPE,
	FIELD_NAME,
	FIELD_IS_STATIC,
	FIELD_OFFSET,
	FIELD_ADDRESS,
	TYPES,
	TYPE_STRIDE,
	TYPE_NAME,
	TYPE_SIZE,
	VARIABLES
};

static const char *const variable_names[VARIABLES] = {
	"gHotSpotVMStructs",
	"gHotSpotVMStructEntryArrayStride",
	"gHotSpotVMStructEntryTypeNameOffset",
	"gHotSpotVMStructEntryFieldNameOffset",
	"gHotSpotVMStructEntryIsStaticOffset",
	"gHotSpotVMStructEntryOffsetOffset",
	"gHotSpotVMStructEntryAddressOffset",
	"gHotSpotVMTypes",
	"gHotSpotVMTypeEntryArrayStride",
	"gHotSpotVMTypeEntryTypeNameOffset",
	"gHotSpotVMTypeEntrySizeOffset",
};

enum need {
	ALWAYS,
	BEFORE_25,
	SINCE_25,
	OPTIONAL
};

/* Without a field, the type's size. A member that has moved is listed under each of its names. */
#define AT(member) offsetof(struct pd_java_layout, member)
static const struct {
	const char *type, *field;
	size_t at;
	enum need need;
} members[] = {
	{ "Abstract_VM_Version", "_vm_major_version", AT(version), ALWAYS },
	{ "CodeCache", "_heaps", AT(heaps), ALWAYS },
	{ "StubRoutines", "_call_stub_return_address", AT(call_stub_return), ALWAYS },
	{ "AbstractInterpreter", "_code", AT(interpreter), ALWAYS },
	{ "GenericGrowableArray", "_len", AT(array_length), ALWAYS },
	{ "GrowableArrayBase", "_len", AT(array_length), ALWAYS },
	{ "GrowableArray<int>", "_data", AT(array_items), ALWAYS },
	{ "CodeHeap", "_memory", AT(heap_memory), ALWAYS },
	{ "CodeHeap", "_segmap", AT(heap_segment_map), ALWAYS },
	{ "CodeHeap", "_log2_segment_size", AT(heap_segment_bits), ALWAYS },
	{ "VirtualSpace", "_low_boundary", AT(space_start), ALWAYS },
	{ "VirtualSpace", "_high_boundary", AT(space_end), ALWAYS },
	{ "HeapBlock::Header", "_used", AT(block_used), ALWAYS },
	{ "HeapBlock", "", AT(block_size), ALWAYS },
	{ "CodeBlob", "_name", AT(blob_name), ALWAYS },
	{ "CodeBlob", "_size", AT(blob_size), ALWAYS },
	{ "CodeBlob", "_frame_size", AT(blob_frame_words), ALWAYS },
	{ "CodeBlob", "_frame_complete_offset", AT(blob_frame_complete), ALWAYS },
	{ "CompiledMethod", "_method", AT(method), ALWAYS },
	{ "nmethod", "_method", AT(method), ALWAYS },
	{ "nmethod", "_compile_id", AT(compile_id), ALWAYS },
	{ "nmethod", "_orig_pc_offset", AT(original_pc), ALWAYS },
	{ "nmethod", "_scopes_pcs_offset", AT(places_offset), ALWAYS },
	{ "nmethod", "", AT(nmethod_size), ALWAYS },
	{ "PcDesc", "", AT(place_size), ALWAYS },
	{ "PcDesc", "_pc_offset", AT(place_pc), ALWAYS },
	{ "PcDesc", "_scope_decode_offset", AT(place_scope), ALWAYS },
	{ "Method", "_constMethod", AT(const_method), ALWAYS },
	{ "ConstMethod", "", AT(const_method_size), ALWAYS },
	{ "ConstMethod", "_constants", AT(constants), ALWAYS },
	{ "ConstMethod", "_constMethod_size", AT(all_words), ALWAYS },
	{ "ConstMethod", "_flags", AT(flags), ALWAYS },
	{ "ConstMethod", "_flags._flags", AT(flags), ALWAYS },
	{ "ConstMethod", "_code_size", AT(code_size), ALWAYS },
	{ "ConstMethod", "_name_index", AT(name_index), ALWAYS },
	{ "ConstantPool", "", AT(pool_size), ALWAYS },
	{ "ConstantPool", "_length", AT(pool_length), ALWAYS },
	{ "ConstantPool", "_pool_holder", AT(pool_holder), ALWAYS },
	{ "ConstantPool", "_source_file_name_index", AT(pool_source_index), OPTIONAL },
	{ "InstanceKlass", "_source_file_name_index", AT(class_source_index), OPTIONAL },
	{ "Klass", "_name", AT(class_name), ALWAYS },
	{ "Symbol", "_length", AT(symbol_length), ALWAYS },
	{ "Symbol", "_body", AT(symbol_text), ALWAYS },
	{ "StubQueue", "_stub_buffer", AT(queue_buffer), ALWAYS },
	{ "StubQueue", "_queue_end", AT(queue_end), ALWAYS },
	{ "InterpreterCodelet", "_size", AT(codelet_size), ALWAYS },
	{ "InterpreterCodelet", "_description", AT(codelet_description), ALWAYS },
	{ "CodeBlob", "_code_begin", AT(code_begin), BEFORE_25 },
	{ "CodeBlob", "_code_end", AT(code_end), BEFORE_25 },
	{ "nmethod", "_verified_entry_point", AT(entry), BEFORE_25 },
	{ "CompiledMethod", "_deopt_handler_begin", AT(deopt_begin[0]), BEFORE_25 },
	{ "CompiledMethod", "_deopt_mh_handler_begin", AT(deopt_begin[1]), BEFORE_25 },
	{ "CompiledMethod", "_scopes_data_begin", AT(scopes_begin), BEFORE_25 },
	{ "nmethod", "_metadata_offset", AT(metadata_offset), BEFORE_25 },
	{ "nmethod", "_dependencies_offset", AT(dependencies_offset), BEFORE_25 },
	{ "CodeBlob", "_code_offset", AT(code_offset), SINCE_25 },
	{ "CodeBlob", "_data_offset", AT(data_offset), SINCE_25 },
	{ "nmethod", "_verified_entry_offset", AT(entry_offset), SINCE_25 },
	{ "nmethod", "_deopt_handler_offset", AT(deopt_offset[0]), SINCE_25 },
	{ "nmethod", "_deopt_mh_handler_offset", AT(deopt_offset[1]), SINCE_25 },
	{ "nmethod", "_scopes_data_offset", AT(scopes_offset), SINCE_25 },
	{ "CodeBlob", "_mutable_data", AT(mutable_data), SINCE_25 },
	{ "CodeBlob", "_mutable_data_size", AT(mutable_size), SINCE_25 },
	{ "CodeBlob", "_relocation_size", AT(relocation_size), SINCE_25 },
	{ "nmethod", "_immutable_data", AT(immutable_data), SINCE_25 },
	{ "nmethod", "_immutable_data_size", AT(immutable_size), SINCE_25 },
};

void *pd_java_examine(const struct pd_elf *file, struct pd_error *err)
{
	GElf_Sym symbols[VARIABLES] = { 0 };
	struct pd_wanted_symbol wanted[VARIABLES];
	uint64_t *addresses;

	for (size_t i = 0; i < VARIABLES; i++)
		wanted[i] = (struct pd_wanted_symbol){ variable_names[i], &symbols[i] };
	pd_binary_find(file, ".dynsym", wanted, VARIABLES);
	if (!symbols[FIELDS].st_value || file->header.e_machine != EM_X86_64) {
		pd_error_set(
			err, symbols[FIELDS].st_value ? 0 : ENOENT,
			"pd reads Java's frames on x86-64 only; start java with -XX:+PreserveFramePointer and a perf map");
		return NULL;
	}
	addresses = pd_alloc(VARIABLES, sizeof(*addresses));
	for (size_t i = 0; i < VARIABLES; i++)
		addresses[i] = symbols[i].st_value;
	return addresses;
}

/* The name may end just before a page that is not mapped. */
static void read_name(struct pd_java_vm *vm, uint64_t address, char *name)
{
	memset(name, 0, MAX_NAME);
	if (!pd_java_read(vm, address, name, MAX_NAME - 1))
		pd_java_read(vm, address, name, PD_MIN(PAGE - address % PAGE, MAX_NAME - 1));
}

static bool is_wanted(const char *type)
{
	for (size_t i = 0; i < PD_COUNT(members); i++)
		if (!strcmp(members[i].type, type))
			return true;
	return false;
}

static void set_member(struct pd_java_layout *layout, const char *type, const char *field,
		       int64_t value)
{
	for (size_t i = 0; i < PD_COUNT(members); i++)
		if (!strcmp(members[i].type, type) && !strcmp(members[i].field, field))
			memcpy((char *)layout + members[i].at, &value, sizeof(value));
}

static void read_table(struct pd_java_vm *vm, const int64_t *variables, bool of_types)
{
	size_t stride =
		PD_MIN((uint64_t)variables[of_types ? TYPE_STRIDE : FIELD_STRIDE], MAX_STRIDE);
	char bytes[MAX_STRIDE], type[MAX_NAME] = "", field[MAX_NAME] = "";
	struct pd_str entry = { bytes, stride };
	uint64_t type_at = 0;

	for (size_t i = 0;
	     i < MAX_ENTRIES &&
	     pd_java_read(vm, variables[of_types ? TYPES : FIELDS] + i * stride, bytes, stride);
	     i++) {
		uint64_t next =
			pd_java_field(entry, variables[of_types ? TYPE_NAME : FIELD_TYPE], 8);
		enum variable value = TYPE_SIZE;

		if (!next)
			break;
		if (next != type_at)
			read_name(vm, type_at = next, type);
		if (!is_wanted(type))
			continue;
		if (!of_types) {
			read_name(vm, pd_java_field(entry, variables[FIELD_NAME], 8), field);
			value = pd_java_field(entry, variables[FIELD_IS_STATIC], 4) ? FIELD_ADDRESS
										    : FIELD_OFFSET;
		}
		set_member(&vm->layout, type, field, pd_java_field(entry, variables[value], 8));
	}
}

int pd_java_read_layout(struct pd_java_vm *vm, struct pd_error *err)
{
	const uint64_t *addresses = vm->interpreter->layout;
	struct pd_java_layout *layout = &vm->layout;
	int64_t variables[VARIABLES], value;
	bool is_known;

	for (size_t i = 0; i < VARIABLES; i++)
		variables[i] = (int64_t)pd_java_number(vm, vm->interpreter->bias + addresses[i], 8);
	memset(layout, -1, sizeof(*layout));
	read_table(vm, variables, false);
	read_table(vm, variables, true);
	layout->version = (int64_t)pd_java_number(vm, layout->version, 4);
	if (vm->is_gone)
		return 0;
	is_known = layout->version >= OLDEST && layout->version <= NEWEST;
	for (size_t i = 0; i < PD_COUNT(members); i++) {
		memcpy(&value, (char *)layout + members[i].at, sizeof(value));
		if (members[i].need == ALWAYS ||
		    members[i].need == (layout->version < 25 ? BEFORE_25 : SINCE_25))
			is_known &= value >= 0;
	}
	return is_known && layout->place_size > 0
		       ? 1
		       : pd_fail(err,
				 "pd reads the frames of Java 11 to 21 and 25, not of this JVM; start it with -XX:+PreserveFramePointer and a perf map");
}
