#include "event/generic.h"

#include <strings.h>

/* The first name of an event is its usual one. */
static const struct {
	const char *name;
	uint32_t type, config;
} named_events[] = {
	{ "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES },
	{ "cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ "branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	{ "bus-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES },
	{ "stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ "idle-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ "stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ "idle-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ "ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES },
	{ "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
	{ "task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK },
	{ "page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS },
	{ "migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS },
	{ "minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN },
	{ "major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ },
	{ "alignment-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS },
	{ "emulation-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS },
	{ "dummy", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY },
	{ "bpf-output", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT },
	{ "cgroup-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES },
};

/* A cache event is CACHE[-OPERATION][-RESULT]. Each table is in the kernel's order, and gives the
 * spellings of a part, the usual one first. */
static const char *const caches[] = {
	"L1-dcache|l1-d|l1d|L1-data",
	"L1-icache|l1-i|l1i|L1-instruction",
	"LLC|L2",
	"dTLB|d-tlb|Data-TLB",
	"iTLB|i-tlb|Instruction-TLB",
	"branch|bpu|btb|bpc",
	"node",
};
static const char *const operations[] = {
	"load|loads|read",
	"store|stores|write",
	"prefetch|prefetches|speculative-read|speculative-load",
};
static const char *const results[] = { "refs|Reference|ops|access", "misses|miss" };

static bool has_operation(unsigned cache, unsigned operation)
{
	if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
		return operation == PERF_COUNT_HW_CACHE_OP_READ;
	return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

/* Take a leading part and its dash off the name. Gives the part's number, or -1. */
static int take_part(struct pd_str *name, const char *const *parts, size_t count)
{
	for (size_t part = 0; part < count; part++) {
		struct pd_str spellings = pd_str(parts[part]), word;

		while (pd_str_split(&spellings, '|', &word)) {
			struct pd_str rest;

			if (name->len < word.len || strncasecmp(name->ptr, word.ptr, word.len))
				continue;
			rest = pd_str_between(name->ptr + word.len, name->ptr + name->len);
			if (!rest.len || (pd_str_skip(&rest, "-") && rest.len)) {
				*name = rest;
				return (int)part;
			}
		}
	}
	return -1;
}

static bool parse_cache_event(struct pd_str name, struct perf_event_attr *attr)
{
	int cache = take_part(&name, caches, PD_COUNT(caches));
	int operation = take_part(&name, operations, PD_COUNT(operations));
	int result = take_part(&name, results, PD_COUNT(results));

	operation = PD_MAX(operation, 0);
	if (cache < 0 || name.len || !has_operation(cache, operation))
		return false;
	attr->type = PERF_TYPE_HW_CACHE;
	attr->config = cache | operation << 8 | PD_MAX(result, 0) << 16;
	return true;
}

bool pd_generic_parse(struct pd_str name, struct perf_event_attr *attr)
{
	for (size_t i = 0; i < PD_COUNT(named_events); i++) {
		if (pd_str_is(name, named_events[i].name)) {
			attr->type = named_events[i].type;
			attr->config = named_events[i].config;
			return true;
		}
	}
	return parse_cache_event(name, attr);
}

static bool add_cache_name(struct pd_buf *out, uint64_t config)
{
	static const char *const endings[][2] = {
		{ "-loads", "-load-misses" },
		{ "-stores", "-store-misses" },
		{ "-prefetches", "-prefetch-misses" },
	};
	uint64_t cache = config & 0xff, operation = config >> 8 & 0xff, result = config >> 16;

	if (cache >= PD_COUNT(caches) || operation >= PD_COUNT(endings) || result > 1 ||
	    !has_operation(cache, operation))
		return false;
	pd_buf_add(out, caches[cache], strcspn(caches[cache], "|"));
	pd_buf_add_text(out, endings[operation][result]);
	return true;
}

bool pd_generic_name(struct pd_buf *out, uint32_t type, uint64_t config)
{
	if (type == PERF_TYPE_HW_CACHE)
		return add_cache_name(out, config);
	for (size_t i = 0; i < PD_COUNT(named_events); i++) {
		if (named_events[i].type == type && named_events[i].config == config) {
			pd_buf_add_text(out, named_events[i].name);
			return true;
		}
	}
	return false;
}

void pd_generic_each(void (*visit)(void *context, const char *name, uint32_t type), void *context)
{
	struct pd_buf name = { 0 };

	for (size_t i = 0; i < PD_COUNT(named_events); i++)
		visit(context, named_events[i].name, named_events[i].type);
	for (unsigned cache = 0; cache < PD_COUNT(caches); cache++) {
		for (unsigned kind = 0; kind < 2 * PD_COUNT(operations); kind++) {
			name.len = 0;
			if (add_cache_name(&name, cache | kind / 2 << 8 | kind % 2 << 16))
				visit(context, pd_buf_cstr(&name), PERF_TYPE_HW_CACHE);
		}
	}
	pd_buf_release(&name);
}
