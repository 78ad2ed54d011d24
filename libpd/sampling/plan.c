#include "sampling/plan.h"

#include <sched.h>
#include <time.h>
#include <unistd.h>

#include "cli/output.h"
#include "cmd/record/machine.h"
#include "event/tracing_data.h"
#include "sampling/open.h"

enum {
	USUAL_STACK_BYTES = 32 << 10,
	DEFAULT_FREQUENCY = 999 /* out of step with the timers that run at 100 or 1000 Hz */
};

static bool can_sample(struct perf_event_attr attr)
{
	int fd;

	attr.size = sizeof(attr);
	attr.sample_period = 1000000;
	attr.disabled = 1;
	pd_perf_user_only(&attr);
	fd = pd_perf_open(&attr, 0, sched_getcpu(), -1);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static const char *default_event(void)
{
	struct perf_event_attr cycles = { .type = PERF_TYPE_HARDWARE,
					  .config = PERF_COUNT_HW_CPU_CYCLES };

	return can_sample(cycles) ? "cycles" : "cpu-clock";
}

/* Since Linux 6.12. */
static bool can_inherit_reads(void)
{
	return can_sample(
		(struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
					  .sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID,
					  .inherit = 1 });
}

static void set_rate(struct source *source, const struct options *opt)
{
	struct perf_event_attr *attr = &source->attr;
	bool every_hit = attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT;

	if (source->role == ROLE_SWITCHES) {
		attr->sample_period = 1;
	} else if (!attr->sample_period && (opt->period || (every_hit && !opt->frequency))) {
		attr->sample_period = opt->period ? opt->period : 1;
	} else if (!attr->sample_period) {
		attr->freq = 1;
		attr->sample_freq = opt->frequency ? opt->frequency : DEFAULT_FREQUENCY;
	}
	/* Asked for the period, a software event would ignore a fixed one and sample every hit. */
	if (attr->freq || attr->sample_period == 1)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
}

static void set_call_graph(struct perf_event_attr *attr, const struct options *opt)
{
	enum call_graph mode = opt->call_graph;
	uint64_t registers = pd_arch_register_mask(machine_arch());

	if (mode == CALL_GRAPH_UNSET)
		mode = attr->type == PERF_TYPE_TRACEPOINT ? CALL_GRAPH_NONE : CALL_GRAPH_AUTO;
	if (mode == CALL_GRAPH_NONE)
		return;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = opt->most_frames;
	attr->exclude_callchain_kernel = attr->exclude_kernel;
	if (mode == CALL_GRAPH_DWARF && !registers)
		pd_die("pd unwinds on x86-64 and aarch64 only; use -g here");
	if (mode == CALL_GRAPH_LBR) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
					   PERF_SAMPLE_BRANCH_NO_FLAGS |
					   PERF_SAMPLE_BRANCH_NO_CYCLES |
					   PERF_SAMPLE_BRANCH_HW_INDEX;
	} else if (mode != CALL_GRAPH_FP && registers) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = registers;
		attr->sample_stack_user = opt->stack_bytes ? opt->stack_bytes : USUAL_STACK_BYTES;
		attr->exclude_callchain_user = mode == CALL_GRAPH_DWARF;
	}
}

static void set_sampling(struct source *source, const struct options *opt)
{
	struct perf_event_attr *attr = &source->attr;

	set_rate(source, opt);
	set_call_graph(attr, opt);
	if (attr->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_RAW;
	attr->context_switch = source->role == ROLE_SWITCHES;
	if (source->role != ROLE_SAMPLES)
		return;
	if (opt->data_addresses)
		attr->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
	if (opt->memory)
		attr->sample_type |= PERF_SAMPLE_WEIGHT_STRUCT;
	if (opt->branches) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	}
	if (source->asked->group_read) {
		attr->sample_type |= PERF_SAMPLE_READ;
		attr->read_format |= PERF_FORMAT_GROUP;
	}
}

/* perf's unwinder reads a file's tables through the mappings that hold no code. */
static void set_tracking(struct perf_event_attr *attr, const struct options *opt)
{
	attr->comm = attr->comm_exec = attr->task = attr->ksymbol = 1;
	attr->mmap = attr->mmap2 = attr->build_id = 1;
	attr->mmap_data =
		opt->data_addresses || (opt->output && opt->call_graph == CALL_GRAPH_DWARF);
}

static enum role role_of(const struct options *opt, size_t index)
{
	if (index == opt->events.all.count)
		return ROLE_TRACKS;
	if (opt->blocked && index == opt->switch_event)
		return ROLE_SWITCHES;
	if (opt->blocked == BLOCKED_WALL && index == opt->switch_event + 1)
		return ROLE_WALL_CLOCK;
	return opt->events.all.items[index].only_leads ? ROLE_LEADS : ROLE_SAMPLES;
}

/* A process may map its code on a CPU that is not sampled, so the tracker watches them all. */
static void set_cpus(struct source *source, const struct pd_target *target)
{
	struct pd_cpus allowed = { 0 };

	source->cpus = source->role == ROLE_TRACKS ? target->online : target->cpus;
	if (source->asked->whole_cpu && target->scope != PD_SCOPE_CPUS)
		pd_die("%s counts for a whole CPU, not for a task; add -a", source->name);
	if (!source->asked->cpus)
		return;
	pd_cpus_parse(&allowed, pd_str(source->asked->cpus));
	for (size_t i = 0; i < PD_COUNT(allowed.bits); i++)
		source->cpus.bits[i] &= allowed.bits[i];
}

/* With :S, the first event of a group that can sample does so for all. */
static bool is_only_read(const struct plan *plan, const struct pd_event *asked, size_t index)
{
	const struct pd_event *leader = &plan->opt->events.all.items[asked->leader];

	return asked->group_read && index != asked->leader + leader->only_leads;
}

static void add_source(struct plan *plan, const struct pd_event *asked)
{
	const struct options *opt = plan->opt;
	const struct pd_target *target = &opt->target;
	size_t index = plan->sources.count;
	struct source *source = pd_vec_at(&plan->sources, index);
	struct perf_event_attr *attr = &source->attr;

	*source = (struct source){ role_of(opt, index), asked->attr, asked->name, .asked = asked };
	if (source->role == ROLE_SWITCHES || source->role == ROLE_WALL_CLOCK)
		source->name = opt->blocked == BLOCKED_WALL ? "wall" : "off-cpu";
	set_cpus(source, target);

	attr->sample_type |= COMMON_SAMPLE_TYPE;
	attr->read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST;
	attr->sample_id_all = attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	attr->disabled = asked->leader == index;
	attr->enable_on_exec = attr->disabled && target->scope == PD_SCOPE_WORKLOAD;
	if (source->role == ROLE_TRACKS) {
		attr->inherit = target->scope != PD_SCOPE_CPUS;
		set_tracking(attr, opt);
		return;
	}
	attr->inherit = options_inherit(opt) && (!asked->group_read || can_inherit_reads());
	if (source->role == ROLE_LEADS || is_only_read(plan, asked, index))
		attr->sample_period = attr->freq = 0;
	else
		set_sampling(source, opt);
}

static void check_somewhere_to_open(const struct plan *plan)
{
	for (const struct source *source = plan->sources.items; source < plan_tracker(plan);
	     source++)
		if (pd_cpus_count(&source->cpus))
			return;
	pd_die("%s exists on none of the chosen CPUs", plan->sources.items[0].name);
}

void plan_make(struct plan *plan, struct options *opt)
{
	struct pd_event_list *events = &opt->events;
	struct pd_error err;

	*plan = (struct plan){ .opt = opt };
	events->warn = pd_warn;
	if ((!events->all.count && pd_event_list_parse(events, default_event(), &err) < 0) ||
	    pd_event_list_arm(events, &err) < 0 ||
	    tracing_data_add(events, &plan->tracing_data, &err) < 0)
		pd_die("%s", err.text);
	for (size_t i = 0; i < events->all.count; i++)
		add_source(plan, &events->all.items[i]);

	plan->tracker = (struct pd_event){
		.name = "tasks and mappings",
		.attr = { .size = sizeof(struct perf_event_attr),
			  .type = PERF_TYPE_SOFTWARE,
			  .config = PERF_COUNT_SW_DUMMY },
		.leader = events->all.count,
	};
	pd_perf_user_only(&plan->tracker.attr);
	add_source(plan, &plan->tracker);
	check_somewhere_to_open(plan);
}

static const struct source *sampler_for(const struct plan *plan, const struct source *source)
{
	const struct source *leader = &plan->sources.items[source->asked->leader];

	return source->attr.sample_period ? source : leader + (leader->role == ROLE_LEADS);
}

bool plan_unwinds(const struct plan *plan, const struct source *source)
{
	uint64_t type = sampler_for(plan, source)->attr.sample_type;

	if (source->role != ROLE_SAMPLES)
		return type & PERF_SAMPLE_CALLCHAIN;
	return type & PERF_SAMPLE_STACK_USER && plan->opt->call_graph != CALL_GRAPH_DWARF;
}

/* A counter that is only read comes out with samples of its own, weighted by its growth. Blocked
 * time passes for a clock, which tells every reader that its unit is nanoseconds. */
static struct perf_event_attr shown_attr(const struct plan *plan, const struct source *source)
{
	const struct source *sampler = sampler_for(plan, source);
	struct perf_event_attr attr = sampler->attr;

	attr.type = source->attr.type;
	attr.config = source->role == ROLE_SWITCHES ? PERF_COUNT_SW_CPU_CLOCK : source->attr.config;
	attr.config1 = source->attr.config1;
	attr.config2 = source->attr.config2;
	attr.sample_type = (attr.sample_type & ~PERF_SAMPLE_READ) | PERF_SAMPLE_PERIOD;
	if (sampler != source)
		attr.sample_type &= ~PERF_SAMPLE_RAW;
	attr.read_format = PERF_FORMAT_ID;
	attr.context_switch = 0;
	if (plan_unwinds(plan, source)) {
		attr.sample_type &= ~(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
		attr.sample_regs_user = attr.sample_stack_user = attr.exclude_callchain_user = 0;
		attr.sample_max_stack = UINT16_MAX;
	}
	if (!plan->shown.all.count)
		set_tracking(&attr, plan->opt);
	return attr;
}

/* The name with the modifier u added, as the event's syntax wants it. */
static char *narrowed_name(const char *name)
{
	const char *slash = strrchr(name, '/');

	return pd_format("%s%su", name, slash || strchr(name, ':') ? "" : ":");
}

static const struct pd_perf_event *show(struct plan *plan, const struct source *source)
{
	struct perf_event_attr attr = shown_attr(plan, source);
	char *name = source->narrowed ? narrowed_name(source->name) : pd_strdup(source->name);
	struct pd_perf_event *event = pd_perf_events_add(&plan->shown, &attr, name);

	free(name);
	return event;
}

void plan_settle(struct plan *plan)
{
	for (size_t i = 0; i < plan->sources.count; i++) {
		struct source *source = &plan->sources.items[i];
		struct pd_perf_event *event =
			pd_perf_events_add(&plan->opened, &source->attr, source->name);

		for (size_t id = 0; id < source->ids.count; id++)
			pd_perf_events_add_id(&plan->opened, event, source->ids.items[id]);
		if (source->role == ROLE_SAMPLES || source->role == ROLE_SWITCHES)
			source->shown = show(plan, source);
		else if (source->role == ROLE_WALL_CLOCK)
			source->shown = source[-1].shown;
	}
}
