/* Whatever a process has in its memory, reading its runtime ends, and stays within bounds. Each
 * three bytes of the input make a word of the memory: a number, or a pointer to another word. */
#include <assert.h>
#include <unistd.h>

#include "runtime/python/python.h"
#include "runtime/v8/v8.h"

enum {
	WORDS = 2048,
	STACK_WORDS = 64,
	REGISTERS = 9, /* up to the instruction pointer */
};

static const struct pd_python_layout pythons[] = {
	{ 10,
	  { 0,
	    0,
	    8,
	    { 24, 0, 176, 160 },
	    { 24, 32, 96, 0, 0, 112 },
	    { 40, 104, 112, 120, 0, 48 },
	    48,
	    72 },
	  .runtime = 512 },
	{ 13,
	  { 0,
	    0,
	    8,
	    { 72, 0, 152, 160 },
	    { 8, 0, 56, 0, 70, 72 },
	    { 68, 112, 128, 136, 184, 200 },
	    40,
	    56 },
	  .runtime = 512 },
};

static const struct pd_v8_layout v8 = { .type = { 200, 210, 140, 141, 142, 143, 144, 145, 146 },
					.at = { 8, 8, 16, 24, 3, 56, 24, 32, 24, 8, 16, 2, 3, 4 } };

static const struct pd_image *image_of(void *context, const struct pd_known_code *code)
{
	assert(code->name.len + code->file.len < PD_LONGEST_CAPTURE * 2);
	return context;
}

static bool is_jit(const struct pd_image *image)
{
	return image;
}

static void fill(uint64_t *words, const uint8_t *data, size_t size)
{
	for (size_t i = 0; i < WORDS; i++) {
		const uint8_t *at = data + 3 * i;
		uint64_t value = 3 * i + 3 <= size ? at[1] | at[2] << 8 : 0;
		uint64_t pointer = (uintptr_t)&words[value % WORDS];
		uint64_t forms[] = { value,
				     value << 32,
				     pointer,
				     pointer + 1,
				     getpid(),
				     -value,
				     value * 0x0001000100010001,
				     value << 48 };

		words[i] = forms[3 * i + 3 <= size ? at[0] % PD_COUNT(forms) : 0];
	}
}

static void try_runtime(struct pd_capture *capture, const struct pd_interpreter *interpreter,
			const struct pd_perf_sample *sample)
{
	static char note[1 << 16];
	size_t size = pd_capture_sample(capture, interpreter, sample, PD_READ_BLOCKED, note);
	struct pd_perf_record record = pd_perf_record_at(note, false);
	const struct pd_location native[] = { { 1, 1, (void *)note }, { 2, 1, (void *)note } };
	pd_locations out = { 0 };
	struct pd_merge merge = { .sample = sample,
				  .native = native,
				  .count = PD_COUNT(native),
				  .is_cut = true,
				  .out = &out,
				  .image_of = image_of,
				  .is_jit = is_jit,
				  .context = note };
	struct pd_cursor body;

	if (size && pd_note_parse(&record, &body)) {
		pd_take_u64(&body);
		merge.captured = pd_take_bytes(&body, pd_take_u64(&body));
	}
	interpreter->runtime->merge(interpreter, &merge);
	free(out.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint64_t words[WORDS];
	uint64_t registers[REGISTERS] = { [6] = (uintptr_t)&words[6],
					  (uintptr_t)words,
					  (uintptr_t)&words[100] };
	struct pd_perf_sample sample = {
		.pid = getpid(),
		.tid = getpid(),
		.user_registers = { PERF_SAMPLE_REGS_ABI_64,
				    (1 << REGISTERS) - 1,
				    { (char *)registers, .count = REGISTERS } },
		.stack = { (char *)words, STACK_WORDS * sizeof(*words) },
		.stack_full = true,
	};
	struct pd_capture *capture = pd_capture_new();

	fill(words, data, size);
	for (size_t i = 0; i < PD_COUNT(pythons); i++)
		try_runtime(capture,
			    &(struct pd_interpreter){ &pd_python, &pythons[i],
						      .bias = (uintptr_t)words },
			    &sample);
	try_runtime(capture, &(struct pd_interpreter){ &pd_v8, &v8, .bias = 0 }, &sample);
	for (int minor = 9; minor <= 11; minor++)
		pd_python_line(minor, (struct pd_str){ (const char *)data, size }, 1,
			       (int64_t)size);
	pd_capture_free(capture);
	return 0;
}
