/* V8 keeps places as offsets in a script's source, and seldom a table of its lines. So the source
 * is read once, and the line at the start of each block of it is kept. */
#include "runtime/v8/heap.h"

enum {
	FIRST_OTHER_TYPE = 128, /* a string's type has these bits */
	FORM_MASK = 7,
	SEQUENTIAL = 0,
	JOINED = 1,
	EXTERNAL = 2,
	SLICED = 3,
	THIN = 5,
	ONE_BYTE = 8,
	UNCACHED = 16,

	STRING_LENGTH = 12,
	STRING_FIRST = 16,
	STRING_SECOND = 24,
	SCRIPT_SOURCE = 8,
	SCRIPT_LINE = 24,
	SCRIPT_COLUMN = 32,

	MAX_PIECES = 256,
	BLOCK = 4096, /* characters */
	BLOCKS_A_READ = 16,
	SCRIPTS = 1024,
	MARKS = 96 << 10,
};

struct mark {
	uint32_t line, line_start;
};

struct lines {
	uint32_t used;
	struct script {
		uint64_t key;
		uint32_t first, count, known; /* of its marks */
	} scripts[SCRIPTS];
	struct mark marks[MARKS];
	uint16_t text[BLOCKS_A_READ * BLOCK + 1];
};

_Static_assert(sizeof(struct lines) <= PD_CAPTURE_KEPT, "they fit");

static uint32_t length_of(const struct pd_v8_heap *heap, uint64_t string)
{
	return pd_v8_field(heap, string, STRING_LENGTH - 4) >> 32;
}

/* 0 for a string that is made of others. */
static uint64_t characters_of(const struct pd_v8_heap *heap, uint64_t string, int type)
{
	if ((type & FORM_MASK) == SEQUENTIAL)
		return string - 1 + STRING_FIRST;
	if ((type & FORM_MASK) != EXTERNAL)
		return 0;
	/* Else its resource has the address, after its table of methods. */
	return type & UNCACHED
		       ? pd_capture_word(heap->capture, pd_v8_field(heap, string, STRING_FIRST) + 8)
		       : pd_v8_field(heap, string, STRING_SECOND);
}

/* Read from one piece, up to its end. Gives how many characters, or 0. */
static uint32_t read_piece(const struct pd_v8_heap *heap, uint64_t string, uint32_t from,
			   uint32_t count, uint16_t *out)
{
	for (int depth = 0; depth < MAX_PIECES; depth++) {
		int type = pd_v8_type(heap, &string);
		uint64_t start, first;

		if (type < 0 || type >= FIRST_OTHER_TYPE || from >= length_of(heap, string))
			return 0;
		count = PD_MIN(count, length_of(heap, string) - from);
		start = characters_of(heap, string, type);
		if (start) {
			size_t width = type & ONE_BYTE ? 1 : 2;

			pd_capture_queue(heap->capture, start + width * from, out, width * count);
			if (!pd_capture_flush(heap->capture))
				return 0;
			for (uint32_t i = count; width == 1 && i--;)
				out[i] = ((const uint8_t *)out)[i];
			return count;
		}
		first = pd_v8_field(heap, string, STRING_FIRST);
		if ((type & FORM_MASK) == SLICED) {
			from += pd_v8_integer(pd_v8_field(heap, string, STRING_SECOND));
		} else if ((type & FORM_MASK) == JOINED && from >= length_of(heap, first)) {
			from -= length_of(heap, first);
			first = pd_v8_field(heap, string, STRING_SECOND);
		}
		string = first;
	}
	return 0;
}

static bool read_text(const struct pd_v8_heap *heap, uint64_t string, uint32_t from, uint32_t count,
		      uint16_t *out)
{
	for (uint32_t done = 0, got, pieces = 0; done < count; done += got)
		if (pieces++ == MAX_PIECES ||
		    !(got = read_piece(heap, string, from + done, count - done, out + done)))
			return false;
	return true;
}

char *pd_v8_put_string(const struct pd_v8_heap *heap, uint64_t string, char *out)
{
	int type = pd_v8_type(heap, &string);
	uint16_t text[PD_V8_MAX_TEXT / 3];
	uint32_t count = type >= 0 && type < FIRST_OTHER_TYPE
				 ? PD_MIN(length_of(heap, string), PD_COUNT(text))
				 : 0;

	if (!read_text(heap, string, 0, count, text)) {
		heap->capture->failed = true;
		return out;
	}
	for (uint32_t i = 0; i < count; i++) {
		uint32_t character = text[i];

		if (character >> 10 == 0x36 && i + 1 < count && text[i + 1] >> 10 == 0x37)
			character = 0x10000 + ((character & 0x3ff) << 10 | (text[++i] & 0x3ff));
		out = pd_put_utf8(out, character);
	}
	return out;
}

/* The text goes on for one more character. */
static struct mark count_lines(struct mark mark, const uint16_t *text, uint32_t from,
			       uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if ((text[i] <= '\r' &&
		     (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n'))) ||
		    text[i] >> 1 == 0x2028 >> 1)
			mark = (struct mark){ mark.line + 1, from + i + 1 };
	return mark;
}

static struct script *script_for(struct lines *lines, uint64_t key, uint32_t count)
{
	struct script *script = &lines->scripts[key % SCRIPTS];

	if (script->key == key && script->count == count)
		return script;
	if (count > MARKS - lines->used) {
		memset(lines->scripts, 0, sizeof(lines->scripts));
		lines->used = 0;
	}
	*script = (struct script){ key, lines->used, count, 1 };
	lines->marks[lines->used] = (struct mark){ 0 };
	lines->used += count;
	return script;
}

/* The position is less than the length. */
static bool find_mark(const struct pd_v8_heap *heap, uint64_t source, uint64_t key, uint32_t length,
		      uint32_t position, struct mark *mark)
{
	struct lines *lines = (struct lines *)heap->capture->kept;
	struct script *script = script_for(lines, key, length / BLOCK + 1);
	struct mark *marks = lines->marks + script->first;
	uint32_t block = position / BLOCK;

	while (script->known <= block) {
		uint32_t first = script->known - 1, count = PD_MIN(block - first, BLOCKS_A_READ);

		if (!read_text(heap, source, first * BLOCK, count * BLOCK + 1, lines->text))
			return false;
		for (uint32_t i = 0; i < count; i++)
			marks[script->known++] =
				count_lines(marks[first + i], lines->text + (size_t)i * BLOCK,
					    (first + i) * BLOCK, BLOCK);
	}
	if (!read_text(heap, source, block * BLOCK, position % BLOCK + 1, lines->text))
		return false;
	*mark = count_lines(marks[block], lines->text, block * BLOCK, position % BLOCK);
	return true;
}

struct pd_v8_place pd_v8_place(const struct pd_v8_heap *heap, uint64_t script, int32_t id,
			       int32_t position)
{
	uint64_t source = pd_v8_field(heap, script, SCRIPT_SOURCE);
	int type = pd_v8_type(heap, &source);
	uint32_t length = type >= 0 && type < FIRST_OTHER_TYPE ? length_of(heap, source) : 0;
	uint64_t key = pd_v8_key(heap, PD_V8_MEMO_SCRIPT, id,
				 (uintptr_t)heap->capture->thread->interpreter);
	struct mark mark = { 0 };

	/* A large source has no type while the collector promotes it. */
	heap->capture->failed |= !length && position > 0;
	position = PD_MAX(PD_MIN(position, (int32_t)length - 1), 0);
	if (length / BLOCK >= MARKS ||
	    (position && !find_mark(heap, source, key, length, position, &mark)))
		heap->capture->failed = true;
	return (struct pd_v8_place){
		mark.line + 1 + pd_v8_integer(pd_v8_field(heap, script, SCRIPT_LINE)),
		position - mark.line_start + 1 +
			(mark.line ? 0 : pd_v8_integer(pd_v8_field(heap, script, SCRIPT_COLUMN))),
	};
}
