#include "perf/sample.h"

static size_t words_of(const struct perf_event_attr *attr, uint64_t formats)
{
	return __builtin_popcountll(attr->read_format & formats);
}

static size_t words_of_times(const struct perf_event_attr *attr)
{
	return words_of(attr, PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
}

/* A group has its times once, before the counters; a lone counter has them after its value. */
static size_t words_before_id(const struct perf_event_attr *attr)
{
	return attr->read_format & PERF_FORMAT_GROUP ? 1 : 1 + words_of_times(attr);
}

static size_t words_of_counter(const struct perf_event_attr *attr)
{
	return words_before_id(attr) + words_of(attr, PERF_FORMAT_ID | PERF_FORMAT_LOST);
}

static struct pd_words take_counters(struct pd_cursor *body, const struct perf_event_attr *attr)
{
	uint64_t count = 1;

	if (attr->read_format & PERF_FORMAT_GROUP) {
		count = pd_take_u64(body);
		pd_take_words(body, words_of_times(attr), 1);
	}
	return pd_take_words(body, count, words_of_counter(attr));
}

static struct pd_words take_branches(struct pd_cursor *body, const struct perf_event_attr *attr)
{
	uint64_t count = pd_take_u64(body);
	struct pd_words entries;

	if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		pd_take_u64(body);
	entries = pd_take_words(body, count, 3);
	if (attr->branch_sample_type & PD_SAMPLE_BRANCH_COUNTERS)
		pd_take_words(body, count, 1);
	return entries;
}

static struct pd_perf_registers take_registers(struct pd_cursor *body, uint64_t mask)
{
	struct pd_perf_registers registers = { .abi = pd_take_u64(body) };

	if (registers.abi != PERF_SAMPLE_REGS_ABI_NONE) {
		registers.mask = mask;
		registers.values = pd_take_words(body, __builtin_popcountll(mask), 1);
	}
	return registers;
}

static void take_stack_copy(struct pd_cursor *body, struct pd_perf_sample *sample)
{
	struct pd_str copy = pd_take_bytes(body, pd_take_u64(body));
	uint64_t filled = copy.len ? pd_take_u64(body) : 0;

	sample->stack = (struct pd_str){ copy.ptr, PD_MIN(copy.len, filled) };
	sample->stack_full = copy.len && filled >= copy.len;
}

static inline uint64_t take_if(struct pd_cursor *body, uint64_t present)
{
	return present ? pd_take_u64(body) : 0;
}

static inline void take_identity(struct pd_cursor *body, const struct perf_event_attr *attr,
				 struct pd_perf_sample *sample)
{
	uint64_t type = attr->sample_type;

	sample->id = take_if(body, type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = take_if(body, type & PERF_SAMPLE_IP);
	sample->pid = sample->tid = sample->cpu = -1;
	if (type & PERF_SAMPLE_TID) {
		sample->pid = pd_take_u32(body);
		sample->tid = pd_take_u32(body);
	}
	sample->time = take_if(body, type & PERF_SAMPLE_TIME);
	sample->addr = take_if(body, type & PERF_SAMPLE_ADDR);
	if (type & PERF_SAMPLE_ID)
		sample->id = pd_take_u64(body);
	take_if(body, type & PERF_SAMPLE_STREAM_ID);
	if (type & PERF_SAMPLE_CPU) {
		sample->cpu = pd_take_u32(body);
		pd_take_u32(body);
	}
	if (type & PERF_SAMPLE_PERIOD)
		sample->period = pd_take_u64(body);
	else /* a frequency is no weight */
		sample->period = attr->freq ? 1 : attr->sample_period;
}

static inline void take_stacks(struct pd_cursor *body, const struct perf_event_attr *attr,
			       struct pd_perf_sample *sample)
{
	const struct pd_words none = { 0 };
	const struct pd_str empty = { 0 };
	uint64_t type = attr->sample_type;

	sample->counters = type & PERF_SAMPLE_READ ? take_counters(body, attr) : none;
	sample->chain =
		type & PERF_SAMPLE_CALLCHAIN ? pd_take_words(body, pd_take_u64(body), 1) : none;
	sample->raw = type & PERF_SAMPLE_RAW ? pd_take_bytes(body, pd_take_u32(body)) : empty;
	sample->branches = type & PERF_SAMPLE_BRANCH_STACK ? take_branches(body, attr) : none;
	sample->user_registers = (struct pd_perf_registers){ 0 };
	if (type & PERF_SAMPLE_REGS_USER)
		sample->user_registers = take_registers(body, attr->sample_regs_user);
	sample->stack = empty;
	sample->stack_full = false;
	if (type & PERF_SAMPLE_STACK_USER)
		take_stack_copy(body, sample);
}

static inline void take_hardware(struct pd_cursor *body, const struct perf_event_attr *attr,
				 struct pd_perf_sample *sample)
{
	uint64_t type = attr->sample_type;

	sample->weight = take_if(body, type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT));
	sample->data_source = take_if(body, type & PERF_SAMPLE_DATA_SRC);
	sample->transaction = take_if(body, type & PERF_SAMPLE_TRANSACTION);
	sample->interrupt_registers = (struct pd_perf_registers){ 0 };
	if (type & PERF_SAMPLE_REGS_INTR)
		sample->interrupt_registers = take_registers(body, attr->sample_regs_intr);
	sample->physical_address = take_if(body, type & PERF_SAMPLE_PHYS_ADDR);
	sample->cgroup = take_if(body, type & PERF_SAMPLE_CGROUP);
	sample->data_page_size = take_if(body, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	sample->code_page_size = take_if(body, type & PERF_SAMPLE_CODE_PAGE_SIZE);
	if (type & PERF_SAMPLE_AUX)
		pd_take_bytes(body, pd_take_u64(body));
}

/* perf record --off-cpu has its BPF program write the blocked task's sample as raw data. */
static bool take_off_cpu(struct pd_cursor raw, struct pd_perf_sample *sample)
{
	sample->pid = pd_take_u32(&raw);
	sample->tid = pd_take_u32(&raw);
	sample->period = pd_take_u64(&raw);
	sample->chain = pd_take_words(&raw, pd_take_u64(&raw), 1);
	sample->cgroup = pd_take_u64(&raw);
	sample->ip = sample->chain.count > 1 ? pd_word(&sample->chain, 1) : 0;
	sample->misc = PERF_RECORD_MISC_USER;
	return !raw.overrun;
}

/* Every member is set in turn, as zeroing the whole first would take as long as the parsing. */
bool pd_perf_parse_sample(const struct pd_perf_event *event, const struct pd_perf_record *record,
			  struct pd_perf_sample *sample)
{
	struct pd_cursor body = pd_perf_record_body(record);

	sample->event = event;
	sample->misc = record->misc;
	sample->size = record->size;
	take_identity(&body, &event->attr, sample);
	take_stacks(&body, &event->attr, sample);
	take_hardware(&body, &event->attr, sample);
	if (sample->raw.len && pd_perf_event_is_off_cpu(event))
		return take_off_cpu(pd_cursor(sample->raw, body.swapped), sample) && !body.overrun;
	return !body.overrun;
}

size_t pd_perf_counter_count(const struct pd_perf_sample *sample)
{
	return sample->counters.count / words_of_counter(&sample->event->attr);
}

struct pd_perf_counter pd_perf_counter(const struct pd_perf_sample *sample, size_t index)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	size_t first = index * words_of_counter(attr);
	struct pd_perf_counter counter = { .value = pd_word(&sample->counters, first) };

	if (attr->read_format & PERF_FORMAT_ID)
		counter.id = pd_word(&sample->counters, first + words_before_id(attr));
	return counter;
}

struct perf_branch_entry pd_perf_branch(const struct pd_perf_sample *sample, size_t index)
{
	/* mispred, predicted, in_tx, abort, cycles, type, spec, new_type, priv */
	static const uint8_t flag_widths[] = { 1, 1, 1, 1, 16, 4, 2, 4, 3 };
	uint64_t words[3];
	struct perf_branch_entry entry;

	for (size_t i = 0; i < 3; i++)
		words[i] = pd_word(&sample->branches, 3 * index + i);
	if (sample->branches.swapped)
		words[2] = pd_mirror_bit_fields(words[2], flag_widths, PD_COUNT(flag_widths));
	memcpy(&entry, words, sizeof(entry));
	return entry;
}
