#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "elf/build_id.h"
#include "perf/compose.h"
#include "procfs/kallsyms.h"
#include "sampling/synthesize.h"

enum {
	/* The true end is at the far end of /proc/kallsyms, which takes 50 ms to reach. */
	MAX_KERNEL_TEXT_SIZE = 128 << 20
};

struct piece {
	uint64_t start, length;
	char name[64]; /* for the kernel itself, the symbol at its start */
};

typedef PD_VEC(struct piece) pieces;

/* The address is 0 for a user from whom it is hidden. */
static void find_core(pieces *found)
{
	struct piece core = { .length = MAX_KERNEL_TEXT_SIZE, .name = "_text" };
	struct pd_kallsyms list;
	struct pd_kallsym symbol;
	struct pd_error ignored;

	if (pd_kallsyms_open(&list, PD_KALLSYMS, &ignored) == 0) {
		/* Some kernels list only _stext. */
		while (pd_kallsyms_next(&list, &symbol, &ignored) > 0 &&
		       (!core.start || symbol.address == core.start)) {
			bool is_text = pd_str_is(symbol.name, "_text");

			if (!is_text && !pd_str_is(symbol.name, "_stext"))
				continue;
			core.start = symbol.address;
			snprintf(core.name, sizeof(core.name), "%.*s", PD_STR_ARG(symbol.name));
			if (is_text || !symbol.address)
				break;
		}
		pd_kallsyms_close(&list);
	}
	pd_vec_push(found, core);
}

static void find_modules(pieces *found)
{
	FILE *modules = fopen("/proc/modules", "re");
	struct piece module;
	char *line = NULL;
	size_t room = 0;

	if (!modules)
		return;
	while (getline(&line, &room, modules) > 0)
		if (sscanf(line, "%63s %" SCNu64 " %*s %*s %*s %" SCNx64, module.name,
			   &module.length, &module.start) == 3 &&
		    module.start)
			pd_vec_push(found, module);
	free(line);
	fclose(modules);
}

/* A module's size includes its data, which lies elsewhere, so it ends where the next begins. */
static uint64_t true_length(const pieces *all, const struct piece *piece)
{
	uint64_t length = PD_MIN(piece->length, UINT64_MAX - piece->start);

	for (size_t i = 0; i < all->count; i++)
		if (all->items[i].start > piece->start)
			length = PD_MIN(length, all->items[i].start - piece->start);
	return piece->start ? length : 0;
}

static void add_piece(struct pd_buf *out, const pieces *all, const struct piece *piece)
{
	bool is_core = piece == all->items;
	struct pd_mmap2_head head = {
		.header.misc = PERF_RECORD_MISC_KERNEL,
		.pid = -1,
		.start = piece->start,
		.length = true_length(all, piece),
		.offset = is_core ? piece->start : 0,
		.protection = PROT_READ | PROT_EXEC,
	};
	char *path = is_core ? pd_format("[kernel.kallsyms]%s", piece->name)
			     : pd_format("[%s]", piece->name);
	char *notes = is_core ? pd_strdup("/sys/kernel/notes")
			      : pd_format("/sys/module/%s/notes/.note.gnu.build-id", piece->name);
	struct pd_build_id id = pd_build_id_of_notes(notes);

	pd_compose_set_build_id(&head, id.bytes, id.len);
	pd_compose_mmap2(out, &head, pd_str(path), 0);
	free(notes);
	free(path);
}

void pd_synthesize_kernel(struct pd_buf *out)
{
	pieces all = { 0 };

	find_core(&all);
	find_modules(&all);
	for (size_t i = 0; i < all.count; i++)
		add_piece(out, &all, &all.items[i]);
	free(all.items);
}
