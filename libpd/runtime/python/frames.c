/* Reads one thread's frames: the chain, then each distinct code object, then their strings and line
 * tables. A freed object leaves its address to another, so code objects are read for every sample;
 * and before 3.12, which numbers them, so are their names. */
#include "base/table.h"
#include "runtime/python/python.h"

enum {
	MAX_THREADS = 8192,
	MAX_FRAMES = 3000,
	MAX_TEXT = 1024,       /* characters */
	MAX_TABLE = 256 << 10, /* past it, a function's frames have no line */
	SLOTS = 128,

	/* The same in every version. */
	OBJECT_TYPE = 8,
	OBJECT_LENGTH = 16,
	STRING_STATE = 32,
	BYTES_DATA = 32,
	CODE_VERSION = 92, /* since 3.12 */
	THREAD_NEXT = 8,
	THREAD_BYTES = 184,
	OWNED_BY_GENERATOR = 1,
	OWNED_BY_EVALUATOR = 3,

	FRAME_BYTES = 112,
	CODE_BYTES = 208,
	FIRST_READ = 256,      /* of a string or table, which is often all of it */
	INSTRUCTION_BYTES = 64 /* with its caches, and the next */
};

/* A string or a bytes object. */
struct object {
	uint64_t address;
	char *bytes;
	size_t len;
	uint16_t written; /* where in the capture, or 0 */
	uint64_t key;	  /* by which a string may be remembered, or 0 */
	struct object *same_slot;
};

struct code {
	uint64_t address;
	struct object *name, *file, *lines;
	struct code *next, *same_slot;
	uint64_t key; /* a hash of what tells it from others at its address */
	char bytes[CODE_BYTES];
};

struct frame {
	struct code *code; /* NULL for one that only marks a call of the evaluator */
	uint64_t instruction;
	int64_t offset; /* of that, in bytes */
	uint32_t line;
	bool has_line;
	bool is_entry, is_generator;
};

struct walk {
	const struct pd_python_layout *layout;
	const struct pd_python_offsets *at;
	uint64_t bias;
	struct pd_capture *capture;
	struct frame *frames;
	size_t depth;
	struct code *codes, *code_slots[SLOTS];
	struct object *object_slots[SLOTS];
};

static uint64_t word(const char *bytes, size_t offset)
{
	return pd_load_u64(bytes + offset, false);
}

static size_t slot_of(uint64_t address)
{
	return (address * 0x9e3779b97f4a7c15 >> 32) % SLOTS;
}

/* Before 3.11, and after a fork in some later versions, a state has only the thread's pthread_t.
 * These are the places of the id in that, for glibc and for musl. */
static bool has_tid(struct pd_capture *capture, uint64_t pthread, int32_t tid)
{
#ifdef __aarch64__
	static const uint16_t places[] = { 0xd0, 0x20 };
#else
	static const uint16_t places[] = { 0x2d0, 0x30 };
#endif
	bool failed = capture->failed, found = false;

	for (size_t i = 0; i < PD_COUNT(places) && !found; i++) {
		int32_t value;

		pd_capture_queue(capture, pthread + places[i], &value, sizeof(value));
		found = pd_capture_flush(capture) && value == tid;
		capture->failed = failed;
	}
	return found;
}

/* The state's innermost frame if it is the sampled thread's, else 0. */
static uint64_t own_frame(const struct walk *walk, const char *state)
{
	struct pd_capture *capture = walk->capture;
	const struct pd_python_offsets *at = walk->at;
	uint64_t frame = word(state, at->thread.frame);
	int32_t tid = pd_capture_inner_tid(capture);

	if (!frame || !((at->thread.tid && word(state, at->thread.tid) == (uint64_t)tid) ||
			((!at->thread.tid || capture->sample->tid == capture->sample->pid) &&
			 has_tid(capture, word(state, at->thread.pthread), tid))))
		return 0;
	return walk->layout->minor == 11 || walk->layout->minor == 12
		       ? pd_capture_word(capture, frame + at->thread.cframe)
		       : frame;
}

static uint64_t try_state(const struct walk *walk, uint64_t address, char *state)
{
	pd_capture_queue(walk->capture, address, state, THREAD_BYTES);
	return pd_capture_flush(walk->capture) ? own_frame(walk, state) : 0;
}

static bool may_be_evaluating(const struct walk *walk)
{
	const struct pd_perf_sample *sample = walk->capture->sample;

	for (size_t i = 0; i < PD_COUNT(walk->layout->evaluator); i++)
		if (pd_capture_holds(walk->capture, walk->bias + walk->layout->evaluator[i].start,
				     walk->layout->evaluator[i].size + 1, SIZE_MAX))
			return true;
	return !sample->stack.len || sample->stack_full;
}

/* Gives the innermost frame, or 0 if the thread runs no Python. */
static uint64_t find_thread(const struct walk *walk, char *state)
{
	struct pd_capture *capture = walk->capture;
	uint64_t *address = &capture->thread->state, interpreter;
	uint64_t frame = *address ? try_state(walk, *address, state) : 0;
	int left = MAX_THREADS;

	capture->failed = false;
	if (frame || !may_be_evaluating(walk))
		return frame;
	capture->thread->inner_tid = 0;
	interpreter = pd_capture_word(capture,
				      walk->bias + walk->layout->runtime + walk->at->interpreters);
	for (; interpreter && left-- > 0;
	     interpreter = pd_capture_word(capture, interpreter + walk->at->next_interpreter)) {
		*address = pd_capture_word(capture, interpreter + walk->at->threads);
		for (; *address && left-- > 0; *address = word(state, THREAD_NEXT))
			if ((frame = try_state(walk, *address, state)) || capture->failed)
				return frame;
	}
	return 0;
}

static struct code *code_at(struct walk *walk, uint64_t address)
{
	struct code **slot = &walk->code_slots[slot_of(address)], *code = *slot;

	while (code && code->address != address)
		code = code->same_slot;
	if (code || !(code = pd_capture_alloc(walk->capture, sizeof(*code))))
		return code;
	code->address = address;
	code->same_slot = *slot;
	code->next = walk->codes;
	return *slot = walk->codes = code;
}

static void take_frame(struct walk *walk, const char *bytes)
{
	const struct pd_python_offsets *at = walk->at;
	int minor = walk->layout->minor, owner = at->frame.owner ? bytes[at->frame.owner] : 0;
	bool is_mark = minor >= 12 && owner >= OWNED_BY_EVALUATOR;

	walk->frames[walk->depth++] = (struct frame){
		/* Since 3.14 its low bits are a tag. */
		.code = is_mark ? NULL : code_at(walk, word(bytes, at->frame.code) & ~UINT64_C(3)),
		.instruction = word(bytes, at->frame.instruction),
		.is_entry = minor < 11 || is_mark || (minor == 11 && bytes[at->frame.is_entry]),
		.is_generator = owner == OWNED_BY_GENERATOR,
	};
}

static void read_chain(struct walk *walk, uint64_t address)
{
	struct pd_capture *capture = walk->capture;
	char *leaf = pd_capture_alloc(capture, FRAME_BYTES), other[FRAME_BYTES];
	size_t size = walk->at->frame.size;

	walk->frames = pd_capture_alloc(capture, MAX_FRAMES * sizeof(*walk->frames));
	pd_capture_watch(capture, address + walk->at->frame.previous,
			 leaf + walk->at->frame.previous, size - walk->at->frame.previous);
	for (char *bytes = leaf; address && walk->depth < MAX_FRAMES && !capture->failed;
	     bytes = other) {
		pd_capture_read(capture, address, bytes, size);
		take_frame(walk, bytes);
		address = word(bytes, walk->at->frame.previous);
	}
	capture->failed |= address != 0;
}

/* The first read stops at the end of the page in which the object's head ends. */
static struct object *queue_object(struct walk *walk, uint64_t address, uint64_t key)
{
	struct object **slot = &walk->object_slots[slot_of(address)], *object = *slot;
	const size_t head = STRING_STATE + 1;
	struct pd_str known;

	while (object && object->address != address)
		object = object->same_slot;
	if (object || !(object = pd_capture_alloc(walk->capture, sizeof(*object) + FIRST_READ)))
		return object;
	*object = (struct object){ address, (char *)(object + 1),
				   PD_MIN(FIRST_READ, head + (-(address + head) % PD_CAPTURE_PAGE)),
				   .key = key, .same_slot = *slot };
	known = key ? pd_capture_recall(walk->capture, key) : (struct pd_str){ 0 };
	if (known.ptr) {
		memcpy(object->bytes, known.ptr, object->len = known.len);
		object->key = 0;
	} else {
		pd_capture_queue(walk->capture, address, object->bytes, object->len);
	}
	return *slot = object;
}

static void queue_names(struct walk *walk, struct code *code)
{
	const struct pd_python_offsets *at = walk->at;
	uint64_t version =
		walk->layout->minor < 12 ? 0 : pd_load_u32(code->bytes + CODE_VERSION, false);
	uint64_t parts[] = { word(code->bytes, at->code.name),
			     word(code->bytes, at->code.file),
			     word(code->bytes, at->code.lines),
			     word(code->bytes, OBJECT_LENGTH),
			     pd_load_u32(code->bytes + at->code.first_line, false),
			     version,
			     code->address };

	code->key = pd_hash(parts, sizeof(parts));
	code->name = queue_object(walk, parts[0], version ? code->key - 1 : 0);
	code->file = queue_object(walk, parts[1], version ? code->key - 2 : 0);
	code->lines = NULL;
}

static uint64_t line_key(const struct frame *frame)
{
	return frame->code->key + 4 * (uint64_t)frame->offset;
}

static void queue_line(struct walk *walk, struct frame *frame)
{
	const struct pd_python_offsets *at = walk->at;
	struct code *code = frame->code;
	int minor = walk->layout->minor;
	uint64_t start = minor < 11 ? word(code->bytes, at->code.instructions) + BYTES_DATA
				    : code->address + at->code.instructions;
	struct pd_str known;

	frame->offset = minor < 11 ? (int64_t)(int32_t)frame->instruction * (minor == 10 ? 2 : 1)
				   : (int64_t)(frame->instruction - start);
	if (!walk->capture->place_bytes) {
		walk->capture->place = start + frame->offset;
		walk->capture->place_bytes = INSTRUCTION_BYTES;
	}
	known = pd_capture_recall(walk->capture, line_key(frame));
	frame->has_line = known.len == sizeof(frame->line);
	if (frame->has_line)
		memcpy(&frame->line, known.ptr, known.len);
	else
		code->lines = queue_object(walk, word(code->bytes, at->code.lines), 0);
}

static bool read_codes(struct walk *walk)
{
	size_t size = PD_MAX(walk->at->code.instructions, walk->at->code.lines + 8);

	for (struct code *code = walk->codes; code; code = code->next)
		pd_capture_queue(walk->capture, code->address, code->bytes, size);
	if (!pd_capture_flush(walk->capture))
		return false;
	for (struct code *code = walk->codes; code; code = code->next) {
		if (word(code->bytes, OBJECT_TYPE) != walk->bias + walk->layout->code_type)
			return false;
		queue_names(walk, code);
	}
	for (size_t i = 0; i < walk->depth; i++)
		if (walk->frames[i].code)
			queue_line(walk, &walk->frames[i]);
	return pd_capture_flush(walk->capture);
}

/* Make sure of so many of an object's bytes. */
static bool read_more(struct walk *walk, struct object *object, size_t len)
{
	char *bytes;

	if (len <= object->len)
		return true;
	bytes = pd_capture_alloc(walk->capture, len);
	if (!bytes)
		return false;
	pd_capture_queue(walk->capture, object->address, bytes, len);
	object->bytes = bytes;
	object->len = len;
	return pd_capture_flush(walk->capture);
}

/* Gives its offset in the capture, or 0. */
static uint16_t write_string(struct walk *walk, struct object *string)
{
	struct pd_capture *capture = walk->capture;
	uint8_t state = string->bytes[STRING_STATE], width = state >> 2 & 7;
	size_t start = state & 64 ? walk->at->ascii_text : walk->at->other_text;
	size_t count = PD_MIN(word(string->bytes, OBJECT_LENGTH), MAX_TEXT);
	char *first = capture->out + capture->len + 2, *out = first;
	bool is_compact = state & 32;
	uint16_t len;

	if (string->written)
		return string->written;
	if (!is_compact || (width != 1 && width != 2 && width != 4) ||
	    capture->len + 2 + 4 * count > PD_LONGEST_CAPTURE ||
	    !read_more(walk, string, start + count * width))
		return 0;
	if (string->key)
		pd_capture_remember(capture, string->key,
				    (struct pd_str){ string->bytes, start + count * width });
	if (state & 64)
		out = mempcpy(out, string->bytes + start, count);
	for (size_t i = 0; i < count && !(state & 64); i++)
		out = pd_put_utf8(out, pd_load(string->bytes + start + i * width, width, false));
	len = out - first;
	memcpy(first - 2, &len, 2);
	string->written = capture->len;
	capture->len += 2 + len;
	return string->written;
}

static uint32_t line_of(struct walk *walk, const struct frame *frame)
{
	struct object *table = frame->code->lines;
	uint64_t len = word(table->bytes, OBJECT_LENGTH);
	struct pd_str known = pd_capture_recall(walk->capture, line_key(frame));
	uint32_t line = 0;

	if (known.len == sizeof(line))
		return pd_load_u32(known.ptr, false);
	if (len <= MAX_TABLE && read_more(walk, table, BYTES_DATA + len))
		line = pd_python_line(
			walk->layout->minor, (struct pd_str){ table->bytes + BYTES_DATA, len },
			(int32_t)pd_load_u32(frame->code->bytes + walk->at->code.first_line, false),
			frame->offset);
	pd_capture_remember(walk->capture, line_key(frame), PD_BYTES(line));
	return line;
}

static bool write_frame(struct walk *walk, const struct frame *frame, struct pd_python_frame *out)
{
	struct code *code = frame->code;

	*out = (struct pd_python_frame){ .is_entry = frame->is_entry };
	/* Python's own tracebacks leave out a frame that has not reached its first instruction. */
	if (!code ||
	    (walk->layout->minor >= 11 && !frame->is_generator &&
	     frame->offset <
		     2 * (int64_t)pd_load_u32(code->bytes + walk->at->code.first_traceable, false)))
		return true;
	out->name = write_string(walk, code->name);
	out->file = write_string(walk, code->file);
	out->line = frame->has_line ? frame->line : line_of(walk, frame);
	return out->name && out->file;
}

bool pd_python_capture(const struct pd_interpreter *interpreter, struct pd_capture *capture)
{
	const struct pd_python_layout *layout = interpreter->layout;
	struct walk walk = { layout, &layout->at, interpreter->bias, .capture = capture };
	char *state = pd_capture_alloc(capture, THREAD_BYTES);
	uint64_t leaf = find_thread(&walk, state);
	uint32_t depth;

	if (!leaf)
		return !capture->failed;
	pd_capture_watch(capture, capture->thread->state + layout->at.thread.frame,
			 state + layout->at.thread.frame, sizeof(uint64_t));
	read_chain(&walk, leaf);
	if (!read_codes(&walk))
		return false;
	depth = walk.depth;
	memcpy(capture->out, &depth, sizeof(depth));
	capture->len = sizeof(depth) + depth * sizeof(struct pd_python_frame);
	for (size_t i = 0; i < depth; i++) {
		struct pd_python_frame frame;

		if (!write_frame(&walk, &walk.frames[i], &frame))
			return false;
		memcpy(capture->out + sizeof(depth) + i * sizeof(frame), &frame, sizeof(frame));
	}
	return !capture->failed;
}
