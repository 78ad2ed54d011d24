#include "cmd/annotate/binary.h"

#include "cli/output.h"
#include "text/escape.h"

static struct pd_object *object_of_hit(struct binaries *binaries, const struct hits *hits,
				       const struct pd_entry *hit, uint64_t *offset)
{
	struct pd_build_id id = { 0 };
	struct pd_buf path = { 0 };
	struct pd_object *object;
	struct pd_raw_frame raw;

	if (!binaries->objects)
		binaries->objects = pd_objects_new(&binaries->search);
	pd_raw_frame_parse(pd_site_of(&hits->sites, hit).ip, &raw);
	pd_build_id_parse(raw.build_id, &id);
	pd_unescape(&path, raw.object.len ? raw.object : PD_STR("[unknown]"));
	object = pd_objects_get(binaries->objects, pd_buf_str(&path), &id);
	pd_buf_release(&path);
	*offset = raw.offset;
	return object;
}

static int open_kernel(struct binaries *binaries, struct binary *binary, const char *base)
{
	const struct pd_build_id recorded = binary->object->build_id;
	struct pd_elf *file;

	if (binaries->vmlinux) {
		binary->object =
			pd_objects_get(binaries->objects, pd_str(binaries->vmlinux), &recorded);
		binary->object->trusted = true;
	}
	file = pd_object_binary(binary->object);
	if (!file && !binaries->vmlinux)
		return pd_fail(&binary->fault,
			       "the kernel's code is not here; give its image with --vmlinux");
	if (file && strcmp(base, "none") &&
	    !pd_elf_symbol(file, pd_str(base), &binary->kernel_base))
		return pd_fail(&binary->fault, "%s has no symbol %s; give an unstripped vmlinux",
			       file->path, base);
	return 0;
}

static void open_binary(struct binaries *binaries, struct binary *binary, const char *kernel_base)
{
	struct pd_str path = pd_str(binary->object->path);
	struct pd_known_code known;

	binary->is_kernel = pd_str_is(path, "[kernel]");
	binary->language = pd_known_code_parse(path, &known) ? known.language : PD_ANY_JIT;
	if (binary->language) {
		pd_error_set(&binary->fault, 0, "its code is in no file; --source lists its lines");
		return;
	}
	if (pd_str_starts(path, "[") && !binary->is_kernel && !pd_str_is(path, "[vdso]")) {
		pd_error_set(
			&binary->fault, 0,
			"code in %s is in no program or library; pd-top --by ip ranks its addresses",
			path.ptr);
		return;
	}
	if (binary->is_kernel && open_kernel(binaries, binary, kernel_base) < 0)
		return;
	binary->code = pd_object_binary(binary->object);
	if (!binary->code) {
		pd_error_set(
			&binary->fault, 0,
			"%s; give the folder that holds the recorded file with --debug-dir or --symfs",
			binary->object->absence->text);
		return;
	}
	pd_symbols_of_object(&binary->symbols, binary->object);
}

struct binary *binary_of_hit(struct binaries *binaries, const struct hits *hits,
			     const struct pd_entry *hit)
{
	uint64_t offset;
	struct pd_object *object = object_of_hit(binaries, hits, hit, &offset);
	struct binary **binary = pd_vec_at(&binaries->by_object, object->index);

	if (!*binary) {
		*binary = pd_alloc(1, sizeof(**binary));
		(*binary)->object = object;
		open_binary(binaries, *binary, pd_site_of(&hits->sites, hit).kernel_base.ptr);
	}
	return *binary;
}

bool binary_address(struct binaries *binaries, const struct binary *binary, const struct hits *hits,
		    const struct pd_entry *hit, uint64_t *address)
{
	uint64_t offset;
	const struct pd_object *object = object_of_hit(binaries, hits, hit, &offset);

	if (!binary->code || *pd_vec_at(&binaries->by_object, object->index) != binary)
		return false;
	if (!binary->is_kernel)
		return pd_elf_address(binary->code, offset, address);
	*address = binary->kernel_base + offset;
	return pd_elf_offset(binary->code, *address, &offset);
}

int binary_line(struct binary *binary, uint64_t address, struct pd_buf *path)
{
	if (!binary->sought_lines) {
		struct pd_elf *debug = pd_object_debug(binary->object);

		binary->sought_lines = true;
		if (debug && debug->has_dwarf)
			binary->dwarf = pd_dwarf_open(debug, PD_DWARF_UNITS | PD_DWARF_LINES,
						      binary->object->search);
		if (binary->dwarf)
			pd_units_index(&binary->units, binary->dwarf);
	}
	return binary->dwarf ? pd_units_line(&binary->units, address, path) : 0;
}

void binaries_release(struct binaries *binaries)
{
	for (size_t i = 0; i < binaries->by_object.count; i++) {
		struct binary *binary = binaries->by_object.items[i];

		if (!binary)
			continue;
		pd_units_release(&binary->units);
		pd_dwarf_close(binary->dwarf);
		pd_symbols_release(&binary->symbols);
		free(binary);
	}
	free(binaries->by_object.items);
	pd_objects_free(binaries->objects);
}
