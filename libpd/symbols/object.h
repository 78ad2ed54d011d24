/* The functions of a profiled object, from every file that knows some. */
#ifndef PD_SYMBOLS_OBJECT_H
#define PD_SYMBOLS_OBJECT_H

#include "elf/object.h"
#include "symbols/symbols.h"

/* Add those of the binary, its debug file, its MiniDebugInfo and its PLT, and sort. Returns whether
 * any of the files has a whole symbol table. */
bool pd_symbols_of_object(struct pd_symbols *symbols, struct pd_object *object);

#endif
