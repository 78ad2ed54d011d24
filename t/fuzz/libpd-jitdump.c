/* A jitdump that is read as it grows must give the names of one that is read whole. */
#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "jit/jitdump.h"

static void compare(const struct pd_jitdump *a, const struct pd_jitdump *b, uint64_t address,
		    uint64_t time)
{
	struct pd_str name_a = { 0 }, name_b = { 0 };
	enum pd_jit_match match_a = pd_code_log_find(&a->log, address, time, &name_a);
	enum pd_jit_match match_b = pd_code_log_find(&b->log, address, time, &name_b);

	assert(match_a == match_b && pd_str_equal(name_a, name_b));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("dump", 0);
	struct pd_jitdump growing = { 0 }, whole = { 0 };
	struct pd_error err;
	uint64_t words[3];

	pd_write_all(fd, data, size / 2);
	pd_jitdump_read_on(&growing, fd, "dump", &err);
	pwrite(fd, data + size / 2, size - size / 2, (off_t)(size / 2));
	pd_jitdump_read_on(&growing, fd, "dump", &err);
	pd_jitdump_read_on(&whole, fd, "dump", &err);
	/* A record's time lies two words before its first address. */
	for (size_t at = 0; at + sizeof(words) <= size; at++) {
		memcpy(words, data + at, sizeof(words));
		compare(&growing, &whole, words[2], words[0]);
		compare(&growing, &whole, words[2] + 1, PD_UNKNOWN_TIME);
	}
	pd_code_log_release(&growing.log);
	pd_code_log_release(&whole.log);
	close(fd);
	return 0;
}
