#include "base/bulk.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include "base/file.h"

enum {
	AREA_SIZE = 2 << 20, /* one huge page */
	MIN_SPLICE_BYTES = 32 << 10,
};

static char *map_area(void)
{
	char *start = mmap(NULL, 2 * AREA_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);

	if (start == MAP_FAILED)
		return NULL;
	start += -(uintptr_t)start % AREA_SIZE;
	madvise(start, AREA_SIZE, MADV_HUGEPAGE);
	return start;
}

/* A reader may pass spliced pages on and hold them for any time, so no byte is ever written twice:
 * a full area is dropped, and the kernel puts new pages there. */
static bool make_room(struct pd_bulk *bulk)
{
	if (!bulk->area)
		bulk->area = map_area();
	if (bulk->used == AREA_SIZE && !madvise(bulk->area, AREA_SIZE, MADV_DONTNEED))
		bulk->used = 0;
	return bulk->area && bulk->used < AREA_SIZE;
}

/* Returns how many of the bytes went out; 0 if this is no pipe, or on any fault. */
static size_t splice_out(struct pd_bulk *bulk, int fd, const char *bytes, size_t len)
{
	size_t piece, done = 0;
	ssize_t sent;
	char *copy;

	if (!make_room(bulk))
		return 0;
	piece = PD_MIN(len, AREA_SIZE - bulk->used);
	copy = memcpy(bulk->area + bulk->used, bytes, piece);
	bulk->used += piece;
	while (done < piece &&
	       (sent = vmsplice(fd, &(struct iovec){ copy + done, piece - done }, 1, 0)) > 0)
		done += (size_t)sent;
	return done;
}

int pd_bulk_write(struct pd_bulk *bulk, int fd, const char *bytes, size_t len)
{
	bulk->written += len;
	while (!bulk->refused && bulk->written > AREA_SIZE && len >= MIN_SPLICE_BYTES) {
		size_t sent = splice_out(bulk, fd, bytes, len);

		bulk->refused = !sent;
		bytes += sent;
		len -= sent;
	}
	return pd_write_all(fd, bytes, len);
}
