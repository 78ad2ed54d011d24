/* Files and sections that are compressed whole, with xz, zstd or gzip. */
#ifndef PD_ELF_UNPACK_H
#define PD_ELF_UNPACK_H

#include "base/str.h"

enum {
	PD_MAX_UNPACKED_BYTES = 256 << 20
};

/* The contents, for free(); NULL unless the bytes are sound compressed data within the limit. */
void *pd_unpack(struct pd_str bytes, size_t *size);

#endif
