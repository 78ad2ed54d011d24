/* Prints the thread and the sampled place of each sample in a perf.data. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "resolve/replay.h"

static void print(void *context, const struct pd_resolved *sample)
{
	const struct pd_location *leaf = &sample->frames[0];

	fprintf(context, "%.*s %.*s+%" PRIx64 "\n", PD_STR_ARG(sample->comm),
		PD_STR_ARG(leaf->image->name), leaf->offset);
}

int main(int argc, char **argv)
{
	struct pd_search search = { 0 };
	struct pd_perfdata file = { .recording.warn = warnx };
	struct pd_replay replay = { .search = &search, .context = stdout, .on_sample = print };
	struct pd_error error;

	if (pd_perfdata_open(&file, argc > 1 ? argv[1] : "perf.data", &error) < 0 ||
	    pd_replay(&replay, &file, &error) < 0)
		errx(2, "%s", error.text);
	pd_perfdata_close(&file);
	return 0;
}
