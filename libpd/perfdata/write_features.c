#include "perfdata/write_features.h"

#include <stdio.h>
#include <sys/sysinfo.h>

#include "cmd/record/machine.h"
#include "perf/compose.h"
#include "procfs/sysfs.h"

enum {
	COMPRESSION_ZSTD = 1,
	DECOMPRESSED_ROOM = 1 << 20, /* what perf sets aside for each compressed record */
};

void data_add_attr(struct pd_buf *out, const struct pd_perf_event *event)
{
	struct perf_event_attr attr = event->attr;

	attr.size = PERF_ATTR_SIZE_VER7;
	pd_buf_add(out, &attr, attr.size);
}

static void add_string(struct pd_buf *out, const char *text)
{
	compose_u32(out, strlen(text) / 8 * 8 + 8);
	compose_text(out, pd_str(text));
}

static void add_name(struct pd_buf *out, enum pd_perf_feature feature)
{
	struct utsname names;

	uname(&names);
	if (feature == PD_FEATURE_HOSTNAME)
		add_string(out, names.nodename);
	else
		add_string(out, feature == PD_FEATURE_ARCH ? names.machine : names.release);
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

static void add_cpu_counts(struct pd_buf *out, const struct pd_cpus *online)
{
	int present = 0;

	pd_cpus_each(cpu, online)
		present = cpu + 1;
	compose_u32(out, PD_MAX(present, get_nprocs_conf()));
	compose_u32(out, pd_cpus_count(online));
}

static void add_total_memory(struct pd_buf *out)
{
	struct sysinfo info;

	if (sysinfo(&info) == 0)
		compose_u64(out, (uint64_t)info.totalram * info.mem_unit >> 10);
}

static void add_command_line(struct pd_buf *out, char *const *argv)
{
	uint32_t count = 0;

	while (argv[count])
		count++;
	compose_u32(out, count);
	for (uint32_t i = 0; i < count; i++)
		add_string(out, argv[i]);
}

static void add_events(struct pd_buf *out, const struct pd_perf_events *shown)
{
	compose_u32(out, shown->all.count);
	compose_u32(out, PERF_ATTR_SIZE_VER7);
	for (size_t i = 0; i < shown->all.count; i++) {
		data_add_attr(out, shown->all.items[i]);
		compose_u32(out, 1);
		add_string(out, shown->all.items[i]->name);
		compose_u64(out, data_event_id(shown->all.items[i]));
	}
}

/* A list whose length comes first; nothing if it is empty. */
static void add_counted(struct pd_buf *out, uint32_t count, struct pd_buf *entries)
{
	if (count) {
		compose_u32(out, count);
		pd_buf_add_str(out, pd_buf_str(entries));
	}
	pd_buf_release(entries);
}

static void add_groups(struct pd_buf *out, const struct plan *plan)
{
	const struct source *sources = plan->sources.items;
	struct pd_buf entries = { 0 };
	uint32_t groups = 0;

	for (size_t first = 0, end; first < plan->sources.count; first = end) {
		for (end = first + 1;
		     end < plan->sources.count && sources[end].asked->leader == first;)
			end++;
		if (end - first < 2 || !sources[first].shown)
			continue;
		add_string(&entries, "{anon_group}");
		compose_u32(&entries, sources[first].shown->index);
		compose_u32(&entries, end - first);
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
			compose_u32(&entries, type);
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
	compose_u64(out, resolution.tv_nsec);
}

static void add_time_of_day(struct pd_buf *out)
{
	compose_u32(out, 1); /* the section's version */
	compose_u32(out, CLOCK_MONOTONIC);
	compose_u64(out, machine_time(CLOCK_REALTIME));
	compose_u64(out, machine_time(CLOCK_MONOTONIC));
}

static void add_machine_feature(struct pd_buf *out, enum pd_perf_feature feature)
{
	static const char *const description[] = { "model name", NULL };
	static const char *const identity[] = { "vendor_id", "cpu family", "model", "stepping",
						NULL };

	if (feature == PD_FEATURE_HOSTNAME || feature == PD_FEATURE_OSRELEASE ||
	    feature == PD_FEATURE_ARCH)
		add_name(out, feature);
	else if (feature == PD_FEATURE_VERSION)
		add_string(out, "pd " PD_VERSION);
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

void data_add_feature(struct pd_buf *out, enum pd_perf_feature feature, const struct plan *plan,
		      const struct data_summary *summary)
{
	/* Its version, the method, the level, the ratio (which need not be known) and the room. */
	static const uint32_t compression[] = { 0, COMPRESSION_ZSTD, DATA_COMPRESSION_LEVEL, 1,
						DECOMPRESSED_ROOM };
	const uint64_t times[] = { summary->first_time, summary->last_time };

	if (feature == PD_FEATURE_TRACING_DATA)
		pd_buf_add_str(out, pd_buf_str(&plan->tracing_data));
	else if (feature == PD_FEATURE_BUILD_ID)
		pd_buf_add_str(out, pd_buf_str(&summary->build_ids));
	else if (feature == PD_FEATURE_NRCPUS)
		add_cpu_counts(out, &plan->opt->target.online);
	else if (feature == PD_FEATURE_CMDLINE)
		add_command_line(out, plan->opt->argv);
	else if (feature == PD_FEATURE_EVENT_DESC)
		add_events(out, &plan->shown);
	else if (feature == PD_FEATURE_GROUP_DESC)
		add_groups(out, plan);
	else if (feature == PD_FEATURE_BRANCH_STACK && plan->opt->branches)
		compose_u64(out, 0); /* only its presence counts */
	else if (feature == PD_FEATURE_SAMPLE_TIME && summary->first_time)
		pd_buf_add(out, times, sizeof(times));
	else if (feature == PD_FEATURE_COMPRESSED && plan->opt->compress)
		pd_buf_add(out, compression, sizeof(compression));
	else
		add_machine_feature(out, feature);
}
