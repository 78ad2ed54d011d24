/* C calls crosscall2, and that calls runtime.cgocallback, which changes stacks but keeps its frame
 * pointer. So the chain of frame pointers tells where the other stack is. A capture is its address,
 * and its bytes from there up. */
#include "base/load.h"
#include "elf/go_table.h"
#include "runtime/go/go.h"

enum {
	COPY_PAGES = 4,
	FRAME_POINTER = 6
};

/* The layout is the range of crosscall2. A program that exports nothing to C needs no reading. */
static void *examine(const struct pd_elf *file, struct pd_error *err)
{
	struct pd_range entry = { 0 };
	struct pd_go_function function;
	struct pd_go_table table;
	bool exports = false;

	if (file->header.e_machine == EM_X86_64 && pd_go_table_find(file, &table) &&
	    pd_binary_mentions(file, "crosscall2")) {
		for (size_t i = 0; i < table.count; i++) {
			pd_go_function_of(&table, i, &function);
			exports |= pd_str_starts(function.name, "_cgoexp_");
			if (pd_str_is(function.name, "crosscall2"))
				entry = (struct pd_range){ function.start,
							   function.end - function.start };
		}
	}
	if (exports && entry.size)
		return memcpy(pd_alloc(1, sizeof(entry)), &entry, sizeof(entry));
	pd_error_set(err, ENOENT, "it has no Go that C can call");
	return NULL;
}

/* The frame record of the innermost call from crosscall2, or 0. */
static uint64_t find_entry(const struct pd_interpreter *interpreter, struct pd_capture *capture)
{
	const struct pd_range *entry = interpreter->layout;
	const struct pd_words *chain = &capture->sample->chain;
	uint64_t record = pd_capture_register(capture, FRAME_POINTER);
	size_t leaf = 0, at;

	while (leaf < chain->count && pd_word(chain, leaf++) != PERF_CONTEXT_USER)
		continue;
	at = leaf + 1;
	while (at < chain->count && !pd_range_holds(*entry, pd_word(chain, at) - interpreter->bias))
		at++;
	if (at >= chain->count)
		return 0;
	while (--at > leaf)
		record = pd_capture_word(capture, record);
	return record;
}

/* A blocked thread may be running again by now, and nothing would mark the frames as unread. */
static bool capture_stack(const struct pd_interpreter *interpreter, struct pd_capture *capture)
{
	uint64_t at = capture->sample->stack.len && !capture->is_blocked
			      ? find_entry(interpreter, capture)
			      : 0;

	memcpy(capture->out, &at, sizeof(at));
	capture->len = sizeof(at);
	/* The stack may end at any page. */
	for (size_t page = 0, part; at && page < COPY_PAGES; page++, at += part) {
		part = PD_CAPTURE_PAGE - at % PD_CAPTURE_PAGE;
		if (!pd_capture_try(capture, at, capture->out + capture->len, part))
			break;
		capture->len += part;
	}
	return capture->len > sizeof(at);
}

static void offer_stack(struct pd_str captured, struct pd_unwind_input *input)
{
	input->other_start = pd_load_u64(captured.ptr, false);
	input->other_stack = pd_str_between(captured.ptr + sizeof(input->other_start),
					    captured.ptr + captured.len);
}

const struct pd_runtime pd_go = { PD_ANY_JIT, "cgo",	     pd_is_program_name,
				  examine,    capture_stack, .prepare = offer_stack };
