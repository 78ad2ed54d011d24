#include "jit/jitdump.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/load.h"

#define MAGIC 0x4a695444U

enum {
	LONGEST_NAME = 64 << 10,
	WINDOW_SIZE = 256 << 10,

	FILE_HEADER_SIZE = 40,
	FILE_HEADER_SIZE_AT = 8,
	FILE_FLAGS_AT = 32,
	FLAG_ARCH_TIMESTAMP = 1,

	RECORD_HEADER_SIZE = 16, /* type, size, time */
	RECORD_SIZE_AT = 4,
	RECORD_TIME_AT = 8,

	CODE_LOAD = 0, /* pid, tid, vma, address, size, index, name, code */
	LOAD_ADDRESS_AT = 32,
	LOAD_SIZE_AT = 40,
	LOAD_NAME_AT = 56,

	CODE_MOVE = 1, /* pid, tid, vma, old address, new address, size, index */
	MOVE_FROM_AT = 32,
	MOVE_TO_AT = 40,
	MOVE_SIZE_AT = 48,
	MOVE_RECORD_SIZE = 64,
};

/* The bytes at the next record, or NULL if the file does not have them yet. The file is read, not
 * mapped, because its writer may truncate it. */
static const char *peek(struct pd_jitdump *dump, size_t len)
{
	if (dump->next + len > dump->window_start + dump->window_len) {
		ssize_t got = pread(dump->fd, dump->window, WINDOW_SIZE, (off_t)dump->next);

		dump->window_start = dump->next;
		dump->window_len = got > 0 ? (size_t)got : 0;
		if (dump->window_len < len)
			return NULL;
	}
	return dump->window + (dump->next - dump->window_start);
}

static uint32_t u32_at(const struct pd_jitdump *dump, const char *bytes)
{
	return pd_load_u32(bytes, dump->swapped);
}

static uint64_t u64_at(const struct pd_jitdump *dump, const char *bytes)
{
	return pd_load_u64(bytes, dump->swapped);
}

/* These return 1 for progress, 0 at the end of what has been written, and -1 at damage. */
static int read_file_header(struct pd_jitdump *dump)
{
	const char *header = peek(dump, FILE_HEADER_SIZE);

	if (!header)
		return 0;
	dump->swapped = u32_at(dump, header) != MAGIC;
	if (u32_at(dump, header) != MAGIC ||
	    u32_at(dump, header + FILE_HEADER_SIZE_AT) < FILE_HEADER_SIZE)
		return -1;
	dump->foreign_clock = u64_at(dump, header + FILE_FLAGS_AT) & FLAG_ARCH_TIMESTAMP;
	dump->next = u32_at(dump, header + FILE_HEADER_SIZE_AT);
	return 1;
}

static int read_load(struct pd_jitdump *dump, uint32_t size, uint64_t time)
{
	size_t len = PD_MIN(size, LOAD_NAME_AT + LONGEST_NAME);
	const char *record = peek(dump, len), *end;

	if (!record)
		return 0;
	if (len <= LOAD_NAME_AT || !(end = memchr(record + LOAD_NAME_AT, '\0', len - LOAD_NAME_AT)))
		return -1;
	pd_code_log_add(&dump->log, u64_at(dump, record + LOAD_ADDRESS_AT),
			u64_at(dump, record + LOAD_SIZE_AT), (struct pd_interval){ time, time },
			pd_str_between(record + LOAD_NAME_AT, end));
	return 1;
}

static int read_move(struct pd_jitdump *dump, uint32_t size, uint64_t time)
{
	const char *record = peek(dump, MOVE_RECORD_SIZE);
	struct pd_str name;

	if (size < MOVE_RECORD_SIZE)
		return -1;
	if (!record)
		return 0;
	if (pd_code_log_find(&dump->log, u64_at(dump, record + MOVE_FROM_AT), PD_UNKNOWN_TIME - 1,
			     &name) == PD_JIT_FOUND)
		pd_code_log_add(&dump->log, u64_at(dump, record + MOVE_TO_AT),
				u64_at(dump, record + MOVE_SIZE_AT),
				(struct pd_interval){ time, time }, name);
	return 1;
}

static int read_record(struct pd_jitdump *dump)
{
	const char *header = peek(dump, RECORD_HEADER_SIZE);
	uint32_t type, size;
	uint64_t time;
	int result;

	if (!header)
		return 0;
	type = u32_at(dump, header);
	size = u32_at(dump, header + RECORD_SIZE_AT);
	time = u64_at(dump, header + RECORD_TIME_AT);
	result = size < RECORD_HEADER_SIZE ? -1
		 : type == CODE_LOAD	   ? read_load(dump, size, time)
		 : type == CODE_MOVE	   ? read_move(dump, size, time)
					   : 1;
	dump->last_time = PD_MAX(dump->last_time, time);
	if (result > 0)
		dump->next += size;
	return result;
}

int pd_jitdump_read_on(struct pd_jitdump *dump, int fd, const char *path, struct pd_error *err)
{
	int result;

	if (dump->damaged)
		return 0;
	dump->fd = fd;
	dump->window = pd_realloc(NULL, WINDOW_SIZE, 1);
	dump->window_start = dump->window_len = 0;
	do
		result = dump->next ? read_record(dump) : read_file_header(dump);
	while (result > 0);
	free(dump->window);
	dump->damaged = result < 0;
	dump->unflushed =
		!result && (!dump->next || lseek(dump->fd, 0, SEEK_END) != (off_t)dump->next);
	if (!dump->damaged)
		return 0;
	if (!dump->next)
		return pd_fail(err, "%s: this is not a jitdump", path);
	return pd_fail(err, "%s: the record at offset %" PRIu64 " is damaged; the rest is not used",
		       path, dump->next);
}
