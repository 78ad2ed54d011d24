#include "cmd/record/data_records.h"

#include "elf/live.h"

enum {
	SAMPLE_OVERHEAD = 256 /* bytes: more than its fixed fields */
};

static bool has_public_id(const struct pd_object *object)
{
	return object->build_id.len && !pd_build_id_is_digest(&object->build_id);
}

static void list_build_ids(struct data_records *records, const struct pd_resolved *sample)
{
	for (size_t i = sample->kernel_depth; i < sample->depth; i++) {
		const struct pd_object *object = sample->frames[i].image->object;

		if (!object || *pd_vec_at(&records->listed, object->index))
			continue;
		records->listed.items[object->index] = true;
		if (has_public_id(object))
			pd_writer_add_build_id(&records->writer, pd_str(object->path),
					       object->build_id.bytes, object->build_id.len,
					       PERF_RECORD_MISC_USER);
	}
}

static struct pd_words unwound_chain(struct data_records *records, const struct pd_resolved *sample,
				     size_t other_bytes)
{
	pd_chain_of_stack(&records->chain, sample,
			  (PD_LONGEST_RECORD - SAMPLE_OVERHEAD - other_bytes) / 8);
	return (struct pd_words){ (const char *)records->chain.items,
				  .count = records->chain.count };
}

static struct pd_perf_sample without_record(const struct pd_resolved *sample)
{
	return (struct pd_perf_sample){
		.misc = sample->kernel_depth ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
		.ip = sample->frames[0].address,
		.pid = sample->pid,
		.tid = sample->tid,
		.cpu = PD_MAX(sample->cpu, 0), /* perf indexes tables by it */
		.time = sample->time,
		.cgroup = sample->cgroup,
	};
}

/* With its id in the mapping itself, a file that is rebuilt while recording keeps its builds apart.
 */
static void complete_mapping(struct data_records *records, const struct pd_perf_record *record,
			     char *copy)
{
	struct pd_perf_mmap mmap;
	struct pd_mmap2_head head;
	struct pd_build_id id;

	if (!pd_perf_parse_mmap(record, &mmap))
		return;
	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL) {
		id = pd_build_id_from(mmap.build_id.ptr, mmap.build_id.len);
		if (pd_str_starts(mmap.path, "[kernel.kallsyms]"))
			mmap.path = PD_STR("[kernel.kallsyms]");
		if (id.len)
			pd_writer_add_build_id(&records->writer, mmap.path, id.bytes, id.len,
					       PERF_RECORD_MISC_KERNEL);
	} else if (!mmap.build_id.len && mmap.executable &&
		   (mmap.inode || pd_str_is(mmap.path, "[vdso]"))) {
		id = pd_objects_get_live(records->machine->options->objects, &mmap,
					 pd_composed_time(record))
			     ->build_id;
		memcpy(&head, copy, sizeof(head));
		pd_compose_set_build_id(&head, id.bytes, id.len);
		memcpy(copy, &head, sizeof(head));
	}
}

static void write_record(struct data_records *records, const struct pd_perf_event *shown,
			 const struct pd_perf_record *record)
{
	char *copy = pd_writer_add_record(&records->writer, shown, record);

	if (record->type == PERF_RECORD_MMAP2)
		complete_mapping(records, record, copy);
}

void data_add_record(struct data_records *records, const struct pd_perf_event *event,
		     const struct pd_perf_record *record)
{
	if (!records->announces || pd_announcer_follow(&records->announcer, record))
		write_record(records, records->plan->sources.items[event->index].shown, record);
}

static void announce(struct data_records *records, const struct pd_resolved *sample)
{
	struct pd_perf_record record;

	records->announced.len = 0;
	pd_announce(&records->announcer, records->machine, sample, &records->announced);
	for (size_t at = 0; at < records->announced.len; at += record.size) {
		record = pd_perf_record_at(records->announced.ptr + at, false);
		write_record(records, NULL, &record);
	}
}

void data_add_sample(struct data_records *records, const struct pd_resolved *sample)
{
	const struct pd_source *source = &records->plan->sources.items[sample->event->index];
	struct pd_perf_sample out = sample->parsed ? *sample->parsed : without_record(sample);
	uint16_t mode = out.misc & PERF_RECORD_MISC_CPUMODE_MASK;

	if (records->announces)
		announce(records, sample);
	out.event = source->shown;
	out.period = sample->weight;
	if (pd_plan_unwinds(records->plan, source) &&
	    (mode == PERF_RECORD_MISC_KERNEL || mode == PERF_RECORD_MISC_USER))
		out.chain = unwound_chain(records, sample, out.raw.len + 8 * out.branches.count);
	pd_notes_write(&records->notes, sample, pd_writer_event_id(out.event),
		       &records->writer.records);
	pd_writer_add_sample(&records->writer, &out);
	list_build_ids(records, sample);
}

void data_records_restart(struct data_records *records)
{
	pd_writer_release(&records->writer);
	pd_announcer_restart(&records->announcer);
	records->listed.count = records->notes.numbers.count = records->notes.count = 0;
}

void data_records_release(struct data_records *records)
{
	pd_writer_release(&records->writer);
	pd_announcer_release(&records->announcer);
	pd_buf_release(&records->announced);
	free(records->listed.items);
	free(records->chain.items);
	free(records->notes.numbers.items);
}
