/* --records and --stats: the raw records, listed or counted. */
#include <inttypes.h>

#include "cli/output.h"
#include "cmd/decode/modes.h"
#include "perf/sample.h"
#include "perfdata/features.h"
#include "text/escape.h"

static const char *const kernel_types[] = {
	NULL,
	"MMAP",
	"LOST",
	"COMM",
	"EXIT",
	"THROTTLE",
	"UNTHROTTLE",
	"FORK",
	"READ",
	"SAMPLE",
	"MMAP2",
	"AUX",
	"ITRACE_START",
	"LOST_SAMPLES",
	"SWITCH",
	"SWITCH_CPU_WIDE",
	"NAMESPACES",
	"KSYMBOL",
	"BPF_EVENT",
	"CGROUP",
	"TEXT_POKE",
	"AUX_OUTPUT_HW_ID",
	"CALLCHAIN_DEFERRED",
};

/* From PD_RECORD_ATTR on. */
static const char *const tool_types[] = {
	"ATTR",	     "EVENT_TYPE",    "TRACING_DATA", "BUILD_ID",	"FINISHED_ROUND",
	"ID_INDEX",  "AUXTRACE_INFO", "AUXTRACE",     "AUXTRACE_ERROR", "THREAD_MAP",
	"CPU_MAP",   "STAT_CONFIG",   "STAT",	      "STAT_ROUND",	"EVENT_UPDATE",
	"TIME_CONV", "FEATURE",	      "COMPRESSED",   "FINISHED_INIT",	"COMPRESSED2",
};

enum {
	KNOWN_TYPES = PD_RECORD_ATTR + PD_COUNT(tool_types)
};

/* NULL for an unknown type. */
static const char *type_name(uint32_t type)
{
	if (type < PD_COUNT(kernel_types))
		return kernel_types[type];
	return type >= PD_RECORD_ATTR && type < KNOWN_TYPES ? tool_types[type - PD_RECORD_ATTR]
							    : NULL;
}

static void add_text(struct pd_buf *out, const char *key, struct pd_str text)
{
	pd_buf_printf(out, "\t%s=", key);
	pd_escape(out, text);
}

static bool add_sample(struct pd_buf *out, const struct pd_perf_event *event,
		       const struct pd_perf_record *record)
{
	struct pd_perf_sample sample;

	if (!pd_perf_parse_sample(event, record, &sample))
		return false;
	pd_buf_printf(out, "\tevent=%u\tpid=%d\ttid=%d\tcpu=%d\tip=0x%" PRIx64 "\tperiod=%" PRIu64,
		      event->index, sample.pid, sample.tid, sample.cpu, sample.ip, sample.period);
	if (sample.chain.count)
		pd_buf_printf(out, "\tchain=%zu", sample.chain.count);
	if (sample.stack.len)
		pd_buf_printf(out, "\tstack=%zu", sample.stack.len);
	return true;
}

static bool add_mmap(struct pd_buf *out, const struct pd_perf_record *record)
{
	struct pd_perf_mmap mmap;
	struct pd_build_id id;

	if (!pd_perf_parse_mmap(record, &mmap))
		return false;
	pd_buf_printf(out,
		      "\tpid=%d\ttid=%d\tstart=0x%" PRIx64 "\tlength=0x%" PRIx64
		      "\toffset=0x%" PRIx64 "\texec=%d",
		      mmap.pid, mmap.tid, mmap.start, mmap.length, mmap.offset, mmap.executable);
	id = pd_build_id_from(mmap.build_id.ptr, mmap.build_id.len);
	if (id.len)
		pd_buf_printf(out, "\tbuild_id=%s", pd_build_id_hex(&id).text);
	add_text(out, "path", mmap.path);
	return true;
}

static bool add_comm(struct pd_buf *out, const struct pd_perf_record *record)
{
	struct pd_perf_comm comm;

	if (!pd_perf_parse_comm(record, &comm))
		return false;
	pd_buf_printf(out, "\tpid=%d\ttid=%d\texec=%d", comm.pid, comm.tid, comm.exec);
	add_text(out, "comm", comm.name);
	return true;
}

static bool add_task(struct pd_buf *out, const struct pd_perf_record *record)
{
	struct pd_perf_task task;

	if (!pd_perf_parse_task(record, &task))
		return false;
	pd_buf_printf(out, "\tpid=%d\ttid=%d\tppid=%d\tptid=%d", task.pid, task.tid,
		      task.parent_pid, task.parent_tid);
	return true;
}

static bool add_ksymbol(struct pd_buf *out, const struct pd_perf_record *record)
{
	struct pd_perf_ksymbol symbol;

	if (!pd_perf_parse_ksymbol(record, &symbol))
		return false;
	pd_buf_printf(out, "\tstart=0x%" PRIx64 "\tlength=0x%" PRIx64 "\tremoved=%d", symbol.start,
		      symbol.length, symbol.removed);
	add_text(out, "name", symbol.name);
	return true;
}

static bool add_lost(struct pd_buf *out, const struct pd_perf_record *record)
{
	uint64_t count;

	if (!pd_perf_parse_lost(record, &count))
		return false;
	pd_buf_printf(out, "\tlost=%" PRIu64, count);
	return true;
}

/* For a kernel record. False if it is damaged. */
static bool add_details(struct pd_buf *out, const struct pd_perf_event *event,
			const struct pd_perf_record *record)
{
	struct pd_perf_origin origin;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return add_sample(out, event, record);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return add_mmap(out, record);
	case PERF_RECORD_COMM:
		return add_comm(out, record);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return add_task(out, record);
	case PERF_RECORD_KSYMBOL:
		return add_ksymbol(out, record);
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		return add_lost(out, record);
	default:
		origin = pd_perf_record_origin(event, record);
		pd_buf_printf(out, "\tpid=%d\ttid=%d\tcpu=%d", origin.pid, origin.tid, origin.cpu);
		return true;
	}
}

static void add_record(struct pd_buf *out, const struct pd_perfdata *reader,
		       const struct pd_perf_record *record)
{
	bool is_kernels = record->type < PD_RECORD_ATTR;
	const struct pd_perf_event *event =
		is_kernels ? pd_perf_record_event(&reader->recording.events, record) : NULL;
	uint64_t time = event ? pd_perf_record_time(event, record) : 0;

	pd_buf_printf(out, "%" PRIu64 "\t", reader->scanner.offset);
	if (type_name(record->type))
		pd_buf_add_text(out, type_name(record->type));
	else
		pd_buf_printf(out, "UNKNOWN_%" PRIu32, record->type);
	pd_buf_printf(out, "\t%u\t", record->size);
	if (time)
		pd_buf_printf(out, "%" PRIu64 ".%09" PRIu64, time / 1000000000, time % 1000000000);
	else
		pd_buf_add_char(out, '-');
	pd_buf_printf(out, "\tmisc=0x%x", record->misc);
	if (is_kernels && !(event && add_details(out, event, record)))
		pd_buf_add_text(out, "\tdamaged=1");
	pd_buf_add_char(out, '\n');
}

int print_records(struct pd_perfdata *reader, struct pd_error *err)
{
	struct pd_perf_record record;
	struct pd_buf out = { 0 };
	int got;

	pd_data_file_flush_before_reading(&reader->main, pd_flush, &out);
	while ((got = pd_perfdata_next(reader, &record, err)) > 0) {
		add_record(&out, reader, &record);
		pd_flush_if_full(&out);
	}
	pd_flush(&out);
	pd_buf_release(&out);
	return got;
}

struct stats {
	uint64_t total, unknown, by_type[KNOWN_TYPES];
	PD_VEC(uint64_t) samples_by_event;
};

static void count(struct stats *stats, const struct pd_perf_events *events,
		  const struct pd_perf_record *record)
{
	const struct pd_perf_event *event;

	stats->total++;
	if (type_name(record->type))
		stats->by_type[record->type]++;
	else
		stats->unknown++;
	if (record->type == PERF_RECORD_SAMPLE && (event = pd_perf_record_event(events, record)))
		++*pd_vec_at(&stats->samples_by_event, event->index);
}

static void add_counts(struct pd_buf *out, struct stats *stats, const struct pd_perf_events *events)
{
	pd_buf_printf(out, "TOTAL\t%" PRIu64 "\n", stats->total);
	for (uint32_t type = 0; type < KNOWN_TYPES; type++)
		if (stats->by_type[type] || type == PERF_RECORD_SAMPLE)
			pd_buf_printf(out, "%s\t%" PRIu64 "\n", type_name(type),
				      stats->by_type[type]);
	if (stats->unknown)
		pd_buf_printf(out, "UNKNOWN\t%" PRIu64 "\n", stats->unknown);
	for (size_t i = 0; i < events->all.count; i++) {
		pd_buf_printf(out, "event\t%" PRIu64 "\t", *pd_vec_at(&stats->samples_by_event, i));
		pd_escape(out, pd_str(events->all.items[i]->name));
		pd_buf_add_char(out, '\n');
	}
}

int print_stats(struct pd_perfdata *reader, struct pd_error *err)
{
	struct pd_perf_record record;
	struct stats stats = { 0 };
	struct pd_buf out = { 0 };
	int got;

	while ((got = pd_perfdata_next(reader, &record, err)) > 0)
		count(&stats, &reader->recording.events, &record);
	pd_recording_name_events(&reader->recording);
	add_counts(&out, &stats, &reader->recording.events);
	pd_flush(&out);
	pd_buf_release(&out);
	free(stats.samples_by_event.items);
	return got;
}
