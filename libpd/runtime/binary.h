/* What runtimes need to know of their own files, which may be stripped. */
#ifndef PD_RUNTIME_BINARY_H
#define PD_RUNTIME_BINARY_H

#include "elf/file.h"

struct pd_range {
	uint64_t start, size;
};

static inline bool pd_range_holds(struct pd_range range, uint64_t address)
{
	return address - range.start < range.size;
}

static inline bool pd_is_program_name(struct pd_str path)
{
	struct pd_str name = pd_str_basename(path);

	return !memmem(name.ptr, name.len, ".so", 3);
}

/* Whether a dynamic symbol's name ends in this. It is quick. */
bool pd_binary_mentions(const struct pd_elf *file, const char *name);

struct pd_wanted_symbol {
	const char *name; /* one that ends in "__" stands for any that starts so */
	GElf_Sym *symbol; /* left alone if there is none */
};

/* Look for them all in one pass over ".dynsym" or ".symtab". */
void pd_binary_find(const struct pd_elf *file, const char *table,
		    const struct pd_wanted_symbol *wanted, size_t count);

/* A null ptr if they are not all in the file. */
struct pd_str pd_binary_bytes(const struct pd_elf *file, uint64_t address, size_t len);

/* The starts of the functions that have unwind tables, in order, from .eh_frame_hdr. */
struct pd_function_starts {
	const char *entries;
	uint64_t base;
	size_t count;
};

struct pd_function_starts pd_binary_functions(const struct pd_elf *file);

/* From the start of a function to that of the next. The index is less than count - 1. */
struct pd_range pd_function_range(const struct pd_function_starts *starts, size_t index);
/* Empty if no such range holds the address. */
struct pd_range pd_function_range_at(const struct pd_function_starts *starts, uint64_t address);

#endif
