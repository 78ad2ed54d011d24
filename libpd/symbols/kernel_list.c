#include "symbols/kernel_list.h"

#include "procfs/kallsyms.h"

enum {
	MAX_FUNCTION_BYTES = 1 << 20, /* the list gives no sizes */
	MIN_PAGE_BYTES = 4096,
};

static void add_entry(struct pd_kernel_list *kallsyms, const struct pd_kallsym *entry,
		      uint64_t *text_end)
{
	struct pd_symbols *symbols = &kallsyms->kernel;

	if (entry->module.len)
		symbols = pd_vec_at(&kallsyms->modules,
				    pd_strings_add(&kallsyms->module_names, entry->module));
	else if (pd_str_is(entry->name, "_text"))
		kallsyms->text = entry->address;
	else if (pd_str_is(entry->name, "_stext"))
		kallsyms->stext = entry->address;
	else if (pd_str_is(entry->name, "_etext"))
		*text_end = entry->address;
	if (pd_kallsym_is_function(entry))
		pd_vec_push(&symbols->all,
			    (struct pd_symbol){
				    .address = entry->address,
				    .size = MAX_FUNCTION_BYTES,
				    .open_ended = true,
				    .binding = entry->type == 'T'   ? PD_BINDING_GLOBAL
					       : entry->type == 't' ? PD_BINDING_LOCAL
								    : PD_BINDING_WEAK,
				    .name = pd_arena_copy(&symbols->names, entry->name.ptr,
							  entry->name.len),
			    });
}

/* What lies past _etext ran only at boot, and its memory has other uses since. */
static void sort_all(struct pd_kernel_list *kallsyms, uint64_t text_end)
{
	struct pd_symbols *kernel = &kallsyms->kernel;

	pd_symbols_sort(kernel);
	while (kernel->all.count && kernel->all.items[kernel->all.count - 1].address >= text_end)
		kernel->all.count--;
	for (size_t i = 0; i < kallsyms->modules.count; i++)
		pd_symbols_sort(&kallsyms->modules.items[i]);
}

int pd_kernel_list_read(struct pd_kernel_list *kallsyms, const char *path, struct pd_error *err)
{
	uint64_t text_end = UINT64_MAX;
	struct pd_kallsyms list;
	struct pd_kallsym entry;
	bool any_zero = false;
	int result;

	*kallsyms = (struct pd_kernel_list){ 0 };
	if (pd_kallsyms_open(&list, path, err) < 0)
		return -1;
	while ((result = pd_kallsyms_next(&list, &entry, err)) > 0) {
		if (entry.address)
			add_entry(kallsyms, &entry, &text_end);
		else
			any_zero = true;
	}
	pd_kallsyms_close(&list);
	sort_all(kallsyms, text_end);
	kallsyms->hidden = any_zero && !kallsyms->kernel.all.count;
	return result;
}

const struct pd_symbols *pd_kernel_list_module(const struct pd_kernel_list *kallsyms,
					       struct pd_str name, uint64_t *base)
{
	uint32_t id = pd_strings_find(&kallsyms->module_names, name);
	const struct pd_symbols *symbols = id == PD_NO_ID ? NULL : &kallsyms->modules.items[id];

	if (!symbols || !symbols->all.count)
		return NULL;
	/* A module's code starts on a page, with its first function. */
	*base = symbols->all.items[0].address / MIN_PAGE_BYTES * MIN_PAGE_BYTES;
	return symbols;
}

void pd_kernel_list_release(struct pd_kernel_list *kallsyms)
{
	pd_symbols_release(&kallsyms->kernel);
	for (size_t i = 0; i < kallsyms->modules.count; i++)
		pd_symbols_release(&kallsyms->modules.items[i]);
	free(kallsyms->modules.items);
	pd_strings_release(&kallsyms->module_names);
	*kallsyms = (struct pd_kernel_list){ 0 };
}
