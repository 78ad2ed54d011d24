#include "perf/compose.h"

#include "perf/file.h"

static void add_zeroes(struct pd_buf *out, size_t count)
{
	memset(pd_buf_room(out, count), 0, count);
	out->len += count;
}

void pd_compose_padding(struct pd_buf *out, size_t start)
{
	add_zeroes(out, (start - out->len) % 8);
}

void pd_compose_text(struct pd_buf *out, struct pd_str text)
{
	pd_buf_add_str(out, text);
	add_zeroes(out, 8 - text.len % 8);
}

size_t pd_compose_begin(struct pd_buf *out, uint32_t type, uint16_t misc)
{
	struct perf_event_header header = { .type = type, .misc = misc };

	pd_buf_add(out, &header, sizeof(header));
	return out->len - sizeof(header);
}

void pd_compose_end(struct pd_buf *out, size_t start)
{
	uint16_t size;

	pd_compose_padding(out, start);
	size = out->len - start;
	memcpy(out->ptr + start + offsetof(struct perf_event_header, size), &size, sizeof(size));
}

void pd_compose_end_with(struct pd_buf *out, size_t start, struct pd_sample_id sample_id)
{
	pd_buf_add(out, &sample_id, sizeof(sample_id));
	pd_compose_end(out, start);
}

void pd_compose_set_build_id(struct pd_mmap2_head *head, const uint8_t *id, size_t len)
{
	if (!len)
		return;
	if (!pd_str_ends((struct pd_str){ (const char *)id, len }, PD_DIGEST_MARK))
		head->header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	memset(&head->build_id, 0, sizeof(head->build_id));
	head->build_id.len = len;
	memcpy(head->build_id.bytes, id, len);
}

void pd_compose_mmap2(struct pd_buf *out, const struct pd_mmap2_head *head, struct pd_str path,
		      uint64_t time)
{
	size_t start = pd_compose_begin(out, PERF_RECORD_MMAP2, head->header.misc);

	pd_buf_add(out, (const char *)head + sizeof(head->header),
		   sizeof(*head) - sizeof(head->header));
	pd_compose_text(out, path);
	pd_compose_end_with(out, start, (struct pd_sample_id){ .time = time });
}

void pd_compose_lost(struct pd_buf *out, uint64_t count, bool of_mappings,
		     struct pd_sample_id sample_id)
{
	size_t start = pd_compose_begin(out, PERF_RECORD_LOST, 0);

	pd_compose_u64(out, of_mappings ? PD_LOST_MAPPINGS_ID : sample_id.id);
	pd_compose_u64(out, count);
	pd_compose_end_with(out, start, sample_id);
}

void pd_compose_cgroup(struct pd_buf *out, uint64_t id, const char *path, uint64_t time)
{
	size_t start = pd_compose_begin(out, PERF_RECORD_CGROUP, 0);

	pd_compose_u64(out, id);
	pd_compose_text(out, pd_str(path));
	pd_compose_end_with(out, start, (struct pd_sample_id){ .time = time });
}

void pd_compose_round(struct pd_buf *out)
{
	pd_compose_end(out, pd_compose_begin(out, PD_RECORD_FINISHED_ROUND, 0));
}

static void add_stack(struct pd_buf *out, const struct pd_perf_sample *sample)
{
	struct pd_str copy = sample->stack;
	size_t room = pd_stack_room(sample);

	pd_compose_u64(out, room);
	if (!room)
		return;
	pd_buf_add_str(out, copy);
	add_zeroes(out, room - copy.len);
	pd_compose_u64(out, copy.len);
}

static void add_words(struct pd_buf *out, const struct pd_words *words)
{
	pd_buf_add(out, words->bytes, 8 * words->count);
}

static void add_branches(struct pd_buf *out, const struct pd_perf_sample *sample)
{
	/* A parsed sample leaves the hardware's index where it was, just before the branches. */
	bool indexed = sample->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX;

	pd_compose_u64(out, pd_perf_branch_count(sample));
	if (indexed)
		pd_compose_u64(out, sample->branches.count
					    ? pd_load_u64(sample->branches.bytes - 8, false)
					    : UINT64_MAX);
	add_words(out, &sample->branches);
}

static void add_fixed_fields(struct pd_buf *out, const struct pd_perf_sample *sample, uint64_t type)
{
	pd_compose_u64(out, sample->id);
	pd_compose_u64(out, sample->ip);
	pd_compose_u32(out, sample->pid);
	pd_compose_u32(out, sample->tid);
	pd_compose_u64(out, sample->time);
	if (type & PERF_SAMPLE_ADDR)
		pd_compose_u64(out, sample->addr);
	pd_compose_u32(out, sample->cpu);
	pd_compose_u32(out, 0);
	if (type & PERF_SAMPLE_PERIOD)
		pd_compose_u64(out, sample->period);
}

void pd_compose_sample(struct pd_buf *out, const struct pd_perf_sample *sample)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	size_t start = pd_compose_begin(out, PERF_RECORD_SAMPLE, sample->misc);
	uint64_t type = attr->sample_type;

	add_fixed_fields(out, sample, type);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		pd_compose_u64(out, sample->chain.count);
		add_words(out, &sample->chain);
	}
	if (type & PERF_SAMPLE_RAW) {
		pd_compose_u32(out, sample->raw.len);
		pd_buf_add_str(out, sample->raw);
	}
	if (type & PERF_SAMPLE_BRANCH_STACK)
		add_branches(out, sample);
	if (type & PERF_SAMPLE_REGS_USER) {
		pd_compose_u64(out, sample->user_registers.abi);
		add_words(out, &sample->user_registers.values);
	}
	if (type & PERF_SAMPLE_STACK_USER)
		add_stack(out, sample);
	if (type & PERF_SAMPLE_WEIGHT_TYPE)
		pd_compose_u64(out, sample->weight);
	if (type & PERF_SAMPLE_DATA_SRC)
		pd_compose_u64(out, sample->data_source);
	if (type & PERF_SAMPLE_CGROUP)
		pd_compose_u64(out, sample->cgroup);
	pd_compose_end(out, start);
}
