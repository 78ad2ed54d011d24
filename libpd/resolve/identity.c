#include "resolve/identity.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "perfdata/features.h"
#include "resolve/kernel.h"

enum {
	MAX_MODULES_BYTES = 4 << 20,
	PAGE_BYTES = 4096
};

static struct pd_build_id running_kernel(void)
{
	return pd_build_id_of_notes("/sys/kernel/notes");
}

static void fill_in(struct pd_identity *identity, struct pd_str path, const struct pd_build_id *id)
{
	if (id->len && pd_strings_find(&identity->listed, path) == PD_NO_ID)
		pd_resolver_add_build_id(identity->resolver, path, id);
}

static void decide(struct pd_identity *identity, bool is_running)
{
	const struct pd_elf *vdso;
	struct pd_build_id id;

	if (identity->kernel != KERNEL_UNDECIDED)
		return;
	identity->kernel = is_running ? KERNEL_RUNNING : KERNEL_OTHER;
	if (!is_running)
		return;
	id = running_kernel();
	fill_in(identity, PD_STR(PD_KERNEL_PATH), &id);
	vdso = pd_object_binary(pd_objects_get(identity->objects, PD_STR("[vdso]"), NULL));
	if (vdso)
		fill_in(identity, PD_STR("[vdso]"), &vdso->build_id);
}

static void decide_by_id(struct pd_identity *identity, const struct pd_build_id *id)
{
	struct pd_build_id running = running_kernel();

	decide(identity, pd_build_id_equal(id, &running));
}

static void decide_by_names(struct pd_identity *identity)
{
	char *host = pd_feature_text(identity->recording, PD_FEATURE_HOSTNAME);
	char *release = pd_feature_text(identity->recording, PD_FEATURE_OSRELEASE);
	char *arch = pd_feature_text(identity->recording, PD_FEATURE_ARCH);
	struct utsname here;

	if (host && release && arch && uname(&here) == 0)
		decide(identity, !strcmp(host, here.nodename) && !strcmp(release, here.release) &&
					 !strcmp(arch, here.machine));
	free(host);
	free(release);
	free(arch);
}

struct kernel_bounds {
	uint64_t start, code_end, data_end; /* 0 if hidden */
};

/* Read once, as it takes longer than most recordings do. */
static const struct kernel_bounds *running_bounds(void)
{
	static struct kernel_bounds bounds;
	static bool sought;
	FILE *symbols = sought ? NULL : fopen("/proc/kallsyms", "re");
	char line[1024];

	sought = true;
	if (!symbols)
		return &bounds;
	while (fgets(line, sizeof(line), symbols)) {
		if (strstr(line, " _text\n"))
			bounds.start = strtoull(line, NULL, 16);
		else if (strstr(line, " _etext\n"))
			bounds.code_end = strtoull(line, NULL, 16);
		else if (strstr(line, " _edata\n"))
			bounds.data_end = strtoull(line, NULL, 16);
	}
	fclose(symbols);
	return &bounds;
}

/* A file that lost its features still has the bounds of the kernel (newer versions of perf
 * include its data). Unless the end is rounded, they are as good as a name. */
static void decide_by_bounds(struct pd_identity *identity, const struct pd_perf_mmap *mmap)
{
	uint64_t end = mmap->start + mmap->length;
	const struct kernel_bounds *running =
		end % PAGE_BYTES && mmap->start ? running_bounds() : NULL;

	decide(identity, running && mmap->start == running->start &&
				 (end == running->code_end || end == running->data_end));
}

static void add_listed(struct pd_identity *identity, const struct pd_listed_file *file)
{
	static const struct pd_build_id zeroes = { .len = PD_BUILD_ID_SIZE };

	if (file->in_guest || !file->id.len || pd_build_id_equal(&file->id, &zeroes))
		return;
	pd_strings_add(&identity->listed, file->path);
	pd_resolver_add_build_id(identity->resolver, file->path, &file->id);
	if (pd_str_is(file->path, PD_KERNEL_PATH) && identity->kernel == KERNEL_UNDECIDED)
		decide_by_id(identity, &file->id);
}

void pd_identity_begin(struct pd_identity *identity)
{
	struct pd_cursor table = pd_feature_cursor(identity->recording, PD_FEATURE_BUILD_ID);
	struct pd_listed_file file;

	while (pd_take_listed_file(&table, &file))
		add_listed(identity, &file);
	if (table.overrun)
		pd_recording_note_damage(identity->recording, PD_FEATURE_BUILD_ID);
	decide_by_names(identity);
}

void pd_identity_add_record(struct pd_identity *identity, const struct pd_perf_record *build_id)
{
	struct pd_cursor entry =
		pd_cursor((struct pd_str){ build_id->bytes, build_id->size }, build_id->swapped);
	struct pd_listed_file file;

	if (pd_take_listed_file(&entry, &file))
		add_listed(identity, &file);
}

/* One that was loaded again since, perhaps rebuilt, is unlikely to be where it was. */
static bool is_still_loaded(struct pd_identity *identity, const char *name, uint64_t start)
{
	struct pd_str rest, line;
	char address[32];

	if (!identity->modules.ptr)
		pd_read_file("/proc/modules", MAX_MODULES_BYTES, &identity->modules);
	snprintf(address, sizeof(address), " 0x%016" PRIx64, start);
	for (rest = pd_buf_str(&identity->modules); pd_str_split(&rest, '\n', &line);)
		if (pd_str_skip(&line, name) && pd_str_starts(line, " "))
			return memmem(line.ptr, line.len, address, strlen(address));
	return false;
}

static void fill_in_module(struct pd_identity *identity, const char *name,
			   const struct pd_perf_mmap *mmap)
{
	struct pd_build_id id;
	char *notes;

	if (identity->kernel != KERNEL_RUNNING || !is_still_loaded(identity, name, mmap->start))
		return;
	notes = pd_format("/sys/module/%s/notes/.note.gnu.build-id", name);
	id = pd_build_id_of_notes(notes);
	fill_in(identity, mmap->path, &id);
	free(notes);
}

void pd_identity_preview(struct pd_identity *identity, const struct pd_perf_record *mapping)
{
	struct pd_buf module = { 0 };
	struct pd_perf_mmap mmap;
	struct pd_build_id id;

	if (!pd_perf_parse_mmap(mapping, &mmap))
		return;
	id = pd_build_id_from(mmap.build_id.ptr, mmap.build_id.len);
	if (pd_add_module_name(&module, mmap.path)) {
		if (!id.len)
			fill_in_module(identity, pd_buf_cstr(&module), &mmap);
	} else if (identity->kernel == KERNEL_UNDECIDED &&
		   pd_str_starts(mmap.path, PD_KERNEL_PATH)) {
		if (id.len)
			decide_by_id(identity, &id);
		else
			decide_by_bounds(identity, &mmap);
	}
	pd_buf_release(&module);
}

void pd_identity_release(struct pd_identity *identity)
{
	pd_strings_release(&identity->listed);
	pd_buf_release(&identity->modules);
}
