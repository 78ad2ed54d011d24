/* Allocation that cannot fail. Out of memory is the one fault on which libpd itself prints and
 * exits (status 2); sizes taken from input must be checked against a limit before they get here. */
#ifndef PD_BASE_ALLOC_H
#define PD_BASE_ALLOC_H

#include <stddef.h>
#include <stdlib.h>

#define PD_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PD_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PD_MAX(a, b) ((a) > (b) ? (a) : (b))

#define PD_NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))
#define PD_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* For memory that was sought in some other way. */
void pd_out_of_memory(void) __attribute__((noreturn));
/* libdw crashes when some of its allocations fail. Under "ulimit -v" or "ulimit -d", where they
 * can, turn a crash with no memory left into the same message and status. */
void pd_catch_out_of_memory(void);

/* All of these are released with free(). pd_alloc zeroes; pd_realloc does not. */
void *pd_alloc(size_t count, size_t size) PD_NEVER_NULL;
void *pd_realloc(void *memory, size_t count, size_t size) PD_NEVER_NULL;
char *pd_strdup(const char *text) PD_NEVER_NULL;
char *pd_strndup(const char *text, size_t len) PD_NEVER_NULL;
char *pd_format(const char *format, ...) PD_NEVER_NULL PD_PRINTF(1);

/* For a block that will be filled and read at random. It does nothing for a small one. */
void pd_prefer_huge_pages(void *memory, size_t size);

/* A growable array. All zeroes is empty; free(vec.items) releases it. */
#define PD_VEC(type)                                                                               \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, capacity;                                                            \
	}

void *pd_vec_grow(void *items, size_t *capacity, size_t needed, size_t size) PD_NEVER_NULL;

#define pd_vec_reserve(vec, needed)                                                                \
	do {                                                                                       \
		if ((needed) > (vec)->capacity || !(vec)->items)                                   \
			(vec)->items = pd_vec_grow((vec)->items, &(vec)->capacity, (needed),       \
						   sizeof(*(vec)->items));                         \
	} while (0)

/* Append an item, which may be a compound literal. Pointers into the array go stale. */
#define pd_vec_push(vec, ...)                                                                      \
	do {                                                                                       \
		__typeof__(*(vec)->items) pushed_ = (__VA_ARGS__);                                 \
		pd_vec_reserve(vec, (vec)->count + 1);                                             \
		(vec)->items[(vec)->count++] = pushed_;                                            \
	} while (0)

/* The item at an index, after growing the array with zeroed items to hold it. This makes an array
 * a map from the dense ids that the tables hand out. */
#define pd_vec_at(vec, index)                                                                      \
	({                                                                                         \
		size_t index_ = (index);                                                           \
		if (index_ >= (vec)->count) {                                                      \
			pd_vec_reserve(vec, index_ + 1);                                           \
			__builtin_memset((vec)->items + (vec)->count, 0,                           \
					 (index_ + 1 - (vec)->count) * sizeof(*(vec)->items));     \
			(vec)->count = index_ + 1;                                                 \
		}                                                                                  \
		&(vec)->items[index_];                                                             \
	})

/* Many small blocks that are released together and never move. All zeroes is empty. */
struct pd_arena {
	struct pd_arena_chunk *chunk;
	char *next;
	size_t left;
};

/* The block is aligned to 16 bytes and not zeroed. */
void *pd_arena_alloc(struct pd_arena *arena, size_t size) PD_NEVER_NULL;
/* A copy of the bytes with a NUL after them, unaligned. */
char *pd_arena_copy(struct pd_arena *arena, const void *bytes, size_t len) PD_NEVER_NULL;
void pd_arena_release(struct pd_arena *arena);

#endif
