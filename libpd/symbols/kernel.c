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
	enum outcome outcome; /* NAMED if it has a source; LATER if that is the running kernel */

	const struct kallsyms *list;
	bool list_given;
	struct image image; /* where there is no list */
	uint64_t text, stext;
};

struct kernel {
	const struct settings *settings;
	struct kallsyms given_list;
	struct pd_elf *given_image;
	struct pd_strings
		given_to; /* a list has no build id, so it serves one build of each object */
	struct running_kernel running;
	struct pd_objects *objects;
	PD_VEC(struct part *) parts; /* by the index of the object */
};

enum kernel_base kernel_base_parse(struct pd_str field)
{
	if (pd_str_is(field, "_text"))
		return BASE_TEXT;
	if (pd_str_is(field, "_stext"))
		return BASE_STEXT;
	return pd_str_is(field, "none") ? BASE_NONE : BASE_OTHER;
}

static void read_given_list(struct kallsyms *list, const char *path)
{
	struct pd_error err;

	if (kallsyms_read(list, path, &err))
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

struct kernel *kernel_new(const struct settings *settings)
{
	struct kernel *kernel = pd_alloc(1, sizeof(*kernel));

	kernel->settings = settings;
	kernel->objects = pd_objects_new(&settings->search);
	if (settings->kallsyms)
		read_given_list(&kernel->given_list, settings->kallsyms);
	if (settings->vmlinux)
		kernel->given_image = open_given_image(settings->vmlinux);
	return kernel;
}

static bool use_file(const struct kernel *kernel, struct part *part, const struct pd_elf *file)
{
	if (!file || !file->has_symtab)
		return false;
	part->image = (struct image){ .settings = kernel->settings, .path = part->object };
	if (part->module.len) {
		module_add_symbols(&part->image.symbols, file);
	} else {
		part->image.debug = file;
		pd_symbols_add_elf(&part->image.symbols, file->elf);
		part->text = vmlinux_address_of(file, "_text");
		part->stext = vmlinux_address_of(file, "_stext");
	}
	pd_symbols_sort(&part->image.symbols);
	return true;
}

static bool use_list(struct part *part, const struct kallsyms *list)
{
	uint64_t base;

	if (part->module.len ? !kallsyms_module(list, part->module, &base)
			     : !list->kernel.all.count)
		return false;
	part->list = list;
	part->text = list->text;
	part->stext = list->stext;
	return true;
}

static bool use_given_image(const struct kernel *kernel, struct part *part)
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

static bool use_given_list(struct kernel *kernel, struct part *part)
{
	const char *path = kernel->settings->kallsyms;
	size_t served = kernel->given_to.keys.count;

	if (!path || (!strcmp(path, RUNNING_KALLSYMS) && part->id.len &&
		      !running_kernel_has(part->module, &part->id)))
		return false;
	part->list_given = pd_strings_add(&kernel->given_to, pd_str(part->object)) == served &&
			   use_list(part, &kernel->given_list);
	return part->list_given;
}

/* perf record keeps a copy of the list in its cache, in the folder for the build id. */
static bool use_saved_list(const struct kernel *kernel, struct part *part)
{
	struct kallsyms *list = pd_alloc(1, sizeof(*list));
	struct pd_places places = { 0 };
	bool found = false;

	pd_places_by_id(&places, &kernel->settings->search, &part->id);
	for (size_t i = 0; !found && i < places.paths.count; i++) {
		char *path = pd_format("%s/kallsyms", places.paths.items[i]);
		struct pd_error err;
		struct stat status;

		found = !stat(path, &status) && S_ISREG(status.st_mode) &&
			!kallsyms_read(list, path, &err) && use_list(part, list);
		if (!found)
			kallsyms_release(list);
		free(path);
	}
	pd_places_release(&places);
	if (!found)
		free(list);
	return found;
}

static enum outcome choose_source(struct kernel *kernel, struct part *part,
				  struct pd_object *object)
{
	if (use_given_image(kernel, part) || use_given_list(kernel, part) ||
	    use_file(kernel, part, pd_object_debug(object)))
		return NAMED;
	if (running_kernel_has(part->module, &part->id))
		return LATER;
	if (part->module.len)
		return MODULE_MISSING;
	if (use_saved_list(kernel, part))
		return NAMED;
	return kernel->given_image ? KERNEL_DIFFERS : KERNEL_FOREIGN;
}

static enum outcome use_running_kernel(struct kernel *kernel, struct part *part, bool wait)
{
	const struct kallsyms *list = running_kernel_symbols(&kernel->running, wait);

	if (!list)
		return LATER;
	if (use_list(part, list))
		return NAMED;
	if (!list->kernel.all.count)
		return use_saved_list(kernel, part) ? NAMED : KERNEL_HIDDEN;
	running_kernel_reread(&kernel->running);
	return use_list(part, list) ? NAMED : MODULE_MISSING;
}

static struct part *part_of(struct kernel *kernel, const struct kernel_address *at)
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
static bool find_base(const struct part *part, enum kernel_base kind, uint64_t *base)
{
	*base = kind == BASE_TEXT ? part->text : kind == BASE_STEXT ? part->stext : 0;
	return *base || (kind == BASE_NONE && part->list_given);
}

enum outcome kernel_answer(struct kernel *kernel, const struct kernel_address *at, bool wait,
			   const struct answer *answer)
{
	struct part *part = part_of(kernel, at);
	const struct pd_symbols *symbols;
	const struct pd_symbol *symbol;
	uint64_t base = 0;

	if (at->base == BASE_NONE && !part->module.len && !part->list_given)
		return KERNEL_UNPLACED;
	if (part->outcome == LATER)
		part->outcome = use_running_kernel(kernel, part, wait);
	if (part->outcome != NAMED)
		return part->outcome;
	if (!part->module.len && !find_base(part, at->base, &base))
		return KERNEL_UNPLACED;
	if (!part->list)
		return image_answer(&part->image, base + at->offset, answer) ? NAMED : NO_SYMBOL;
	symbols = part->module.len ? kallsyms_module(part->list, part->module, &base)
				   : &part->list->kernel;
	symbol = symbols ? pd_symbols_at(symbols, base + at->offset) : NULL;
	if (!symbol)
		return NO_SYMBOL;
	answer_add_symbol(answer, pd_str(symbol->name), kernel->settings->form);
	return NAMED;
}
