#include "base/mapped.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	MAX_COPY_BYTES = 16 << 20,
	MAX_COPIED_BYTES = 32 << 20,
	MAX_TRAILING_ZEROES = 64 << 10
};

/* A signal handler gets no argument, so this state must be global. The handler walks the list
 * without the lock, so entries are reused and never freed. */
static struct {
	struct pd_mapped *_Atomic all;
	PD_VEC(struct pd_mapped *) unused;
	pthread_mutex_t lock;
	struct sigaction previous_action;
	size_t page_size;
	atomic_size_t copied_bytes;
} maps = { .lock = PTHREAD_MUTEX_INITIALIZER };

static void *map_private(void *address, size_t size, int flags, int fd)
{
	return mmap(address, size, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_NORESERVE | (fd < 0 ? MAP_ANONYMOUS : 0) | flags, fd, 0);
}

static void on_bus_error(int signal, siginfo_t *info, void *context)
{
	uintptr_t address = (uintptr_t)info->si_addr;

	(void)context;
	for (const struct pd_mapped *map = maps.all; map; map = map->next) {
		uintptr_t start = (uintptr_t)map->start;

		if (!start || address - start >= map->size)
			continue;
		map->owner->cut = true;
		if (map_private((void *)(address & -maps.page_size), maps.page_size, MAP_FIXED,
				-1) != MAP_FAILED)
			return;
	}
	sigaction(signal, &maps.previous_action, NULL);
	raise(signal);
}

static struct pd_mapped *new_entry(void)
{
	struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };
	struct pd_mapped *map;

	if (maps.unused.count)
		return maps.unused.items[--maps.unused.count];
	if (!maps.all) {
		maps.page_size = sysconf(_SC_PAGESIZE);
		sigaction(SIGBUS, &action, &maps.previous_action);
	}
	map = pd_alloc(1, sizeof(*map));
	map->next = maps.all;
	maps.all = map;
	return map;
}

static struct pd_mapped *map_guarded(int fd, size_t size, struct pd_mapped *owner, const char *name,
				     struct pd_error *err)
{
	char *start = map_private(NULL, size, 0, fd);
	struct pd_mapped *map;

	if (start == MAP_FAILED) {
		pd_error_set(err, errno, "%s: cannot map %zu bytes: %m", name, size);
		return NULL;
	}
	pthread_mutex_lock(&maps.lock);
	map = new_entry();
	map->size = size;
	map->owner = owner ? owner : map;
	map->cut = map->copied = false;
	map->start = start;
	pthread_mutex_unlock(&maps.lock);
	return map;
}

struct pd_mapped *pd_map_zeroes(size_t size, struct pd_mapped *owner, const char *name,
				struct pd_error *err)
{
	return map_guarded(-1, size, owner, name, err);
}

struct pd_mapped *pd_map_file(int fd, size_t size, const char *name, struct pd_error *err)
{
	struct pd_mapped *map = map_guarded(fd, size, NULL, name, err);
	size_t at = size - 1;

	if (!map)
		return NULL;
	/* A cut within a page raises no signal, but it does turn this byte to zero. */
	while (at && !map->start[at] && size - at < MAX_TRAILING_ZEROES)
		at--;
	map->last_at = at;
	map->last = map->start[at];
	return map;
}

bool pd_mapped_is_whole(const struct pd_mapped *map)
{
	return ((const volatile char *)map->start)[map->last_at] == map->last && !map->cut;
}

void pd_unmap(struct pd_mapped *map)
{
	if (!map)
		return;
	if (map->copied)
		maps.copied_bytes -= map->size;
	pthread_mutex_lock(&maps.lock);
	munmap(atomic_exchange(&map->start, NULL), map->size);
	pd_vec_push(&maps.unused, map);
	pthread_mutex_unlock(&maps.lock);
}

void pd_mapped_copy(struct pd_mapped *map)
{
	size_t size = map->size;
	char *copy;

	if (map->copied || size > MAX_COPY_BYTES || maps.copied_bytes + size > MAX_COPIED_BYTES ||
	    (copy = map_private(NULL, size, MAP_POPULATE, -1)) == MAP_FAILED)
		return;
	memcpy(copy, map->start, size);
	map->copied = mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, (char *)map->start) !=
		      MAP_FAILED;
	if (map->copied)
		maps.copied_bytes += size;
	else
		munmap(copy, size);
}
