#include "symbols/kernel_list.h"

#include "procfs/kallsyms.h"

enum {
	MAX_FUNCTION_BYTES = 1 << 20 /* the list gives no sizes */
};

static void add_function(struct pd_symbols *symbols, const struct pd_kallsym *entry)
{
	pd_vec_push(&symbols->all, (struct pd_symbol){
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

static void add_entry(struct pd_kernel_list *list, const struct pd_kallsym *entry)
{
	uint32_t id = entry->module.len ? pd_strings_add(&list->modules, entry->module) : 0;

	if (!id && pd_str_is(entry->name, "_text"))
		list->text = entry->address;
	else if (!id && pd_str_is(entry->name, "_stext"))
		list->stext = entry->address;
	else if (!id && pd_str_is(entry->name, "_etext"))
		list->etext = entry->address;
	if (pd_kallsym_is_function(entry))
		add_function(pd_vec_at(&list->symbols, id), entry);
}

int pd_kernel_list_read(struct pd_kernel_list *list, const char *path, struct pd_error *err)
{
	struct pd_kallsyms file;
	struct pd_kallsym entry;
	int result;

	*list = (struct pd_kernel_list){ 0 };
	pd_strings_add(&list->modules, PD_STR(""));
	if (pd_kallsyms_open(&file, path, err) < 0)
		return -1;
	while ((result = pd_kallsyms_next(&file, &entry, err)) > 0) {
		if (entry.address)
			add_entry(list, &entry);
		list->hidden = !list->symbols.count && (list->hidden || !entry.address);
	}
	pd_kallsyms_close(&file);
	return result;
}

bool pd_kernel_list_take(struct pd_kernel_list *list, struct pd_str module,
			 struct pd_symbols *symbols)
{
	uint32_t id = pd_strings_find(&list->modules, module);

	if (id >= list->symbols.count || !list->symbols.items[id].all.count)
		return false;
	*symbols = list->symbols.items[id];
	list->symbols.items[id] = (struct pd_symbols){ 0 };
	pd_symbols_sort(symbols);
	/* What lies past _etext ran only at boot, and its memory has had other uses since. */
	while (!id && list->etext && symbols->all.count &&
	       symbols->all.items[symbols->all.count - 1].address >= list->etext)
		symbols->all.count--;
	return true;
}

void pd_kernel_list_release(struct pd_kernel_list *list)
{
	for (size_t i = 0; i < list->symbols.count; i++)
		pd_symbols_release(&list->symbols.items[i]);
	free(list->symbols.items);
	pd_strings_release(&list->modules);
}
