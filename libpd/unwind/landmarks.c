#include "unwind/landmarks.h"

#include "base/bisect.h"
#include "unwind/arch.h"

enum {
	BLOCK_BYTES = 8192
};

/* What a block of code calls, or takes the address of. */
struct pd_entries {
	PD_VEC(uint64_t) all;
};

/* The functions that call main or a thread's own. Those that their library does not export lie just
 * before one that it does, and no other code that calls back into a program is near. */
static const struct {
	const char *name, *next;
	uint64_t distance;
} starters[] = {
	{ "__libc_start_main", "", 0 },
	{ "__libc_start_call_main", "__libc_start_main", 512 },
	{ "start_thread", "pthread_create", 2048 },
	{ "libc_start_main_stage2", "", 0 },
	{ "execute_native_thread_routine", "_ZNSt6thread6_StateD2Ev", 160 },
};

static void note_landmark(struct pd_landmarks *marks, const char *name, const GElf_Sym *symbol,
			  bool exported)
{
	if (!strcmp(name, "makecontext") || !strcmp(name, "make_fcontext")) {
		marks->names_fiber_maker = true;
		marks->exports_fiber_maker |= exported && symbol->st_shndx != SHN_UNDEF;
	}
	if (symbol->st_shndx == SHN_UNDEF)
		return;
	marks->is_python |= !strcmp(name, "_PyEval_EvalFrameDefault");
	marks->is_v8 |= !strncmp(name, "_ZN2v87Isolate", strlen("_ZN2v87Isolate"));
	for (size_t i = 0; i < PD_COUNT(starters); i++) {
		uint64_t start = symbol->st_value;

		if (!strcmp(name, starters[i].name))
			pd_vec_push(&marks->starters,
				    (struct pd_extent){ start, start + symbol->st_size });
		else if (exported && !strcmp(name, starters[i].next))
			pd_vec_push(&marks->around_starters,
				    (struct pd_extent){ start - starters[i].distance, start });
	}
}

/* The cold part of a function is entered with its frame already made. */
static void note_function(struct pd_landmarks *marks, const char *name, const GElf_Sym *symbol,
			  bool exported)
{
	(void)exported;
	if (symbol->st_shndx != SHN_UNDEF && !strstr(name, ".cold"))
		pd_vec_push(
			&marks->functions,
			(struct pd_extent){ symbol->st_value, symbol->st_value + symbol->st_size });
}

static void read_symbols(struct pd_landmarks *marks,
			 void (*note)(struct pd_landmarks *, const char *, const GElf_Sym *, bool))
{
	const struct pd_elf *binary = marks->code->binary;

	for (int exported = 0; binary && exported <= 1; exported++) {
		GElf_Shdr header;
		Elf_Scn *section =
			pd_elf_section(binary, exported ? ".dynsym" : ".symtab", &header);
		Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
		const char *name;
		GElf_Sym symbol;

		for (int i = 0; data && i < INT32_MAX && gelf_getsym(data, i, &symbol); i++)
			if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
			    (name = elf_strptr(binary->elf, header.sh_link, symbol.st_name)))
				note(marks, name, &symbol, exported);
	}
}

static const struct pd_landmarks *with_landmarks(struct pd_landmarks *marks)
{
	if (!marks->has_landmarks)
		read_symbols(marks, note_landmark);
	marks->has_landmarks = true;
	return marks;
}

bool pd_is_python(struct pd_landmarks *marks)
{
	return with_landmarks(marks)->is_python;
}

bool pd_is_v8(struct pd_landmarks *marks)
{
	return with_landmarks(marks)->is_v8;
}

bool pd_makes_fibers(struct pd_landmarks *marks)
{
	return with_landmarks(marks)->names_fiber_maker && !marks->exports_fiber_maker;
}

static bool is_within(const pd_extents *extents, uint64_t address)
{
	for (size_t i = 0; i < extents->count; i++)
		if (address >= extents->items[i].start && address < extents->items[i].end)
			return true;
	return false;
}

bool pd_starts_threads(struct pd_landmarks *marks, uint64_t address)
{
	struct pd_extent other;

	return is_within(&with_landmarks(marks)->starters, address) ||
	       (is_within(&marks->around_starters, address) &&
		!pd_function_at(marks, address, &other));
}

static int compare_extents(const void *left, const void *right)
{
	const struct pd_extent *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (a->end > b->end) - (a->end < b->end);
}

/* How many functions start at or before the address. */
static size_t functions_up_to(struct pd_landmarks *marks, uint64_t address)
{
	if (!marks->has_functions) {
		read_symbols(marks, note_function);
		pd_vec_reserve(&marks->functions, 1);
		qsort(marks->functions.items, marks->functions.count, sizeof(struct pd_extent),
		      compare_extents);
		marks->has_functions = true;
	}
	return pd_vec_count_up_to(&marks->functions, start, address);
}

bool pd_function_at(struct pd_landmarks *marks, uint64_t address, struct pd_extent *function)
{
	size_t count = functions_up_to(marks, address);

	if (count)
		*function = marks->functions.items[count - 1];
	return count && address < function->end;
}

/* The first instructions may be misread, but a disassembly soon falls into step. */
static struct pd_entries *sweep(struct pd_landmarks *marks, uint64_t block)
{
	struct pd_entries *entries = pd_map_get(&marks->swept, block);
	uint64_t constants[PD_MAX_REGISTERS] = { 0 }; /* aarch64 adds an offset to a page */
	struct pd_instruction read;

	if (entries)
		return entries;
	entries = pd_alloc(1, sizeof(*entries));
	pd_map_put(&marks->swept, block, entries);
	for (uint64_t at = 0; at < BLOCK_BYTES; at += read.size) {
		const struct pd_effect *effect = read.effects;
		uint64_t entry;

		read = pd_instruction_read(marks->code, block * BLOCK_BYTES + at);
		entry = read.flow == PD_FLOW_CALL ? read.target : read.constant;
		if (read.constant && read.clobbered && read.constant % 4096 == 0) {
			constants[__builtin_ctzll(read.clobbered)] = read.constant;
		} else if (read.effect_count == 1 && effect->kind == PD_EFFECT_MOVE &&
			   constants[effect->base]) {
			entry = constants[effect->base] + effect->offset;
			constants[effect->base] = 0;
		}
		if (entry)
			pd_vec_push(&entries->all, entry);
	}
	return entries;
}

static void narrow(struct pd_extent *function, uint64_t address, uint64_t entry)
{
	if (entry <= address)
		function->start = PD_MAX(function->start, entry);
	else
		function->end = PD_MIN(function->end, entry);
}

/* A function that has no symbol is local, so what refers to it is seldom far. */
bool pd_function_near(struct pd_landmarks *marks, uint64_t address, struct pd_extent *function)
{
	size_t count = functions_up_to(marks, address);

	*function = (struct pd_extent){ 0, UINT64_MAX };
	narrow(function, address, marks->code->binary->header.e_entry);
	for (size_t i = count - !!count; i <= count && i < marks->functions.count; i++)
		narrow(function, address, marks->functions.items[i].start);
	for (int side = -1; side <= 1; side++) {
		const struct pd_entries *entries = sweep(marks, address / BLOCK_BYTES + side);

		for (size_t i = 0; i < entries->all.count; i++)
			narrow(function, address, entries->all.items[i]);
	}
	return function->start;
}

static void free_entries(void *entries)
{
	free(((struct pd_entries *)entries)->all.items);
	free(entries);
}

void pd_landmarks_release(struct pd_landmarks *marks)
{
	free(marks->starters.items);
	free(marks->around_starters.items);
	free(marks->functions.items);
	pd_map_release(&marks->swept, free_entries);
}
