#include "unwind/landmarks.h"

enum {
	MAX_STARTERS = 16
};

/* glibc does not export the two functions that matter, but each lies just before one that it does,
 * and no other code that calls back into a program is near. */
static const struct {
	const char *name;
	uint64_t bytes_before;
	bool inside;
} starters[] = {
	{ "__libc_start_main", 512, true },
	{ "pthread_create", 2048, false },
	{ "__libc_start_call_main", 0, true },
	{ "start_thread", 0, true },
};

struct pd_landmarks {
	bool is_python;
	size_t count;
	struct {
		uint64_t start, end;
	} starters[MAX_STARTERS];
};

static void note_function(struct pd_landmarks *marks, const char *name, const GElf_Sym *symbol,
			  bool exported)
{
	marks->is_python |= !strcmp(name, "_PyEval_EvalFrameDefault");
	for (size_t i = 0; i < PD_COUNT(starters) && marks->count < MAX_STARTERS; i++) {
		if (strcmp(name, starters[i].name))
			continue;
		marks->starters[marks->count].start =
			symbol->st_value - (exported ? starters[i].bytes_before : 0);
		marks->starters[marks->count++].end =
			symbol->st_value + (starters[i].inside ? symbol->st_size : 0);
	}
}

static void read_symbols(struct pd_landmarks *marks, const struct pd_elf *binary, const char *table)
{
	GElf_Shdr header;
	Elf_Scn *section = pd_elf_section(binary, table, &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Sym symbol;

	for (int i = 0; data && i < INT32_MAX && gelf_getsym(data, i, &symbol); i++) {
		const char *name;

		if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
		    (name = elf_strptr(binary->elf, header.sh_link, symbol.st_name)))
			note_function(marks, name, &symbol, header.sh_type == SHT_DYNSYM);
	}
}

static const struct pd_landmarks *landmarks_of(struct pd_rules *rules)
{
	if (!rules->landmarks) {
		rules->landmarks = pd_alloc(1, sizeof(*rules->landmarks));
		if (rules->binary) {
			read_symbols(rules->landmarks, rules->binary, ".dynsym");
			read_symbols(rules->landmarks, rules->binary, ".symtab");
		}
	}
	return rules->landmarks;
}

bool pd_is_python(struct pd_rules *rules)
{
	return landmarks_of(rules)->is_python;
}

bool pd_starts_threads(struct pd_rules *rules, uint64_t offset)
{
	const struct pd_landmarks *marks = landmarks_of(rules);
	uint64_t address;

	if (!marks->count || !pd_elf_address(rules->binary, offset, &address))
		return false;
	for (size_t i = 0; i < marks->count; i++)
		if (address >= marks->starters[i].start && address < marks->starters[i].end)
			return true;
	return false;
}
