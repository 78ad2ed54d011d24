/* Samples a command through libpd, and prints each sample's thread and address. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "perf/sample.h"
#include "sampling/sampler.h"
#include "sampling/workload.h"

int main(int argc, char **argv)
{
	static struct pd_sampling sampling = { .call_graph = PD_CALL_GRAPH_NONE };
	static struct pd_sampler sampler;
	struct pd_workload child;
	struct pd_perf_record record;
	struct pd_perf_sample sample;
	struct pd_error error;

	if (pd_target_settle(&sampling.target, argc > 1, &error) < 0 ||
	    pd_plan_make(&sampler.plan, &sampling, &error) < 0 ||
	    pd_workload_fork(&child, argv + 1, true, &error) < 0 ||
	    pd_sampler_open(&sampler, child.pid, &error) < 0 ||
	    pd_sampler_start(&sampler, &error) < 0 || pd_workload_start(&child, &error) < 0)
		errx(2, "%s", error.text);
	while (pd_sampler_next(&sampler, &record)) {
		const struct pd_perf_event *event =
			pd_perf_record_event(&sampler.plan.opened, &record);

		if (record.type == PERF_RECORD_SAMPLE &&
		    pd_perf_parse_sample(event, &record, &sample))
			printf("%d %" PRIx64 "\n", sample.tid, sample.ip);
		else if (pd_workload_poll(&child))
			pd_sampler_end(&sampler);
	}
	pd_sampler_close(&sampler);
	return child.status;
}
