#include "resolve/image.h"

#include "text/escape.h"

enum {
	MAX_KNOWN_BYTES =
		8000 /* so that a name and a file fit one record, however they are escaped */
};

/* Frames are split from the right, so with no id after it an @ in a name could pass for one. */
static void add_name(struct pd_buf *out, struct pd_str name, bool has_id)
{
	const char *at = has_id ? NULL : memrchr(name.ptr, '@', name.len);

	if (at && !memchr(at, '/', name.ptr + name.len - at)) {
		pd_escape_name(out, pd_str_between(name.ptr, at));
		pd_buf_add_text(out, "\\x40");
		name = pd_str_between(at + 1, name.ptr + name.len);
	}
	pd_escape_name(out, name);
}

struct pd_image *pd_images_get(struct pd_images *images, enum pd_image_kind kind,
			       struct pd_str name, const struct pd_build_id *id)
{
	struct pd_buf *key = &images->key;
	bool has_id = id && id->len;
	struct pd_image **slot;
	size_t name_len;
	uint32_t index;

	key->len = 0;
	add_name(key, name, has_id);
	name_len = key->len;
	if (has_id) {
		pd_buf_add_char(key, '@');
		pd_buf_add_text(key, pd_build_id_hex(id).text);
	}
	pd_buf_add_char(key, (char)kind);
	index = pd_strings_add(&images->keys, pd_buf_str(key));
	slot = pd_vec_at(&images->all, index);
	if (!*slot) {
		const char *text = images->keys.keys.items[index].ptr;

		*slot = pd_arena_alloc(&images->arena, sizeof(**slot));
		**slot = (struct pd_image){
			kind, { text, key->len - 1 }, { text, name_len }, NULL, index
		};
	}
	return *slot;
}

struct pd_image *pd_images_get_known(struct pd_images *images, const struct pd_known_code *code)
{
	struct pd_known_code bounded = *code;
	struct pd_image **image;

	bounded.name.len = PD_MIN(code->name.len, MAX_KNOWN_BYTES);
	bounded.file.len = PD_MIN(code->file.len, MAX_KNOWN_BYTES);
	images->known.len = 0;
	pd_known_code_add(&images->known, &bounded);
	/* Every frame of every sample comes here, and escaping it would take most of the time. */
	image = pd_vec_at(&images->by_code,
			  pd_digests_add(&images->codes, pd_buf_str(&images->known), 0));
	if (!*image)
		*image = pd_images_get(images, PD_IMAGE_KNOWN, pd_buf_str(&images->known), NULL);
	return *image;
}

void pd_images_list_id(struct pd_images *images, struct pd_str path, const struct pd_build_id *id)
{
	*pd_vec_at(&images->id_by_path, pd_strings_add(&images->paths, path)) = *id;
}

struct pd_build_id pd_images_listed_id(const struct pd_images *images, struct pd_str path)
{
	uint32_t index = pd_strings_find(&images->paths, path);

	return index == PD_NO_ID ? (struct pd_build_id){ 0 } : images->id_by_path.items[index];
}

void pd_images_release(struct pd_images *images)
{
	pd_strings_release(&images->keys);
	pd_strings_release(&images->paths);
	pd_digests_release(&images->codes);
	free(images->by_code.items);
	free(images->all.items);
	free(images->id_by_path.items);
	pd_arena_release(&images->arena);
	pd_buf_release(&images->key);
	pd_buf_release(&images->known);
}
