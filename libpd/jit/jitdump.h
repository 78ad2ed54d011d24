/* A jitdump: the log in which a JIT compiler says what code it put where, and when. */
#ifndef PD_JIT_JITDUMP_H
#define PD_JIT_JITDUMP_H

#include "base/error.h"
#include "jit/code_log.h"

/* All zeroes to start; release its log. */
struct pd_jitdump {
	struct pd_code_log log;
	bool foreign_clock; /* its times are not CLOCK_MONOTONIC's */
	/* The file stopped within a record, as it does while its writer holds more in a buffer. */
	bool unflushed;
	uint64_t last_time; /* of a record that was read */

	uint64_t next; /* the offset of the first record not read */
	bool swapped, damaged;
	int fd;
	char *window;
	uint64_t window_start;
	size_t window_len;
};

/* Read the records that were added since the last call. Returns 0, or -1, once, at damage; what
 * came before it can still be used. The path is for messages. */
int pd_jitdump_read_on(struct pd_jitdump *dump, int fd, const char *path, struct pd_error *err);

#endif
