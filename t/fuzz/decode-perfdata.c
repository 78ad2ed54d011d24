/* Every mode of pd-decode, on bytes that are all in memory and on the same bytes as a stream. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/output.h"
#include "cmd/decode/modes.h"

static int print_samples_offline(struct pd_perfdata *reader, struct pd_error *err)
{
	static const struct pd_search search = { .symfs = "/nonexistent", .no_cache = true };

	return print_samples(reader, &search, reader->main.streamed ? NO_MERGING : MERGE_ALL, err);
}

static void read_in_place(struct pd_str bytes,
			  int (*print)(struct pd_perfdata *reader, struct pd_error *err))
{
	struct pd_perfdata reader = { .recording.warn = pd_warn };
	struct pd_error err;

	if (pd_perfdata_open_bytes(&reader, bytes, "input", &err) == 0)
		print(&reader, &err);
	pd_perfdata_close(&reader);
}

/* Standard input is read as a stream unless it is at the start of a file. */
static void read_as_stream(struct pd_str bytes)
{
	struct pd_perfdata reader = { .recording.warn = pd_warn };
	int fd = memfd_create("input", 0);
	struct pd_error err;

	if (pd_write_all(fd, "", 1) < 0 || pd_write_all(fd, bytes.ptr, bytes.len) < 0 ||
	    lseek(fd, 1, SEEK_SET) < 0 || dup2(fd, STDIN_FILENO) < 0)
		abort();
	close(fd);
	if (pd_perfdata_open(&reader, "-", &err) == 0)
		print_samples_offline(&reader, &err);
	pd_perfdata_close(&reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pd_str bytes = { (const char *)data, size };

	read_in_place(bytes, print_samples_offline);
	read_in_place(bytes, print_header);
	read_in_place(bytes, print_records);
	read_in_place(bytes, print_stats);
	if (size % 4 == 0)
		read_as_stream(bytes);
	return 0;
}
