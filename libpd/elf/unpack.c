#include "elf/unpack.h"

#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#include "base/alloc.h"

static size_t unpack_xz(struct pd_str bytes, void *out)
{
	uint64_t memory_limit = PD_MAX_UNPACKED_BYTES;
	size_t used = 0, size = 0;

	return lzma_stream_buffer_decode(&memory_limit, 0, NULL, (const uint8_t *)bytes.ptr, &used,
					 bytes.len, out, &size, PD_MAX_UNPACKED_BYTES) == LZMA_OK
		       ? size
		       : 0;
}

static size_t unpack_zstd(struct pd_str bytes, void *out)
{
	size_t size = ZSTD_decompress(out, PD_MAX_UNPACKED_BYTES, bytes.ptr, bytes.len);

	return ZSTD_isError(size) ? 0 : size;
}

static size_t unpack_gzip(struct pd_str bytes, void *out)
{
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	size_t size = 0;

	if (inflater && libdeflate_gzip_decompress(inflater, bytes.ptr, bytes.len, out,
						   PD_MAX_UNPACKED_BYTES, &size))
		size = 0;
	libdeflate_free_decompressor(inflater);
	return size;
}

typedef size_t (*unpack_fn)(struct pd_str bytes, void *out);

static unpack_fn unpacker_for(struct pd_str bytes)
{
	if (pd_str_starts(bytes, "\3757zXZ"))
		return unpack_xz;
	if (pd_str_starts(bytes, "\x28\xb5\x2f\xfd"))
		return unpack_zstd;
	return pd_str_starts(bytes, "\x1f\x8b") ? unpack_gzip : NULL;
}

void *pd_unpack(struct pd_str bytes, size_t *size)
{
	unpack_fn unpack = unpacker_for(bytes);
	void *out;

	/* Only the pages that get written take memory. */
	if (!unpack || bytes.len > PD_MAX_UNPACKED_BYTES || !(out = malloc(PD_MAX_UNPACKED_BYTES)))
		return NULL;
	*size = unpack(bytes, out);
	if (*size)
		return pd_realloc(out, *size, 1);
	free(out);
	return NULL;
}
