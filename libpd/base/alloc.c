#include "base/alloc.h"

#include <err.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
	SMALLEST_CHUNK = 4096,
	LARGEST_CHUNK = 1 << 20,
	ARENA_ALIGNMENT = 16
};

struct pd_arena_chunk {
	struct pd_arena_chunk *previous;
	size_t size;
	char bytes[];
};

void pd_out_of_memory(void)
{
	errx(2, "out of memory");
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

static char *arena_take(struct pd_arena *arena, size_t size, size_t alignment)
{
	size_t padding = -(uintptr_t)arena->next & (alignment - 1);
	char *block;

	if (!arena->chunk || size + padding > arena->left) {
		size_t usual = arena->chunk ? PD_MIN(arena->chunk->size * 2, (size_t)LARGEST_CHUNK)
					    : SMALLEST_CHUNK;
		size_t room = PD_MAX(usual, size);
		struct pd_arena_chunk *chunk = checked(malloc(sizeof(*chunk) + room));

		chunk->previous = arena->chunk;
		chunk->size = room;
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
