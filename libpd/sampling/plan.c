#include "sampling/plan.h"

#include <sys/utsname.h>
#include <time.h>

#include "event/pmu.h"
#include "event/tracing_data.h"
#include "perf/compose.h"
#include "perf/file.h"
#include "sampling/open.h"

enum {
	USUAL_STACK_BYTES = 32 << 10,
	DEFAULT_FREQUENCY = 999, /* out of step with the timers that run at 100 or 1000 Hz */
	AARCH64_LINK_REGISTER = 1 << 30,
};

enum pd_arch pd_plan_arch(void)
{
	struct utsname names;

	uname(&names);
	return pd_arch_named(names.machine);
}

/* Event 0 is cycles among the hardware events, and cpu-clock among the software ones. */
static bool can_sample(uint32_t type, uint64_t sample_type)
{
	struct perf_event_attr attr = { type, .sample_period = 1000000, .sample_type = sample_type,
					.inherit = 1 };
	struct pd_error ignored;

	return pd_can_open(attr, &ignored);
}

/* As in perf, not with -t alone. */
static bool wants_inherit(const struct pd_sampling *sampling)
{
	return !sampling->no_inherit && sampling->target.scope != PD_SCOPE_CPUS &&
	       (sampling->target.scope == PD_SCOPE_WORKLOAD || sampling->target.pids.count);
}

/* A command, or one process, stays in one cgroup. */
static bool wants_cgroups(const struct pd_target *target)
{
	return target->scope == PD_SCOPE_CPUS || target->pids.count > 1;
}

static void set_rate(struct pd_source *source, const struct pd_sampling *sampling)
{
	struct perf_event_attr *attr = &source->event->attr;
	bool every_hit = attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT;

	if (source->role == PD_ROLE_SWITCHES || source->role == PD_ROLE_WAKERS) {
		attr->sample_period = 1;
	} else if (!attr->sample_period &&
		   (sampling->period || (every_hit && !sampling->frequency))) {
		attr->sample_period = sampling->period ? sampling->period : 1;
	} else if (!attr->sample_period) {
		attr->freq = 1;
		attr->sample_freq = sampling->frequency ? sampling->frequency : DEFAULT_FREQUENCY;
	}
	/* Asked for the period, a software event would ignore a fixed one and sample every hit. */
	if (attr->freq || attr->sample_period == 1)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
}

static void set_call_graph(struct pd_source *source, const struct pd_sampling *sampling)
{
	struct perf_event_attr *attr = &source->event->attr;
	enum pd_call_graph mode = sampling->call_graph;
	uint64_t registers = pd_arch_register_mask(pd_plan_arch());

	if (mode == PD_CALL_GRAPH_UNSET)
		mode = attr->type == PERF_TYPE_TRACEPOINT && source->role != PD_ROLE_WAKERS
			       ? PD_CALL_GRAPH_NONE
			       : PD_CALL_GRAPH_AUTO;
	if (mode == PD_CALL_GRAPH_NONE)
		return;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = sampling->max_frames;
	attr->exclude_callchain_kernel = attr->exclude_kernel;
	if (mode == PD_CALL_GRAPH_LBR) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
					   PERF_SAMPLE_BRANCH_NO_FLAGS |
					   PERF_SAMPLE_BRANCH_NO_CYCLES |
					   PERF_SAMPLE_BRANCH_HW_INDEX;
	} else if (mode != PD_CALL_GRAPH_FP && registers) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = registers;
		attr->sample_stack_user =
			sampling->stack_bytes ? sampling->stack_bytes : USUAL_STACK_BYTES;
		attr->exclude_callchain_user = mode == PD_CALL_GRAPH_DWARF;
	} else if (pd_plan_arch() == PD_ARCH_AARCH64) {
		/* The caller of a leaf that sets up no frame is only in this register. */
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = AARCH64_LINK_REGISTER;
	}
}

static void set_sampling(struct pd_source *source, const struct pd_sampling *sampling)
{
	struct perf_event_attr *attr = &source->event->attr;

	set_rate(source, sampling);
	set_call_graph(source, sampling);
	if (wants_cgroups(&sampling->target))
		attr->sample_type |= PERF_SAMPLE_CGROUP;
	if (attr->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_RAW;
	attr->context_switch = source->role == PD_ROLE_SWITCHES;
	if (source->role != PD_ROLE_SAMPLES)
		return;
	if (sampling->data_addresses)
		attr->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
	if (sampling->memory)
		attr->sample_type |= PERF_SAMPLE_WEIGHT_STRUCT;
	if (sampling->branches) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	}
	if (source->event->group_read) {
		attr->sample_type |= PERF_SAMPLE_READ;
		attr->read_format |= PERF_FORMAT_GROUP;
	}
}

static void set_tracking(struct perf_event_attr *attr, const struct pd_sampling *sampling)
{
	attr->comm = attr->comm_exec = attr->task = attr->ksymbol = 1;
	attr->mmap = attr->mmap2 = attr->build_id = 1;
	attr->mmap_data = sampling->data_mappings;
	attr->cgroup = wants_cgroups(&sampling->target);
}

static enum pd_role role_of(const struct pd_sampling *sampling, size_t index)
{
	if (index == sampling->events.all.count)
		return PD_ROLE_TRACKS;
	if (sampling->wakers && index == sampling->events.all.count - 1)
		return PD_ROLE_WAKERS;
	if (sampling->blocked && index == sampling->switch_event)
		return PD_ROLE_SWITCHES;
	if (sampling->blocked == PD_BLOCKED_WALL && index == sampling->switch_event + 1)
		return PD_ROLE_WALL_CLOCK;
	return sampling->events.all.items[index].only_leads ? PD_ROLE_LEADS : PD_ROLE_SAMPLES;
}

/* A process may map its code on a CPU that is not sampled, so the tracker watches them all. */
static void set_cpus(struct pd_source *source, const struct pd_target *target)
{
	struct pd_cpus allowed = { 0 };

	source->cpus = source->role == PD_ROLE_TRACKS ? target->online : target->cpus;
	if (!source->event->cpus)
		return;
	pd_cpus_parse(&allowed, pd_str(source->event->cpus));
	for (size_t i = 0; i < PD_COUNT(allowed.bits); i++)
		source->cpus.bits[i] &= allowed.bits[i];
}

/* With :S, the first event of a group that can sample does so for all. */
static bool is_only_read(const struct pd_plan *plan, const struct pd_event *asked, size_t index)
{
	const struct pd_event *leader = &plan->sampling->events.all.items[asked->leader];

	return asked->group_read && index != asked->leader + leader->only_leads;
}

static void add_source(struct pd_plan *plan, struct pd_event *asked)
{
	const struct pd_sampling *sampling = plan->sampling;
	const struct pd_target *target = &sampling->target;
	size_t index = plan->sources.count;
	struct pd_source *source = pd_vec_at(&plan->sources, index);
	struct perf_event_attr *attr = &asked->attr;

	*source = (struct pd_source){ role_of(sampling, index), .event = asked };
	/* Switches happen in the kernel, so these must not fall back to user mode. */
	if (source->role == PD_ROLE_SWITCHES || source->role == PD_ROLE_WALL_CLOCK) {
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the tracker has another role */
		free(asked->name);
		asked->name = pd_strdup(sampling->blocked == PD_BLOCKED_WALL ? "wall" : "off-cpu");
		asked->chose_levels = true;
	}
	set_cpus(source, target);
	source->sees_all = source->role == PD_ROLE_WAKERS ||
			   (source->role == PD_ROLE_TRACKS && pd_plan_tracks_more(plan));
	asked->cgroup_fd = source->sees_all ? 0 : target->cgroup_fd;

	attr->sample_type |= PD_COMMON_SAMPLE_TYPE;
	attr->read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST;
	attr->sample_id_all = attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	attr->disabled = asked->leader == index;
	attr->enable_on_exec = (attr->disabled || asked->weak_group) &&
			       target->scope == PD_SCOPE_WORKLOAD && !source->sees_all;
	if (source->role == PD_ROLE_TRACKS) {
		attr->inherit = target->scope != PD_SCOPE_CPUS && !source->sees_all;
		set_tracking(attr, sampling);
		return;
	}
	attr->inherit = wants_inherit(sampling) && !source->sees_all &&
			(!asked->group_read ||
			 can_sample(PERF_TYPE_SOFTWARE, PERF_SAMPLE_READ | PERF_SAMPLE_TID));
	if (source->role == PD_ROLE_LEADS || is_only_read(plan, asked, index))
		attr->sample_period = attr->freq = 0;
	else
		set_sampling(source, sampling);
}

static int check_places(const struct pd_plan *plan, struct pd_error *err)
{
	bool somewhere = false;

	for (const struct pd_source *source = plan->sources.items; source < pd_plan_tracker(plan);
	     source++) {
		if (source->event->whole_cpu && plan->sampling->target.scope != PD_SCOPE_CPUS)
			return pd_fail(err, "%s counts for a whole CPU, not for a task; add -a",
				       source->event->name);
		somewhere |= pd_cpus_count(&source->cpus);
	}
	return somewhere ? 0
			 : pd_fail(err, "%s exists on none of the chosen CPUs",
				   plan->sources.items[0].event->name);
}

static void limit_frequencies(struct pd_plan *plan)
{
	uint64_t limit = pd_perf_setting("max_sample_rate", INT32_MAX), highest = 0;

	for (size_t i = 0; i < plan->sources.count; i++) {
		struct perf_event_attr *attr = &plan->sources.items[i].event->attr;

		if (attr->freq && attr->sample_freq > limit) {
			highest = PD_MAX(highest, attr->sample_freq);
			attr->sample_freq = limit;
		}
	}
	if (highest && plan->sampling->note)
		plan->sampling->note(
			"sampling at %llu Hz, not %llu; raise kernel.perf_event_max_sample_rate for more",
			(unsigned long long)limit, (unsigned long long)highest);
}

int pd_plan_make(struct pd_plan *plan, struct pd_sampling *sampling, struct pd_error *err)
{
	struct pd_event_list *events = &sampling->events;

	*plan = (struct pd_plan){ .sampling = sampling };
	if (sampling->call_graph == PD_CALL_GRAPH_DWARF && !pd_arch_register_mask(pd_plan_arch()))
		return pd_fail(err, "pd unwinds on x86-64 and aarch64 only; use -g here");
	if ((!events->all.count &&
	     pd_event_list_parse(events, can_sample(PERF_TYPE_HARDWARE, 0) ? "cycles" : "cpu-clock",
				 err) < 0) ||
	    (sampling->wakers && pd_event_list_parse(events, "sched:sched_waking", err) < 0) ||
	    pd_event_list_define_probes(events, err) < 0 ||
	    pd_add_tracing_data(events, &plan->tracing_data, err) < 0)
		return -1;
	for (size_t i = 0; i < events->all.count; i++)
		add_source(plan, &events->all.items[i]);
	plan->tracker = (struct pd_event){
		.name = "tasks and mappings",
		.attr = { PERF_TYPE_SOFTWARE, sizeof(struct perf_event_attr), PERF_COUNT_SW_DUMMY,
			  .exclude_kernel = 1, .exclude_hv = 1 },
		.leader = events->all.count,
	};
	add_source(plan, &plan->tracker);
	limit_frequencies(plan);
	return check_places(plan, err);
}

static const struct pd_source *sampler_for(const struct pd_plan *plan,
					   const struct pd_source *source)
{
	const struct pd_source *leader = &plan->sources.items[source->event->leader];

	return source->event->attr.sample_period ? source
						 : leader + (leader->role == PD_ROLE_LEADS);
}

bool pd_plan_unwinds(const struct pd_plan *plan, const struct pd_source *source)
{
	uint64_t type = sampler_for(plan, source)->event->attr.sample_type;

	if (source->role != PD_ROLE_SAMPLES)
		return type & PERF_SAMPLE_CALLCHAIN;
	return type & PERF_SAMPLE_STACK_USER && plan->sampling->call_graph != PD_CALL_GRAPH_DWARF;
}

/* A counter that is only read comes out with samples of its own, weighted by its growth. Blocked
 * time passes for a clock, which tells every reader that its unit is nanoseconds. */
static struct perf_event_attr shown_attr(const struct pd_plan *plan, const struct pd_source *source)
{
	const struct pd_source *sampler = sampler_for(plan, source);
	struct perf_event_attr attr = sampler->event->attr;

	attr.type = source->event->attr.type;
	attr.config = source->event->attr.config;
	if (source->role == PD_ROLE_SWITCHES || source->role == PD_ROLE_WAKERS) {
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_CPU_CLOCK;
		attr.sample_type &= ~PERF_SAMPLE_RAW;
	}
	attr.config1 = source->event->attr.config1;
	attr.config2 = source->event->attr.config2;
	attr.sample_type = (attr.sample_type & ~PERF_SAMPLE_READ) | PERF_SAMPLE_PERIOD;
	if (sampler != source)
		attr.sample_type &= ~PERF_SAMPLE_RAW;
	attr.read_format = PERF_FORMAT_ID;
	attr.context_switch = 0;
	if (pd_plan_unwinds(plan, source)) {
		attr.sample_type &= ~(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
		attr.sample_regs_user = attr.sample_stack_user = attr.exclude_callchain_user = 0;
		attr.sample_max_stack = PD_UNWOUND_CHAINS;
	}
	if (!plan->shown.all.count)
		set_tracking(&attr, plan->sampling);
	attr.cgroup &= !!(attr.sample_type & PERF_SAMPLE_CGROUP);
	return attr;
}

static void note_what_is_hidden(const struct pd_plan *plan)
{
	const struct pd_sampling *sampling = plan->sampling;
	bool narrowed = false, childless = false;

	for (size_t i = 0; i < sampling->events.all.count; i++) {
		narrowed |= sampling->events.all.items[i].narrowed;
		childless |= !sampling->events.all.items[i].attr.inherit &&
			     wants_inherit(sampling) && !plan->sources.items[i].sees_all;
	}
	if (childless)
		sampling->note(
			"before Linux 6.12, :S leaves out new threads and children; -a sees them");
	if (narrowed)
		sampling->note(
			"kernel time is hidden: kernel.perf_event_paranoid is %ld; set it to 1, or run as root",
			pd_perf_setting("paranoid", 2));
}

void pd_plan_settle(struct pd_plan *plan)
{
	for (size_t i = 0; i < plan->sources.count; i++) {
		struct pd_source *source = &plan->sources.items[i];
		const struct pd_source *leader = &plan->sources.items[source->event->leader];
		const char *name = source->role == PD_ROLE_WAKERS ? "waker" : source->event->name;
		struct pd_perf_event *opened =
			pd_perf_events_add(&plan->opened, &source->event->attr, name);
		struct perf_event_attr attr = shown_attr(plan, source);

		/* So that the tracepoint's arguments do not become fields. */
		if (source->role == PD_ROLE_WAKERS)
			opened->attr.type = PERF_TYPE_SOFTWARE;
		for (size_t id = 0; id < source->ids.count; id++)
			pd_perf_events_add_id(&plan->opened, opened, source->ids.items[id]);
		if (source->role == PD_ROLE_SAMPLES || source->role == PD_ROLE_SWITCHES ||
		    source->role == PD_ROLE_WAKERS) {
			source->shown = pd_perf_events_add(&plan->shown, &attr, name);
			pd_vec_push(&plan->group_sizes, 0);
			if (leader->shown)
				plan->group_sizes.items[leader->shown->index]++;
		} else if (source->role == PD_ROLE_WALL_CLOCK) {
			source->shown = source[-1].shown;
		}
	}
	if (plan->sampling->branches || plan->sampling->call_graph == PD_CALL_GRAPH_LBR)
		plan->lbr_depth = pd_pmus_lbr_depth();
	if (plan->sampling->note)
		note_what_is_hidden(plan);
}

void pd_plan_release(struct pd_plan *plan)
{
	for (size_t i = 0; i < plan->sources.count; i++) {
		free(plan->sources.items[i].fds.items);
		free(plan->sources.items[i].fd_cpus.items);
		free(plan->sources.items[i].ids.items);
	}
	free(plan->sources.items);
	free(plan->group_sizes.items);
	pd_buf_release(&plan->tracing_data);
	pd_perf_events_release(&plan->opened);
	pd_perf_events_release(&plan->shown);
	pd_event_list_release(&plan->sampling->events);
}
