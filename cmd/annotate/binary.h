/* The files behind the sampled addresses, each opened once and checked against its build id. */
#ifndef ANNOTATE_BINARY_H
#define ANNOTATE_BINARY_H

#include "cmd/annotate/hits.h"
#include "elf/dwarf.h"
#include "symbols/object.h"
#include "symbols/units.h"
#include "text/known.h"

struct binary {
	struct pd_object *object;
	struct pd_elf *code; /* NULL if it cannot be had; `fault` then says why */
	struct pd_error fault;
	struct pd_symbols symbols;
	bool is_kernel;
	enum pd_language language; /* if it stands for a function that was read from a runtime */
	uint64_t kernel_base;

	struct pd_dwarf *dwarf;
	struct pd_units units;
	bool sought_lines;
};

/* Set the first two members, and leave the rest zero. */
struct binaries {
	struct pd_search search;
	const char *vmlinux;

	struct pd_objects *objects;
	PD_VEC(struct binary *) by_object;
};

/* The binary that a hit is in, whether or not its code can be had. */
struct binary *binary_of_hit(struct binaries *binaries, const struct hits *hits,
			     const struct pd_entry *hit);

/* False unless the hit lies in this binary's code. It opens nothing. */
bool binary_address(struct binaries *binaries, const struct binary *binary, const struct hits *hits,
		    const struct pd_entry *hit, uint64_t *address);

/* The source line of an address, with its file appended to *path; or 0. */
int binary_line(struct binary *binary, uint64_t address, struct pd_buf *path);

void binaries_release(struct binaries *binaries);

#endif
