#include "event/describe.h"

#include <linux/hw_breakpoint.h>

#include "event/generic.h"

/* On a hybrid CPU the upper half of these configs says which PMU counts. */
static uint64_t config_without_pmu(const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE)
		return attr->config & PERF_HW_EVENT_MASK;
	return attr->config;
}

static void add_modifiers(struct pd_buf *out, const struct perf_event_attr *attr)
{
	bool some_levels = attr->exclude_user || attr->exclude_kernel;

	if (!some_levels && !attr->precise_ip)
		return;
	pd_buf_printf(out, ":%s%s%.*s", some_levels && !attr->exclude_kernel ? "k" : "",
		      some_levels && !attr->exclude_user ? "u" : "", (int)attr->precise_ip, "ppp");
}

void pd_add_event_name(struct pd_buf *out, const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_TRACEPOINT)
		pd_buf_printf(out, "tracepoint:%llu", attr->config);
	else if (attr->type == PERF_TYPE_RAW)
		pd_buf_printf(out, "r%llx", attr->config);
	else if (attr->type == PERF_TYPE_BREAKPOINT)
		pd_buf_printf(out, "mem:0x%llx:%s%s%s", attr->bp_addr,
			      attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
			      attr->bp_type & HW_BREAKPOINT_W ? "w" : "",
			      attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
	else if (!pd_generic_name(out, attr->type, config_without_pmu(attr)))
		pd_buf_printf(out, "pmu%u/config=0x%llx/", attr->type, attr->config);
	add_modifiers(out, attr);
}

const char *pd_event_unit(const struct perf_event_attr *attr)
{
	uint64_t config = config_without_pmu(attr);

	if (attr->type == PERF_TYPE_SOFTWARE &&
	    (config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK))
		return "nanoseconds";
	if (attr->type != PERF_TYPE_HARDWARE)
		return "events";
	switch (config) {
	case PERF_COUNT_HW_CPU_CYCLES:
	case PERF_COUNT_HW_BUS_CYCLES:
	case PERF_COUNT_HW_STALLED_CYCLES_FRONTEND:
	case PERF_COUNT_HW_STALLED_CYCLES_BACKEND:
	case PERF_COUNT_HW_REF_CPU_CYCLES:
		return "cycles";
	default:
		return "events";
	}
}
