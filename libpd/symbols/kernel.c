#include "symbols/kernel.h"

#include <pthread.h>

#include "base/load.h"
#include "elf/cache.h"
#include "elf/find.h"
#include "procfs/kallsyms.h"
#include "symbols/kernel_list.h"
#include "symbols/object.h"

enum {
	MIN_PAGE_BYTES = 4096
};

/* One build of the kernel or of a module. */
struct part {
	struct pd_object *object;
	struct pd_str module;	 /* empty for the kernel itself */
	enum pd_outcome outcome; /* PD_LATER while its names are to come from the running kernel */
	struct pd_object_names names;
	uint64_t text, stext; /* a module has only the first */
	bool from_given_list;
	/* The running kernel's functions by address, each a size and a name. Row 0 has the two
	 * bases. */
	struct pd_cache table;
	bool from_table, from_running_list;
};

struct pd_kernel_names {
	const struct pd_naming *settings;
	struct pd_kernel_list given_list;
	struct pd_elf *given_image;
	struct pd_objects *objects;
	PD_VEC(struct part *) parts; /* by the index of the object */

	/* The running kernel takes some 50 ms to print its list, so a thread reads it. */
	struct pd_kernel_list running_list;
	pthread_t reader;
	bool reading;
	atomic_bool read;
};

enum pd_kernel_base pd_kernel_base_parse(struct pd_str field)
{
	if (pd_str_is(field, "_text"))
		return PD_BASE_TEXT;
	if (pd_str_is(field, "_stext"))
		return PD_BASE_STEXT;
	return pd_str_is(field, "none") ? PD_BASE_NONE : PD_BASE_OTHER;
}

static int read_given_list(struct pd_kernel_list *list, const char *path, struct pd_error *err)
{
	if (pd_kernel_list_read(list, path, err) < 0)
		return -1;
	if (list->hidden)
		return pd_fail(err, "%s: its addresses are all zero; copy /proc/kallsyms as root",
			       path);
	if (!list->text && !list->stext)
		return pd_fail(
			err,
			"%s: it lists neither _text nor _stext; give a whole copy of /proc/kallsyms",
			path);
	return 0;
}

static int open_given_image(struct pd_kernel_names *kernel, const char *path, struct pd_error *err)
{
	uint64_t text;

	kernel->given_image = pd_elf_open(path, err);
	if (!kernel->given_image && err->code != ENOEXEC)
		return -1;
	if (!kernel->given_image || !pd_elf_symbol(kernel->given_image, PD_STR("_text"), &text))
		return pd_fail(err,
			       "%s: this is not a kernel with its symbols; give the vmlinux of the "
			       "kernel's build or debug package, not vmlinuz",
			       path);
	return 0;
}

struct pd_kernel_names *pd_kernel_names_new(const struct pd_naming *settings, struct pd_error *err)
{
	struct pd_kernel_names *kernel = pd_alloc(1, sizeof(*kernel));

	if ((settings->kallsyms && read_given_list(&kernel->given_list, settings->kallsyms, err)) ||
	    (settings->vmlinux && open_given_image(kernel, settings->vmlinux, err))) {
		pd_kernel_list_release(&kernel->given_list);
		pd_elf_close(kernel->given_image);
		free(kernel);
		return NULL;
	}
	kernel->settings = settings;
	kernel->objects = pd_objects_new(&settings->search);
	return kernel;
}

static bool use_file(struct part *part, const struct pd_elf *file)
{
	if (!file || !file->has_symtab)
		return false;
	if (part->module.len) {
		pd_symbols_add_module(&part->names.symbols, file);
	} else {
		part->names.debug = file;
		pd_symbols_add_elf(&part->names.symbols, file->elf);
		pd_elf_symbol(file, PD_STR("_text"), &part->text);
		pd_elf_symbol(file, PD_STR("_stext"), &part->stext);
	}
	pd_symbols_sort(&part->names.symbols);
	return true;
}

/* A list has no build id, so it serves only the first build of each object that asks. */
static bool use_list(struct part *part, struct pd_kernel_list *list)
{
	if (!pd_kernel_list_take(list, part->module, &part->names.symbols))
		return false;
	/* A module's code starts on a page, with its first function. */
	part->text = part->module.len ? part->names.symbols.all.items[0].address & -MIN_PAGE_BYTES
				      : list->text;
	part->stext = list->stext;
	return true;
}

static bool use_given_image(const struct pd_kernel_names *kernel, struct part *part)
{
	const struct pd_build_id *id = &part->object->build_id;
	const struct pd_elf *file = kernel->given_image;

	if (!file || part->module.len)
		return false;
	if (!id->len || pd_build_id_equal(&file->build_id, id))
		return use_file(part, file);
	pd_search_warn(&kernel->settings->search,
		       "%s: its build id is %s, but the recorded kernel's is %s; it is not used",
		       file->path,
		       file->build_id.len ? pd_build_id_hex(&file->build_id).text : "missing",
		       pd_build_id_hex(id).text);
	return false;
}

static bool is_running(const struct part *part)
{
	struct pd_build_id running = pd_build_id_of_running(part->module);

	return pd_build_id_equal(&running, &part->object->build_id);
}

static bool use_given_list(struct pd_kernel_names *kernel, struct part *part)
{
	const char *path = kernel->settings->kallsyms;

	part->from_given_list =
		path &&
		(strcmp(path, PD_KALLSYMS) || !part->object->build_id.len || is_running(part)) &&
		use_list(part, &kernel->given_list);
	return part->from_given_list;
}

static bool use_list_at(struct part *part, const char *path)
{
	struct pd_kernel_list list;
	struct pd_error ignored;
	struct stat status;
	bool found;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return false;
	found = !pd_kernel_list_read(&list, path, &ignored) && use_list(part, &list);
	pd_kernel_list_release(&list);
	return found;
}

static bool use_saved_list(struct part *part)
{
	struct pd_places places = { 0 };
	bool found = false;

	pd_places_of_kallsyms(&places, part->object->search, &part->object->build_id);
	for (size_t i = 0; !found && i < places.paths.count; i++)
		found = use_list_at(part, places.paths.items[i]);
	pd_places_release(&places);
	return found;
}

/* The table must not give what the kernel hides from this process. */
static bool may_see_addresses(void)
{
	struct pd_kallsyms list;
	struct pd_kallsym symbol = { 0 };
	struct pd_error ignored;

	if (pd_kallsyms_open(&list, PD_KALLSYMS, &ignored) < 0)
		return false;
	while (pd_kallsyms_next(&list, &symbol, &ignored) > 0 && !pd_kallsym_is_function(&symbol))
		continue;
	pd_kallsyms_close(&list);
	return symbol.address;
}

static bool use_table(struct part *part)
{
	struct pd_str bases;

	pd_cache_open(&part->table, part->object, "symbols", 0);
	if (!pd_cache_get(&part->table, 0, &bases) || bases.len != 2 * sizeof(uint64_t) ||
	    !may_see_addresses())
		return false;
	part->text = pd_load_u64(bases.ptr, false);
	part->stext = pd_load_u64(bases.ptr + sizeof(uint64_t), false);
	return part->from_table = true;
}

/* Moves *address back to the start of the function. Empty if there is none. */
static struct pd_str symbol_at(const struct part *part, uint64_t *address)
{
	const struct pd_symbol *symbol = pd_symbols_at(&part->names.symbols, *address);
	uint64_t wanted = *address;
	struct pd_str row;

	if (symbol) {
		*address = symbol->address;
		return pd_str(symbol->name);
	}
	if (!part->from_table || !pd_cache_floor(&part->table, address, &row) || !*address ||
	    row.len <= sizeof(uint32_t) || wanted - *address >= pd_load_u32(row.ptr, false))
		return PD_STR("");
	return pd_str_between(row.ptr + sizeof(uint32_t), row.ptr + row.len);
}

static void fill_table(struct part *part)
{
	const struct pd_symbols *symbols = &part->names.symbols;
	uint64_t bases[] = { part->text, part->stext };
	struct pd_buf row = { 0 };

	pd_cache_put(&part->table, 0, PD_BYTES(bases));
	for (size_t i = 0; i < symbols->all.count; i++) {
		const struct pd_symbol *symbol = &symbols->all.items[i];
		uint64_t address = symbol->address;

		if (i + 1 < symbols->all.count && symbol[1].address == address)
			continue;
		if (i && symbol[-1].address == address)
			symbol = pd_symbols_at(symbols, address);
		row.len = 0;
		pd_buf_add(&row, &symbol->size, sizeof(symbol->size));
		pd_buf_add_text(&row, symbol->name);
		pd_cache_put(&part->table, address, pd_buf_str(&row));
	}
	pd_buf_release(&row);
}

void pd_kernel_names_save(struct pd_kernel_names *kernel)
{
	struct pd_store store = { 0 };

	for (size_t i = 0; i < kernel->parts.count; i++) {
		struct part *part = kernel->parts.items[i];

		if (part->from_running_list && part->table.name) {
			fill_table(part);
			pd_cache_save(&part->table, &store);
		}
	}
	pd_store_close(&store);
}

static enum pd_outcome choose_source(struct pd_kernel_names *kernel, struct part *part)
{
	if (use_given_image(kernel, part) || use_given_list(kernel, part) ||
	    use_file(part, pd_object_debug(part->object)))
		return PD_NAMED;
	if (is_running(part))
		return use_table(part) ? PD_NAMED : PD_LATER;
	if (use_saved_list(part))
		return PD_NAMED;
	if (part->module.len)
		return PD_MODULE_MISSING;
	return kernel->given_image ? PD_KERNEL_DIFFERS : PD_KERNEL_FOREIGN;
}

static void *read_running_list(void *context)
{
	struct pd_kernel_names *kernel = context;
	struct pd_error ignored; /* what comes before a line that cannot be read is still right */

	pd_kernel_list_read(&kernel->running_list, PD_KALLSYMS, &ignored);
	kernel->read = true;
	return NULL;
}

static enum pd_outcome use_running_kernel(struct pd_kernel_names *kernel, struct part *part,
					  bool wait)
{
	if (!kernel->reading && !kernel->read) {
		kernel->reading = !pthread_create(&kernel->reader, NULL, read_running_list, kernel);
		if (!kernel->reading)
			read_running_list(kernel);
	}
	if (!wait && !kernel->read)
		return PD_LATER;
	if (kernel->reading)
		pthread_join(kernel->reader, NULL);
	kernel->reading = false;
	part->from_running_list = use_list(part, &kernel->running_list);
	if (part->from_running_list)
		return PD_NAMED;
	if (!kernel->running_list.symbols.count)
		return use_saved_list(part) ? PD_NAMED : PD_KERNEL_HIDDEN;
	/* The module may have been loaded since. */
	return use_list_at(part, PD_KALLSYMS) || use_saved_list(part) ? PD_NAMED
								      : PD_MODULE_MISSING;
}

static struct part *part_of(struct pd_kernel_names *kernel, const struct pd_kernel_address *at)
{
	struct pd_object *object = pd_objects_get(kernel->objects, pd_str(at->object), at->id);
	struct part **slot = pd_vec_at(&kernel->parts, object->index), *part = *slot;

	if (part)
		return part;
	*slot = part = pd_alloc(1, sizeof(*part));
	*part = (struct part){ object, pd_object_module(object),
			       .names = { kernel->settings, .object = object } };
	part->outcome = choose_source(kernel, part);
	return part;
}

/* Gives PD_NAMED if the part has names, with the address that they use. */
static enum pd_outcome place(struct pd_kernel_names *kernel, struct part *part,
			     const struct pd_kernel_address *at, bool wait, uint64_t *address)
{
	enum pd_kernel_base kind = part->module.len ? PD_BASE_TEXT : at->base;
	uint64_t base;

	/* The kernel moves at each boot, so only the user's own list fits absolute addresses. */
	if (kind == PD_BASE_NONE && !part->from_given_list)
		return PD_KERNEL_UNPLACED;
	if (part->outcome == PD_LATER)
		part->outcome = use_running_kernel(kernel, part, wait);
	if (part->outcome != PD_NAMED)
		return part->outcome;
	base = kind == PD_BASE_TEXT ? part->text : kind == PD_BASE_STEXT ? part->stext : 0;
	if (!base && !part->module.len && kind != PD_BASE_NONE)
		return PD_KERNEL_UNPLACED;
	*address = base + at->offset;
	return PD_NAMED;
}

enum pd_outcome pd_kernel_names_answer(struct pd_kernel_names *kernel,
				       const struct pd_kernel_address *at, bool wait,
				       const struct pd_answer *answer)
{
	struct part *part = part_of(kernel, at);
	uint64_t address;
	enum pd_outcome outcome = place(kernel, part, at, wait, &address);
	struct pd_str symbol;

	if (outcome != PD_NAMED)
		return outcome;
	if (!part->from_table)
		return pd_object_names_answer(&part->names, address, answer) ? PD_NAMED
									     : PD_NO_SYMBOL;
	symbol = symbol_at(part, &address);
	if (symbol.len)
		pd_answer_add_symbol(answer, symbol, kernel->settings->form);
	return symbol.len ? PD_NAMED : PD_NO_SYMBOL;
}

bool pd_kernel_names_locate(struct pd_kernel_names *kernel, const struct pd_kernel_address *at,
			    struct pd_buf *out)
{
	struct part *part = part_of(kernel, at);
	uint64_t address, start;
	struct pd_str symbol;

	if (place(kernel, part, at, true, &address) != PD_NAMED)
		return false;
	start = address;
	symbol = symbol_at(part, &start);
	if (!symbol.len)
		return false;
	pd_add_demangled(out, symbol, kernel->settings->form);
	if (address > start) {
		pd_buf_add_text(out, "+0x");
		pd_buf_add_hex(out, address - start);
	}
	return true;
}
