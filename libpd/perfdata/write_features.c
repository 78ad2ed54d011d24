/* The optional sections of a perf.data, which describe the machine and the recording. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "perfdata/writer.h"
#include "procfs/cpus.h"
#include "procfs/sysfs.h"

enum {
	COMPRESSION_ZSTD = 1,
	DECOMPRESSED_ROOM = 1 << 20, /* what perf sets aside for each compressed record */
};

static void add_string(struct pd_buf *out, const char *text)
{
	pd_compose_u32(out, strlen(text) / 8 * 8 + 8);
	pd_compose_text(out, pd_str(text));
}

/* The first CPU's values for these keys, joined by commas; nothing if one is missing. */
static void add_cpu_facts(struct pd_buf *out, const char *const *keys)
{
	FILE *info = fopen("/proc/cpuinfo", "re");
	struct pd_buf facts = { 0 };
	char line[256];

	while (info && *keys && fgets(line, sizeof(line), info) && line[0] != '\n') {
		struct pd_str value = { line, strcspn(line, "\n") }, key = { 0 };

		pd_str_split(&value, ':', &key);
		if (value.ptr && pd_str_is(pd_str_trim(key), *keys)) {
			pd_buf_add_str(&facts, pd_str_trim(value));
			pd_buf_add_text(&facts, *++keys ? "," : "");
		}
	}
	if (!*keys)
		add_string(out, pd_buf_cstr(&facts));
	if (info)
		fclose(info);
	pd_buf_release(&facts);
}

static void add_cpu_counts(struct pd_buf *out)
{
	struct pd_cpus online = { 0 };
	struct pd_error ignored;
	int present = 0;

	pd_cpus_read(&online, PD_ONLINE_CPUS, &ignored);
	pd_cpus_each(cpu, &online)
		present = cpu + 1;
	pd_compose_u32(out, PD_MAX(present, get_nprocs_conf()));
	pd_compose_u32(out, pd_cpus_count(&online));
}

static void add_total_memory(struct pd_buf *out)
{
	struct sysinfo info;

	if (sysinfo(&info) == 0)
		pd_compose_u64(out, (uint64_t)info.totalram * info.mem_unit >> 10);
}

static void add_command_line(struct pd_buf *out, char *const *argv)
{
	uint32_t count = 0;

	while (argv[count])
		count++;
	pd_compose_u32(out, count);
	for (uint32_t i = 0; i < count; i++)
		add_string(out, argv[i]);
}

static void add_events(struct pd_buf *out, const struct pd_perf_events *events)
{
	pd_compose_u32(out, events->all.count);
	pd_compose_u32(out, PERF_ATTR_SIZE_VER7);
	for (size_t i = 0; i < events->all.count; i++) {
		pd_buf_add(out, &events->all.items[i]->attr, PERF_ATTR_SIZE_VER7);
		pd_compose_u32(out, 1);
		add_string(out, events->all.items[i]->name);
		pd_compose_u64(out, pd_writer_event_id(events->all.items[i]));
	}
}

/* A list whose length comes first; nothing if it is empty. */
static void add_counted(struct pd_buf *out, uint32_t count, struct pd_buf *entries)
{
	if (count) {
		pd_compose_u32(out, count);
		pd_buf_add_str(out, pd_buf_str(entries));
	}
	pd_buf_release(entries);
}

static void add_groups(struct pd_buf *out, const struct pd_writer *writer)
{
	struct pd_buf entries = { 0 };
	uint32_t groups = 0;

	for (size_t i = 0; i < writer->events->all.count; i++) {
		if (writer->group_sizes[i] < 2)
			continue;
		add_string(&entries, "{anon_group}");
		pd_compose_u32(&entries, i);
		pd_compose_u32(&entries, writer->group_sizes[i]);
		groups++;
	}
	add_counted(out, groups, &entries);
}

static void add_pmus(struct pd_buf *out)
{
	struct pd_names pmus = pd_sysfs_list("%s/bus/event_source/devices", pd_sysfs_root());
	struct pd_buf entries = { 0 };
	uint32_t count = 0;

	for (size_t i = 0; i < pmus.all.count; i++) {
		char *text = pd_sysfs_text("%s/bus/event_source/devices/%s/type", pd_sysfs_root(),
					   pmus.all.items[i]);
		uint64_t type;

		if (text && pd_parse_number(pd_str(text), &type)) {
			pd_compose_u32(&entries, type);
			add_string(&entries, pmus.all.items[i]);
			count++;
		}
		free(text);
	}
	add_counted(out, count, &entries);
	pd_names_release(&pmus);
}

static void add_clock_resolution(struct pd_buf *out)
{
	struct timespec resolution;

	clock_getres(CLOCK_MONOTONIC, &resolution);
	pd_compose_u64(out, resolution.tv_nsec);
}

static void add_time_of_day(struct pd_buf *out)
{
	pd_compose_u32(out, 1); /* the section's version */
	pd_compose_u32(out, CLOCK_MONOTONIC);
	pd_compose_u64(out, pd_clock(CLOCK_REALTIME));
	pd_compose_u64(out, pd_clock(CLOCK_MONOTONIC));
}

static void add_branch_feature(struct pd_buf *out, enum pd_perf_feature feature,
			       const struct pd_writer *writer)
{
	char depth[16];

	for (size_t i = 0; i < writer->events->all.count && feature == PD_FEATURE_BRANCH_STACK; i++)
		if (writer->events->all.items[i]->attr.branch_sample_type &
		    PERF_SAMPLE_BRANCH_ANY) {
			pd_compose_u64(out, 0); /* only its presence counts */
			return;
		}
	if (feature == PD_FEATURE_CPU_PMU_CAPS && writer->lbr_depth) {
		snprintf(depth, sizeof(depth), "%" PRIu32, writer->lbr_depth);
		pd_compose_u32(out, 1);
		add_string(out, "branches");
		add_string(out, depth);
	}
}

static void add_machine_feature(struct pd_buf *out, enum pd_perf_feature feature)
{
	static const char *const description[] = { "model name", NULL };
	static const char *const identity[] = { "vendor_id", "cpu family", "model", "stepping",
						NULL };
	struct utsname names;

	uname(&names);
	if (feature == PD_FEATURE_HOSTNAME)
		add_string(out, names.nodename);
	else if (feature == PD_FEATURE_OSRELEASE || feature == PD_FEATURE_ARCH)
		add_string(out, feature == PD_FEATURE_ARCH ? names.machine : names.release);
	else if (feature == PD_FEATURE_VERSION)
		add_string(out, "pd " PD_VERSION);
	else if (feature == PD_FEATURE_NRCPUS)
		add_cpu_counts(out);
	else if (feature == PD_FEATURE_CPUDESC || feature == PD_FEATURE_CPUID)
		add_cpu_facts(out, feature == PD_FEATURE_CPUID ? identity : description);
	else if (feature == PD_FEATURE_TOTAL_MEM)
		add_total_memory(out);
	else if (feature == PD_FEATURE_PMU_MAPPINGS)
		add_pmus(out);
	else if (feature == PD_FEATURE_CLOCKID)
		add_clock_resolution(out);
	else if (feature == PD_FEATURE_CLOCK_DATA)
		add_time_of_day(out);
}

void pd_writer_add_feature(const struct pd_writer *writer, enum pd_perf_feature feature,
			   struct pd_buf *out)
{
	/* Its version, the method, the level, the ratio (which need not be known) and the room. */
	static const uint32_t compression[] = { 0, COMPRESSION_ZSTD, PD_COMPRESSION_LEVEL, 1,
						DECOMPRESSED_ROOM };
	const uint64_t times[] = { writer->first_time, writer->last_time };

	if (feature == PD_FEATURE_TRACING_DATA)
		pd_buf_add_str(out, writer->tracing_data);
	else if (feature == PD_FEATURE_BUILD_ID)
		pd_buf_add_str(out, pd_buf_str(&writer->build_ids));
	else if (feature == PD_FEATURE_CMDLINE)
		add_command_line(out, writer->argv);
	else if (feature == PD_FEATURE_EVENT_DESC)
		add_events(out, writer->events);
	else if (feature == PD_FEATURE_GROUP_DESC)
		add_groups(out, writer);
	else if (feature == PD_FEATURE_BRANCH_STACK || feature == PD_FEATURE_CPU_PMU_CAPS)
		add_branch_feature(out, feature, writer);
	else if (feature == PD_FEATURE_SAMPLE_TIME && writer->first_time)
		pd_buf_add(out, times, sizeof(times));
	else if (feature == PD_FEATURE_COMPRESSED && writer->compress)
		pd_buf_add(out, compression, sizeof(compression));
	else
		add_machine_feature(out, feature);
}
