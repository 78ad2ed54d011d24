/* Follows the frame pointers, and reads each frame's function, its shared part and its script: each
 * kind in one batch. The rest is remembered from earlier samples where it can be. */
#include "base/table.h"
#include "runtime/v8/heap.h"

enum {
	MAX_FRAMES = 2000,
	MAX_STACK_SIZE = 64 << 20,
	MAX_SAVED_DEPTH =
		8192, /* at which a function without a frame pointer has saved its caller's */
	SLOTS = 256,
	CODE_BYTES = 24,

	/* A frame's words, from the lowest that matters. */
	BYTECODE_OFFSET = 0,
	BYTECODE = 1,
	FUNCTION = 3,
	CONTEXT = 4, /* a small integer in V8's other frames */
	SAVED_POINTER = 5,
	RETURN_ADDRESS = 6,
	FRAME_WORDS,
};

struct object {
	uint64_t address;
	struct object *same_slot;
	char bytes[PD_V8_OBJECT_BYTES];
};

struct frame {
	uint64_t words[FRAME_WORDS];
	uint64_t address; /* within its instruction, if it is in code that V8 has made; else 0 */
	bool may_be_javascript;
	struct object *function, *shared, *script;
	char code[CODE_BYTES]; /* before the address */
};

struct written {
	uint64_t key;
	uint16_t name, file;
	uint32_t line;
};

/* How compiled code is remembered. */
struct __attribute__((packed)) known_call {
	uint64_t key;
	uint32_t line;
};

struct walk {
	struct pd_v8_heap heap;
	struct pd_capture *capture;
	const struct pd_interpreter *interpreter;
	struct pd_range text;
	struct frame *frames;
	size_t depth;
	bool has_builtins, owns_leaf;
	struct object *objects[SLOTS];
	struct written written[SLOTS];
	struct pd_v8_frame *out;
	uint32_t count;
};

static bool is_cpp(const struct walk *walk, uint64_t address)
{
	return pd_range_holds(walk->text, address) && !pd_v8_is_builtin(walk->interpreter, address);
}

static bool is_in_file(const struct walk *walk, uint64_t address)
{
	return pd_range_holds(walk->text, address) || pd_v8_is_builtin(walk->interpreter, address);
}

static bool may_have_builtins(const struct walk *walk)
{
	struct pd_str copy = walk->capture->sample->stack;

	for (size_t at = 0; at + 8 <= copy.len; at += 8)
		if (pd_v8_is_builtin(walk->interpreter, pd_load_u64(copy.ptr + at, false)))
			return true;
	return false;
}

/* What is below the stack pointer is not the frame's yet. */
static bool read_frame(struct walk *walk, uint64_t pointer, struct frame *frame)
{
	uint64_t depth = pointer - walk->capture->stack_pointer;
	size_t below = PD_MIN(depth / 8, SAVED_POINTER);

	*frame = (struct frame){ 0 };
	walk->capture->outlasts &=
		depth + 16 <= walk->capture->sample->stack.len || depth >= MAX_STACK_SIZE;
	return depth < MAX_STACK_SIZE && pointer % 8 == 0 &&
	       pd_capture_try(walk->capture, pointer - 8 * below,
			      frame->words + SAVED_POINTER - below, 8 * (below + 2));
}

static void follow(struct walk *walk, uint64_t pointer, uint64_t address)
{
	walk->capture->outlasts = true;
	walk->has_builtins = false;
	for (walk->depth = 0;
	     walk->depth < MAX_FRAMES && read_frame(walk, pointer, &walk->frames[walk->depth]);) {
		struct frame *frame = &walk->frames[walk->depth++];

		frame->may_be_javascript = (walk->depth == 1 || !is_cpp(walk, address)) &&
					   pd_v8_is_pointer(frame->words[CONTEXT]) &&
					   pd_v8_is_pointer(frame->words[FUNCTION]);
		frame->address = is_in_file(walk, address) ? 0 : address;
		address = frame->words[RETURN_ADDRESS] - 1;
		walk->has_builtins |= pd_v8_is_builtin(walk->interpreter, address);
		if (frame->words[SAVED_POINTER] <= pointer)
			break;
		pointer = frame->words[SAVED_POINTER];
	}
}

/* A library may use the frame pointer's register for something else. Of the frames that the top of
 * the stack points to, the lowest that leads to V8 is the true one or a dead one, which the merge
 * refuses. */
static void follow_saved_pointer(struct walk *walk)
{
	struct pd_str copy = walk->capture->sample->stack;
	uint64_t top = walk->capture->stack_pointer, floor = 0, lowest;

	for (int tries = 0; tries < 8 && !walk->has_builtins; tries++, floor = lowest + 1) {
		lowest = UINT64_MAX;
		for (size_t at = 0; at + 16 <= PD_MIN(copy.len, MAX_SAVED_DEPTH); at += 8) {
			uint64_t depth = pd_load_u64(copy.ptr + at, false) - top;

			if (depth >= floor && depth > at && depth < lowest &&
			    depth <= copy.len - 16 &&
			    is_in_file(walk, pd_load_u64(copy.ptr + depth + 8, false)))
				lowest = depth;
		}
		if (lowest == UINT64_MAX)
			return;
		follow(walk, top + lowest, walk->text.start);
	}
}

/* A function without a frame may have been called from the first. */
static void place_first_frame(struct walk *walk)
{
	struct frame *frame = walk->frames;
	struct pd_str copy = walk->capture->sample->stack;
	uint64_t top = copy.len >= 8 ? pd_load_u64(copy.ptr, false) : 0;

	if (walk->depth && !frame->address && top % 8 != 1 && top >> 16 && !(top >> 47) &&
	    !is_in_file(walk, top) && top - walk->capture->stack_pointer >= MAX_STACK_SIZE)
		frame->address = top - 1;
}

static struct object *queue_object(struct walk *walk, uint64_t address, size_t len)
{
	struct object **slot = &walk->objects[(address * 0x9e3779b97f4a7c15 >> 32) % SLOTS],
		      *object = *slot;

	if (!pd_v8_is_pointer(address))
		return NULL;
	while (object && object->address != address)
		object = object->same_slot;
	if (object || !(object = pd_capture_alloc(walk->capture, sizeof(*object))))
		return object;
	*object = (struct object){ address, .same_slot = *slot };
	pd_capture_queue(walk->capture, address - 1, object->bytes, len);
	return *slot = object;
}

static int type_of(const struct walk *walk, const struct object *object)
{
	return object ? pd_v8_map_type(&walk->heap, pd_load_u64(object->bytes, false)) : -1;
}

static bool is_function(const struct walk *walk, int type)
{
	return type >= walk->heap.layout->type.function &&
	       type <= walk->heap.layout->type.last_function;
}

static struct object *queue_field(struct walk *walk, const struct object *object, int32_t offset,
				  size_t len)
{
	return object ? queue_object(walk, pd_load_u64(object->bytes + offset, false), len) : NULL;
}

static void read_objects(struct walk *walk)
{
	const struct pd_v8_layout *layout = walk->heap.layout;
	struct frame *end = walk->frames + walk->depth, *frame;

	walk->capture->is_lenient = true;
	for (frame = walk->frames; frame < end; frame++) {
		if (!frame->may_be_javascript)
			continue;
		frame->function = queue_object(walk, frame->words[FUNCTION], layout->at.shared + 8);
		if (frame->address && frame > walk->frames && frame[-1].function &&
		    frame[-1].address == frame->address)
			continue;
		if (frame->address)
			pd_capture_queue(walk->capture, frame->address - CODE_BYTES, frame->code,
					 CODE_BYTES);
	}
	pd_capture_flush(walk->capture);
	for (frame = walk->frames; frame < end; frame++)
		if (is_function(walk, type_of(walk, frame->function)))
			frame->shared = queue_field(walk, frame->function, layout->at.shared,
						    layout->at.flags + 8);
	pd_capture_flush(walk->capture);
	for (frame = walk->frames; frame < end; frame++)
		if (type_of(walk, frame->shared) == layout->type.shared)
			frame->script = queue_field(walk, frame->shared, layout->at.script,
						    PD_V8_OBJECT_BYTES);
	pd_capture_flush(walk->capture);
	walk->capture->is_lenient = false;
}

/* The slow way is for V8's own functions, and for those that the collector is moving. */
static bool find_function(struct walk *walk, const struct frame *frame,
			  struct pd_v8_function *function)
{
	uint64_t closure = frame->words[FUNCTION];

	if (type_of(walk, frame->script) == walk->heap.layout->type.script) {
		pd_v8_function_from(&walk->heap, frame->shared->bytes, frame->script->bytes,
				    function);
		return true;
	}
	return is_function(walk, pd_v8_type(&walk->heap, &closure)) &&
	       pd_v8_function_read(&walk->heap,
				   pd_v8_field(&walk->heap, closure, walk->heap.layout->at.shared),
				   function);
}

static uint16_t write_string(struct pd_capture *capture, const char *text, uint16_t len)
{
	size_t at = capture->len;

	if (at + 2 + len > PD_LONGEST_CAPTURE) {
		capture->failed = true;
		return 0;
	}
	memcpy(mempcpy(capture->out + at, &len, 2), text, len);
	capture->len += 2 + len;
	return at;
}

/* Without `function`, false if the name has been forgotten. */
static bool add_call(struct walk *walk, struct known_call call,
		     const struct pd_v8_function *function)
{
	struct written *written = &walk->written[call.key % SLOTS];

	if (!call.key)
		return true;
	if (written->key != call.key) {
		struct pd_v8_name name;
		size_t len = pd_v8_name_recall(&walk->heap, call.key, &name);

		if (!len && (!function || !(len = pd_v8_name_read(&walk->heap, function, &name))))
			return false;
		*written = (struct written){ call.key, write_string(walk->capture, name.text, len),
					     .line = name.line };
		written->file =
			write_string(walk->capture, name.text + name.file_at, name.file_len);
	}
	walk->out[walk->count++] =
		(struct pd_v8_frame){ 0, written->name, written->file, call.line ?: written->line };
	return true;
}

/* False if the frame's code is not compiled, or cannot be found. */
static bool add_compiled(struct walk *walk, const struct frame *frame,
			 const struct pd_v8_function *function)
{
	uint64_t key = pd_v8_key(&walk->heap, PD_V8_MEMO_CODE, function->key ^ frame->address,
				 pd_hash(frame->code, CODE_BYTES));
	struct pd_str memo = pd_capture_recall(walk->capture, key);
	struct known_call known[PD_V8_MAX_INLINED];
	struct pd_v8_call calls[PD_V8_MAX_INLINED];
	size_t count = memo.len / sizeof(*known), done = 0;
	uint32_t before = walk->count;

	if (memo.ptr) {
		memcpy(known, memo.ptr, memo.len);
		while (done < count && add_call(walk, known[done], NULL))
			done++;
		if (done == count)
			return count;
		walk->count = before;
	}
	count = pd_v8_calls_at(&walk->heap, function, frame->words[BYTECODE], frame->address,
			       calls);
	for (size_t i = 0; i < count; i++) {
		known[i] = (struct known_call){ calls[i].function.key, calls[i].line };
		add_call(walk, known[i], &calls[i].function);
	}
	pd_capture_remember(walk->capture, key,
			    (struct pd_str){ (char *)known, count * sizeof(*known) });
	return count;
}

/* A frame of C++ could hold a context and a function by chance, but hardly bytecode too. */
static void add_function(struct walk *walk, const struct frame *frame,
			 const struct pd_v8_function *function)
{
	uint64_t bytecode = frame->words[BYTECODE], offset = frame->words[BYTECODE_OFFSET];
	bool is_made = frame > walk->frames ? frame->address : !is_cpp(walk, walk->capture->place);
	struct known_call call = { function->key, 0 };

	if (frame->address && add_compiled(walk, frame, function)) {
		walk->owns_leaf |= frame == walk->frames && frame->address == walk->capture->place;
		return;
	}
	if (frame == walk->frames && !is_made &&
	    pd_v8_type(&walk->heap, &bytecode) != walk->heap.layout->type.bytecode)
		return;
	if (pd_v8_is_pointer(bytecode) && !(uint32_t)offset &&
	    (!frame->address || frame == walk->frames))
		call.line =
			pd_v8_bytecode_line(&walk->heap, function, bytecode, pd_v8_integer(offset));
	add_call(walk, call, function);
}

static void add_frame(struct walk *walk, struct frame *frame)
{
	struct pd_v8_function function;
	uint32_t before = walk->count;

	if (frame->address && frame > walk->frames && frame[-1].function &&
	    frame[-1].address == frame->address)
		memcpy(frame->code, frame[-1].code, CODE_BYTES);
	if (frame->may_be_javascript && find_function(walk, frame, &function) && function.key)
		add_function(walk, frame, &function);
	if (walk->count == before)
		walk->out[walk->count++] = (struct pd_v8_frame){ 0 };
	walk->out[walk->count - 1].return_address = frame->words[RETURN_ADDRESS];
}

/* The strings are written first, and then moved up behind the frames. */
static bool finish(struct walk *walk)
{
	struct pd_capture *capture = walk->capture;
	struct pd_v8_head first = { walk->count, walk->owns_leaf };
	size_t head = sizeof(first), shift = walk->count * sizeof(*walk->out);

	if (capture->failed || capture->len + shift > PD_LONGEST_CAPTURE)
		return false;
	for (uint32_t i = 0; i < walk->count; i++) {
		walk->out[i].name += walk->out[i].name ? shift : 0;
		walk->out[i].file += walk->out[i].file ? shift : 0;
	}
	memmove(capture->out + head + shift, capture->out + head, capture->len - head);
	memcpy(mempcpy(capture->out, &first, head), walk->out, shift);
	capture->len += shift;
	return true;
}

bool pd_v8_capture(const struct pd_interpreter *interpreter, struct pd_capture *capture)
{
	enum {
		FRAME_POINTER = 6,
		INSTRUCTION_POINTER = 8
	};
	const struct pd_v8_layout *layout = interpreter->layout;
	struct walk walk = {
		.heap = { layout, capture },
		.capture = capture,
		.text = { layout->text.start + interpreter->bias, layout->text.size },
		.interpreter = interpreter,
		.frames = pd_capture_alloc(capture, MAX_FRAMES * sizeof(struct frame)),
		.out = pd_capture_alloc(capture, (size_t)MAX_FRAMES * PD_V8_MAX_INLINED *
							 sizeof(struct pd_v8_frame)),
	};

	if (!capture->sample->user_registers.values.count)
		return false;
	capture->place = pd_capture_register(capture, INSTRUCTION_POINTER);
	follow(&walk, pd_capture_register(capture, FRAME_POINTER), capture->place);
	place_first_frame(&walk);
	if (!walk.has_builtins && may_have_builtins(&walk))
		follow_saved_pointer(&walk);
	read_objects(&walk);
	capture->len = sizeof(struct pd_v8_head);
	for (size_t i = 0; i < walk.depth; i++)
		add_frame(&walk, &walk.frames[i]);
	return finish(&walk);
}
