/* A jitdump: the log in which a JIT compiler says what code it put where, and when. */
#ifndef SYMBOLIZE_JITDUMP_H
#define SYMBOLIZE_JITDUMP_H

#include "base/error.h"
#include "base/str.h"

#define UNKNOWN_TIME UINT64_MAX

struct jitdump;

/* Takes over the descriptor. The path is for messages. */
struct jitdump *jitdump_new(int fd, const char *path);
void jitdump_free(struct jitdump *dump);

/* Read the records that were added since the last call. Returns 0, or -1, once, at damage; what
 * came before it can still be used. */
int jitdump_read_on(struct jitdump *dump, struct pd_error *err);

/* Whether the file stopped within a record, as it does while its writer holds more in a buffer. */
bool jitdump_is_unflushed(const struct jitdump *dump);

enum jitdump_match {
	JITDUMP_FOUND,
	JITDUMP_ABSENT,
	JITDUMP_AMBIGUOUS /* several functions had the address, and the time does not tell which */
};

/* The code at an address at a time in CLOCK_MONOTONIC, or at UNKNOWN_TIME. The name lives as long
 * as the dump. */
enum jitdump_match jitdump_find(const struct jitdump *dump, uint64_t address, uint64_t time,
				struct pd_str *name);

#endif
