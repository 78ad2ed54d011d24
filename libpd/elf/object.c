#include "elf/object.h"

#include <elfutils/libdwelf.h>
#include <libdeflate.h>

#include "base/buf.h"
#include "elf/find.h"
#include "elf/keep.h"
#include "elf/set.h"
#include "elf/unpack.h"

enum {
	RICH_WITH_SYMBOLS = 1,
	RICH_WITH_DWARF = PD_RATING_GOOD
};

#define MAX_CHECKSUMMED_BYTES (4ULL << 30)

struct pd_objects *pd_objects_new(const struct pd_search *search)
{
	struct pd_objects *objects = pd_alloc(1, sizeof(*objects));

	objects->search = search;
	pthread_mutex_init(&objects->keeper.lock, NULL);
	pthread_cond_init(&objects->keeper.progress, NULL);
	return objects;
}

void pd_object_close(struct pd_object *object)
{
	if (object->debug != object->binary)
		pd_elf_close(object->debug);
	pd_elf_close(object->binary);
	pd_elf_close(object->mini_debug);
	object->binary = object->debug = object->mini_debug = NULL;
	object->sought_binary = object->sought_debug = object->sought_mini_debug = false;
}

void pd_objects_free(struct pd_objects *objects)
{
	if (!objects)
		return;
	pd_objects_keep(objects, true, NULL);
	for (size_t i = 0; i < objects->all.count; i++) {
		struct pd_object *object = objects->all.items[i];

		pd_object_close(object);
		free(object->absence);
		free(object);
	}
	free(objects->all.items);
	free(objects->held.items);
	pd_strings_release(&objects->keys);
	pd_strings_release(&objects->inodes);
	free(objects->versions.items);
	pd_arena_release(&objects->arena);
	free(objects->keeper.jobs.items);
	pd_store_close(&objects->keeper.store);
	free(objects);
}

struct pd_object *pd_objects_get(struct pd_objects *objects, struct pd_str path,
				 const struct pd_build_id *id)
{
	struct pd_build_id known = id ? *id : (struct pd_build_id){ 0 };
	struct pd_buf key = { 0 };
	struct pd_object *object;
	uint32_t index;

	if (known.len && pd_str_ends(path, PD_DELETED))
		path.len -= strlen(PD_DELETED);
	pd_buf_add(&key, &known, sizeof(known));
	pd_buf_add_str(&key, path);
	index = pd_strings_add(&objects->keys, pd_buf_str(&key));
	pd_buf_release(&key);
	if (index < objects->all.count)
		return objects->all.items[index];

	object = pd_alloc(1, sizeof(*object));
	object->path = objects->keys.keys.items[index].ptr + sizeof(known);
	object->build_id = known;
	object->index = index;
	object->search = objects->search;
	object->set = objects;
	pd_vec_push(&objects->all, object);
	return object;
}

struct pd_str pd_object_module(const struct pd_object *object)
{
	struct pd_str name = pd_str(object->path);

	return pd_str_skip(&name, "[module:") && name.len
		       ? (struct pd_str){ name.ptr, name.len - 1 }
		       : PD_STR("");
}

/* NULL for an object in brackets. */
static const char *path_of(const struct pd_object *object)
{
	return object->path[0] == '[' ? NULL : object->path;
}

static int rate_binary(const struct pd_elf *file, const void *id)
{
	return file->has_code && pd_elf_is(file, id) ? PD_RATING_BEST : 0;
}

static struct pd_elf *find_unproven(const struct pd_object *object, struct pd_error *err)
{
	const struct pd_search *search = object->search;
	const char *name = pd_str_basename(pd_str(object->path)).ptr;
	struct pd_places places = { 0 };
	struct pd_elf *file = NULL;
	struct pd_error cause;

	for (size_t i = 0; !object->trusted && i <= search->debug_dirs.count; i++) {
		const char *folder = i ? search->debug_dirs.items[i - 1] : search->symfs;

		if (folder) {
			pd_places_add(&places, "%s/%s", folder, object->path);
			pd_places_add(&places, "%s/%s", folder, name);
		}
	}
	if (object->trusted || (search->force && !search->symfs))
		pd_places_add(&places, "%s", object->path);
	pd_error_set(err, ENOKEY,
		     "%s was recorded with no build id, so nothing proves which file ran",
		     object->path);
	for (size_t i = 0; !file && i < places.paths.count; i++) {
		file = pd_elf_open(places.paths.items[i],
				   object->trusted || search->force ? err : &cause);
		if (file && !file->has_code) {
			pd_elf_close(file);
			file = NULL;
		}
	}
	pd_places_release(&places);
	return file;
}

static struct pd_elf *find_binary(const struct pd_object *object, struct pd_error *err)
{
	struct pd_wanted wanted = { path_of(object), object->build_id, .rate = rate_binary,
				    .context = &object->build_id,
				    .served_as = path_of(object) ? "executable" : NULL };
	struct pd_elf *file = strcmp(object->path, "[vdso]") ? NULL : pd_elf_vdso();

	if (file && pd_elf_is(file, &wanted.id))
		return file;
	pd_elf_close(file);
	return wanted.id.len || !wanted.path ? pd_find_file(object->search, &wanted, err)
					     : find_unproven(object, err);
}

struct pd_elf *pd_object_binary(struct pd_object *object)
{
	struct pd_error err;

	if (object->sought_binary)
		return object->binary;
	object->sought_binary = true;
	if (!object->binary || !pd_elf_intact(object->binary)) {
		pd_elf_close(object->binary);
		object->binary = find_binary(object, &err);
	}
	if (object->binary)
		pd_elf_pin(object->binary);
	else
		*(object->absence = pd_realloc(object->absence, 1, sizeof(err))) = err;
	return object->binary;
}

static int richness(const struct pd_elf *file)
{
	if (!file)
		return 0;
	return (file->has_dwarf ? RICH_WITH_DWARF : 0) | (file->has_symtab ? RICH_WITH_SYMBOLS : 0);
}

struct debug_search {
	struct pd_wanted wanted;
	GElf_Word checksum; /* from .gnu_debuglink, for a file without a build id */
};

static int rate_debug_file(const struct pd_elf *file, const void *context)
{
	const struct debug_search *debug = context;

	if (richness(file) <= debug->wanted.to_beat)
		return 0;
	if (file->build_id.len || !debug->wanted.link)
		return pd_elf_is(file, &debug->wanted.id) ? richness(file) : 0;
	return file->size <= MAX_CHECKSUMMED_BYTES &&
			       libdeflate_crc32(0, file->image, file->size) == debug->checksum
		       ? richness(file)
		       : 0;
}

/* The richest file for the object, if it is richer than the binary; else NULL. */
static struct pd_elf *find_debug_file(const struct pd_object *object)
{
	const struct pd_elf *binary = object->binary;
	struct debug_search debug = { .wanted = {
					      .path = path_of(object),
					      .id = binary && binary->build_id.len
							    ? binary->build_id
							    : object->build_id,
					      .linked_from = object->build_id.len || !binary
								     ? object->path
								     : binary->path,
					      .served_as = "debuginfo",
					      .rate = rate_debug_file,
					      .context = &debug,
					      .to_beat = richness(binary),
				      } };
	struct pd_error ignored;

	if (binary && debug.wanted.path)
		debug.wanted.link = dwelf_elf_gnu_debuglink(binary->elf, &debug.checksum);
	return debug.wanted.to_beat < PD_RATING_BEST
		       ? pd_find_file(object->search, &debug.wanted, &ignored)
		       : NULL;
}

struct pd_elf *pd_object_debug(struct pd_object *object)
{
	struct pd_elf *binary = pd_object_binary(object);

	if (object->sought_debug)
		return object->debug;
	object->sought_debug = true;
	object->debug = find_debug_file(object) ?: richness(binary) ? binary : NULL;
	if (object->debug)
		pd_elf_pin(object->debug);
	return object->debug;
}

struct pd_elf *pd_object_mini_debug(struct pd_object *object)
{
	size_t size;
	void *image;

	if (object->sought_mini_debug || !pd_object_binary(object))
		return object->mini_debug;
	object->sought_mini_debug = true;
	image = pd_unpack(pd_elf_section_bytes(object->binary, ".gnu_debugdata"), &size);
	if (image)
		object->mini_debug = pd_elf_from_memory(image, size, object->path);
	return object->mini_debug;
}

/* A debug file keeps the segments' addresses but not their offsets. Linkers put each segment at the
 * first offset after the one before that agrees with its address modulo the alignment. That gives
 * the code's offset as long as only read-only segments, which have no hidden tail, precede it. */
static bool address_in_lost_binary(const struct pd_elf *debug, uint64_t offset, uint64_t *address)
{
	uint64_t end_offset = 0, end_address = 0;

	for (size_t i = 0; i < debug->segments.count; i++) {
		const GElf_Phdr *segment = &debug->segments.items[i];
		uint64_t start;

		if (segment->p_flags & PF_W || !segment->p_align ||
		    (i && (segment->p_vaddr - end_address) / 2 >= segment->p_align))
			return false;
		start = end_offset + (segment->p_vaddr - end_offset) % segment->p_align;
		if (segment->p_flags & PF_X) {
			*address = offset - start + segment->p_vaddr;
			return offset - start < segment->p_memsz;
		}
		end_offset = start + segment->p_memsz;
		end_address = segment->p_vaddr + segment->p_memsz;
	}
	return false;
}

bool pd_object_address(struct pd_object *object, uint64_t offset, uint64_t *address)
{
	if (pd_object_binary(object))
		return pd_elf_intact(object->binary) &&
		       (!object->debug || pd_elf_intact(object->debug)) &&
		       pd_elf_address(object->binary, offset, address);
	return pd_object_debug(object) && pd_elf_intact(object->debug) &&
	       address_in_lost_binary(object->debug, offset, address);
}
