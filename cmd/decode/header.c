/* --header: what a recording says about itself, a "key: value" to a line. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/display.h"
#include "cli/output.h"
#include "cmd/decode/modes.h"
#include "perf/attr_text.h"
#include "perfdata/features.h"

/* How to show a feature. The text takes from it in turn: %w a u32, %q a u64, %s a string, %t
 * nanoseconds as seconds, %d nanoseconds as a date, %c a count and that many "name=value", and %_ a
 * u32 that is not shown. %n is the number of the line. */
struct feature_form {
	enum pd_perf_feature feature;
	enum {
		ONCE,
		LIST, /* a count comes first, and the text is a line for each item */
		EACH_CPU
	} repeat;
	const char *text;
};

/* The rows of one feature read on from one another, while it lasts. */
static const struct feature_form forms[] = {
	{ PD_FEATURE_HOSTNAME, ONCE, "hostname: %s" },
	{ PD_FEATURE_OSRELEASE, ONCE, "os release: %s" },
	{ PD_FEATURE_VERSION, ONCE, "perf version: %s" },
	{ PD_FEATURE_ARCH, ONCE, "arch: %s" },
	{ PD_FEATURE_NRCPUS, ONCE, "nrcpus avail: %w\nnrcpus online: %w" },
	{ PD_FEATURE_CPUDESC, ONCE, "cpudesc: %s" },
	{ PD_FEATURE_CPUID, ONCE, "cpuid: %s" },
	{ PD_FEATURE_TOTAL_MEM, ONCE, "total memory: %q kB" },
	{ PD_FEATURE_CLOCKID, ONCE, "clock resolution: %q ns" },
	{ PD_FEATURE_CLOCK_DATA, ONCE, "%_clockid: %w\nreference time: %d = %t" },
	{ PD_FEATURE_DIR_FORMAT, ONCE, "directory data version: %q" },
	{ PD_FEATURE_COMPRESSED, ONCE, "%_%_compressed: zstd, level %w, ratio %w" },
	{ PD_FEATURE_CPU_TOPOLOGY, LIST, "sibling sockets: %s" },
	{ PD_FEATURE_CPU_TOPOLOGY, LIST, "sibling threads: %s" },
	{ PD_FEATURE_CPU_TOPOLOGY, EACH_CPU, "cpu: %n, core %w, socket %w" },
	{ PD_FEATURE_CPU_TOPOLOGY, LIST, "sibling dies: %s" },
	{ PD_FEATURE_NUMA_TOPOLOGY, LIST, "numa node: %w, total %q kB, free %q kB, cpus %s" },
	{ PD_FEATURE_MEM_TOPOLOGY, ONCE,
	  "memory topology: version %q, blocks of %q bytes, %q nodes" },
	{ PD_FEATURE_CACHE, ONCE, "%_" },
	{ PD_FEATURE_CACHE, LIST,
	  "cache: level %w, %w-byte lines, %w sets, %w ways, %s, %s, cpus %s" },
	{ PD_FEATURE_HYBRID_TOPOLOGY, LIST, "hybrid pmu: %s, cpus %s" },
	{ PD_FEATURE_PMU_MAPPINGS, LIST, "pmu mapping: %w = %s" },
	{ PD_FEATURE_CPU_PMU_CAPS, ONCE, "pmu capabilities: %c (cpu)" },
	{ PD_FEATURE_PMU_CAPS, LIST, "pmu capabilities: %c (%s)" },
	{ PD_FEATURE_BPF_PROG_INFO, ONCE, "bpf programs: %w" },
	{ PD_FEATURE_BPF_BTF, ONCE, "bpf type tables: %w" },
};

static void add_seconds(struct pd_buf *out, uint64_t nanoseconds)
{
	pd_buf_printf(out, "%" PRIu64 ".%09" PRIu64, nanoseconds / 1000000000,
		      nanoseconds % 1000000000);
}

static void add_date(struct pd_buf *out, time_t seconds)
{
	char text[64] = "";
	struct tm date;

	if (gmtime_r(&seconds, &date))
		strftime(text, sizeof(text), "%F %T", &date);
	pd_buf_add_text(out, text);
}

static void add_capabilities(struct pd_buf *out, struct pd_cursor *cursor)
{
	for (uint32_t left = pd_take_u32(cursor); left && !cursor->overrun; left--) {
		pd_add_printable(out, pd_take_string(cursor));
		pd_buf_add_char(out, '=');
		pd_add_printable(out, pd_take_string(cursor));
		pd_buf_add_text(out, left > 1 ? ", " : "");
	}
}

static void add_item(struct pd_buf *out, char kind, struct pd_cursor *cursor)
{
	uint64_t nanoseconds;

	switch (kind) {
	case 'w':
		pd_buf_add_u64(out, pd_take_u32(cursor));
		break;
	case 'q':
		pd_buf_add_u64(out, pd_take_u64(cursor));
		break;
	case 's':
		pd_add_printable(out, pd_take_string(cursor));
		break;
	case 't':
		add_seconds(out, pd_take_u64(cursor));
		break;
	case 'd':
		nanoseconds = pd_take_u64(cursor);
		add_date(out, nanoseconds / 1000000000);
		pd_buf_printf(out, ".%09" PRIu64 " UTC", nanoseconds % 1000000000);
		break;
	case 'c':
		add_capabilities(out, cursor);
		break;
	default:
		pd_take_u32(cursor);
	}
}

static void add_line(struct pd_buf *out, const char *text, struct pd_cursor *cursor,
		     uint32_t number)
{
	size_t start = out->len;

	for (; *text; text++) {
		if (*text != '%')
			pd_buf_add_char(out, *text);
		else if (*++text == 'n')
			pd_buf_add_u64(out, number);
		else
			add_item(out, *text, cursor);
	}
	if (cursor->overrun)
		out->len = start;
	else if (out->len > start)
		pd_buf_add_char(out, '\n');
}

static uint32_t count_lines(const struct feature_form *form, struct pd_cursor *cursor,
			    const struct pd_recording *recording)
{
	struct pd_cursor cpus = pd_feature_cursor(recording, PD_FEATURE_NRCPUS);

	if (form->repeat == ONCE)
		return 1;
	return pd_take_u32(form->repeat == LIST ? cursor : &cpus);
}

static void add_forms(struct pd_buf *out, struct pd_recording *recording)
{
	struct pd_cursor cursor = { 0 };
	uint32_t lines;

	for (const struct feature_form *form = forms; form < forms + PD_COUNT(forms); form++) {
		if (form == forms || form->feature != form[-1].feature)
			cursor = pd_feature_cursor(recording, form->feature);
		if (!pd_cursor_left(&cursor))
			continue;
		lines = count_lines(form, &cursor, recording);
		for (uint32_t i = 0; i < lines && !cursor.overrun; i++)
			add_line(out, form->text, &cursor, i);
		if (cursor.overrun)
			pd_recording_note_damage(recording, form->feature);
	}
}

static void add_layout(struct pd_buf *out, const struct pd_perfdata *reader)
{
	const struct pd_layout *layout = &reader->layout;
	bool little =
		(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) != reader->recording.events.swapped;

	if (reader->recording.written) {
		pd_buf_add_text(out, "captured on: ");
		add_date(out, (time_t)(reader->recording.written / PD_SECOND));
		pd_buf_add_text(out, " UTC\n");
	}
	pd_buf_printf(out, "form: %s\nbyte order: %s-endian\ndata offset: %" PRIu64 "\n",
		      layout->is_pipe	     ? "pipe"
		      : reader->others.count ? "directory"
					     : "file",
		      little ? "little" : "big", layout->data_start);
	if (layout->data_end != UINT64_MAX)
		pd_buf_printf(out, "data size: %" PRIu64 "\n",
			      layout->data_end - layout->data_start);
}

static void add_command(struct pd_buf *out, struct pd_recording *recording)
{
	char *command = pd_feature_text(recording, PD_FEATURE_CMDLINE);

	if (!command)
		return;
	pd_buf_add_text(out, "cmdline: ");
	pd_add_printable(out, pd_str(command));
	pd_buf_add_char(out, '\n');
	free(command);
}

static void add_sample_times(struct pd_buf *out, const struct pd_recording *recording)
{
	struct pd_cursor cursor = pd_feature_cursor(recording, PD_FEATURE_SAMPLE_TIME),
			 again = cursor;
	uint64_t first = pd_take_u64(&again), last = pd_take_u64(&again);

	if (!last || last < first)
		return;
	add_line(out, "time of first sample: %t\ntime of last sample: %t", &cursor, 0);
	pd_buf_printf(out, "sample duration: %.3f ms\n", (double)(last - first) / 1e6);
}

static int compare_ids(const void *left, const void *right)
{
	const struct pd_map_slot *a = left, *b = right;
	const struct pd_perf_event *a_event = a->value, *b_event = b->value;

	if (a_event != b_event)
		return a_event->index < b_event->index ? -1 : 1;
	return (a->key > b->key) - (a->key < b->key);
}

static void add_events(struct pd_buf *out, const struct pd_perf_events *events)
{
	struct pd_map_slot *ids = pd_alloc(events->by_id.count + 1, sizeof(*ids)), *id = ids;

	for (size_t i = 0; i < events->by_id.capacity; i++)
		if (events->by_id.slots[i].value)
			*id++ = events->by_id.slots[i];
	qsort(ids, events->by_id.count, sizeof(*ids), compare_ids);
	id = ids;
	for (size_t i = 0; i < events->all.count; i++) {
		const struct pd_perf_event *event = events->all.items[i];

		pd_buf_add_text(out, "event: name = ");
		pd_add_printable(out, pd_str(event->name));
		pd_add_attr_text(
			out, &event->attr,
			"+type +size +config sample_period sample_type read_format * precise_ip "
			"wakeup_events bp_type config1 config2 branch_sample_type "
			"sample_regs_user sample_stack_user clockid sample_regs_intr "
			"aux_watermark sample_max_stack aux_sample_size",
			&(struct pd_attr_style){ ", ", " = ", true });
		for (const char *before = ", ids = "; id->value == event; id++, before = " ")
			pd_buf_printf(out, "%s%" PRIu64, before, id->key);
		pd_buf_add_char(out, '\n');
	}
	free(ids);
}

static void add_groups(struct pd_buf *out, const struct pd_recording *recording)
{
	struct pd_cursor cursor = pd_feature_cursor(recording, PD_FEATURE_GROUP_DESC);
	size_t unclaimed = 0;

	for (uint32_t left = pd_take_u32(&cursor); left; left--) {
		uint64_t first, end;

		pd_take_string(&cursor);
		first = pd_take_u32(&cursor);
		end = first + pd_take_u32(&cursor);
		if (first < unclaimed || end <= first || end > recording->events.all.count)
			return;
		for (size_t i = first; i < end; i++) {
			pd_buf_add_text(out, i == first ? "group: {" : ",");
			pd_add_printable(out, pd_str(recording->events.all.items[i]->name));
		}
		pd_buf_add_text(out, "}\n");
		unclaimed = end;
	}
}

static void add_build_ids(struct pd_buf *out, struct pd_recording *recording)
{
	struct pd_cursor table = pd_feature_cursor(recording, PD_FEATURE_BUILD_ID);
	struct pd_listed_file file;

	while (pd_take_listed_file(&table, &file)) {
		pd_buf_printf(out, "build id: %s ", pd_build_id_hex(&file.id).text);
		pd_add_printable(out, file.path);
		pd_buf_add_char(out, '\n');
	}
	if (table.overrun)
		pd_recording_note_damage(recording, PD_FEATURE_BUILD_ID);
}

static void add_feature_names(struct pd_buf *out, const struct pd_recording *recording)
{
	pd_buf_add_text(out, "features:");
	for (unsigned feature = 0; feature < PD_FEATURE_COUNT; feature++)
		if (recording->features[feature].ptr)
			pd_buf_printf(out, " %s", pd_feature_name(feature).text);
	pd_buf_add_char(out, '\n');
}

/* A pipe describes itself before its first sample; a file that is not whole is read to its fault.
 */
static int read_description(struct pd_perfdata *reader, struct pd_error *err)
{
	const struct pd_layout *layout = &reader->layout;
	bool is_whole = layout->data_end <= reader->main.bytes.len && !layout->features_cut;
	struct pd_perf_record record;
	int got = 0;

	while (!is_whole && (got = pd_perfdata_next(reader, &record, err)) > 0)
		if (layout->is_pipe && record.type == PERF_RECORD_SAMPLE)
			return 0;
	return got;
}

int print_header(struct pd_perfdata *reader, struct pd_error *err)
{
	struct pd_recording *recording = &reader->recording;
	int result = read_description(reader, err);
	struct pd_buf out = { 0 };

	pd_recording_name_events(recording);
	add_layout(&out, reader);
	add_command(&out, recording);
	add_events(&out, &recording->events);
	add_groups(&out, recording);
	add_sample_times(&out, recording);
	add_forms(&out, recording);
	add_build_ids(&out, recording);
	add_feature_names(&out, recording);
	pd_flush(&out);
	pd_buf_release(&out);
	return result;
}
