#include "symbols/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/output.h"
#include "elf/object.h"
#include "elf/places.h"
#include "symbols/kernel_elf.h"
#include "symbols/names_in_file.h"
#include "symbols/running_kernel.h"

/* One build of the kernel or of a module, and where its names come from. */
struct part {
	const char *object;
	struct pd_str module; /* empty for the kernel itself */
	struct pd_build_id id;
	enum pd_outcome
		outcome; /* PD_NAMED if it has a source; PD_LATER if that is the running kernel */

	const struct pd_kernel_list *list;
	bool list_given;
	struct image image; /* where there is no list */
	uint64_t text, stext;
};

struct pd_kernel_names {
	const struct pd_naming *settings;
	struct pd_kernel_list given_list;
	struct pd_elf *given_image;
	struct pd_strings
		given_to; /* a list has no build id, so it serves one build of each object */
	struct pd_running_kernel running;
	struct pd_objects *objects;
	PD_VEC(struct part *) parts; /* by the index of the object */
};

enum pd_kernel_base pd_kernel_base_parse(struct pd_str field)
{
	if (pd_str_is(field, "_text"))
		return PD_BASE_TEXT;
	if (pd_str_is(field, "_stext"))
		return PD_BASE_STEXT;
	return pd_str_is(field, "none") ? PD_BASE_NONE : PD_BASE_OTHER;
}

static void read_given_list(struct pd_kernel_list *list, const char *path)
{
	struct pd_error err;

	if (pd_kernel_list_read(list, path, &err))
		pd_die("%s", err.text);
	if (list->hidden)
		pd_die("%s: its addresses are all zero; copy /proc/kallsyms as root", path);
	if (!list->text && !list->stext)
		pd_die("%s: it lists neither _text nor _stext; give a whole copy of /proc/kallsyms",
		       path);
}

static struct pd_elf *open_given_image(const char *path)
{
	struct pd_elf *file = pd_elf_open(path);

	if (!file && errno != ENOEXEC && errno != EINVAL)
		pd_die("%s: %m", path);
	if (!file || !vmlinux_address_of(file, "_text"))
		pd_die("%s: this is not a kernel with its symbols; give the vmlinux of the "
		       "kernel's build or debug package, not vmlinuz",
		       path);
	return file;
}

struct pd_kernel_names *pd_kernel_names_new(const struct pd_naming *settings)
{
	struct pd_kernel_names *kernel = pd_alloc(1, sizeof(*kernel));

	kernel->settings = settings;
	kernel->objects = pd_objects_new(&settings->search);
	if (settings->kallsyms)
		read_given_list(&kernel->given_list, settings->kallsyms);
	if (settings->vmlinux)
		kernel->given_image = open_given_image(settings->vmlinux);
	return kernel;
}

static bool use_file(const struct pd_kernel_names *kernel, struct part *part,
		     const struct pd_elf *file)
{
	if (!file || !file->has_symtab)
		return false;
	part->image = (struct image){ .settings = kernel->settings, .path = part->object };
	if (part->module.len) {
		pd_module_add_symbols(&part->image.symbols, file);
	} else {
		part->image.debug = file;
		pd_symbols_add_elf(&part->image.symbols, file->elf);
		part->text = vmlinux_address_of(file, "_text");
		part->stext = vmlinux_address_of(file, "_stext");
	}
	pd_symbols_sort(&part->image.symbols);
	return true;
}

static bool use_list(struct part *part, const struct pd_kernel_list *list)
{
	uint64_t base;

	if (part->module.len ? !pd_kernel_list_module(list, part->module, &base)
			     : !list->kernel.all.count)
		return false;
	part->list = list;
	part->text = list->text;
	part->stext = list->stext;
	return true;
}

static bool use_given_image(const struct pd_kernel_names *kernel, struct part *part)
{
	const struct pd_elf *file = kernel->given_image;

	if (!file || part->module.len)
		return false;
	if (!part->id.len || pd_build_id_equal(&file->build_id, &part->id))
		return use_file(kernel, part, file);
	pd_warn("%s: its build id is %s, but the recorded kernel's is %s; it is not used",
		file->path, file->build_id.len ? pd_build_id_hex(&file->build_id).text : "missing",
		pd_build_id_hex(&part->id).text);
	return false;
}

static bool use_given_list(struct pd_kernel_names *kernel, struct part *part)
{
	const char *path = kernel->settings->kallsyms;
	size_t served = kernel->given_to.keys.count;

	if (!path || (!strcmp(path, RUNNING_KALLSYMS) && part->id.len &&
		      !pd_running_kernel_has(part->module, &part->id)))
		return false;
	part->list_given = pd_strings_add(&kernel->given_to, pd_str(part->object)) == served &&
			   use_list(part, &kernel->given_list);
	return part->list_given;
}

/* perf record keeps a copy of the list in its cache, in the folder for the build id. */
static bool use_saved_list(const struct pd_kernel_names *kernel, struct part *part)
{
	struct pd_kernel_list *list = pd_alloc(1, sizeof(*list));
	struct pd_places places = { 0 };
	bool found = false;

	pd_places_by_id(&places, &kernel->settings->search, &part->id);
	for (size_t i = 0; !found && i < places.paths.count; i++) {
		char *path = pd_format("%s/kallsyms", places.paths.items[i]);
		struct pd_error err;
		struct stat status;

		found = !stat(path, &status) && S_ISREG(status.st_mode) &&
			!pd_kernel_list_read(list, path, &err) && use_list(part, list);
		if (!found)
			pd_kernel_list_release(list);
		free(path);
	}
	pd_places_release(&places);
	if (!found)
		free(list);
	return found;
}

static enum pd_outcome choose_source(struct pd_kernel_names *kernel, struct part *part,
				     struct pd_object *object)
{
	if (use_given_image(kernel, part) || use_given_list(kernel, part) ||
	    use_file(kernel, part, pd_object_debug(object)))
		return PD_NAMED;
	if (pd_running_kernel_has(part->module, &part->id))
		return PD_LATER;
	if (part->module.len)
		return PD_MODULE_MISSING;
	if (use_saved_list(kernel, part))
		return PD_NAMED;
	return kernel->given_image ? PD_KERNEL_DIFFERS : PD_KERNEL_FOREIGN;
}

static enum pd_outcome use_running_kernel(struct pd_kernel_names *kernel, struct part *part,
					  bool wait)
{
	const struct pd_kernel_list *list = pd_running_kernel_symbols(&kernel->running, wait);

	if (!list)
		return PD_LATER;
	if (use_list(part, list))
		return PD_NAMED;
	if (!list->kernel.all.count)
		return use_saved_list(kernel, part) ? PD_NAMED : PD_KERNEL_HIDDEN;
	pd_running_kernel_reread(&kernel->running);
	return use_list(part, list) ? PD_NAMED : PD_MODULE_MISSING;
}

static struct part *part_of(struct pd_kernel_names *kernel, const struct pd_kernel_address *at)
{
	struct pd_object *object = pd_objects_get(kernel->objects, pd_str(at->object), at->id);
	struct part **slot = pd_vec_at(&kernel->parts, object->index), *part = *slot;
	struct pd_str name = pd_str(object->path);

	if (part)
		return part;
	*slot = part = pd_alloc(1, sizeof(*part));
	part->object = object->path;
	part->id = object->build_id;
	if (pd_str_skip(&name, "[module:") && name.len)
		part->module = (struct pd_str){ name.ptr, name.len - 1 };
	part->outcome = choose_source(kernel, part, object);
	return part;
}

/* The kernel moves at each boot, so only a list that the user vouches for fits absolute addresses.
 */
static bool find_base(const struct part *part, enum pd_kernel_base kind, uint64_t *base)
{
	*base = kind == PD_BASE_TEXT ? part->text : kind == PD_BASE_STEXT ? part->stext : 0;
	return *base || (kind == PD_BASE_NONE && part->list_given);
}

enum pd_outcome pd_kernel_names_answer(struct pd_kernel_names *kernel,
				       const struct pd_kernel_address *at, bool wait,
				       const struct pd_answer *answer)
{
	struct part *part = part_of(kernel, at);
	const struct pd_symbols *symbols;
	const struct pd_symbol *symbol;
	uint64_t base = 0;

	if (at->base == PD_BASE_NONE && !part->module.len && !part->list_given)
		return PD_KERNEL_UNPLACED;
	if (part->outcome == PD_LATER)
		part->outcome = use_running_kernel(kernel, part, wait);
	if (part->outcome != PD_NAMED)
		return part->outcome;
	if (!part->module.len && !find_base(part, at->base, &base))
		return PD_KERNEL_UNPLACED;
	if (!part->list)
		return image_answer(&part->image, base + at->offset, answer) ? PD_NAMED
									     : PD_NO_SYMBOL;
	symbols = part->module.len ? pd_kernel_list_module(part->list, part->module, &base)
				   : &part->list->kernel;
	symbol = symbols ? pd_symbols_at(symbols, base + at->offset) : NULL;
	if (!symbol)
		return PD_NO_SYMBOL;
	pd_answer_add_symbol(answer, pd_str(symbol->name), kernel->settings->form);
	return PD_NAMED;
}
