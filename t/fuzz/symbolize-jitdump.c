/* A jitdump that is read as it grows must give the names of one that is read whole. */
#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "cmd/symbolize/jitdump.h"

static void compare(const struct jitdump *a, const struct jitdump *b, uint64_t address,
		    uint64_t time)
{
	struct pd_str name_a = { 0 }, name_b = { 0 };
	enum jitdump_match match_a = jitdump_find(a, address, time, &name_a);
	enum jitdump_match match_b = jitdump_find(b, address, time, &name_b);

	assert(match_a == match_b && pd_str_equal(name_a, name_b));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("dump", 0);
	struct jitdump *growing = jitdump_new(dup(fd), "dump"), *whole = jitdump_new(fd, "dump");
	struct pd_error err;
	uint64_t words[3];

	pd_write_all(fd, data, size / 2);
	jitdump_read_on(growing, &err);
	pwrite(fd, data + size / 2, size - size / 2, (off_t)(size / 2));
	jitdump_read_on(growing, &err);
	jitdump_read_on(whole, &err);
	/* A record's time lies two words before its first address. */
	for (size_t at = 0; at + sizeof(words) <= size; at++) {
		memcpy(words, data + at, sizeof(words));
		compare(growing, whole, words[2], words[0]);
		compare(growing, whole, words[2] + 1, UNKNOWN_TIME);
	}
	jitdump_free(growing);
	jitdump_free(whole);
	return 0;
}
