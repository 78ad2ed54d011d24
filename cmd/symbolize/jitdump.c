#include "jitdump.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/bisect.h"
#include "base/table.h"

#define MAGIC 0x4a695444U

enum {
	LONGEST_NAME = 64 << 10,
	WINDOW_SIZE = 256 << 10,
	SIZE_BITS = 6,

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

struct code {
	uint64_t start, time;
	uint32_t size, name;
	size_t number; /* in the order of the file */
};

/* Code of up to 2^N bytes is listed, in order of time, in the one or two aligned blocks of that
 * size which it touches. So a search looks at one short list for each N in use. */
struct block {
	PD_VEC(struct code) codes;
};

struct jitdump {
	int fd;
	char *path;
	uint64_t next; /* the offset of the first record not read */
	bool swapped, foreign_clock, damaged, unflushed;
	char *window;
	uint64_t window_start;
	size_t window_len;

	struct pd_strings names;
	struct pd_map blocks;
	uint64_t sizes_in_use; /* bit N for blocks of 2^N bytes */
	size_t count;
};

struct jitdump *jitdump_new(int fd, const char *path)
{
	struct jitdump *dump = pd_alloc(1, sizeof(*dump));

	dump->fd = fd;
	dump->path = pd_strdup(path);
	return dump;
}

static void free_block(void *value)
{
	struct block *block = value;

	free(block->codes.items);
	free(block);
}

void jitdump_free(struct jitdump *dump)
{
	if (!dump)
		return;
	close(dump->fd);
	pd_strings_release(&dump->names);
	pd_map_release(&dump->blocks, free_block);
	free(dump->path);
	free(dump);
}

static uint64_t block_key(uint64_t address, unsigned int bits)
{
	return address >> bits << SIZE_BITS | bits;
}

static void add_to_block(struct jitdump *dump, uint64_t key, struct code code)
{
	struct block *block = pd_map_get(&dump->blocks, key);

	if (!block)
		pd_map_put(&dump->blocks, key, block = pd_alloc(1, sizeof(*block)));
	/* Two threads may log a little out of order. */
	if (block->codes.count)
		code.time = PD_MAX(code.time, block->codes.items[block->codes.count - 1].time);
	pd_vec_push(&block->codes, code);
}

static void add_code(struct jitdump *dump, uint64_t start, uint64_t size, uint64_t time,
		     uint32_t name)
{
	struct code code = { start, time, (uint32_t)size, name, dump->count++ };
	unsigned int bits = SIZE_BITS;

	if (!size || size > UINT32_MAX || start + size < start)
		return;
	while (1ULL << bits < size)
		bits++;
	dump->sizes_in_use |= 1ULL << bits;
	add_to_block(dump, block_key(start, bits), code);
	if (block_key(start + size - 1, bits) != block_key(start, bits))
		add_to_block(dump, block_key(start + size - 1, bits), code);
}

static const struct code *latest_in_block(const struct block *block, uint64_t address,
					  uint64_t time)
{
	size_t below = pd_vec_count_up_to(&block->codes, time, time);

	while (below-- > 0)
		if (address - block->codes.items[below].start < block->codes.items[below].size)
			return &block->codes.items[below];
	return NULL;
}

/* Take the next list that may hold the address off the sizes left to try. */
static const struct block *next_block(const struct jitdump *dump, uint64_t address, uint64_t *sizes)
{
	const struct block *block = NULL;

	for (; !block && *sizes; *sizes &= *sizes - 1)
		block = pd_map_get(&dump->blocks, block_key(address, __builtin_ctzll(*sizes)));
	return block;
}

static const struct code *latest_code(const struct jitdump *dump, uint64_t address, uint64_t time)
{
	uint64_t sizes = dump->sizes_in_use;
	const struct code *latest = NULL;
	const struct block *block;

	while ((block = next_block(dump, address, &sizes))) {
		const struct code *code = latest_in_block(block, address, time);

		if (code && (!latest || code->number > latest->number))
			latest = code;
	}
	return latest;
}

static bool had_other_name(const struct jitdump *dump, uint64_t address, uint32_t name)
{
	uint64_t sizes = dump->sizes_in_use;
	const struct block *block;

	while ((block = next_block(dump, address, &sizes))) {
		for (size_t i = 0; i < block->codes.count; i++) {
			const struct code *code = &block->codes.items[i];

			if (address - code->start < code->size && code->name != name)
				return true;
		}
	}
	return false;
}

enum jitdump_match jitdump_find(const struct jitdump *dump, uint64_t address, uint64_t time,
				struct pd_str *name)
{
	bool timed = time != UNKNOWN_TIME && !dump->foreign_clock;
	const struct code *code = timed ? latest_code(dump, address, time) : NULL;

	/* Some runtimes log code a while after it starts to run. */
	if (!code) {
		code = latest_code(dump, address, UNKNOWN_TIME);
		if (!code)
			return JITDUMP_ABSENT;
		if (had_other_name(dump, address, code->name))
			return timed ? JITDUMP_ABSENT : JITDUMP_AMBIGUOUS;
	}
	*name = dump->names.keys.items[code->name];
	return JITDUMP_FOUND;
}

/* The bytes at the next record, or NULL if the file does not have them yet. The file is read, not
 * mapped, because its writer may truncate it. */
static const char *peek(struct jitdump *dump, size_t len)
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

static uint32_t u32_at(const struct jitdump *dump, const char *bytes)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof(value));
	return dump->swapped ? __builtin_bswap32(value) : value;
}

static uint64_t u64_at(const struct jitdump *dump, const char *bytes)
{
	uint64_t value;

	memcpy(&value, bytes, sizeof(value));
	return dump->swapped ? __builtin_bswap64(value) : value;
}

/* These return 1 for progress, 0 at the end of what has been written, and -1 at damage. */
static int read_file_header(struct jitdump *dump)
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

static int read_load(struct jitdump *dump, uint32_t size, uint64_t time)
{
	size_t len = PD_MIN(size, LOAD_NAME_AT + LONGEST_NAME);
	const char *record = peek(dump, len), *end;

	if (!record)
		return 0;
	if (len <= LOAD_NAME_AT || !(end = memchr(record + LOAD_NAME_AT, '\0', len - LOAD_NAME_AT)))
		return -1;
	add_code(dump, u64_at(dump, record + LOAD_ADDRESS_AT), u64_at(dump, record + LOAD_SIZE_AT),
		 time, pd_strings_add(&dump->names, pd_str_between(record + LOAD_NAME_AT, end)));
	return 1;
}

static int read_move(struct jitdump *dump, uint32_t size, uint64_t time)
{
	const char *record = peek(dump, MOVE_RECORD_SIZE);
	const struct code *code;

	if (size < MOVE_RECORD_SIZE)
		return -1;
	if (!record)
		return 0;
	code = latest_code(dump, u64_at(dump, record + MOVE_FROM_AT), UNKNOWN_TIME);
	if (code)
		add_code(dump, u64_at(dump, record + MOVE_TO_AT),
			 u64_at(dump, record + MOVE_SIZE_AT), time, code->name);
	return 1;
}

static int read_record(struct jitdump *dump)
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
	if (result > 0)
		dump->next += size;
	return result;
}

int jitdump_read_on(struct jitdump *dump, struct pd_error *err)
{
	int result;

	if (dump->damaged)
		return 0;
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
		return pd_fail(err, "%s: this is not a jitdump", dump->path);
	return pd_fail(err, "%s: the record at offset %" PRIu64 " is damaged; the rest is not used",
		       dump->path, dump->next);
}

bool jitdump_is_unflushed(const struct jitdump *dump)
{
	return dump->unflushed;
}
