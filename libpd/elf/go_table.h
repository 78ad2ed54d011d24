/* .gopclntab, the table of functions that even a stripped Go program keeps (Go 1.16 and later, 64
 * bits, little-endian). It gives names, and the size of each function's frame. */
#ifndef PD_ELF_GO_TABLE_H
#define PD_ELF_GO_TABLE_H

#include "elf/file.h"

struct pd_go_table {
	int version;	  /* of the layout: 116, 118 or 120 */
	unsigned quantum; /* the size of the smallest instruction */
	uint64_t text;	  /* the address from which functions are counted */
	size_t count;
	/* Each runs to the end of the table. */
	struct pd_str names, values, functions;
};

enum {
	PD_GO_TOP_FRAME = 1, /* nothing calls it */
	PD_GO_WRITES_SP = 2  /* it switches stacks */
};

struct pd_go_function {
	uint64_t start, end;
	struct pd_str name;
	uint32_t frame_sizes; /* where its table is in `values` */
	unsigned flags;
};

/* False if the binary has no table that can be read. The table borrows from it. */
bool pd_go_table_find(const struct pd_elf *binary, struct pd_go_table *table);
/* Likewise from the table's bytes; `text` stands in where they do not give that address. */
bool pd_go_table_parse(struct pd_str bytes, uint64_t text, struct pd_go_table *table);

/* The index is less than the count. False if the table is damaged there. */
bool pd_go_function_of(const struct pd_go_table *table, size_t index,
		       struct pd_go_function *function);
bool pd_go_function_at(const struct pd_go_table *table, uint64_t address,
		       struct pd_go_function *function);

/* How far the function has lowered the stack pointer at an address. */
bool pd_go_frame_size(const struct pd_go_table *table, const struct pd_go_function *function,
		      uint64_t address, int32_t *size);

#endif
