/* GNU build ids, which tell one build of a file from another. */
#ifndef PD_ELF_BUILD_ID_H
#define PD_ELF_BUILD_ID_H

#include "base/str.h"
#include "perf/file.h"

enum {
	/* All that perf.data can hold. Longer ids are cut to this everywhere. */
	PD_BUILD_ID_SIZE = 20,
	PD_MAX_NOTES_BYTES = 1 << 20
};

/* All zeroes is an unknown id. */
struct pd_build_id {
	uint8_t len;
	uint8_t bytes[PD_BUILD_ID_SIZE]; /* zero past len */
};

struct pd_build_id_text {
	char text[2 * PD_BUILD_ID_SIZE + 1];
};

struct pd_build_id pd_build_id_from(const void *bytes, size_t len);
/* From hexadecimal; empty text is the unknown id. */
bool pd_build_id_parse(struct pd_str hex, struct pd_build_id *id);
/* Lower-case hexadecimal: printf("%s", pd_build_id_hex(id).text). */
struct pd_build_id_text pd_build_id_hex(const struct pd_build_id *id);

/* Whether both are known and the same. Old recordings pad short ids with zeroes, which is allowed
 * for. */
bool pd_build_id_equal(const struct pd_build_id *a, const struct pd_build_id *b);

static inline bool pd_build_id_is_digest(const struct pd_build_id *id)
{
	return pd_str_ends((struct pd_str){ (const char *)id->bytes, id->len }, PD_DIGEST_MARK);
}

struct pd_notes {
	struct pd_str bytes;
	size_t alignment;
	bool swapped; /* in the other byte order */
};

/* The body of the first note of that kind; a null ptr if there is none. */
struct pd_str pd_note_find(struct pd_notes notes, const char *owner, uint32_t type);

/* That of a module of the running kernel or, with no name, of the kernel itself. Unknown if it
 * cannot be read. */
struct pd_build_id pd_build_id_of_running(struct pd_str module);
/* From a file of bare ELF notes. */
struct pd_build_id pd_build_id_of_notes(const char *path);

#endif
