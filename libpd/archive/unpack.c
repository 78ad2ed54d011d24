#include "archive/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mapped.h"
#include "elf/keep.h"

enum {
	BLOCK_BYTES = 256 << 10,
	SPLIT_ID_BYTES = 8,
	MIN_ID_BYTES = 4,
	MAX_ENTRY_BYTES = 128
};

struct member {
	struct archive *archive;
	const char *path;
	uint64_t size;
	time_t modified;
};

static int leave_out(struct pd_unpacker *unpacker, const struct member *member, const char *why)
{
	unpacker->counts.left_out++;
	unpacker->warn("%s: %s is left out: %s", unpacker->name, member->path, why);
	return 0;
}

static int damage(const struct pd_unpacker *unpacker, struct archive *archive, struct pd_error *err)
{
	return pd_fail(err, "%s: this is not a whole archive from pd-archive or perf archive: %s",
		       unpacker->name, archive_error_string(archive) ?: "it is damaged");
}

/* A file's size is known at once. Of a pipe, only what has been read counts. */
static int check_expansion(const struct pd_unpacker *unpacker, uint64_t more, struct pd_error *err)
{
	uint64_t packed =
		unpacker->packed_size ?: (uint64_t)archive_filter_bytes(unpacker->outermost, -1);
	uint64_t limit = PD_EXPANSION_ALLOWANCE + PD_MAX_EXPANSION * packed;

	if (more > limit || unpacker->expanded > limit - more)
		return pd_fail(err, "%s: it expands more than %d times, which no recording does",
			       unpacker->name, PD_MAX_EXPANSION);
	return 0;
}

/* With a descriptor of -1, the contents are only counted. */
static int copy_contents(struct pd_unpacker *unpacker, const struct member *member, int fd,
			 struct pd_error *err)
{
	struct timespec times[2] = { { .tv_nsec = UTIME_OMIT }, { .tv_sec = member->modified } };
	char *block = pd_realloc(NULL, BLOCK_BYTES, 1);
	int result = 0;

	for (ssize_t got;
	     !result && (got = archive_read_data(member->archive, block, BLOCK_BYTES));) {
		if (got < 0)
			result = damage(unpacker, member->archive, err);
		else if (!(result = check_expansion(unpacker, got, err)) && fd >= 0 &&
			 pd_write_all(fd, block, got) < 0)
			result = pd_fail_errno(err, "%s: cannot unpack %s: %m", unpacker->name,
					       member->path);
		unpacker->expanded += PD_MAX(got, 0);
	}
	free(block);
	if (fd >= 0)
		futimens(fd, times);
	return result;
}

/* A descriptor of the contents, at their start. */
static int to_temporary_file(struct pd_unpacker *unpacker, const struct member *member,
			     struct pd_error *err)
{
	int fd = pd_temporary_file(err);

	if (fd >= 0 &&
	    (copy_contents(unpacker, member, fd, err) < 0 || lseek(fd, 0, SEEK_SET) < 0)) {
		close(fd);
		return -1;
	}
	return fd;
}

static int check_room(struct pd_unpacker *unpacker, uint64_t size, struct pd_error *err)
{
	if (size > unpacker->store->limit - unpacker->stored)
		return pd_fail(err,
			       "%s: its files are larger than the %" PRIu64
			       " MiB that %s may hold; raise PD_STORE_SIZE",
			       unpacker->name, unpacker->store->limit >> 20, unpacker->store->path);
	unpacker->stored += size;
	return 0;
}

/* Split DWARF, and the debug file of a binary with a digest, have no id. Their readers check them.
 */
static bool is_believed(const struct pd_elf *file, const struct pd_build_id *id, struct pd_str kind)
{
	if (kind.len && !file->build_id.len &&
	    (pd_str_is(kind, "dwp") || id->len == SPLIT_ID_BYTES || pd_build_id_is_digest(id)))
		return true;
	return pd_elf_is(file, id);
}

struct entry {
	char *name, *origin;
	struct pd_build_id id;
	struct pd_str kind; /* what follows the id and a dot */
};

static int save_elf(struct pd_unpacker *unpacker, const struct member *member,
		    const struct entry *entry, int fd, struct pd_error *err)
{
	struct pd_elf *file = pd_elf_from_fd(fd, member->path, err);
	char *debug = pd_format("%s.debug", pd_build_id_hex(&entry->id).text);
	int result = 0;

	if (!file || !is_believed(file, &entry->id, entry->kind)) {
		leave_out(unpacker, member, "it does not have the build id that it is filed under");
	} else if (!(result = check_room(unpacker, file->size - PD_MIN(file->size, member->size),
					 err))) {
		/* The store may have only a stripped copy of this build. */
		const char *name = !entry->kind.len && file->has_symtab &&
						   pd_store_has(entry->name, 0) &&
						   !pd_store_has(entry->name, file->size)
					   ? debug
					   : entry->name;

		if (!pd_store_has(name, 0) &&
		    pd_store_save_file(unpacker->store, name, file, entry->origin, err) < 0)
			result = -1;
		pd_archive_count(&unpacker->counts, pd_str(entry->name));
	}
	pd_elf_close(file);
	free(debug);
	return result;
}

/* A list of symbols has no id to check, so this machine's own kernel is not taken on trust. */
static int save_other(struct pd_unpacker *unpacker, const struct member *member,
		      const struct entry *entry, int fd, struct pd_error *err)
{
	struct pd_object kernel = { .path = "[kernel]", .build_id = entry->id };
	struct pd_mapped *map = NULL;
	struct pd_buf own = { 0 };
	int result;

	pd_archive_count(&unpacker->counts, pd_str(entry->name));
	if (pd_store_has(entry->name, 0) || !member->size)
		return 0;
	if (!(pd_str_is(entry->kind, "kallsyms") && pd_object_kallsyms(&kernel, &own)) &&
	    !(map = pd_map_file(fd, member->size, member->path, err)))
		return -1;
	result = pd_store_save(unpacker->store, entry->name,
			       map ? (struct pd_str){ map->start, map->size } : pd_buf_str(&own),
			       entry->origin, err);
	pd_unmap(map);
	pd_buf_release(&own);
	return result;
}

static bool is_elf_kind(struct pd_str kind)
{
	return !kind.len || pd_str_is(kind, "debug") || pd_str_is(kind, "dwp");
}

/* What pd works out for itself is never taken from an archive. */
static bool parse_entry(struct entry *entry)
{
	struct pd_str name = pd_str(entry->name), hex;

	if (name.len > MAX_ENTRY_BYTES ||
	    strspn(name.ptr, "0123456789abcdefghijklmnopqrstuvwxyz.-") != name.len)
		return false;
	entry->kind = name;
	if (pd_str_starts(name, "jit-"))
		return pd_str_ends(name, ".map") || pd_str_ends(name, ".dump");
	pd_str_split(&entry->kind, '.', &hex);
	return pd_build_id_parse(hex, &entry->id) && entry->id.len >= MIN_ID_BYTES &&
	       !pd_str_ends(name, ".") &&
	       (is_elf_kind(entry->kind) || pd_str_is(entry->kind, "kallsyms") ||
		pd_str_is(entry->kind, "proofs") || pd_str_ends(entry->kind, ".source"));
}

/* Takes over the name. */
static int unpack_entry(struct pd_unpacker *unpacker, const struct member *member, char *name,
			struct pd_str file, struct pd_error *err)
{
	struct entry entry = { name, .origin = pd_format("[archive] %.*s",
							 (int)PD_MIN(file.len, (size_t)NAME_MAX),
							 file.ptr) };
	int fd = -1, result;

	if (!parse_entry(&entry))
		result = leave_out(unpacker, member, "the store has no such kind of file");
	else if (check_room(unpacker, member->size, err) < 0 ||
		 (fd = to_temporary_file(unpacker, member, err)) < 0)
		result = -1;
	else
		result = (is_elf_kind(entry.kind) ? save_elf : save_other)(unpacker, member, &entry,
									   fd, err);
	if (fd >= 0)
		close(fd);
	free(entry.name);
	free(entry.origin);
	return result;
}

static void note_recording(struct pd_unpacker *unpacker, struct pd_str name)
{
	pd_buf_printf(&unpacker->recordings, "%s%.*s", unpacker->counts.recordings++ ? ", " : "",
		      PD_STR_ARG(name));
}

/* Only a folder that this run has made is written into. */
static bool make_folder(struct pd_unpacker *unpacker, struct pd_str name)
{
	if (unpacker->made_folder && pd_str_is(name, unpacker->made_folder))
		return true;
	free(unpacker->made_folder);
	unpacker->made_folder = pd_strndup(name.ptr, name.len);
	if (mkdirat(unpacker->folder, unpacker->made_folder, 0700) == 0) {
		note_recording(unpacker, name);
		return true;
	}
	*unpacker->made_folder = '\0';
	return false;
}

static int unpack_recording(struct pd_unpacker *unpacker, const struct member *member,
			    struct pd_str folder, struct pd_error *err)
{
	int fd = folder.len && !make_folder(unpacker, folder)
			 ? -1
			 : openat(unpacker->folder, member->path,
				  O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	int result;

	if (fd < 0)
		return leave_out(
			unpacker, member,
			errno == EEXIST
				? "that name is taken; move the file away, or unpack in another folder"
				: strerror(errno));
	result = copy_contents(unpacker, member, fd, err);
	if (close(fd) < 0)
		result = pd_fail_errno(err, "%s: %m", member->path);
	if (result < 0)
		unlinkat(unpacker->folder, member->path, 0);
	else if (!folder.len)
		note_recording(unpacker, pd_str(member->path));
	return result;
}

static int unpack_members(struct pd_unpacker *unpacker, int fd, struct pd_error *err);

/* perf archive --all puts its archive of files inside another, beside the recording. */
static int unpack_nested(struct pd_unpacker *unpacker, const struct member *member,
			 struct pd_error *err)
{
	int fd = to_temporary_file(unpacker, member, err),
	    result = fd < 0 ? -1 : unpack_members(unpacker, fd, err);

	if (fd >= 0)
		close(fd);
	return result;
}

static struct pd_str folder_of(struct pd_str path)
{
	size_t len = path.len - pd_str_basename(path).len;

	return (struct pd_str){ path.ptr, len - !!len };
}

/* perf files a copy as PATH/ID/KIND, or in old versions as PATH/ID. */
static int unpack_member(struct pd_unpacker *unpacker, const struct member *member,
			 struct pd_error *err)
{
	struct pd_str path = pd_str(member->path), file = pd_str_basename(path);
	struct pd_str folder = folder_of(path), parent = pd_str_basename(folder),
		      above = folder_of(folder);
	bool is_binary = pd_str_is(file, "elf") || pd_str_is(file, "vdso");
	struct pd_build_id id;

	if (pd_str_is(above, PD_STORE_FOLDER))
		return unpack_entry(unpacker, member, pd_strndup(parent.ptr, parent.len), file,
				    err);
	if (folder.len && (is_binary || pd_str_is(file, "debug") || pd_str_is(file, "kallsyms")))
		return unpack_entry(unpacker, member,
				    pd_format("%.*s%s%s", PD_STR_ARG(parent), is_binary ? "" : ".",
					      is_binary ? "" : file.ptr),
				    pd_str_basename(above), err);
	if (folder.len && pd_str_is(file, "probes"))
		return 0;
	if (folder.len && pd_build_id_parse(file, &id))
		return unpack_entry(
			unpacker, member,
			pd_format("%s%s", file.ptr,
				  pd_str_is(parent, "[kernel.kallsyms]") ? ".kallsyms" : ""),
			parent, err);
	if (pd_str_is(path, "perf.symbols.tar.bz2") && member->archive == unpacker->outermost)
		return unpack_nested(unpacker, member, err);
	if (file.len == path.len
		    ? pd_is_plain_name(file)
		    : parent.len == folder.len && pd_is_plain_name(folder) && pd_is_data_file(file))
		return unpack_recording(unpacker, member, folder, err);
	return leave_out(unpacker, member, "it is neither a recording nor a file for the store");
}

static int take_member(struct pd_unpacker *unpacker, struct archive *archive,
		       struct archive_entry *header, struct pd_error *err)
{
	struct pd_str path = pd_str(archive_entry_pathname(header) ?: "");
	struct member member = { archive, NULL, archive_entry_size(header),
				 archive_entry_mtime(header) };

	pd_str_skip(&path, "./");
	member.path = path.ptr;
	unpacker->expanded += path.len;
	if (++unpacker->members > PD_MAX_MEMBERS)
		return pd_fail(err, "%s: it has more than %d members", unpacker->name,
			       PD_MAX_MEMBERS);
	if (check_expansion(unpacker, unpacker->packed_size ? member.size : 0, err) < 0)
		return -1;
	/* No link is made or followed. perf's only repeat what the paths say. */
	if (archive_entry_filetype(header) == AE_IFREG && !archive_entry_hardlink(header) &&
	    unpack_member(unpacker, &member, err) < 0)
		return -1;
	return copy_contents(unpacker, &member, -1, err);
}

static int unpack_members(struct pd_unpacker *unpacker, int fd, struct pd_error *err)
{
	struct archive *archive = archive_read_new();
	struct archive_entry *header;
	int got, result = 0;

	if (!archive)
		pd_out_of_memory();
	unpacker->outermost = unpacker->outermost ?: archive;
	archive_read_support_format_tar(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_xz(archive);
	got = archive_read_open_fd(archive, fd, BLOCK_BYTES);
	while (!result && (got == ARCHIVE_OK || got == ARCHIVE_WARN)) {
		got = archive_read_next_header(archive, &header);
		if (got == ARCHIVE_OK || got == ARCHIVE_WARN)
			result = take_member(unpacker, archive, header, err);
	}
	if (!result && got != ARCHIVE_EOF)
		result = damage(unpacker, archive, err);
	archive_read_free(archive);
	return result;
}

int pd_unpack_archive(struct pd_unpacker *unpacker, int fd, struct pd_error *err)
{
	struct stat status;
	int result;

	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		unpacker->packed_size = status.st_size;
	result = unpack_members(unpacker, fd, err);
	free(unpacker->made_folder);
	return result;
}
