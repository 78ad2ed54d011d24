#include "symbols/running_kernel.h"

#include <unistd.h>

#include "base/file.h"

bool pd_running_kernel_has(struct pd_str module, const struct pd_build_id *id)
{
	char *path = module.len ? pd_format("/sys/module/%.*s/notes/.note.gnu.build-id",
					    PD_STR_ARG(module))
				: pd_strdup("/sys/kernel/notes");
	struct pd_build_id running = pd_build_id_of_notes(path);

	free(path);
	return pd_build_id_equal(&running, id);
}

static void *read_symbols(void *context)
{
	struct pd_running_kernel *kernel = context;
	struct pd_error ignored;

	/* What comes before a line that cannot be read is still right. */
	pd_kernel_list_read(&kernel->symbols, RUNNING_KALLSYMS, &ignored);
	kernel->done = true;
	return NULL;
}

const struct pd_kernel_list *pd_running_kernel_symbols(struct pd_running_kernel *kernel, bool wait)
{
	if (!kernel->started) {
		kernel->started = true;
		kernel->joinable = !pthread_create(&kernel->reader, NULL, read_symbols, kernel);
		if (!kernel->joinable)
			read_symbols(kernel);
	}
	if (!wait && !kernel->done)
		return NULL;
	if (kernel->joinable)
		pthread_join(kernel->reader, NULL);
	kernel->joinable = false;
	return &kernel->symbols;
}

void pd_running_kernel_reread(struct pd_running_kernel *kernel)
{
	pd_running_kernel_symbols(kernel, true);
	pd_kernel_list_release(&kernel->symbols);
	read_symbols(kernel);
}
