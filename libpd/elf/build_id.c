#include "elf/build_id.h"

#include <elf.h>

#include "base/file.h"
#include "base/load.h"

struct pd_build_id pd_build_id_from(const void *bytes, size_t len)
{
	struct pd_build_id id = { .len = PD_MIN(len, (size_t)PD_BUILD_ID_SIZE) };

	if (id.len)
		memcpy(id.bytes, bytes, id.len);
	return id;
}

bool pd_build_id_parse(struct pd_str hex, struct pd_build_id *id)
{
	*id = (struct pd_build_id){ 0 };
	if (hex.len % 2)
		return false;
	for (size_t at = 0; at < hex.len; at += 2) {
		uint64_t byte;

		if (!pd_str_to_hex((struct pd_str){ hex.ptr + at, 2 }, &byte))
			return false;
		if (id->len < PD_BUILD_ID_SIZE)
			id->bytes[id->len++] = byte;
	}
	return true;
}

struct pd_build_id_text pd_build_id_hex(const struct pd_build_id *id)
{
	static const char digits[] = "0123456789abcdef";
	struct pd_build_id_text hex = { 0 };

	for (size_t i = 0; i < id->len; i++) {
		hex.text[2 * i] = digits[id->bytes[i] >> 4];
		hex.text[2 * i + 1] = digits[id->bytes[i] & 15];
	}
	return hex;
}

bool pd_build_id_equal(const struct pd_build_id *a, const struct pd_build_id *b)
{
	return a->len && b->len && !memcmp(a->bytes, b->bytes, PD_BUILD_ID_SIZE);
}

struct pd_str pd_note_find(struct pd_notes notes, const char *owner, uint32_t type)
{
	size_t padding = notes.alignment == 8 ? 7 : 3, owner_size = strlen(owner) + 1;

	for (size_t at = 0; at + sizeof(Elf32_Nhdr) <= notes.bytes.len;) {
		const char *head = notes.bytes.ptr + at;
		Elf32_Nhdr note = { pd_load_u32(head, notes.swapped),
				    pd_load_u32(head + 4, notes.swapped),
				    pd_load_u32(head + 8, notes.swapped) };
		size_t name, body;

		name = at + sizeof(note);
		body = (name + note.n_namesz + padding) & ~padding;
		if (body + note.n_descsz > notes.bytes.len)
			break;
		if (note.n_type == type && note.n_namesz >= owner_size &&
		    !memcmp(notes.bytes.ptr + name, owner, owner_size))
			return (struct pd_str){ notes.bytes.ptr + body, note.n_descsz };
		at = (body + note.n_descsz + padding) & ~padding;
	}
	return (struct pd_str){ 0 };
}

struct pd_build_id pd_build_id_of_notes(const char *path)
{
	struct pd_buf contents = { 0 };
	struct pd_str note = { 0 };
	struct pd_build_id id;

	if (!pd_read_file(path, PD_MAX_NOTES_BYTES, &contents))
		note = pd_note_find((struct pd_notes){ .bytes = pd_buf_str(&contents) }, "GNU",
				    NT_GNU_BUILD_ID);
	id = pd_build_id_from(note.ptr, note.len);
	pd_buf_release(&contents);
	return id;
}

struct pd_build_id pd_build_id_of_running(struct pd_str module)
{
	char *path = pd_format("/sys/module/%.*s/notes/.note.gnu.build-id", PD_STR_ARG(module));
	struct pd_build_id id = pd_build_id_of_notes(module.len ? path : "/sys/kernel/notes");

	free(path);
	return id;
}
