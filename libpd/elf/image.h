/* The bytes of files that may be cut short while they are mapped, or be compressed. */
#ifndef PD_ELF_IMAGE_H
#define PD_ELF_IMAGE_H

#include "base/str.h"

enum {
	PD_LARGEST_UNPACKED = 256 << 20
};

struct pd_image {
	char *_Atomic start; /* NULL while this one is unused */
	size_t size;
	bool pinned;
	struct pd_image *next;
};

/* A private mapping. What a later truncation takes away reads as zeroes, instead of raising SIGBUS.
 * NULL with errno set. */
struct pd_image *pd_image_map(int fd, size_t size);
void pd_image_unmap(struct pd_image *image);
/* Replace the mapping with a copy at the same address, while a small budget lasts. */
void pd_image_pin(struct pd_image *image);

/* Whether the bytes start as xz, zstd or gzip data. */
bool pd_is_packed(struct pd_str bytes);
/* Their contents, for free(); NULL if damaged or larger than PD_LARGEST_UNPACKED. */
void *pd_unpack(struct pd_str bytes, size_t *size);

#endif
