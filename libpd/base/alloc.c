#include "base/alloc.h"

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
	SMALLEST_CHUNK = 4096,
	LARGEST_USUAL_CHUNK = 1 << 20,
	HUGE_PAGE = 2 << 20,
	HUGE_CHUNK = 16 << 20, /* for an arena that has twice as much already */
	ARENA_ALIGNMENT = 16
};

struct pd_arena_chunk {
	struct pd_arena_chunk *previous;
	size_t total; /* the size of this chunk and those before it */
	char bytes[];
};

void pd_out_of_memory(void)
{
	errx(2, "out of memory");
}

static void on_crash(int signal)
{
	static const char message[] = ": out of memory\n";
	const char *name = program_invocation_short_name;

	if (errno == ENOMEM || mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED) {
		(void)!write(STDERR_FILENO, name, strlen(name));
		(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
		_exit(2);
	}
	raise(signal);
}

static bool is_limited(int resource)
{
	struct rlimit limit;

	return !getrlimit(resource, &limit) && limit.rlim_cur != RLIM_INFINITY;
}

void pd_catch_out_of_memory(void)
{
	static char stack[64 << 10]; /* the thread's own may be what could not grow */
	struct sigaction action = { .sa_handler = on_crash, .sa_flags = SA_ONSTACK | SA_RESETHAND };

	if (!is_limited(RLIMIT_AS) && !is_limited(RLIMIT_DATA))
		return;
	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGABRT, &action, NULL);
}

static void *checked(void *memory)
{
	if (!memory)
		pd_out_of_memory();
	return memory;
}

void *pd_alloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size ? size : 1));
}

void *pd_realloc(void *memory, size_t count, size_t size)
{
	return checked(reallocarray(memory, count ? count : 1, size ? size : 1));
}

char *pd_strdup(const char *text)
{
	return checked(strdup(text));
}

char *pd_strndup(const char *text, size_t len)
{
	return checked(strndup(len ? text : "", len));
}

char *pd_format(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return checked(text);
}

void *pd_vec_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
	size_t doubled = *capacity ? *capacity * 2 : 8;

	*capacity = PD_MAX(doubled, needed);
	return pd_realloc(items, *capacity, size);
}

void pd_prefer_huge_pages(void *memory, size_t size)
{
	size_t lead = -(uintptr_t)memory % HUGE_PAGE;

	if (size >= 2 * (size_t)HUGE_PAGE)
		madvise((char *)memory + lead, (size - lead) / HUGE_PAGE * HUGE_PAGE,
			MADV_HUGEPAGE);
}

static char *arena_take(struct pd_arena *arena, size_t size, size_t alignment)
{
	size_t padding = -(uintptr_t)arena->next & (alignment - 1);
	char *block;

	if (!arena->chunk || size + padding > arena->left) {
		size_t total = arena->chunk ? arena->chunk->total : 0;
		size_t usual =
			total >= 2 * (size_t)HUGE_CHUNK
				? HUGE_CHUNK
				: PD_MIN(total + SMALLEST_CHUNK, (size_t)LARGEST_USUAL_CHUNK);
		size_t room = PD_MAX(usual, size);
		struct pd_arena_chunk *chunk = checked(malloc(sizeof(*chunk) + room));

		pd_prefer_huge_pages(chunk, room);
		chunk->previous = arena->chunk;
		chunk->total = total + room;
		*arena = (struct pd_arena){ chunk, chunk->bytes, room };
		padding = 0;
	}
	block = arena->next + padding;
	arena->next = block + size;
	arena->left -= padding + size;
	return block;
}

void *pd_arena_alloc(struct pd_arena *arena, size_t size)
{
	return arena_take(arena, size, ARENA_ALIGNMENT);
}

char *pd_arena_copy(struct pd_arena *arena, const void *bytes, size_t len)
{
	char *copy = arena_take(arena, len + 1, 1);

	if (len)
		memcpy(copy, bytes, len);
	copy[len] = '\0';
	return copy;
}

void pd_arena_release(struct pd_arena *arena)
{
	while (arena->chunk) {
		struct pd_arena_chunk *previous = arena->chunk->previous;

		free(arena->chunk);
		arena->chunk = previous;
	}
	*arena = (struct pd_arena){ 0 };
}
