#include "resolve/kernel.h"

void pd_kernel_init(struct pd_kernel *kernel, struct pd_images *images, struct pd_objects *objects)
{
	*kernel = (struct pd_kernel){
		.images = images, .objects = objects, .core.end = UINT64_MAX, .base_symbol = "none"
	};
	pd_kernel_set_build_id(kernel, NULL);
}

static const struct pd_image *image_of(struct pd_kernel *kernel, struct pd_str name,
				       const struct pd_build_id *id)
{
	struct pd_image *image = pd_images_get(kernel->images, PD_IMAGE_KERNEL, name, id);

	if (kernel->objects && id && id->len)
		image->object = pd_objects_get(kernel->objects, name, id);
	return image;
}

void pd_kernel_set_build_id(struct pd_kernel *kernel, const struct pd_build_id *id)
{
	kernel->core.image = image_of(kernel, PD_STR("[kernel]"), id);
}

bool pd_add_module_name(struct pd_buf *out, struct pd_str path)
{
	struct pd_str name = pd_str_basename(path);
	const char *suffix = memmem(name.ptr, name.len, ".ko", 3);

	if (suffix)
		name = pd_str_between(name.ptr, suffix);
	else if (pd_str_starts(path, "[") && pd_str_ends(path, "]") &&
		 !memchr(path.ptr, '.', path.len))
		name = (struct pd_str){ path.ptr + 1, path.len - 2 };
	else
		return false;
	for (size_t i = 0; i < name.len; i++)
		pd_buf_add_char(out, name.ptr[i] == '-' ? '_' : name.ptr[i]);
	return true;
}

/* Closes the bracket that the name has opened. */
static void extend(struct pd_kernel *kernel, uint64_t start, uint64_t length, struct pd_buf *name,
		   const struct pd_build_id *id)
{
	struct pd_mapping mapping = { start, start + PD_MIN(length, UINT64_MAX - start), 0, NULL };

	pd_buf_add_char(name, ']');
	mapping.image = image_of(kernel, pd_buf_str(name), id);
	if (start) /* else the addresses were hidden */
		pd_maps_put(&kernel->extensions, &mapping);
}

/* The path ends in the name of a symbol, and the offset is that symbol's address. */
static void map_core(struct pd_kernel *kernel, const struct pd_perf_mmap *mmap)
{
	bool usual = pd_str_ends(mmap->path, "_text");

	if (!mmap->offset || (!usual && !pd_str_ends(mmap->path, "_stext")))
		return;
	kernel->core.start = mmap->offset;
	kernel->base_symbol = usual ? NULL : "_stext";
}

void pd_kernel_map(struct pd_kernel *kernel, const struct pd_perf_mmap *mmap)
{
	struct pd_build_id id = pd_build_id_from(mmap->build_id.ptr, mmap->build_id.len);
	struct pd_buf name = { 0 };

	pd_buf_add_text(&name, "[module:");
	if (pd_add_module_name(&name, mmap->path)) {
		if (!id.len)
			id = pd_images_listed_id(kernel->images, mmap->path);
		extend(kernel, mmap->start, mmap->length, &name, &id);
	} else {
		if (id.len)
			pd_kernel_set_build_id(kernel, &id);
		map_core(kernel, mmap);
	}
	pd_buf_release(&name);
}

void pd_kernel_add_symbol(struct pd_kernel *kernel, const struct pd_perf_ksymbol *symbol)
{
	struct pd_buf name = { 0 };

	if (symbol->removed) {
		struct pd_mapping hole = { symbol->start, symbol->start + symbol->length, 0, NULL };

		pd_maps_put(&kernel->extensions, &hole);
	} else if (symbol->bpf) {
		pd_buf_add_text(&name, "[bpf:");
		pd_buf_add_str(&name, symbol->name);
		extend(kernel, symbol->start, symbol->length, &name, NULL);
		pd_buf_release(&name);
	}
}

void pd_kernel_release(struct pd_kernel *kernel)
{
	pd_maps_release(&kernel->extensions);
}
