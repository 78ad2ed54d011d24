#include "resolve/stack.h"

#include <sys/utsname.h>

#include "base/file.h"
#include "elf/live.h"

enum {
	USUAL_LBR_DEPTH = 32,
	OLDEST_CHAIN_LIMIT = 255,
	CACHE_LINE_BYTES = 64,
	PREFETCHED_STACK_BYTES = 1536,
};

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
	const struct pd_mapping *mapping = find_code(builder, inside);

	if (mapping && mapping->image->kind == PD_IMAGE_JIT && !builder->jit)
		builder->jit = pd_machine_jit(builder->machine, builder->process, inside);
	add_frame(builder, mapping, address, inside);
}

/* For an address in any context but the user's. */
static void add_system_frame(struct pd_stack_builder *builder, uint64_t context, uint64_t address)
{
	struct pd_machine *machine = builder->machine;
	uint64_t inside = address - (builder->frames.count > 0);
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

/* Add the frames above the user's, and set the user's addresses aside. Gives the number of both. */
static size_t take_chain(struct pd_stack_builder *builder, struct pd_words chain, uint64_t context)
{
	uint64_t *user = builder->user_chain.items + builder->user_chain.count;
	size_t addresses = 0;

	for (size_t i = 0; i < chain.count; i++) {
		uint64_t word = pd_word(&chain, i);

		if (word >= PERF_CONTEXT_MAX) {
			if (word == PD_CONTEXT_USER_DEFERRED)
				break;
			context = word;
			continue;
		}
		addresses++;
		if (context == PERF_CONTEXT_USER)
			*user++ = word;
		else if (word)
			add_system_frame(builder, context, word);
	}
	builder->user_chain.count = user - builder->user_chain.items;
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

/* The mark that pd-record leaves on a chain that it could not unwind to the root: see perf/file.h.
 */
static enum pd_cut marked_cut(const struct pd_words *chain)
{
	size_t left = chain->count;

	while (left && pd_word(chain, left - 1) == PERF_CONTEXT_USER)
		left--;
	if (!left || chain->count - left >= PD_CUT_COUNT ||
	    pd_word(chain, left - 1) != PERF_CONTEXT_HV)
		return PD_CUT_NONE;
	return (enum pd_cut)(chain->count - left);
}

/* This loop sees most frames of most recordings, so it keeps the mapping in registers. */
static void add_user_chain(struct pd_stack_builder *builder)
{
	const uint64_t *next = builder->user_chain.items, *end = next + builder->user_chain.count;

	if (next < end) {
		add_user_frame(builder, *next, *next);
		next++;
	}
	/* A return address of 0 marks the outermost frame. */
	while (next < end && *next) {
		const struct pd_mapping mapping = *builder->recent;
		struct pd_location *frame = builder->frames.items + builder->frames.count;

		for (; next < end && pd_mapping_holds(&mapping, *next - 1); next++)
			*frame++ = (struct pd_location){ *next,
							 *next - 1 - mapping.start + mapping.offset,
							 mapping.image };
		builder->frames.count = frame - builder->frames.items;
		if (next < end && *next) {
			add_user_frame(builder, *next, *next - 1);
			next++;
		}
	}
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
				  .object = mapping->image->object };
	return true;
}

static struct pd_unwound unwind(struct pd_stack_builder *builder,
				const struct pd_perf_sample *sample, bool chain_full)
{
	const struct pd_perf_registers *registers = &sample->user_registers;
	struct pd_unwind_input input = {
		.arch = builder->arch,
		.register_mask = registers->mask,
		.registers = registers->values.bytes,
		.stack = sample->stack.ptr,
		.stack_size = sample->stack.len,
		.stack_full = sample->stack_full,
		.chain = builder->user_chain.items,
		.chain_count =
			sample->event->attr.exclude_callchain_user ? 0 : builder->user_chain.count,
		.chain_full = chain_full,
		.find_code = find_code_to_unwind,
		.context = builder,
	};

	if (registers->abi != PERF_SAMPLE_REGS_ABI_64 || registers->values.swapped)
		return (struct pd_unwound){ 0 };
	/* The copy is seldom in the cache, and the unwinder would miss it a frame at a time. */
	for (size_t at = 0; at < PD_MIN(sample->stack.len, PREFETCHED_STACK_BYTES);
	     at += CACHE_LINE_BYTES)
		__builtin_prefetch(sample->stack.ptr + at);
	return pd_unwind(builder->unwinder, &input);
}

/* Gives the cut. */
static enum pd_cut add_user_frames(struct pd_stack_builder *builder,
				   const struct pd_perf_sample *sample, bool chain_full)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	struct pd_unwound unwound = { 0 };
	bool has_copy = sample->user_registers.abi && (attr->sample_type & PERF_SAMPLE_STACK_USER);

	if ((attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) && sample->branches.count)
		return add_lbr_calls(builder, sample);
	if (has_copy)
		unwound = unwind(builder, sample, chain_full);
	if (!unwound.count) {
		enum pd_cut marked = marked_cut(&sample->chain);

		add_user_chain(builder);
		if (marked)
			return marked;
		if (has_copy && builder->user_chain.count < 2)
			return PD_CUT_NO_RULE;
		return chain_full ? PD_CUT_CHAIN_LIMIT : PD_CUT_NONE;
	}
	pd_vec_reserve(&builder->frames, builder->frames.count + unwound.count);
	for (size_t i = 0; i < unwound.count; i++)
		add_user_frame(builder, unwound.frames[i].address + (i > 0),
			       unwound.frames[i].address);
	return unwound.cut;
}

static void keep_sampled_files(struct pd_stack_builder *builder)
{
	for (size_t i = 0; i < builder->frames.count; i++) {
		struct pd_object *object = builder->frames.items[i].image->object;
		struct pd_error err;

		if (object && !object->sampled && pd_object_keep(object, &err) < 0)
			builder->machine->options->warn("%s", err.text);
	}
}

static void begin(struct pd_stack_builder *builder, struct pd_process *process, size_t room)
{
	builder->process = process;
	builder->recent = &nowhere;
	builder->frames.count = builder->user_chain.count = 0;
	builder->in_kernel_image = false;
	builder->jit = NULL;
	pd_vec_reserve(&builder->frames, room);
	pd_vec_reserve(&builder->user_chain, room);
}

void pd_stack_build(struct pd_stack_builder *builder, struct pd_process *process,
		    const struct pd_words *deferred, struct pd_resolved *resolved)
{
	const struct pd_perf_sample *sample = resolved->parsed;
	uint64_t context = sampled_context(sample);
	size_t addresses;

	begin(builder, process,
	      sample->chain.count + sample->branches.count + (deferred ? deferred->count : 0) + 2);
	if (context == PERF_CONTEXT_USER && process->maps_before_exec.root)
		pd_maps_release(&process->maps_before_exec);
	addresses = take_chain(builder, sample->chain, context);
	if (deferred)
		addresses += take_chain(builder, *deferred, PERF_CONTEXT_USER);
	/* The chain starts with the sampled address, unless it leaves that context out. */
	if (context != PERF_CONTEXT_USER && !builder->frames.count)
		add_system_frame(builder, context, sample->ip);
	else if (context == PERF_CONTEXT_USER && !builder->user_chain.count)
		builder->user_chain.items[builder->user_chain.count++] = sample->ip;
	resolved->kernel_depth = builder->frames.count;
	resolved->cut = add_user_frames(builder, sample, is_at_limit(builder, sample, addresses));
	resolved->frames = builder->frames.items;
	resolved->depth = builder->frames.count;
	if (builder->machine->options->live)
		keep_sampled_files(builder);
}

void pd_stack_builder_release(struct pd_stack_builder *builder)
{
	pd_unwinder_free(builder->unwinder);
	free(builder->frames.items);
	free(builder->user_chain.items);
}
