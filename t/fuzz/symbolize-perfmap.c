/* A perf map must give the same names whether it is read at once or as it grows. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "cmd/symbolize/perf_map.h"

static void compare_at(const struct perf_map *whole, const struct perf_map *grown, uint64_t address)
{
	const struct pd_str *one = perf_map_find(whole, address);
	const struct pd_str *other = perf_map_find(grown, address);

	if (one && other ? !pd_str_equal(*one, *other) : one != other)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("map", 0);
	struct perf_map *grown = perf_map_new(dup(fd), "grown"), *whole = perf_map_new(fd, "whole");
	size_t cut = size ? data[size - 1] % size : 0;

	pd_write_all(fd, data, cut);
	perf_map_read_on(grown);
	pd_write_all(fd, data + cut, size - cut);
	perf_map_read_on(grown);
	perf_map_read_on(whole);
	for (uint64_t address = 0; address < 128; address++) {
		compare_at(whole, grown, address);
		compare_at(whole, grown, 0x7f0000001000 + address * 37);
	}
	perf_map_free(grown);
	perf_map_free(whole);
	return 0;
}
