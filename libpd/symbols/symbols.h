/* A table of functions by address, from ELF symbol tables or from anywhere else. */
#ifndef PD_SYMBOLS_SYMBOLS_H
#define PD_SYMBOLS_SYMBOLS_H

#include "elf/file.h"

enum pd_binding {
	PD_BINDING_GLOBAL,
	PD_BINDING_WEAK,
	PD_BINDING_LOCAL
};

struct pd_symbol {
	uint64_t address; /* as linked, not an offset in the file */
	uint32_t size;
	bool open_ended;  /* the size is only a bound: the sort ends it at the next symbol */
	uint8_t binding;  /* enum pd_binding */
	bool indirect;	  /* a GNU ifunc: the code here only chooses the real function */
	bool stub;	  /* an entry of the PLT */
	const char *name; /* mangled, and perhaps with a version: see names/demangle.h */
};

/* All zeroes is empty. Add symbols, sort, then look up or walk `all`. */
struct pd_symbols {
	PD_VEC(struct pd_symbol) all;
	struct pd_arena names; /* for names that no file holds */
};

/* Add the functions that the file's .symtab and .dynsym define. The names are the file's, so it
 * must stay open. Call it for an object and for its debug file alike. Returns whether the file
 * has a .symtab, that is, whether it is not stripped. */
bool pd_symbols_add_elf(struct pd_symbols *symbols, Elf *elf);

/* Add a kernel module's functions, by their offsets from the start of its code once loaded. */
void pd_symbols_add_module(struct pd_symbols *symbols, const struct pd_elf *module);

/* Add the entries of the procedure linkage tables, as "NAME@plt" (x86-64 and aarch64). Call it
 * after pd_symbols_add_elf, with the object itself. */
void pd_symbols_add_plt(struct pd_symbols *symbols, Elf *elf);

/* Order by address. Aliases stay, and so does a symbol that two tables have; a label inside a
 * function goes. */
void pd_symbols_sort(struct pd_symbols *symbols);

/* In sorted symbols, end each that had no size where the binary's unwind tables show that another
 * function starts, as that one may have lost its symbol. */
void pd_symbols_bound_labels(struct pd_symbols *symbols, const struct pd_elf *binary);

/* The function around an address, going by the binary's unwind tables; false if they have none. */
bool pd_unwind_range_at(const struct pd_elf *binary, uint64_t address, uint64_t *start,
			uint64_t *end);

/* The function that holds an address, or NULL. Of several aliases it gives the best known one. */
const struct pd_symbol *pd_symbols_at(const struct pd_symbols *symbols, uint64_t address);
/* How many symbols share this one's address. Sets *first to the first of them. */
size_t pd_symbols_aliases(const struct pd_symbols *symbols, const struct pd_symbol *symbol,
			  const struct pd_symbol **first);

void pd_symbols_release(struct pd_symbols *symbols);

#endif
