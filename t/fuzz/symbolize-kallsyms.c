/* Every function of a list that could be read is found at its own address. */
#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "symbols/kernel_list.h"

static void check(const struct pd_symbols *symbols)
{
	for (size_t i = 0; i < symbols->all.count; i++) {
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
	struct pd_symbols symbols;

	pd_write_all(fd, data, size);
	pd_kernel_list_read(&list, path, &err);
	for (size_t i = 0; i < list.modules.keys.count; i++) {
		if (!pd_kernel_list_take(&list, list.modules.keys.items[i], &symbols))
			continue;
		check(&symbols);
		pd_symbols_release(&symbols);
	}
	pd_kernel_list_release(&list);
	close(fd);
	free(path);
	return 0;
}
