/* V8 describes much of itself in symbols that are meant for debuggers. */
#include "runtime/v8/v8.h"

enum {
	OLDEST = 1002, /* 100 times the major version, and the minor */
	NEWEST = 1306,
	MIN_BUILTINS_SIZE = 512 << 10,
	FUNCTION_TYPES = 20, /* at most, where V8 does not say */
};

struct field {
	const char *symbol;
	int32_t *value;
	bool is_optional;
};

/* False if one is missing. */
static bool read_fields(const struct pd_elf *file, const struct field *fields, size_t count)
{
	struct pd_wanted_symbol *wanted = pd_alloc(count, sizeof(*wanted));
	GElf_Sym *symbols = pd_alloc(count, sizeof(*symbols));
	bool has_all = true;

	for (size_t i = 0; i < count; i++)
		wanted[i] = (struct pd_wanted_symbol){ fields[i].symbol, &symbols[i] };
	pd_binary_find(file, ".dynsym", wanted, count);
	for (size_t i = 0; i < count; i++) {
		struct pd_str bytes = pd_binary_bytes(file, symbols[i].st_value, sizeof(int32_t));

		if (symbols[i].st_value && bytes.ptr)
			*fields[i].value = (int32_t)pd_load_u32(bytes.ptr, false);
		else
			has_all &= fields[i].is_optional;
	}
	free(symbols);
	free(wanted);
	return has_all;
}

/* The builtins have no unwind tables, and are far longer than any function. */
static void find_code(const struct pd_elf *file, struct pd_v8_layout *layout)
{
	struct pd_function_starts starts = pd_binary_functions(file);
	GElf_Shdr text = { 0 };

	pd_elf_section(file, ".text", &text);
	layout->text = (struct pd_range){ text.sh_addr, text.sh_size };
	for (size_t i = 0; i + 1 < starts.count; i++) {
		struct pd_range range = pd_function_range(&starts, i);

		if (range.size > layout->builtins.size &&
		    pd_range_holds(layout->text, range.start) &&
		    pd_range_holds(layout->text, range.start + range.size))
			layout->builtins = range;
	}
}

/* What the symbols leave out, by the sources of each version. */
static void complete(struct pd_v8_layout *layout, int version, int32_t wrapped_owner)
{
	layout->type.last_function =
		layout->type.last_function ?: layout->type.function + FUNCTION_TYPES - 1;
	layout->has_code_in_header = !layout->type.code_header;
	layout->type.code_header = layout->type.code_header ?: layout->type.code;
	layout->names_columns = version >= 1100;
	layout->at.bytecode_lines = version < 1200 ? 32 : 24;
	layout->at.code_data = version < 1108 ? 16 : 8;
	layout->at.code_lines = layout->at.code_data + 8;
	layout->at.code_start = layout->at.code_start ?: 40;
	layout->at.code_flags = layout->at.code_flags ?: 48;
	layout->at.literals = layout->at.literals ?: 2;
	layout->at.owner = wrapped_owner ?: layout->at.owner ?: 6;
	layout->at.inlinings = layout->at.inlinings ?: 7;
}

static int find_layout(const struct pd_elf *file, struct pd_v8_layout *layout, struct pd_error *err)
{
	const char *fix = "run it with --perf-basic-prof";
	int32_t major = 0, minor = 0, tagged_size = 0, wrapped_owner = 0;
	const struct field fields[] = {
		{ "_ZN2v88internal7Version6major_E", &major, false },
		{ "_ZN2v88internal7Version6minor_E", &minor, false },
		{ "v8dbg_TaggedSize", &tagged_size, false },
		{ "v8dbg_type_JSFunction__", &layout->type.function, false },
		{ "v8dbg_LastJSFunctionType", &layout->type.last_function, true },
		{ "v8dbg_type_SharedFunctionInfo__", &layout->type.shared, false },
		{ "v8dbg_type_Script__", &layout->type.script, false },
		{ "v8dbg_type_DebugInfo__", &layout->type.debug_info, false },
		{ "v8dbg_type_ScopeInfo__", &layout->type.scope, false },
		{ "v8dbg_type_BytecodeArray__", &layout->type.bytecode, false },
		{ "v8dbg_type_Code__", &layout->type.code, false },
		{ "v8dbg_type_InstructionStream__", &layout->type.code_header, true },
		{ "v8dbg_CodeKindBaseline", &layout->baseline_kind, false },
		{ "v8dbg_class_JSFunction__shared__", &layout->at.shared, false },
		{ "v8dbg_class_SharedFunctionInfo__name_or_scope_info__", &layout->at.scope,
		  false },
		{ "v8dbg_class_SharedFunctionInfo__script_or_debug_info__", &layout->at.script,
		  true },
		{ "v8dbg_class_SharedFunctionInfo__script__", &layout->at.script, true },
		{ "v8dbg_class_SharedFunctionInfo__flags__", &layout->at.flags, false },
		{ "v8dbg_scopeinfo_idx_first_vars", &layout->at.scope_variables, false },
		{ "v8dbg_class_BytecodeArray__data__", &layout->at.bytecode, false },
		{ "v8dbg_class_Code__flags__", &layout->at.code_flags, true },
		{ "v8dbg_class_Code__instruction_start__", &layout->at.code_start, true },
		{ "v8dbg_DeoptimizationDataLiteralArrayIndex", &layout->at.literals, true },
		{ "v8dbg_DeoptimizationDataSharedFunctionInfoIndex", &layout->at.owner, true },
		{ "v8dbg_DeoptimizationDataWrappedSharedFunctionInfoIndex", &wrapped_owner, true },
		{ "v8dbg_DeoptimizationDataSharedFunctionInfoWrapperIndex", &wrapped_owner, true },
		{ "v8dbg_DeoptimizationDataInliningPositionsIndex", &layout->at.inlinings, true },
	};
	bool has_all = read_fields(file, fields, PD_COUNT(fields));
	int64_t version = 100 * (int64_t)major + minor;

	if (file->header.e_machine != EM_X86_64)
		return pd_fail(err, "no JavaScript frames, which pd reads on x86-64 only; %s", fix);
	if (version < OLDEST || version > NEWEST)
		return pd_fail(
			err,
			"no JavaScript frames, as pd does not know V8 %d.%d; use Node 18 to 24, or %s",
			major, minor, fix);
	complete(layout, (int)version, wrapped_owner);
	find_code(file, layout);
	if (!has_all || tagged_size != 8 || !layout->at.script ||
	    layout->builtins.size < MIN_BUILTINS_SIZE ||
	    (uint32_t)(layout->at.shared | layout->at.scope | layout->at.script |
		       layout->at.flags) >= 64)
		return pd_fail(err, "no JavaScript frames, as its V8 is not built as Node's is; %s",
			       fix);
	return 0;
}

void *pd_v8_examine(const struct pd_elf *file, struct pd_error *err)
{
	struct pd_v8_layout layout = { 0 };

	if (!pd_binary_mentions(file, "v8dbg_SmiTag")) {
		pd_error_set(err, ENOENT, "not V8");
		return NULL;
	}
	if (find_layout(file, &layout, err) < 0)
		return NULL;
	return memcpy(pd_alloc(1, sizeof(layout)), &layout, sizeof(layout));
}
