/* objdump's output, which holds whatever names the profiled binary has. */
#include <assert.h>

#include "cmd/annotate/objdump.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct binary binary = { 0 };
	struct routine routine = { .binary = &binary, .start = 0x1000, .end = 0x2000 };
	struct listing listing = { .routine = &routine };
	uint64_t lowest = routine.start;

	objdump_parse(&listing, (struct pd_str){ (const char *)data, size });
	for (size_t i = 0; i < listing.instructions.count; i++) {
		const struct instruction *instruction = &listing.instructions.items[i];

		assert(instruction->address >= lowest && instruction->address < routine.end);
		lowest = instruction->address + 1;
	}
	listing_release(&listing);
	return 0;
}
