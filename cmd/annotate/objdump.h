/* Disassembly, by objdump. It gets the checked file on its standard input, so nothing from a
 * profile is on its command line but two addresses. */
#ifndef ANNOTATE_OBJDUMP_H
#define ANNOTATE_OBJDUMP_H

#include "cmd/annotate/listing.h"

struct objdump {
	const char *program; /* NULL to find one that knows the architecture */
	const char *style;   /* for its -M, or NULL */
};

/* Give the listing the instructions of its routine, at least one. Returns 0 or -1. */
int objdump_disassemble(const struct objdump *objdump, struct listing *listing,
			struct pd_error *err);

/* Add the instructions in objdump's output. */
void objdump_parse(struct listing *listing, struct pd_str output);

#endif
