#include "cmd/record/adapt.h"

#include <errno.h>

#include "cli/output.h"
#include "sampling/open.h"

void adapt_frequencies(struct plan *plan)
{
	uint64_t limit = pd_perf_setting("max_sample_rate", INT32_MAX), highest = 0;

	for (size_t i = 0; i < plan->sources.count; i++) {
		struct perf_event_attr *attr = &plan->sources.items[i].attr;

		if (attr->freq && attr->sample_freq > limit) {
			highest = PD_MAX(highest, attr->sample_freq);
			attr->sample_freq = limit;
		}
	}
	if (highest && !plan->opt->quiet)
		pd_warn("sampling at %llu Hz, not %llu; raise kernel.perf_event_max_sample_rate for more",
			(unsigned long long)limit, (unsigned long long)highest);
}

/* Tracepoints and switches happen in the kernel, so in user mode there would be nothing to see. */
static bool narrow(struct source *source)
{
	if (source->attr.exclude_kernel || source->asked->chose_levels ||
	    source->role != ROLE_SAMPLES || source->attr.type == PERF_TYPE_TRACEPOINT)
		return false;
	pd_perf_user_only(&source->attr);
	source->narrowed = true;
	return true;
}

/* Newest first. The numbers are the versions of Linux that brought them. */
static bool drop_newest_feature(struct perf_event_attr *attr)
{
	if (attr->read_format & PERF_FORMAT_LOST) /* 6.0 */
		attr->read_format &= ~PERF_FORMAT_LOST;
	else if (attr->build_id) /* 5.12 */
		attr->build_id = 0;
	else if (attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT) /* 5.12 */
		attr->sample_type ^= PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_WEIGHT;
	else if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) /* 5.7 */
		attr->branch_sample_type &= ~PERF_SAMPLE_BRANCH_HW_INDEX;
	else if (attr->ksymbol) /* 5.1 */
		attr->ksymbol = 0;
	else if (attr->exclude_guest) /* some PMUs cannot tell guests apart */
		attr->exclude_guest = 0;
	else
		return false;
	return true;
}

bool adapt_source(struct source *source, int error)
{
	struct perf_event_attr *attr = &source->attr;

	if (pd_perf_denied(error))
		return narrow(source);
	if (source->asked->most_precise && attr->precise_ip &&
	    (error == EINVAL || pd_perf_unsupported(error))) {
		attr->precise_ip--;
		return true;
	}
	if (error != EINVAL)
		return false;
	if (source->asked->weak_group && !attr->disabled && attr->sample_period) {
		source->alone = true;
		attr->disabled = 1;
		return true;
	}
	return drop_newest_feature(attr);
}

static void print_attributes(const struct source *source)
{
	const struct perf_event_attr *attr = &source->attr;
	struct pd_buf cpus = { 0 };

	pd_cpus_each(cpu, &source->cpus)
		pd_buf_printf(&cpus, "%s%d", cpus.len ? "," : "", cpu);
	pd_warn("%s: type=%u config=%#llx config1=%#llx %s=%llu sample_type=%#llx "
		"branch_sample_type=%#llx sample_stack_user=%u precise_ip=%d inherit=%d "
		"exclude_kernel=%d exclude_callchain_user=%d mmap_data=%d cpus=%s",
		source->name, attr->type, attr->config, attr->config1,
		attr->freq ? "sample_freq" : "sample_period", attr->sample_period,
		attr->sample_type, attr->branch_sample_type, attr->sample_stack_user,
		attr->precise_ip, attr->inherit, attr->exclude_kernel, attr->exclude_callchain_user,
		attr->mmap_data, pd_buf_cstr(&cpus));
	pd_buf_release(&cpus);
}

void adapt_show(const struct plan *plan)
{
	for (size_t i = 0; i < plan->sources.count && plan->opt->verbose; i++)
		print_attributes(&plan->sources.items[i]);
}

void adapt_report(const struct plan *plan)
{
	const struct options *opt = plan->opt;
	bool narrowed = false, childless = false;

	if (opt->quiet)
		return;
	for (size_t i = 0; i < plan->sources.count; i++) {
		const struct source *source = &plan->sources.items[i];

		narrowed |= source->narrowed;
		childless |= !source->attr.inherit && options_inherit(opt);
	}
	if (childless)
		pd_warn("before Linux 6.12, :S leaves out new threads and children; -a sees them");
	if (narrowed)
		pd_warn("kernel time is hidden: kernel.perf_event_paranoid is %ld; set it to 1, or run as root",
			pd_perf_setting("paranoid", 2));
}
