/* The static probes that <sys/sdt.h> leaves in a binary's notes. */
#ifndef PD_EVENT_USDT_H
#define PD_EVENT_USDT_H

#include "base/buf.h"
#include "elf/file.h"
#include "event/prototype.h"

/* One place where a probe is hit. The strings are the file's. */
struct pd_usdt {
	const char *provider, *name;
	const char *operands;	     /* the assembler's, such as "-4@%edi 8@16(%rsp)" */
	uint64_t address, semaphore; /* as linked; the second may be 0 */
};

typedef PD_VEC(struct pd_usdt) pd_usdts;

void pd_usdts_read(pd_usdts *usdts, const struct pd_elf *file);

/* Append " argN=FETCH:TYPE", in the kernel's syntax, for each operand that it can fetch, and
 * " argN:TYPE" to *types. `offset` is where the probe is in the file, and the given types replace
 * the first ones. False if an operand was left out. */
bool pd_add_usdt_fetches(struct pd_buf *out, struct pd_buf *types, const struct pd_usdt *usdt,
			 const struct pd_elf *file, uint64_t offset,
			 const struct pd_prototype *given);

#endif
