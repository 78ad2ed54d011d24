#include "symbols/names_in_file.h"

#include "symbols/inlines.h"

static const char *function_at(struct image *image, uint64_t address)
{
	const struct pd_symbol *symbol = pd_symbols_at(&image->symbols, address);
	char *name;

	if (!symbol)
		return NULL;
	name = pd_map_get(&image->demangled, (uintptr_t)symbol);
	if (!name) {
		image->scratch.len = 0;
		pd_add_demangled(&image->scratch, pd_str(symbol->name), image->settings->form);
		name = pd_arena_copy(&image->symbols.names, image->scratch.ptr, image->scratch.len);
		pd_map_put(&image->demangled, (uintptr_t)symbol, name);
	}
	return *name ? name : NULL;
}

static struct pd_inlines *inlines_of(struct image *image)
{
	if (!image->sought_inlines && image->debug && image->debug->has_dwarf)
		image->inlines = pd_inlines_open(image->path, image->debug, image->settings);
	image->sought_inlines = true;
	return image->inlines;
}

static bool answer_from_go_table(const struct image *image, uint64_t address,
				 const struct pd_answer *answer)
{
	struct pd_go_function function;

	if (!image->has_go_table || !pd_go_function_at(&image->go_table, address, &function) ||
	    !function.name.len)
		return false;
	pd_answer_add_symbol(answer, function.name, image->settings->form);
	return true;
}

bool image_answer(struct image *image, uint64_t address, const struct pd_answer *answer)
{
	const char *function = function_at(image, address);

	if ((!function || image->settings->inlines || image->settings->lines) && inlines_of(image))
		return pd_inlines_answer(image->inlines, address, function, answer);
	if (!function)
		return answer_from_go_table(image, address, answer);
	pd_answer_add(answer, pd_str(function), PD_STR(""), false);
	return true;
}

void image_release(struct image *image)
{
	pd_inlines_close(image->inlines);
	pd_symbols_release(&image->symbols);
	pd_map_release(&image->demangled, NULL);
	pd_buf_release(&image->scratch);
	*image = (struct image){ 0 };
}
