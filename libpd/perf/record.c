#include "perf/record.h"

#include <limits.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "perf/file.h"

/* The word that starts so many bytes into a sample, or before the end of another record. */
static uint64_t located_word(const struct pd_perf_record *record, size_t in_sample, size_t from_end)
{
	size_t at = record->type == PERF_RECORD_SAMPLE ? in_sample : record->size - from_end;

	if (at < sizeof(struct perf_event_header) || at > record->size || record->size - at < 8)
		return 0;
	return pd_load_u64(record->bytes + at, record->swapped);
}

const struct pd_perf_event *pd_perf_record_event(const struct pd_perf_events *events,
						 const struct pd_perf_record *record)
{
	const struct pd_perf_event *first, *found;

	if (!events->all.count)
		return NULL;
	first = events->all.items[0];
	if (events->all.count == 1)
		return first;
	found = pd_perf_events_find(events,
				    located_word(record, first->sample_id_at, first->id_from_end));
	return found || record->type == PERF_RECORD_SAMPLE ? found : first;
}

uint64_t pd_perf_record_time(const struct pd_perf_event *event, const struct pd_perf_record *record)
{
	return located_word(record, event->sample_time_at, event->time_from_end);
}

struct pd_perf_origin pd_perf_record_origin(const struct pd_perf_event *event,
					    const struct pd_perf_record *record)
{
	struct pd_perf_origin origin = { pd_perf_record_time(event, record), -1, -1, -1 };
	struct pd_cursor sample_id = pd_perf_record_body(record);
	uint64_t type = event->attr.sample_type;

	if (!event->sample_id_bytes || event->sample_id_bytes > pd_cursor_left(&sample_id))
		return origin;
	sample_id.next = sample_id.end - event->sample_id_bytes;
	if (type & PERF_SAMPLE_TID) {
		origin.pid = pd_take_u32(&sample_id);
		origin.tid = pd_take_u32(&sample_id);
	}
	type &= PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID;
	pd_take_words(&sample_id, __builtin_popcountll(type), 1);
	if (event->attr.sample_type & PERF_SAMPLE_CPU)
		origin.cpu = pd_take_u32(&sample_id);
	return origin;
}

static struct pd_str take_name(struct pd_cursor *body)
{
	return pd_take_padded(body, pd_cursor_left(body));
}

static void take_file_identity(struct pd_cursor *body, uint16_t misc, struct pd_perf_mmap *mmap)
{
	struct pd_cursor numbers = *body;
	struct pd_str field = pd_take_bytes(body, 4 + PD_BUILD_ID_BYTES);

	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID || pd_str_ends(field, PD_DIGEST_MARK)) {
		if (field.len && (uint8_t)field.ptr[0] <= PD_BUILD_ID_BYTES)
			mmap->build_id = (struct pd_str){ field.ptr + 4, (uint8_t)field.ptr[0] };
	} else {
		uint32_t major = pd_take_u32(&numbers), minor = pd_take_u32(&numbers);

		mmap->device = makedev(major, minor);
		mmap->inode = pd_take_u64(&numbers);
		mmap->generation = pd_take_u64(&numbers);
	}
}

bool pd_perf_parse_mmap(const struct pd_perf_record *record, struct pd_perf_mmap *mmap)
{
	struct pd_cursor body = pd_perf_record_body(record);

	*mmap = (struct pd_perf_mmap){ .executable = !(record->misc & PERF_RECORD_MISC_MMAP_DATA) };
	mmap->pid = pd_take_u32(&body);
	mmap->tid = pd_take_u32(&body);
	mmap->start = pd_take_u64(&body);
	mmap->length = pd_take_u64(&body);
	mmap->offset = pd_take_u64(&body);
	if (record->type == PERF_RECORD_MMAP2) {
		take_file_identity(&body, record->misc, mmap);
		if (pd_take_u32(&body) & PROT_EXEC)
			mmap->executable = true;
		pd_take_u32(&body); /* flags */
	}
	mmap->path = take_name(&body);
	return !body.overrun && mmap->path.len <= PATH_MAX;
}

bool pd_perf_parse_comm(const struct pd_perf_record *record, struct pd_perf_comm *comm)
{
	struct pd_cursor body = pd_perf_record_body(record);

	comm->pid = pd_take_u32(&body);
	comm->tid = pd_take_u32(&body);
	comm->name = take_name(&body);
	comm->exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
	return !body.overrun;
}

bool pd_perf_parse_task(const struct pd_perf_record *record, struct pd_perf_task *task)
{
	struct pd_cursor body = pd_perf_record_body(record);

	task->pid = pd_take_u32(&body);
	task->parent_pid = pd_take_u32(&body);
	task->tid = pd_take_u32(&body);
	task->parent_tid = pd_take_u32(&body);
	return !body.overrun;
}

bool pd_perf_parse_ksymbol(const struct pd_perf_record *record, struct pd_perf_ksymbol *symbol)
{
	struct pd_cursor body = pd_perf_record_body(record);

	symbol->start = pd_take_u64(&body);
	symbol->length = pd_take_u32(&body);
	symbol->bpf = pd_take_u16(&body) == PERF_RECORD_KSYMBOL_TYPE_BPF;
	symbol->removed = pd_take_u16(&body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	symbol->name = take_name(&body);
	return !body.overrun;
}

bool pd_perf_parse_deferred(const struct pd_perf_record *record, struct pd_perf_deferred *deferred)
{
	struct pd_cursor body = pd_perf_record_body(record);

	deferred->cookie = pd_take_u64(&body);
	deferred->chain = pd_take_words(&body, pd_take_u64(&body), 1);
	return !body.overrun;
}

bool pd_perf_parse_lost(const struct pd_perf_record *record, uint64_t *count)
{
	struct pd_cursor body = pd_perf_record_body(record);

	if (record->type == PERF_RECORD_LOST)
		pd_take_u64(&body); /* the event's id */
	*count = pd_take_u64(&body);
	return !body.overrun;
}
