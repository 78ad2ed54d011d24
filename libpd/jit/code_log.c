#include "jit/code_log.h"

#include "base/bisect.h"

enum {
	SIZE_BITS = 6
};

struct code {
	uint64_t start, from, by;
	uint32_t size, name;
	size_t number; /* in the order of the log */
};

/* Code of up to 2^N bytes is listed, in order of time, in the one or two aligned blocks of that
 * size which it touches. So a search looks at one short list for each N in use. */
struct block {
	PD_VEC(struct code) codes;
};

static uint64_t block_key(uint64_t address, unsigned int bits)
{
	return address >> bits << SIZE_BITS | bits;
}

static void add_to_block(struct pd_code_log *log, uint64_t key, struct code code)
{
	struct block *block = pd_map_get(&log->blocks, key);

	if (!block)
		pd_map_put(&log->blocks, key, block = pd_alloc(1, sizeof(*block)));
	if (block->codes.count) {
		const struct code *last = &block->codes.items[block->codes.count - 1];

		if (code.by == PD_UNKNOWN_TIME && last->start == code.start &&
		    last->size == code.size && last->name == code.name)
			return;
		/* Two threads may log a little out of order. */
		code.from = PD_MAX(code.from, last->from);
		code.by = PD_MAX(code.by, last->by);
	}
	pd_vec_push(&block->codes, code);
}

/* "LazyCompile:*f app.js:3:7" and "JS:~f app.js:3:7" are both "JS:f app.js:3:7". */
static struct pd_str without_tier(struct pd_buf *scratch, struct pd_str name)
{
	static const char *const kinds[] = { "JS:",	"LazyCompile:", "Function:",
					     "Script:", "Eval:",	"InterpretedFunction:" };

	for (size_t i = 0; i < PD_COUNT(kinds); i++) {
		struct pd_str rest = name;

		if (!pd_str_skip(&rest, kinds[i]))
			continue;
		if (rest.len && *rest.ptr && strchr("~^+*", *rest.ptr)) {
			rest = (struct pd_str){ rest.ptr + 1, rest.len - 1 };
			pd_str_skip(&rest, "'");
		} else if (i + 1 < PD_COUNT(kinds)) {
			break;
		}
		scratch->len = 0;
		pd_buf_add_text(scratch, "JS:");
		pd_buf_add_str(scratch, rest);
		return pd_buf_str(scratch);
	}
	return name;
}

void pd_code_log_add(struct pd_code_log *log, uint64_t start, uint64_t size,
		     struct pd_interval logged, struct pd_str name)
{
	struct code code = { start, logged.from, logged.by, (uint32_t)size, 0, log->count++ };
	unsigned int bits = SIZE_BITS;

	if (!size || size > UINT32_MAX || start + size < start)
		return;
	code.name = pd_strings_add(&log->names, without_tier(&log->scratch, name));
	while (1ULL << bits < size)
		bits++;
	log->sizes_in_use |= 1ULL << bits;
	add_to_block(log, block_key(start, bits), code);
	if (block_key(start + size - 1, bits) != block_key(start, bits))
		add_to_block(log, block_key(start + size - 1, bits), code);
}

/* False if the code has another name than those before. */
static bool agree(uint32_t *name, const struct code *code)
{
	if (*name == PD_NO_ID)
		*name = code->name;
	return *name == code->name;
}

/* The last code that was surely logged by then must agree with all that may have been. */
enum pd_jit_match pd_code_log_find(const struct pd_code_log *log, uint64_t address, uint64_t time,
				   struct pd_str *name)
{
	const struct code *last_sure = NULL;
	uint32_t id = PD_NO_ID;

	for (uint64_t sizes = log->sizes_in_use; sizes; sizes &= sizes - 1) {
		const struct block *block =
			pd_map_get(&log->blocks, block_key(address, __builtin_ctzll(sizes)));

		for (size_t i = block ? pd_vec_count_up_to(&block->codes, from, time) : 0; i--;) {
			const struct code *code = &block->codes.items[i];

			if (address - code->start >= code->size)
				continue;
			if (time != PD_UNKNOWN_TIME && code->by <= time) {
				if (!last_sure || code->number > last_sure->number)
					last_sure = code;
				break;
			}
			if (!agree(&id, code))
				return PD_JIT_AMBIGUOUS;
		}
	}
	if (last_sure && !agree(&id, last_sure))
		return PD_JIT_AMBIGUOUS;
	if (id == PD_NO_ID)
		return PD_JIT_ABSENT;
	*name = log->names.keys.items[id];
	return PD_JIT_FOUND;
}

static void free_block(void *value)
{
	struct block *block = value;

	free(block->codes.items);
	free(block);
}

void pd_code_log_release(struct pd_code_log *log)
{
	pd_strings_release(&log->names);
	pd_map_release(&log->blocks, free_block);
	pd_buf_release(&log->scratch);
	*log = (struct pd_code_log){ 0 };
}
