/* Finds a file's version, and where that keeps things. */
#include "base/table.h"
#include "runtime/python/python.h"

enum {
	OLDEST = 9,
	NEWEST = 14,
	MIN_JUMPS_TO_A_PART = 3,
	/* In _Py_DebugOffsets, with which _PyRuntime starts since 3.13. */
	DEBUG_FREE_THREADED = 16,
	DEBUG_INTERPRETERS = 40,
	DEBUG_NEXT_INTERPRETER = 64,
	DEBUG_THREADS = 72,
	DEBUG_SIZE = 80,
};

/* From each version's headers. */
static const struct pd_python_offsets versions[] = {
	/* clang-format off */
	/*          interpreter thread               frame                      code                             string */
	[9]  = { 32, 0,  8, { 24, 0, 176,   0 }, { 24, 32, 104,  0,  0, 112 }, { 40, 104, 112, 120,   0,  48 }, 48, 72 },
	[10] = { 32, 0,  8, { 24, 0, 176,   0 }, { 24, 32,  96,  0,  0, 112 }, { 40, 104, 112, 120,   0,  48 }, 48, 72 },
	[11] = { 40, 0, 16, { 56, 8, 152, 160 }, { 48, 32,  56, 68, 69,  72 }, { 72, 112, 128, 136, 168, 184 }, 48, 72 },
	[12] = { 40, 0, 72, { 56, 0, 136, 144 }, {  8,  0,  56,  0, 70,  72 }, { 68, 112, 128, 136, 176, 192 }, 40, 56 },
	[13] = {  0, 0,  0, { 72, 0, 152, 160 }, {  8,  0,  56,  0, 70,  72 }, { 68, 112, 128, 136, 184, 200 }, 40, 56 },
	[14] = {  0, 0,  0, { 72, 0, 152, 160 }, {  8,  0,  56,  0, 74,  80 }, { 68, 112, 128, 136, 192, 208 }, 40, 56 },
	/* clang-format on */
};

struct symbols {
	GElf_Sym evaluator, runtime, code_type, version, since_3_9, since_3_10, traces_references;
};

static void find_symbols(const struct pd_elf *file, const char *table, struct symbols *found)
{
	const struct pd_wanted_symbol wanted[] = {
		{ "_PyEval_EvalFrameDefault", &found->evaluator },
		{ "_PyRuntime", &found->runtime },
		{ "PyCode_Type", &found->code_type },
		{ "Py_Version", &found->version },
		{ "PyFrame_GetCode", &found->since_3_9 },
		{ "Py_NewRef", &found->since_3_10 },
		{ "PyModule_Create2TraceRefs", &found->traces_references },
	};

	pd_binary_find(file, table, wanted, PD_COUNT(wanted));
}

static void add_part(struct pd_python_layout *layout, struct pd_range part)
{
	for (size_t i = 1; i < PD_COUNT(layout->evaluator); i++) {
		if (!layout->evaluator[i].size) {
			layout->evaluator[i] = part;
			return;
		}
	}
}

/* A part that was moved out has no symbol in a stripped file, but conditional jumps lead there. */
static void find_cold_parts(const struct pd_elf *file, struct pd_python_layout *layout)
{
	struct pd_range hot = layout->evaluator[0];
	struct pd_str code = pd_binary_bytes(file, hot.start, hot.size);
	struct pd_function_starts starts = pd_binary_functions(file);
	struct pd_map jumps = { 0 };

	for (size_t at = 0; at + 6 <= code.len; at++) {
		struct pd_range part;
		uintptr_t count;
		uint64_t target;

		if (code.ptr[at] != 0x0f || (code.ptr[at + 1] & 0xf0) != 0x80)
			continue;
		target = hot.start + at + 6 + (int32_t)pd_load_u32(code.ptr + at + 2, false);
		if (target - hot.start < hot.size)
			continue;
		part = pd_function_range_at(&starts, target);
		count = (uintptr_t)pd_map_get(&jumps, part.start) + 1;
		if (part.size)
			pd_map_put(&jumps, part.start, (void *)count);
		if (part.size && count == MIN_JUMPS_TO_A_PART)
			add_part(layout, part);
	}
	pd_map_release(&jumps, NULL);
}

static int read_debug_offsets(const struct pd_elf *file, struct pd_python_layout *layout)
{
	struct pd_str debug = pd_binary_bytes(file, layout->runtime, DEBUG_SIZE);

	if (!debug.ptr || !pd_str_starts(debug, "xdebugpy") ||
	    pd_load_u64(debug.ptr + DEBUG_FREE_THREADED, false))
		return -1;
	layout->at.interpreters = pd_load_u64(debug.ptr + DEBUG_INTERPRETERS, false);
	layout->at.next_interpreter = pd_load_u64(debug.ptr + DEBUG_NEXT_INTERPRETER, false);
	layout->at.threads = pd_load_u64(debug.ptr + DEBUG_THREADS, false);
	return 0;
}

static int find_layout(const struct pd_elf *file, const struct symbols *symbols,
		       struct pd_python_layout *layout, struct pd_error *err)
{
	const char *fix = "use Python 3.9 to 3.14, or from 3.12 on set PYTHONPERFSUPPORT=1";
	struct pd_str version = pd_binary_bytes(file, symbols->version.st_value, 4);
	unsigned machine = file->header.e_machine;

	*layout = (struct pd_python_layout){
		.minor = symbols->since_3_10.st_value  ? 10
			 : symbols->since_3_9.st_value ? 9
						       : 0,
		.runtime = symbols->runtime.st_value,
		.code_type = symbols->code_type.st_value,
		.evaluator[0] = { symbols->evaluator.st_value, symbols->evaluator.st_size },
	};
	if (symbols->version.st_value)
		layout->minor =
			version.ptr ? (int)(pd_load_u32(version.ptr, false) >> 16) - 0x300 : 0;
	if (gelf_getclass(file->elf) != ELFCLASS64 ||
	    (machine != EM_X86_64 && machine != EM_AARCH64))
		return pd_fail(err, "no Python frames, which pd reads on x86-64 and aarch64 only");
	if (layout->minor < OLDEST || !layout->runtime)
		return pd_fail(err, "no Python frames, as it is older than 3.9; %s", fix);
	if (layout->minor > NEWEST)
		return pd_fail(err, "no Python frames, as pd does not know version 3.%d; %s",
			       layout->minor, fix);
	layout->at = versions[layout->minor];
	if (symbols->traces_references.st_value ||
	    (layout->minor >= 13 && read_debug_offsets(file, layout) < 0))
		return pd_fail(err,
			       "no Python frames, as it is a free-threaded or reference-tracing "
			       "build; set PYTHONPERFSUPPORT=1");
	if (machine == EM_X86_64)
		find_cold_parts(file, layout);
	return 0;
}

void *pd_python_examine(const struct pd_elf *file, struct pd_error *err)
{
	struct pd_python_layout layout;
	struct symbols symbols = { 0 };

	if (pd_binary_mentions(file, "PyCode_Type"))
		find_symbols(file, ".dynsym", &symbols);
	else if (strstr(pd_str_basename(pd_str(file->path)).ptr, "python"))
		find_symbols(file, ".symtab", &symbols);
	if (!symbols.code_type.st_value) {
		pd_error_set(err, ENOENT, "not Python");
		return NULL;
	}
	if (find_layout(file, &symbols, &layout, err) < 0)
		return NULL;
	return memcpy(pd_alloc(1, sizeof(layout)), &layout, sizeof(layout));
}
