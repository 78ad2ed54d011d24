#include "resolve/identity.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "elf/live.h"
#include "perfdata/features.h"
#include "perfdata/reader.h"
#include "procfs/kallsyms.h"
#include "resolve/kernel.h"
#include "text/escape.h"

enum {
	MAX_MODULES_BYTES = 4 << 20,
	PAGE_BYTES = 4096,
	RELEASED_BYTES = 8 << 20,
	/* A kernel's mapping that is longer ends at a module or at the top of memory. */
	MAX_KERNEL_BYTES = 256 << 20,
	MAX_SECONDS_TO_FINISH = 10 /* from perf's last sample until it has read the build ids */
};

#define ANY_INODE "- - " /* in the key of the kernel, a module or the vDSO */

/* What a recording says of one path. */
struct pd_listing {
	struct pd_build_id id;
	bool ids_differ;
	struct pd_perf_mmap last; /* its latest mapping, once that has been sought */
	uint64_t last_time;
};

/* The file of some mappings. */
struct pd_mapped_file {
	/* What is at its path now. */
	bool exists, has_inode, read;
	struct stat status;
	struct pd_build_id id;

	/* The id that was given where it differs from the listed one, and the first time for which.
	 */
	struct pd_build_id proved;
	uint64_t since;
	bool proved_elsewhere;
};

static struct pd_mapped_file *file_with_key(struct pd_identity *identity, struct pd_str key)
{
	return pd_vec_at(&identity->files, pd_strings_add(&identity->file_keys, key));
}

static void fill_in(struct pd_identity *identity, struct pd_str path, const struct pd_build_id *id)
{
	char *key = pd_format(ANY_INODE "%.*s", PD_STR_ARG(path));

	if (id->len && pd_strings_find(&identity->listed, path) == PD_NO_ID) {
		pd_resolver_add_build_id(identity->resolver, path, id);
		file_with_key(identity, pd_str(key))->proved = *id;
	}
	free(key);
}

static struct pd_build_id own_vdso(void)
{
	struct pd_elf *vdso = pd_elf_vdso();
	struct pd_build_id id = vdso ? vdso->build_id : (struct pd_build_id){ 0 };

	pd_elf_close(vdso);
	return id;
}

static void decide(struct pd_identity *identity, bool is_running)
{
	struct pd_build_id id;

	if (identity->kernel != KERNEL_UNDECIDED)
		return;
	identity->kernel = is_running ? KERNEL_RUNNING : KERNEL_OTHER;
	if (!is_running)
		return;
	id = pd_build_id_of_running(PD_STR(""));
	fill_in(identity, PD_STR(PD_KERNEL_PATH), &id);
	id = own_vdso();
	fill_in(identity, PD_STR("[vdso]"), &id);
}

static void decide_by_id(struct pd_identity *identity, const struct pd_build_id *id)
{
	struct pd_build_id running = pd_build_id_of_running(PD_STR(""));

	decide(identity, pd_build_id_equal(id, &running));
}

static void compare_names(struct pd_identity *identity)
{
	char *host = pd_feature_text(identity->recording, PD_FEATURE_HOSTNAME);
	char *release = pd_feature_text(identity->recording, PD_FEATURE_OSRELEASE);
	char *arch = pd_feature_text(identity->recording, PD_FEATURE_ARCH);
	struct utsname here = { 0 };

	uname(&here);
	identity->has_names = host && release && arch;
	identity->is_foreign =
		(host && strcmp(host, here.nodename)) || (arch && strcmp(arch, here.machine));
	identity->may_be_this_boot = !identity->is_foreign &&
				     !(release && strcmp(release, here.release)) &&
				     identity->clock.written > identity->clock.booted;
	free(host);
	free(release);
	free(arch);
}

/* perf ends the kernel's mapping at _etext or, in newer versions, at _edata. */
static bool has_running_bounds(const struct pd_perf_mmap *mmap)
{
	bool starts = false, ends = mmap->length > MAX_KERNEL_BYTES;
	struct pd_str base = mmap->path;
	struct pd_kallsyms list;
	struct pd_kallsym symbol;
	struct pd_error ignored;

	pd_str_skip(&base, PD_KERNEL_PATH);
	if (pd_kallsyms_open(&list, PD_KALLSYMS, &ignored) < 0)
		return false;
	while (!(starts && ends) && pd_kallsyms_next(&list, &symbol, &ignored) > 0) {
		if (pd_str_equal(symbol.name, base) && !(starts = symbol.address == mmap->offset))
			break;
		ends |= symbol.address == mmap->start + mmap->length &&
			(pd_str_is(symbol.name, "_etext") || pd_str_is(symbol.name, "_edata"));
	}
	pd_kallsyms_close(&list);
	return starts && ends;
}

/* In a file that lost its features, bounds are as good as names unless the end is rounded. */
static void decide_by_bounds(struct pd_identity *identity, const struct pd_perf_mmap *mmap)
{
	bool is_exact =
		mmap->length <= MAX_KERNEL_BYTES && (mmap->start + mmap->length) % PAGE_BYTES;

	if (mmap->offset) /* else the addresses were hidden */
		decide(identity, identity->may_be_this_boot && (identity->has_names || is_exact) &&
					 has_running_bounds(mmap));
}

static void add_listed(struct pd_identity *identity, const struct pd_listed_file *file)
{
	static const struct pd_build_id zeroes = { .len = PD_BUILD_ID_SIZE };
	struct pd_listing *listing;

	if (file->in_guest || !file->id.len || pd_build_id_equal(&file->id, &zeroes))
		return;
	listing = pd_vec_at(&identity->listings, pd_strings_add(&identity->listed, file->path));
	listing->ids_differ |= listing->id.len && !pd_build_id_equal(&listing->id, &file->id);
	listing->id = file->id;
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
	identity->clock = pd_wall_clock_of(identity->recording);
	compare_names(identity);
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

	if (identity->kernel != KERNEL_RUNNING || !is_still_loaded(identity, name, mmap->start))
		return;
	id = pd_build_id_of_running(pd_str(name));
	fill_in(identity, mmap->path, &id);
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

static struct pd_mapped_file *look_at(struct pd_identity *identity, const struct pd_perf_mmap *mmap,
				      const char *path)
{
	char *key = pd_format("%" PRIx64 " %" PRIx64 " %s", mmap->inode, mmap->generation, path);
	size_t known = identity->files.count;
	struct pd_mapped_file *file = file_with_key(identity, pd_str(key));

	free(key);
	if (identity->files.count > known && !identity->is_foreign) {
		file->has_inode = pd_mapping_has_inode(mmap, path, &file->status);
		file->exists = S_ISREG(file->status.st_mode);
	}
	return file;
}

static const struct pd_build_id *id_of(struct pd_mapped_file *file, const char *path)
{
	struct pd_error ignored;
	struct pd_elf *elf = file->read ? NULL : pd_elf_open(path, &ignored);

	if (elf && pd_is_same_version(&elf->status, &file->status))
		file->id = pd_elf_id(elf);
	file->read = true;
	pd_elf_close(elf);
	return &file->id;
}

/* Whether the file came to its path between a mapping and the end of the recording. perf links the
 * files that it lists into its cache, which changes their ctime. */
static bool came_later(struct pd_wall_clock *clock, const struct pd_mapped_file *file,
		       uint64_t time)
{
	uint64_t changed =
		pd_nanoseconds(file->has_inode ? file->status.st_mtim : file->status.st_ctim);

	if (changed > clock->written || !clock->last)
		return false;
	if (file->has_inode)
		return changed > pd_wall_clock_bound(clock, time);
	return pd_wall_clock_is_after(clock, changed, time) &&
	       !pd_wall_clock_is_after(clock, changed - MAX_SECONDS_TO_FINISH * PD_SECOND,
				       clock->last);
}

static bool is_unchanged(struct pd_identity *identity, const struct pd_mapped_file *file,
			 const struct pd_perf_mmap *mmap, uint64_t time)
{
	return file->has_inode && (mmap->inode || identity->has_names) &&
	       !pd_wall_clock_is_after(&identity->clock, pd_nanoseconds(file->status.st_ctim),
				       time);
}

static void ignore(const char *format, ...)
{
	(void)format;
}

/* This reads the recording once more, so it is done only for a file that has been replaced. */
static void find_last_mappings(struct pd_identity *identity)
{
	struct pd_perfdata *reader = pd_alloc(1, sizeof(*reader));
	struct pd_perf_record record;
	struct pd_perf_mmap mmap;
	struct pd_error ignored;
	size_t unreleased = 0;
	bool opened;

	reader->recording.warn = ignore;
	opened = pd_perfdata_open_bytes(reader, identity->source->bytes, "", &ignored) == 0;
	while (opened && pd_perfdata_next(reader, &record, &ignored) > 0) {
		const struct pd_perf_event *event =
			record.type == PERF_RECORD_MMAP2
				? pd_perf_record_event(&reader->recording.events, &record)
				: NULL;
		uint32_t index = event && pd_perf_parse_mmap(&record, &mmap)
					 ? pd_strings_find(&identity->listed, mmap.path)
					 : PD_NO_ID;
		struct pd_listing *listing =
			index == PD_NO_ID ? NULL : &identity->listings.items[index];

		if (record.type == PD_RECORD_FINISHED_ROUND)
			pd_perfdata_end_round(reader);
		if ((unreleased += record.size) > RELEASED_BYTES) {
			pd_data_file_forget_all(identity->source);
			unreleased = 0;
		}
		if (listing && pd_perf_record_time(event, &record) >= listing->last_time) {
			listing->last = mmap;
			listing->last_time = pd_perf_record_time(event, &record);
		}
	}
	pd_perfdata_close(reader);
	free(reader);
	identity->source = NULL;
}

/* Two containers may have different files at a path. Or another file took this one's place while
 * recording, and perf read the id of that. */
static bool is_ambiguous(struct pd_identity *identity, const struct pd_mapped_file *file,
			 const struct pd_perf_mmap *mmap)
{
	uint32_t index = pd_strings_find(&identity->listed, mmap->path);
	const struct pd_listing *listing =
		index == PD_NO_ID ? NULL : &identity->listings.items[index];

	if (!listing || listing->ids_differ)
		return listing;
	if (identity->is_foreign || file->has_inode)
		return false;
	if (identity->source)
		find_last_mappings(identity);
	return listing->last.inode && listing->last.device == mmap->device &&
	       (listing->last.inode != mmap->inode ||
		(mmap->generation && listing->last.generation != mmap->generation));
}

void pd_identity_of_file(struct pd_identity *identity, const struct pd_perf_mmap *mmap,
			 uint64_t time, struct pd_build_id *id)
{
	struct pd_mapped_file *file;
	bool refused = false;
	char *path;

	if (pd_str_is(mmap->path, "[vdso]") && !id->len && identity->kernel == KERNEL_UNDECIDED &&
	    identity->has_names && identity->may_be_this_boot) {
		*id = own_vdso();
		fill_in(identity, mmap->path, id);
	}
	if (!pd_str_starts(mmap->path, "/"))
		return;
	path = pd_strndup(mmap->path.ptr, mmap->path.len);
	file = look_at(identity, mmap, path);
	if (is_ambiguous(identity, file, mmap)) {
		*id = (struct pd_build_id){ 0 };
		refused = true;
	}
	if (file->proved_elsewhere) {
		refused = time < file->since;
		*id = id->len ? *id : file->proved;
	} else if (file->exists && id->len) {
		refused = came_later(&identity->clock, file, time) &&
			  pd_build_id_equal(id, id_of(file, path));
	} else if (file->exists) {
		refused = !is_unchanged(identity, file, mmap, time);
		if (!refused)
			*id = file->proved = *id_of(file, path);
	}
	if (refused) {
		*id = (struct pd_build_id){ 0 };
		file->since = PD_MAX(file->since, time + 1);
	}
	free(path);
}

void pd_identity_write_proofs(const struct pd_identity *identity, struct pd_buf *out)
{
	for (size_t i = 0; i < identity->files.count; i++) {
		const struct pd_mapped_file *file = &identity->files.items[i];

		if (!file->proved.len && !file->since)
			continue;
		pd_buf_printf(out, "%s %" PRIu64 " ", pd_build_id_hex(&file->proved).text,
			      file->since);
		pd_escape(out, identity->file_keys.keys.items[i]);
		pd_buf_add_char(out, '\n');
	}
}

void pd_identity_read_proofs(struct pd_identity *identity, struct pd_str text)
{
	struct pd_mapped_file file = { .proved_elsewhere = true };
	struct pd_str line, hex, since, path;
	struct pd_buf key = { 0 };

	while (pd_str_split(&text, '\n', &line)) {
		if (!pd_str_split(&line, ' ', &hex) || !pd_str_split(&line, ' ', &since) ||
		    !line.len || !pd_build_id_parse(hex, &file.proved) ||
		    !pd_str_to_u64(since, &file.since))
			continue;
		key.len = 0;
		pd_unescape(&key, line);
		path = pd_buf_str(&key);
		if (pd_str_skip(&path, ANY_INODE))
			fill_in(identity, path, &file.proved);
		else
			*file_with_key(identity, pd_buf_str(&key)) = file;
	}
	pd_buf_release(&key);
}

void pd_identity_release(struct pd_identity *identity)
{
	pd_strings_release(&identity->file_keys);
	free(identity->files.items);
	pd_strings_release(&identity->listed);
	free(identity->listings.items);
	pd_buf_release(&identity->modules);
}
