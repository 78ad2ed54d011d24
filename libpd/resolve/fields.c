#include "resolve/fields.h"

#include <time.h>

#include "fields/hardware.h"
#include "text/escape.h"

static void add_text_field(struct pd_buf *out, const char *key, const char *value)
{
	if (!value)
		return;
	pd_buf_add_text(out, key);
	pd_escape(out, pd_str(value));
}

static void add_number_field(struct pd_buf *out, const char *key, uint64_t value)
{
	pd_buf_add_text(out, key);
	pd_buf_add_u64(out, value);
}

static void add_hex_field(struct pd_buf *out, const char *key, uint64_t value)
{
	pd_buf_add_text(out, key);
	pd_buf_add_text(out, "0x");
	pd_buf_add_hex(out, value);
}

/* pd-symbolize takes the offset to count from _text. */
static void add_kernel_frame(struct pd_buf *out, uint64_t address, const void *context)
{
	const struct pd_kernel *kernel = context;
	const struct pd_mapping *mapping = pd_kernel_find(kernel, address);

	if (!mapping || kernel->base_symbol)
		return;
	pd_buf_add_str(out, mapping->image->label);
	pd_buf_add_char(out, '+');
	pd_buf_add_hex(out, address - mapping->start);
}

/* A 32-bit process has other numbers, and no mapping above 4 GiB. */
static enum pd_call_table calls_of(const struct pd_stack_builder *builder)
{
	const struct pd_maps_node *highest = builder->process->maps.root;

	while (highest && highest->above)
		highest = highest->above;
	if (!highest || highest->mapping.start <= UINT32_MAX)
		return PD_CALLS_UNKNOWN;
	return builder->arch == PD_ARCH_X86_64	  ? PD_CALLS_X86_64
	       : builder->arch == PD_ARCH_AARCH64 ? PD_CALLS_AARCH64
						  : PD_CALLS_UNKNOWN;
}

static void add_arguments(struct pd_buf *out, const struct pd_perf_sample *sample,
			  const struct pd_stack_builder *builder)
{
	const struct pd_formats *formats = builder->machine->options->formats;
	const struct pd_tracepoint *tracepoint;

	if (!formats || sample->event->attr.type != PERF_TYPE_TRACEPOINT)
		return;
	tracepoint = pd_formats_find(formats, sample->event->attr.config);
	if (tracepoint)
		pd_add_tracepoint_fields(out, tracepoint, sample->raw,
					 &(struct pd_field_context){ calls_of(builder),
								     add_kernel_frame,
								     &builder->machine->kernel });
}

static void add_data_address(struct pd_buf *out, uint64_t address,
			     const struct pd_stack_builder *builder)
{
	const struct pd_mapping *mapping = pd_maps_find(&builder->process->maps, address);
	const struct pd_machine *machine = builder->machine;
	const struct pd_image *image = machine->unknown;

	if (mapping)
		image = mapping->image;
	else if (address >> 63)
		image = machine->kernel.core.image;
	add_hex_field(out, "\taddr=", address);
	pd_buf_add_text(out, "\tmap=");
	pd_buf_add_str(out, image->name);
}

static void add_branches(struct pd_buf *out, const struct pd_perf_sample *sample)
{
	size_t count = pd_perf_branch_count(sample);
	struct perf_branch_entry *entries;

	if (sample->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
		return; /* they are the stack */
	entries = pd_alloc(count, sizeof(*entries));
	for (size_t i = 0; i < count; i++)
		entries[i] = pd_perf_branch(sample, i);
	pd_add_branch_field(out, entries, count);
	free(entries);
}

/* perf asks for the data source with every stack copy, and most events then say "not available". */
static bool tells_of_memory(uint64_t data_source)
{
	const uint64_t nothing = PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA);

	return data_source && (data_source & nothing) != nothing;
}

static void add_hardware_fields(struct pd_buf *out, const struct pd_perf_sample *sample,
				const struct pd_stack_builder *builder)
{
	uint64_t type = sample->event->attr.sample_type;

	if (sample->addr)
		add_data_address(out, sample->addr, builder);
	if (sample->physical_address)
		add_hex_field(out, "\tphys_addr=", sample->physical_address);
	if (sample->data_page_size)
		add_number_field(out, "\tdata_page_size=", sample->data_page_size);
	if (sample->code_page_size)
		add_number_field(out, "\tcode_page_size=", sample->code_page_size);
	if (type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT))
		pd_add_latency_fields(out, sample->weight, type & PERF_SAMPLE_WEIGHT_STRUCT);
	if (tells_of_memory(sample->data_source))
		pd_add_memory_fields(out, sample->data_source);
	if (sample->transaction)
		add_hex_field(out, "\ttransaction=", sample->transaction);
	if (sample->branches.count)
		add_branches(out, sample);
}

void pd_add_sample_fields(struct pd_buf *out, const struct pd_perf_sample *sample,
			  const struct pd_stack_builder *builder)
{
	const struct pd_machine *machine = builder->machine;

	if (sample->raw.len)
		add_arguments(out, sample, builder);
	add_hardware_fields(out, sample, builder);
	if (sample->cgroup)
		add_text_field(out, "\tcgroup=", pd_map_get(&machine->cgroups, sample->cgroup));
	if (builder->in_kernel_image)
		add_text_field(out, "\tkernelbase=", machine->kernel.base_symbol);
}

void pd_add_jit_fields(struct pd_buf *out, const struct perf_event_attr *attr,
		       const struct pd_stack_builder *builder)
{
	if (builder->jit_is_reused)
		pd_buf_add_text(out, "\tjit=reused");
	else if (builder->jit)
		pd_jit_add_fields(builder->jit,
				  attr->use_clockid && attr->clockid == CLOCK_MONOTONIC, out);
	if (builder->has_jit_frames)
		add_text_field(out, "\truntime=", builder->process->runtime);
}
