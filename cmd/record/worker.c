#include "cmd/record/worker.h"

#include "base/clock.h"
#include "cli/output.h"
#include "elf/live.h"
#include "perf/file.h"

static bool is_unread(const struct pd_resolved *sample)
{
	for (size_t i = 0; sample->unread && i < sample->depth; i++)
		if (sample->frames[i].image == sample->unread)
			return true;
	return false;
}

static void write_sample(void *context, const struct pd_resolved *sample)
{
	struct worker *worker = context;

	if (worker->sink_is_full) {
		worker->dropped++;
		worker->unreported++;
	} else {
		worker->samples++;
		worker->unread += is_unread(sample);
		output_add_sample(&worker->output, sample);
	}
}

static void free_ids(void *ids)
{
	if (ids)
		pd_map_release(ids, NULL);
	free(ids);
}

/* A thread that starts during the attach can both inherit an event and be given its own. Each of
 * the two sees everything, so only the first to report is kept. */
static bool is_duplicate(struct worker *worker, const struct pd_perf_sample *sample)
{
	uint64_t place = (uint64_t)sample->event->index << 32 | (uint32_t)sample->cpu;
	struct pd_map *ids = pd_map_get(&worker->first_ids, sample->tid);
	void *id = (void *)(uintptr_t)sample->id, *first;

	if (!ids)
		pd_map_put(&worker->first_ids, sample->tid, ids = pd_alloc(1, sizeof(*ids)));
	first = pd_map_get(ids, place);
	if (!first)
		pd_map_put(ids, place, id);
	return first && first != id;
}

static bool wants(void *context, const struct pd_perf_sample *sample, struct pd_str process)
{
	struct worker *worker = context;
	const struct pd_selection *selection = &worker->opt->sampling.target.selection;

	if (worker->plan->sources.items[sample->event->index].role == PD_ROLE_WAKERS)
		return blocked_is_woken_by(&worker->blocked, sample);
	return worker->opt->sampling.target.scope != PD_SCOPE_CPUS || !pd_selects(selection) ||
	       pd_selection_has_sample(selection, &worker->owners, sample->pid, process,
				       sample->time);
}

static void on_sample(void *context, const struct pd_resolved *sample)
{
	struct worker *worker = context;
	enum pd_role role = worker->plan->sources.items[sample->event->index].role;
	bool is_thread = sample->tid > 0; /* not the idle task, nor one that is all but gone */

	worker->newest = sample->time;
	if (worker->sampler->has_duplicates && is_duplicate(worker, sample->parsed))
		return;
	if (role == PD_ROLE_SWITCHES && is_thread)
		blocked_add_sample(&worker->blocked, sample);
	else if (role == PD_ROLE_WAKERS)
		blocked_add_waker(&worker->blocked, sample);
	else if (role == PD_ROLE_WALL_CLOCK && is_thread)
		blocked_add_running(&worker->blocked, sample);
	else if (role == PD_ROLE_SAMPLES)
		write_sample(worker, sample);
}

static void on_record(void *context, const struct pd_perf_event *event,
		      const struct pd_perf_record *record)
{
	struct worker *worker = context;
	struct pd_perf_task task;
	uint64_t lost;

	if (worker->opt->sampling.blocked)
		blocked_add_record(&worker->blocked, event, record);
	switch (record->type) {
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return;
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		lost = pd_perf_parse_lost(record, &lost) ? lost : 0;
		if (pd_perf_lost_mappings(record)) {
			worker->lost_mappings += lost;
			break;
		}
		worker->unreported += lost;
		return;
	case PERF_RECORD_THROTTLE:
		worker->throttled++;
		break;
	case PERF_RECORD_EXIT:
		if (pd_perf_parse_task(record, &task))
			free_ids(pd_map_remove(&worker->first_ids, task.tid));
		break;
	default:
		break;
	}
	output_add_record(&worker->output, event, record);
}

/* A file must be in the store before any reader can see a sample that is in it. */
static void end_batch(struct worker *worker)
{
	pd_objects_keep(worker->objects, false, pd_warn);
	output_add_lost(&worker->output, worker->unreported);
	worker->lost += worker->unreported;
	worker->unreported = 0;
}

/* A file that was asked for must hold the samples up to then, which come out two rounds later. */
static void end_round(struct worker *worker)
{
	uint64_t asked = worker->file_wanted;
	bool is_due = asked && asked < worker->round_times[0];

	pd_resolver_end_round(worker->resolver);
	if (is_due)
		atomic_compare_exchange_strong(&worker->file_wanted, &asked, 0);
	end_batch(worker);
	worker->sink_is_full = sink_backlog(worker->sink) > worker->opt->sampling.max_backlog;
	output_flush(&worker->output, is_due);
	worker->round_times[0] = worker->round_times[1];
	worker->round_times[1] = pd_clock(CLOCK_MONOTONIC);
}

static uint64_t watch(void *resolver)
{
	return pd_resolver_watch(resolver);
}

static void *run(void *argument)
{
	struct worker *worker = argument;
	struct pd_perf_record record;
	struct pd_error unused;

	while (!worker->sink->error && pd_sampler_next(worker->sampler, &record)) {
		if (record.type == PD_RECORD_FINISHED_ROUND) {
			end_round(worker);
			continue;
		}
		if (worker->opt->sampling.target.selection.has_user)
			pd_owners_preview(&worker->owners, &record);
		pd_resolver_add(worker->resolver, &record, true, &unused);
	}
	pd_resolver_finish(worker->resolver);
	blocked_finish(&worker->blocked, PD_MAX(worker->end_time, worker->newest));
	/* This saves the JIT maps of containers, which the last samples may need. */
	pd_resolver_close(worker->resolver);
	end_batch(worker);
	output_finish(&worker->output);
	pd_objects_keep(worker->objects, true, pd_warn);
	pd_map_release(&worker->first_ids, free_ids);
	pd_owners_release(&worker->owners);
	pd_formats_release(&worker->formats);
	return NULL;
}

void worker_start(struct worker *worker, const struct options *opt, struct pd_sampler *sampler,
		  struct sink *sink)
{
	const struct pd_plan *plan = &sampler->plan;
	struct pd_error err;

	*worker = (struct worker){
		.sampler = sampler,
		.opt = opt,
		.plan = plan,
		.sink = sink,
		.objects = pd_objects_new(&opt->search),
	};
	/* A perf.data keeps the arguments as they came. */
	if ((!opt->output || opt->sampling.wakers) && plan->tracing_data.len &&
	    pd_formats_parse(&worker->formats, pd_buf_str(&plan->tracing_data), &err) < 0)
		pd_warn("%s", err.text);
	blocked_init(&worker->blocked, plan, &worker->formats, write_sample, worker);
	worker->resolver = pd_resolver_open(&(struct pd_resolver_options){
		.events = &plan->opened,
		.live = true,
		.runtimes = opt->sampling.runtimes,
		.objects = worker->objects,
		.search = &opt->search,
		.formats = &worker->formats,
		.lbr_depth = plan->lbr_depth,
		.warn = pd_warn,
		.context = worker,
		.wants = wants,
		.on_sample = on_sample,
		.on_record = on_record,
	});
	sampler->before_wait = watch;
	sampler->context = worker->resolver;
	output_begin(&worker->output, sink, opt, plan, pd_resolver_machine(worker->resolver));
	start_thread(&worker->thread, run, worker);
}
