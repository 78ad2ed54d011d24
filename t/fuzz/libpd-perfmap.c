/* A perf map must give the same names whether it is read at once or as it grows. */
#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "jit/names.h"

static void ignore(const char *format, ...)
{
	(void)format;
}

static void compare_at(const struct pd_jit_names *whole, const struct pd_jit_names *grown,
		       uint64_t address)
{
	struct pd_str one, other;
	enum pd_jit_match match = pd_jit_names_find(whole, address, PD_UNKNOWN_TIME, true, &one);

	assert(match == pd_jit_names_find(grown, address, PD_UNKNOWN_TIME, true, &other));
	assert(match != PD_JIT_FOUND || pd_str_equal(one, other));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("map", 0);
	struct pd_jit_names grown = { 0 }, whole = { 0 };
	size_t cut = size ? data[size - 1] % size : 0;

	pd_write_all(fd, data, cut);
	pd_perf_map_read_on(&grown.map, fd, PD_ANY_TIME, "grown", ignore);
	pd_write_all(fd, data + cut, size - cut);
	assert(pd_perf_map_has_only_grown(&grown.map, fd));
	pd_perf_map_read_on(&grown.map, fd, PD_ANY_TIME, "grown", ignore);
	pd_perf_map_read_on(&whole.map, fd, PD_ANY_TIME, "whole", ignore);
	for (uint64_t address = 0; address < 128; address++) {
		compare_at(&whole, &grown, address);
		compare_at(&whole, &grown, 0x7f0000001000 + address * 37);
	}
	pd_jit_names_release(&grown);
	pd_jit_names_release(&whole);
	close(fd);
	return 0;
}
