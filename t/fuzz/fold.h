/* Folds a text as pd-fold does, for the fuzzers of the three text formats. */
#ifndef PD_T_FUZZ_FOLD_H
#define PD_T_FUZZ_FOLD_H

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "cmd/fold/fold.h"
#include "text/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The first lines settle the format, so that each fuzzer stays with its own. */
static int fold_after(const char *first_lines, const uint8_t *data, size_t size)
{
	struct pd_reader_options options = { .script_style.addresses = size & 1 };
	struct fold fold = { .style = {
				     .tid = size & 2, .objects = size & 4, .no_comm = size & 8 } };
	struct pd_reader_totals totals = { 0 };
	int fd = memfd_create("input", 0);
	struct pd_reader *reader = pd_reader_open(fd, "input", &options, &totals);
	struct pd_sample sample;
	struct pd_error err;
	enum pd_read result;
	pd_weight folded = 0;

	if (size % 3)
		pd_write_all(fd, first_lines, strlen(first_lines));
	pd_write_all(fd, data, size);
	lseek(fd, 0, SEEK_SET);
	while ((result = pd_reader_next(reader, &sample, &err)) != PD_READ_END &&
	       result != PD_READ_FAILED)
		if (result == PD_READ_SAMPLE)
			fold_add(&fold, &sample);
	for (size_t i = 0; i < fold.sums.count; i++)
		folded += fold.sums.items[i].weight;
	assert(folded == totals.weight);
	fold_print(&fold);

	fold_release(&fold);
	pd_reader_close(reader);
	pd_events_release(&totals.events);
	close(fd);
	return 0;
}

#endif
