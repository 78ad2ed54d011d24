#include "t/fuzz/fold.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fold_after("#pd 1\n", data, size);
}
