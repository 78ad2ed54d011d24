#include "resolve/stack.h"

#include <sys/utsname.h>

#include "base/file.h"
#include "elf/live.h"
#include "perf/file.h"
#include "resolve/chain.h"
#include "resolve/languages.h"
#include "text/frame.h"

enum {
	USUAL_LBR_DEPTH = 32,
	OLDEST_CHAIN_LIMIT = 255,
	MAX_SKID_BYTES = 256,
	MAX_SKID_CALLS = 2,
	CACHE_LINE_BYTES = 64,
	PREFETCHED_STACK_BYTES = 1536,
};

const struct pd_image pd_gap_image = { .kind = PD_IMAGE_UNKNOWN,
				       .label = { PD_GAP, sizeof(PD_GAP) - 1 },
				       .name = { PD_GAP, sizeof(PD_GAP) - 1 } };

static const struct pd_mapping nowhere;

void pd_stack_builder_init(struct pd_stack_builder *builder, struct pd_machine *machine)
{
	const char *arch = machine->options->arch;
	struct utsname host;

	if (!arch)
		arch = uname(&host) ? "" : host.machine;
	*builder = (struct pd_stack_builder){ .machine = machine,
					      .unwinder = pd_unwinder_new(),
					      .arch = pd_arch_named(arch),
					      .assumed_limit = PERF_MAX_STACK_DEPTH };
}

static const struct pd_mapping *search_code(struct pd_stack_builder *builder, uint64_t address)
{
	const struct pd_mapping *found = pd_maps_find(&builder->process->maps, address);

	if (!found)
		found = pd_maps_find(&builder->process->maps_before_exec, address);
	if (!found || found->image->kind == PD_IMAGE_DATA)
		return NULL;
	return builder->recent = found;
}

static inline const struct pd_mapping *find_code(struct pd_stack_builder *builder, uint64_t address)
{
	return pd_mapping_holds(builder->recent, address) ? builder->recent
							  : search_code(builder, address);
}

/* The room has been reserved. `inside` is an address within the instruction. */
static inline void add_frame(struct pd_stack_builder *builder, const struct pd_mapping *mapping,
			     uint64_t address, uint64_t inside)
{
	builder->frames.items[builder->frames.count++] =
		mapping ? (struct pd_location){ address, inside - mapping->start + mapping->offset,
						mapping->image }
			: (struct pd_location){ address, inside, builder->machine->unknown };
}

static inline void add_user_frame(struct pd_stack_builder *builder, uint64_t address,
				  uint64_t inside)
{
	add_frame(builder, find_code(builder, inside), address, inside);
}

struct pd_location pd_stack_locate(struct pd_stack_builder *builder, uint64_t address,
				   uint64_t inside)
{
	pd_vec_reserve(&builder->frames, builder->frames.count + 1);
	add_user_frame(builder, address, inside);
	return builder->frames.items[--builder->frames.count];
}

/* For an address in any context but the user's. */
static void add_system_frame(struct pd_stack_builder *builder, uint64_t context, uint64_t address,
			     uint64_t inside)
{
	struct pd_machine *machine = builder->machine;
	struct pd_mapping elsewhere = { .image = machine->guest };
	const struct pd_mapping *mapping = &elsewhere;

	if (context == PERF_CONTEXT_KERNEL)
		mapping = pd_kernel_find(&machine->kernel, inside);
	else if (context == PERF_CONTEXT_HV)
		elsewhere.image = machine->hypervisor;
	builder->in_kernel_image |= mapping == &machine->kernel.core;
	add_frame(builder, mapping, address, inside);
}

static uint64_t sampled_context(const struct pd_perf_sample *sample)
{
	switch (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_KERNEL:
		return PERF_CONTEXT_KERNEL;
	case PERF_RECORD_MISC_HYPERVISOR:
		return PERF_CONTEXT_HV;
	case PERF_RECORD_MISC_GUEST_KERNEL:
	case PERF_RECORD_MISC_GUEST_USER:
		return PERF_CONTEXT_GUEST;
	default:
		return PERF_CONTEXT_USER;
	}
}

static bool is_context(uint64_t word)
{
	return word == PERF_CONTEXT_KERNEL || word == PERF_CONTEXT_USER ||
	       word == PERF_CONTEXT_HV || word == PERF_CONTEXT_GUEST ||
	       word == PERF_CONTEXT_GUEST_KERNEL || word == PERF_CONTEXT_GUEST_USER;
}

/* Add the frames above the user's, and set the user's words aside. Gives the number of both. The
 * user's part is the last, so what looks like a context in it is a word from the stack. */
static size_t take_chain(struct pd_stack_builder *builder, struct pd_words chain, uint64_t context)
{
	size_t addresses = 0, at = 0;

	for (; at < chain.count; at++) {
		uint64_t word = pd_word(&chain, at);

		if (is_context(word)) {
			context = word;
			continue;
		}
		if (context == PERF_CONTEXT_USER || word == PD_CONTEXT_USER_DEFERRED)
			break;
		addresses++;
		if (word && word < PERF_CONTEXT_MAX)
			add_system_frame(builder, context, word,
					 word - (builder->frames.count > 0));
	}
	if (at < chain.count && pd_word(&chain, at) == PD_CONTEXT_USER_DEFERRED)
		return addresses;
	for (; at < chain.count; at++, addresses++)
		builder->user_chain.items[builder->user_chain.count++] = pd_word(&chain, at);
	return addresses;
}

/* A chain has passed the usual limit, so the setting was raised: most likely to what it is here. */
static void raise_assumed_limit(struct pd_stack_builder *builder)
{
	struct pd_buf text = { 0 };
	uint64_t limit = 0;

	if (pd_read_file("/proc/sys/kernel/perf_event_max_stack", 64, &text) == 0)
		limit = strtoull(text.ptr, NULL, 10);
	builder->assumed_limit = limit > PERF_MAX_STACK_DEPTH ? limit : UINT64_MAX;
	builder->limit_was_passed = true;
	pd_buf_release(&text);
}

static bool is_at_limit(struct pd_stack_builder *builder, const struct pd_perf_sample *sample,
			size_t addresses)
{
	const struct perf_event_attr *attr = &sample->event->attr;

	if (attr->sample_max_stack)
		return addresses >= attr->sample_max_stack;
	/* Old kernels had a fixed limit, and counted the markers. */
	if (attr->size && attr->size < PERF_ATTR_SIZE_VER5)
		return sample->chain.count == PERF_MAX_STACK_DEPTH ||
		       sample->chain.count == OLDEST_CHAIN_LIMIT;
	if (addresses > PERF_MAX_STACK_DEPTH && !builder->limit_was_passed)
		raise_assumed_limit(builder);
	return addresses == builder->assumed_limit;
}

/* For a chain that pd-record has unwound, or that there is nothing to check against. False if it
 * ends in junk. */
static bool add_chain_as_it_is(struct pd_stack_builder *builder, bool is_unwound)
{
	const uint64_t *first = builder->user_chain.items, *end = first + builder->user_chain.count;

	/* A return address of 0 marks the outermost frame. */
	for (const uint64_t *word = first; word < end && (*word || word == first); word++) {
		if (*word < PERF_CONTEXT_MAX || word == first) {
			add_user_frame(builder, *word, *word - (word > first));
		} else if (is_unwound && *word == PERF_CONTEXT_HV && end - word > 2) {
			builder->frames.items[builder->frames.count++] =
				(struct pd_location){ .image = &pd_gap_image };
			word++;
		} else {
			return false;
		}
	}
	return true;
}

/* The CPU has kept the calls that have not returned. Gives the cut. */
static enum pd_cut add_lbr_calls(struct pd_stack_builder *builder,
				 const struct pd_perf_sample *sample)
{
	uint32_t depth = builder->machine->options->lbr_depth;
	size_t count = pd_perf_branch_count(sample);
	uint64_t leaf = builder->user_chain.count ? builder->user_chain.items[0]
						  : pd_perf_branch(sample, 0).to;

	add_user_frame(builder, leaf, leaf);
	for (size_t i = 0; i < count; i++) {
		uint64_t call = pd_perf_branch(sample, i).from;

		if (!call)
			return PD_CUT_NONE;
		add_user_frame(builder, call + 1, call);
	}
	return count >= (depth ? depth : USUAL_LBR_DEPTH) ? PD_CUT_BRANCHES : PD_CUT_NONE;
}

static bool find_code_to_unwind(void *context, uint64_t address, struct pd_code *code)
{
	struct pd_stack_builder *builder = context;
	const struct pd_mapping *mapping = find_code(builder, address);

	if (!mapping)
		return false;
	*code = (struct pd_code){ .start = mapping->start,
				  .end = mapping->end,
				  .offset = mapping->offset,
				  .image = mapping->image,
				  .object = mapping->image->object,
				  .is_file = mapping->image->kind == PD_IMAGE_FILE,
				  .is_vdso = pd_str_is(mapping->image->name, "[vdso]") };
	return true;
}

static enum pd_cut unwind(struct pd_stack_builder *builder, const struct pd_perf_sample *sample,
			  bool has_copy, bool chain_full)
{
	const struct pd_perf_registers *registers = &sample->user_registers;
	struct pd_unwind_input input = {
		.arch = builder->arch,
		.register_mask = registers->values.swapped ? 0 : registers->mask,
		.registers = registers->values.bytes,
		.has_copy = has_copy,
		.stack = sample->stack.ptr,
		.stack_size = sample->stack.len,
		.stack_full = sample->stack_full,
		.chain = builder->user_chain.items,
		.chain_count =
			sample->event->attr.exclude_callchain_user ? 0 : builder->user_chain.count,
		.chain_full = chain_full,
		.find_code = find_code_to_unwind,
		.context = builder,
		.gap = &pd_gap_image,
	};

	if (registers->abi == PERF_SAMPLE_REGS_ABI_32)
		input.arch = builder->arch == PD_ARCH_AARCH64 || !builder->arch ? PD_ARCH_OTHER
										: PD_ARCH_I386;
	pd_languages_prepare(builder, sample, &input);
	/* The copy is seldom in the cache, and the unwinder would miss it a frame at a time. */
	for (size_t at = 0; at < PD_MIN(sample->stack.len, PREFETCHED_STACK_BYTES);
	     at += CACHE_LINE_BYTES)
		__builtin_prefetch(sample->stack.ptr + at);
	return pd_unwind(builder->unwinder, &input, &builder->frames);
}

/* Gives the cut. */
static enum pd_cut add_user_frames(struct pd_stack_builder *builder,
				   const struct pd_perf_sample *sample, bool chain_full)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	bool has_copy = sample->user_registers.abi && (attr->sample_type & PERF_SAMPLE_STACK_USER);
	bool is_unwound = attr->sample_max_stack == PD_UNWOUND_CHAINS && !has_copy;
	bool has_chain = sample->chain.count && !attr->exclude_callchain_user;
	size_t kernel_depth = builder->frames.count;

	if ((attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) && sample->branches.count)
		return add_lbr_calls(builder, sample);
	if (has_copy || (has_chain && !is_unwound)) {
		enum pd_cut cut = unwind(builder, sample, has_copy, chain_full);

		if (builder->frames.count > kernel_depth)
			return cut;
	}
	/* Where the copy could not be used, nothing speaks for the chain either. */
	if (has_copy) {
		builder->user_chain.count = PD_MIN(builder->user_chain.count, (size_t)1);
		add_chain_as_it_is(builder, false);
		return PD_CUT_NO_RULE;
	}
	if (!add_chain_as_it_is(builder, is_unwound))
		return PD_CUT_NO_FRAME_POINTER;
	return chain_full ? PD_CUT_CHAIN_LIMIT : PD_CUT_NONE;
}

static bool is_near(uint64_t a, uint64_t b)
{
	return a - b + MAX_SKID_BYTES <= 2 * (uint64_t)MAX_SKID_BYTES;
}

/* With PEBS or IBS, the stack is that of the interrupt, some instructions after the sampled one.
 * The thread may have entered a function since, or left one or more. */
static void take_precise_leaf(struct pd_stack_builder *builder, uint64_t context, uint64_t ip,
			      size_t *kernel_depth)
{
	pd_locations *frames = &builder->frames;
	size_t first = context == PERF_CONTEXT_USER ? *kernel_depth : 0, at = first, rest, kept;
	size_t end = context == PERF_CONTEXT_USER ? frames->count : *kernel_depth;
	struct pd_location leaf;
	bool has_gap;

	while (at < end && at <= first + MAX_SKID_CALLS && !is_near(frames->items[at].address, ip))
		at++;
	has_gap = at == end || at > first + MAX_SKID_CALLS;
	rest = PD_MIN((has_gap ? first : at) + 1, end);
	kept = frames->count - rest;
	has_gap &= kept && frames->items[rest].image != &pd_gap_image;
	pd_vec_reserve(frames, frames->count + 2);
	if (context == PERF_CONTEXT_USER)
		add_user_frame(builder, ip, ip);
	else
		add_system_frame(builder, context, ip, ip);
	leaf = frames->items[frames->count - 1];
	memmove(frames->items + 1 + has_gap, frames->items + rest, kept * sizeof(leaf));
	frames->items[0] = leaf;
	if (has_gap)
		frames->items[1] = (struct pd_location){ .image = &pd_gap_image };
	frames->count = 1 + has_gap + kept;
	*kernel_depth = context == PERF_CONTEXT_USER ? 0 : 1 + has_gap + end - rest;
}

static void note_images(struct pd_stack_builder *builder)
{
	for (size_t i = 0; i < builder->frames.count; i++) {
		const struct pd_location *frame = &builder->frames.items[i];
		struct pd_object *object = frame->image->object;

		if (frame->image->kind == PD_IMAGE_JIT && !builder->jit)
			builder->jit =
				pd_machine_jit(builder->machine, builder->process, frame->offset);
		if (builder->machine->options->live && object && !object->sampled)
			pd_object_keep(object);
	}
}

static void begin(struct pd_stack_builder *builder, struct pd_process *process, size_t room)
{
	builder->process = process;
	builder->recent = &nowhere;
	builder->frames.count = builder->user_chain.count = 0;
	builder->in_kernel_image = false;
	builder->jit = NULL;
	builder->has_jit_frames = builder->jit_is_reused = false;
	pd_vec_reserve(&builder->frames, room);
	pd_vec_reserve(&builder->user_chain, room);
}

static void build(struct pd_stack_builder *builder, struct pd_process *process,
		  const struct pd_words *deferred, struct pd_resolved *resolved)
{
	const struct pd_perf_sample *sample = resolved->parsed;
	uint64_t context = sampled_context(sample);
	struct pd_words chain = sample->chain;
	enum pd_cut marked = PD_CUT_NONE;
	size_t addresses;

	if (context == PERF_CONTEXT_USER && process->maps_before_exec.root)
		pd_maps_release(&process->maps_before_exec);
	if (sample->event->attr.sample_max_stack == PD_UNWOUND_CHAINS)
		marked = pd_chain_take_cut(&chain);
	addresses = take_chain(builder, chain, context);
	if (deferred)
		addresses += take_chain(builder, *deferred, PERF_CONTEXT_USER);
	/* The chain starts with the sampled address, unless it leaves that context out. */
	if (context != PERF_CONTEXT_USER && !builder->frames.count)
		add_system_frame(builder, context, sample->ip, sample->ip);
	else if (context == PERF_CONTEXT_USER && !builder->user_chain.count)
		builder->user_chain.items[builder->user_chain.count++] = sample->ip;
	resolved->kernel_depth = builder->frames.count;
	resolved->cut = add_user_frames(builder, sample, is_at_limit(builder, sample, addresses));
	if (marked)
		resolved->cut = marked;
	if ((sample->event->attr.precise_ip || sample->misc & PERF_RECORD_MISC_EXACT_IP) &&
	    sample->event->attr.sample_type & PERF_SAMPLE_IP &&
	    builder->frames.items[0].address != sample->ip)
		take_precise_leaf(builder, context, sample->ip, &resolved->kernel_depth);
	note_images(builder);
	builder->has_jit_frames = builder->jit;
}

/* NULL unless the chain is all there is to the stack. */
static struct pd_repeat *find_repeat(struct pd_stack_builder *builder,
				     const struct pd_perf_sample *sample)
{
	uint64_t words[] = { (uint64_t)sample->pid << 32 | (uint32_t)sample->tid, sample->ip,
			     builder->machine->changes << 1 | builder->limit_was_passed,
			     (uint64_t)sample->event->index << 32 | sample->misc };

	if (!builder->may_repeat || !sample->chain.count || sample->user_registers.abi ||
	    sample->branches.count || builder->process->maps_before_exec.root)
		return NULL;
	return pd_repeats_find(
		&builder->repeats,
		(struct pd_str){ sample->chain.bytes, sample->chain.count * sizeof(uint64_t) },
		pd_hash(words, sizeof(words)));
}

void pd_stack_build(struct pd_stack_builder *builder, struct pd_process *process,
		    const struct pd_words *deferred, struct pd_resolved *resolved)
{
	const struct pd_perf_sample *sample = resolved->parsed;
	struct pd_repeat *repeat;

	begin(builder, process,
	      sample->chain.count + sample->branches.count + (deferred ? deferred->count : 0) + 2);
	repeat = deferred ? NULL : find_repeat(builder, sample);
	if (!repeat || !repeat->frames) {
		build(builder, process, deferred, resolved);
		resolved->frames = builder->frames.items;
		resolved->depth = builder->frames.count;
		resolved->repeat = 0;
		if (!repeat || builder->jit)
			return;
		*repeat = (struct pd_repeat){ .kernel_depth = resolved->kernel_depth,
					      .cut = resolved->cut,
					      .in_kernel_image = builder->in_kernel_image };
		pd_repeats_keep(&builder->repeats, repeat, &builder->frames);
	}
	builder->in_kernel_image = repeat->in_kernel_image;
	resolved->frames = repeat->frames;
	resolved->depth = repeat->depth;
	resolved->kernel_depth = repeat->kernel_depth;
	resolved->cut = repeat->cut;
	resolved->repeat = pd_repeat_number(&builder->repeats, repeat);
}

void pd_stack_builder_release(struct pd_stack_builder *builder)
{
	if (!builder->machine->options->live)
		pd_unwinder_save(builder->unwinder);
	pd_repeats_release(&builder->repeats);
	pd_unwinder_free(builder->unwinder);
	free(builder->frames.items);
	free(builder->spare_frames.items);
	free(builder->user_chain.items);
}
