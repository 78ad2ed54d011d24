#include "elf/unpack.h"

#include <libdeflate.h>
#include <lzma.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "base/alloc.h"

enum {
	MAX_PINNED_BYTES = 16 << 20,
	PIN_BUDGET = 32 << 20
};

/* The signal handler walks this list, so entries are reused and never freed. */
static struct pd_file_map *_Atomic images;
static PD_VEC(struct pd_file_map *) unused;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction previous_action;
static size_t page_size, pinned_bytes;

static void *map_zeroes(void *address, size_t size, int flags)
{
	return mmap(address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1,
		    0);
}

static void on_bus_error(int signal, siginfo_t *info, void *context)
{
	uintptr_t address = (uintptr_t)info->si_addr;

	(void)context;
	for (const struct pd_file_map *image = images; image; image = image->next) {
		uintptr_t start = (uintptr_t)image->start;

		if (start && address - start < image->size &&
		    map_zeroes((void *)(address & -page_size), page_size, MAP_FIXED) != MAP_FAILED)
			return;
	}
	sigaction(signal, &previous_action, NULL);
	raise(signal);
}

static struct pd_file_map *new_image(void)
{
	struct pd_file_map *image;

	if (unused.count)
		return unused.items[--unused.count];
	if (!images) {
		struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };

		page_size = sysconf(_SC_PAGESIZE);
		sigaction(SIGBUS, &action, &previous_action);
	}
	image = pd_alloc(1, sizeof(*image));
	image->next = images;
	images = image;
	return image;
}

struct pd_file_map *pd_map_file(int fd, size_t size)
{
	/* libelf assumes that it may write to an image in memory. */
	char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
	struct pd_file_map *image;

	if (start == MAP_FAILED)
		return NULL;
	pthread_mutex_lock(&lock);
	image = new_image();
	image->size = size;
	image->pinned = false;
	image->start = start;
	pthread_mutex_unlock(&lock);
	return image;
}

void pd_unmap_file(struct pd_file_map *image)
{
	char *start = image->start;

	pthread_mutex_lock(&lock);
	image->start = NULL;
	munmap(start, image->size);
	if (image->pinned)
		pinned_bytes -= image->size;
	pd_vec_push(&unused, image);
	pthread_mutex_unlock(&lock);
}

void pd_pin_file(struct pd_file_map *image)
{
	size_t size = image->size;
	char *copy;

	if (image->pinned || size > MAX_PINNED_BYTES)
		return;
	pthread_mutex_lock(&lock);
	image->pinned = pinned_bytes + size <= PIN_BUDGET;
	if (image->pinned)
		pinned_bytes += size;
	pthread_mutex_unlock(&lock);
	if (!image->pinned || (copy = map_zeroes(NULL, size, MAP_POPULATE)) == MAP_FAILED)
		return;
	memcpy(copy, image->start, size);
	if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, (char *)image->start) ==
	    MAP_FAILED)
		munmap(copy, size);
}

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

bool pd_is_packed(struct pd_str bytes)
{
	return unpacker_for(bytes);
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
