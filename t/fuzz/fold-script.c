#include "t/fuzz/fold.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fold_after("app 1 1.0: 1 cycles:\n\n", data, size);
}
