#include <sys/uio.h>
#include <unistd.h>

#include "base/clock.h"
#include "perf/compose.h"
#include "sampling/synthesize.h"

struct stop {
	uint64_t stack_pointer, program_counter;
};

/* The file ends in the two registers, or says "running". */
static bool find_stop(pid_t tid, struct stop *stop)
{
	struct pd_buf text = { 0 };
	char *last;
	bool found = pd_task_read(tid, "syscall", &text) && (last = strrchr(text.ptr, ' '));

	if (found) {
		stop->program_counter = strtoull(last, NULL, 16);
		*last = '\0';
		last = strrchr(text.ptr, ' ');
		stop->stack_pointer = last ? strtoull(last, NULL, 16) : 0;
	}
	pd_buf_release(&text);
	return found && stop->program_counter;
}

/* No other register can be had without stopping the thread, so a stack that needs one is cut. */
static void fill_registers(uint64_t *values, uint64_t mask, const struct stop *stop)
{
	int stack_pointer = pd_plan_arch() == PD_ARCH_AARCH64 ? 31 : 7;
	int position = __builtin_popcountll(mask & (((uint64_t)1 << stack_pointer) - 1));

	values[position] = stop->stack_pointer;
	values[position + 1] = stop->program_counter; /* the next register on both machines */
}

static void add_switch_out(struct pd_buf *out, const struct pd_perf_sample *sample)
{
	pd_compose_sample(out, sample);
	pd_compose_end_with(out,
			    pd_compose_begin(out, PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT),
			    (struct pd_sample_id){ sample->pid, sample->tid, sample->time + 1,
						   sample->cpu, .id = sample->id });
}

static void add_stopped(struct pd_buf *out, struct pd_perf_sample sample, const struct stop *stop)
{
	const struct perf_event_attr *attr = &sample.event->attr;
	uint64_t chain[] = { PERF_CONTEXT_USER, stop->program_counter }, registers[64] = { 0 };
	struct iovec here = { pd_alloc(attr->sample_stack_user + 1, 1), attr->sample_stack_user };
	struct iovec there = { (void *)(uintptr_t)stop->stack_pointer, here.iov_len };
	ssize_t copied = process_vm_readv(sample.tid, &here, 1, &there, 1, 0);
	struct stop after;

	fill_registers(registers, attr->sample_regs_user, stop);
	sample.ip = stop->program_counter;
	sample.chain = (struct pd_words){ (const char *)chain, .count = PD_COUNT(chain) };
	sample.user_registers.abi = PERF_SAMPLE_REGS_ABI_64;
	sample.user_registers.values =
		(struct pd_words){ (const char *)registers,
				   .count = __builtin_popcountll(attr->sample_regs_user) };
	sample.stack = (struct pd_str){ here.iov_base, PD_MAX(copied, 0) };
	sample.stack_full = sample.stack.len == here.iov_len;
	/* If it has run meanwhile the copy may be torn, and the kernel will report it anyway. */
	if (find_stop(sample.tid, &after) && !memcmp(stop, &after, sizeof(after)))
		add_switch_out(out, &sample);
	free(here.iov_base);
}

void pd_synthesize_blocked(struct pd_buf *out, const struct pd_plan *plan, pid_t tid)
{
	const struct pd_source *source = &plan->sources.items[plan->sampling->switch_event];
	uint64_t time = pd_clock(CLOCK_MONOTONIC);
	struct pd_task_status status;
	struct stop stop;

	if (!source->ids.count || !pd_task_status(tid, &status) || !find_stop(tid, &stop))
		return;
	add_stopped(out,
		    (struct pd_perf_sample){
			    .event = plan->opened.all.items[plan->sampling->switch_event],
			    .misc = PERF_RECORD_MISC_USER,
			    .id = source->ids.items[0],
			    .pid = status.pid,
			    .tid = tid,
			    .cpu = -1,
			    .time = time,
			    .period = 1,
		    },
		    &stop);
}
