/* The bytes of files that may be cut short while they are mapped, or be compressed. */
#ifndef PD_ELF_UNPACK_H
#define PD_ELF_UNPACK_H

#include "base/str.h"

enum {
	PD_MAX_UNPACKED_BYTES = 256 << 20
};

struct pd_file_map {
	char *_Atomic start; /* NULL while this one is unused */
	size_t size;
	bool pinned;
	struct pd_file_map *next;
};

/* A private mapping. What a later truncation takes away reads as zeroes, instead of raising SIGBUS.
 * NULL with errno set. */
struct pd_file_map *pd_map_file(int fd, size_t size);
void pd_unmap_file(struct pd_file_map *image);
/* Replace the mapping with a copy at the same address, while a small budget lasts. */
void pd_pin_file(struct pd_file_map *image);

/* Whether the bytes start as xz, zstd or gzip data. */
bool pd_is_packed(struct pd_str bytes);
/* Their contents, for free(); NULL if damaged or larger than PD_MAX_UNPACKED_BYTES. */
void *pd_unpack(struct pd_str bytes, size_t *size);

#endif
