/* Every function of a list that could be read is found at its own address. */
#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "symbols/kernel_list.h"

static void check(const struct pd_symbols *symbols)
{
	for (size_t i = 0; symbols && i < symbols->all.count; i++) {
		const struct pd_symbol *found =
			pd_symbols_at(symbols, symbols->all.items[i].address);

		assert(found && found->address == symbols->all.items[i].address);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("kallsyms", 0);
	char *path = pd_format("/proc/self/fd/%d", fd);
	struct pd_kernel_list list;
	struct pd_error err;
	uint64_t base;

	pd_write_all(fd, data, size);
	pd_kernel_list_read(&list, path, &err);
	check(&list.kernel);
	for (size_t i = 0; i < list.module_names.keys.count; i++)
		check(pd_kernel_list_module(&list, list.module_names.keys.items[i], &base));
	pd_kernel_list_release(&list);
	close(fd);
	free(path);
	return 0;
}
