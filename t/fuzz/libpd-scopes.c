/* The tables of a compiled Java method: its places, scopes, code and lines. */
#include "runtime/java/vm.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t quarter = size / 4;
	const char *bytes = (const char *)data;
	struct pd_java_vm *vm = pd_java_open(NULL);
	struct pd_java_method method = { .lines = { bytes + 3 * quarter, quarter } };
	struct pd_java_method *methods[] = { &method, NULL, &method };
	struct pd_java_blob blob = {
		.code_start = 0x1000,
		.entry = 0x1000,
		.places = { bytes, quarter },
		.scopes = { bytes + quarter, quarter },
		.code = { bytes + 2 * quarter, quarter },
		.metadata = PD_BYTES(methods),
		.method = &method,
		.methods = methods,
		.loops = pd_alloc(quarter / 8 + 1, sizeof(*blob.loops)),
	};
	struct pd_java_scopes scopes;

	vm->is_gone = true;
	vm->layout =
		(struct pd_java_layout){ size % 2 ? 17 : 21, .place_size = 8, .place_scope = 4 };
	for (size_t offset = 0; offset < PD_MIN(quarter, (size_t)64); offset++) {
		pd_java_find_scopes(vm, &blob, blob.code_start + offset, &scopes);
		for (size_t i = 0; i < scopes.count; i++)
			if (scopes.all[i].method)
				pd_java_line(vm, scopes.all[i]);
	}
	free(blob.loops);
	pd_java_close(vm);
	return 0;
}
