#include "elf/object.h"

#include <errno.h>
#include <libdeflate.h>

#include "base/buf.h"
#include "elf/debuginfod.h"
#include "elf/places.h"
#include "elf/set.h"
#include "elf/unpack.h"

enum {
	RICH_WITH_SYMBOLS = 1,
	RICH_WITH_DWARF = 2,
	RICHEST = RICH_WITH_SYMBOLS | RICH_WITH_DWARF
};

#define MAX_CHECKSUMMED_BYTES (4ULL << 30)

struct pd_objects *pd_objects_new(const struct pd_search *search)
{
	struct pd_objects *objects = pd_alloc(1, sizeof(*objects));

	objects->search = search;
	return objects;
}

void pd_objects_free(struct pd_objects *objects)
{
	if (!objects)
		return;
	for (size_t i = 0; i < objects->all.count; i++) {
		struct pd_object *object = objects->all.items[i];

		if (object->debug != object->binary)
			pd_elf_close(object->debug);
		pd_elf_close(object->binary);
		pd_elf_close(object->mini_debug);
		free(object);
	}
	free(objects->all.items);
	free(objects->held.items);
	pd_strings_release(&objects->keys);
	pd_map_release(&objects->by_file, NULL);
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
	pd_vec_push(&objects->all, object);
	return object;
}

static bool has_path(const struct pd_object *object)
{
	return object->path[0] != '[';
}

/* Takes over a file that was just opened, or failed to open, where the object should be. */
static struct pd_elf *accept_binary(struct pd_object *object, struct pd_elf *file)
{
	if (!file) {
		if (errno == EACCES || errno == EPERM)
			object->fault = PD_OBJECT_UNREADABLE;
		else if (errno == EINVAL || errno == ENOEXEC)
			object->fault = PD_OBJECT_NOT_ELF;
		return NULL;
	}
	if (object->build_id.len && !pd_elf_is(file, &object->build_id)) {
		object->fault = PD_OBJECT_DIFFERS;
		object->other_id = file->build_id;
	} else if (file->has_code) {
		return file;
	}
	pd_elf_close(file);
	return NULL;
}

static struct pd_elf *binary_at_path(struct pd_object *object)
{
	struct pd_elf *file;
	char *path;

	if (!strcmp(object->path, "[vdso]") && object->build_id.len && (file = pd_elf_vdso()))
		return accept_binary(object, file);
	if (!has_path(object))
		return NULL;
	if (object->search->symfs) {
		path = pd_format("%s/%s", object->search->symfs, object->path);
		file = accept_binary(object, pd_elf_open(path));
		free(path);
		/* Without an id, nothing could tell this machine's file from the right one. */
		if (file || !object->build_id.len)
			return file;
	}
	return accept_binary(object, pd_elf_open(object->path));
}

static struct pd_elf *binary_elsewhere(const struct pd_object *object)
{
	struct pd_places places = { 0 };
	struct pd_elf *file = NULL;

	pd_places_by_id(&places, object->search, &object->build_id);
	if (has_path(object))
		pd_places_by_path(&places, object->search, object->path);
	for (size_t i = 0; !file && i < places.paths.count; i++) {
		file = pd_elf_open(places.paths.items[i]);
		if (file && !(file->has_code && pd_elf_is(file, &object->build_id))) {
			pd_elf_close(file);
			file = NULL;
		}
	}
	pd_places_release(&places);
	if (!file && has_path(object))
		file = pd_debuginfod_fetch(object->search, &object->build_id, true);
	return file;
}

struct pd_elf *pd_object_binary(struct pd_object *object)
{
	if (object->sought_binary)
		return object->binary;
	object->sought_binary = true;
	object->fault = PD_OBJECT_MISSING;
	if (object->binary && !pd_elf_intact(object->binary)) {
		pd_elf_close(object->binary);
		object->binary = NULL;
	}
	if (!object->binary)
		object->binary = binary_at_path(object);
	if (!object->binary && object->build_id.len)
		object->binary = binary_elsewhere(object);
	if (object->binary) {
		object->fault = PD_OBJECT_FOUND;
		pd_elf_pin(object->binary);
	}
	return object->binary;
}

struct debug_link {
	const char *name; /* NULL if there is none */
	uint32_t checksum;
};

static struct debug_link read_debug_link(const struct pd_elf *binary)
{
	struct pd_str bytes = pd_elf_section_bytes(binary, ".gnu_debuglink");
	struct debug_link link = { bytes.ptr, 0 };

	if (bytes.len < 8 || !memchr(bytes.ptr, '\0', bytes.len - sizeof(link.checksum)))
		return (struct debug_link){ 0 };
	memcpy(&link.checksum, bytes.ptr + bytes.len - sizeof(link.checksum),
	       sizeof(link.checksum));
	link.checksum = binary->header.e_ident[EI_DATA] == ELFDATA2LSB ? le32toh(link.checksum)
								       : be32toh(link.checksum);
	return link;
}

static int richness(const struct pd_elf *file)
{
	if (!file)
		return 0;
	return (file->has_dwarf ? RICH_WITH_DWARF : 0) | (file->has_symtab ? RICH_WITH_SYMBOLS : 0);
}

static bool belongs(const struct pd_elf *file, const struct pd_build_id *id, struct debug_link link)
{
	if (file->build_id.len || !link.name)
		return pd_elf_is(file, id);
	return file->size <= MAX_CHECKSUMMED_BYTES &&
	       libdeflate_crc32(0, file->image, file->size) == link.checksum;
}

static const struct pd_build_id *best_id(const struct pd_object *object)
{
	return object->binary && object->binary->build_id.len ? &object->binary->build_id
							      : &object->build_id;
}

static void add_linked_places(struct pd_places *places, const struct pd_object *object,
			      const struct pd_search *search, const char *link)
{
	if (search->symfs) {
		char *path = pd_format("%s/%s", search->symfs, object->path);

		pd_places_by_link(places, search, path, link);
		free(path);
	}
	pd_places_by_link(places, search, object->path, link);
}

struct pd_elf *pd_find_debug_file(const struct pd_object *object, const struct pd_search *search)
{
	struct debug_link link = { 0 };
	struct pd_places places = { 0 };
	int to_beat = richness(object->binary);
	struct pd_elf *best = NULL;

	if (object->binary)
		link = read_debug_link(object->binary);
	pd_places_by_id(&places, search, best_id(object));
	if (link.name && has_path(object))
		add_linked_places(&places, object, search, link.name);
	if (best_id(object)->len && has_path(object)) {
		pd_places_by_path(&places, search, object->path);
		if (search->symfs)
			pd_places_add(&places, "%s", object->path);
	}
	for (size_t i = 0; to_beat < RICHEST && i < places.paths.count; i++) {
		struct pd_elf *file = pd_elf_open(places.paths.items[i]);

		if (richness(file) > to_beat && belongs(file, best_id(object), link)) {
			pd_elf_close(best);
			best = file;
			to_beat = richness(file);
		} else {
			pd_elf_close(file);
		}
	}
	pd_places_release(&places);
	return best;
}

static void keep_if_richer(struct pd_object *object, struct pd_elf *file)
{
	if (richness(file) <= richness(object->debug)) {
		pd_elf_close(file);
		return;
	}
	if (object->debug != object->binary)
		pd_elf_close(object->debug);
	object->debug = file;
}

struct pd_elf *pd_object_debug(struct pd_object *object)
{
	if (object->sought_debug)
		return object->debug;
	object->sought_debug = true;
	if (richness(pd_object_binary(object)))
		object->debug = object->binary;
	if (richness(object->debug) < RICHEST)
		keep_if_richer(object, pd_find_debug_file(object, object->search));
	if (richness(object->debug) < RICH_WITH_DWARF)
		keep_if_richer(object, pd_debuginfod_fetch(object->search, best_id(object), false));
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
