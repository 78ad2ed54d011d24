/* What the ELF files of a kernel and its modules need beyond those of programs. */
#ifndef PD_SYMBOLS_KERNEL_ELF_H
#define PD_SYMBOLS_KERNEL_ELF_H

#include "elf/file.h"
#include "symbols/symbols.h"

/* The address of a symbol of any type, such as _text; or 0. */
uint64_t vmlinux_address_of(const struct pd_elf *vmlinux, const char *wanted);

/* Add a module's functions, by their offsets from the start of its code once it is loaded. */
void pd_module_add_symbols(struct pd_symbols *symbols, const struct pd_elf *module);

#endif
