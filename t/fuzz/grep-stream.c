/* Reshapes any of the three text formats as pd-grep does. A line must read back with its weight. */
#include <assert.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/run.h"
#include "cmd/grep/write.h"
#include "text/columns.h"
#include "text/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_line(struct pd_str line, const struct pd_sample *original)
{
	struct pd_sample again;
	struct pd_error err;
	int result;

	line.len--;
	line = pd_str_trim(line);
	result = original->format == PD_FORMAT_STREAM ? pd_parse_stream_line(line, &again, &err)
						      : pd_parse_folded_line(line, &again, &err);
	assert(result == 0 && (again.unweighted || again.weight == original->weight));
	assert(*line.ptr != '#' || pd_str_equal(line, original->text));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pd_error err;
	int fd = pd_memory_file((struct pd_str){ (const char *)data, size }, &err);
	struct shaper shaper = { .collapse_recursion = size & 1 };
	struct pd_reader_options options = { 0 };
	struct pd_totals totals = { 0 };
	struct pd_reader *reader = pd_reader_open(fd, "input", &options, &totals, pd_warn);
	struct pd_buf out = { 0 };
	struct pd_sample sample;

	shaper_add_rule(&shaper, size & 2 ? ROLE_HIDE : ROLE_ONLY, size & 4 ? "a" : "c.*`");
	shaper_compile(&shaper, false);
	while (pd_reader_next(reader, &sample, &err) > 0) {
		struct shape shape = shaper_shape(&shaper, &sample);

		out.len = 0;
		write_sample(&out, &sample, &shape);
		if (sample.format != PD_FORMAT_SCRIPT)
			check_line(pd_buf_str(&out), &sample);
	}
	pd_buf_release(&out);
	shaper_release(&shaper);
	pd_reader_close(reader);
	pd_events_release(&totals.events);
	close(fd);
	return 0;
}
