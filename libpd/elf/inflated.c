#include "elf/inflated.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "base/table.h"
#include "elf/cache.h"

enum {
	COMPRESSED_WITH_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
	BLOCK_BYTES = 128 << 10,
	MIN_RELEASED_BYTES = 32 << 20,
	RELEASE_MICROSECONDS = 20000
};

bool pd_inflate_section(const struct pd_dwarf_section *section, char *out)
{
	struct pd_str packed = section->bytes;
	struct libdeflate_decompressor *inflater;
	bool done;

	if (section->compression == COMPRESSED_WITH_ZSTD)
		return ZSTD_decompress(out, section->size, packed.ptr, packed.len) == section->size;
	inflater = libdeflate_alloc_decompressor();
	if (!inflater)
		pd_out_of_memory();
	done = section->compression == ELFCOMPRESS_ZLIB &&
	       !libdeflate_zlib_decompress(inflater, packed.ptr, packed.len, out, section->size,
					   NULL);
	libdeflate_free_decompressor(inflater);
	return done;
}

/* One section's entry: its bytes, then their checksum, which is seeded with the file's stamp. */
struct job {
	struct pd_dwarf_section *section;
	char *name;
	uint64_t stamp;
	int fd;

	struct pd_store_draft draft;
	char *output; /* a shared mapping of the draft, while it is made */
	pthread_t thread;
	bool threaded, succeeded;
	atomic_bool finished;
};

/* Read rather than mapped, so that the pages never count as this process's. */
static uint64_t checksum_of(const struct job *job)
{
	char *block = pd_realloc(NULL, BLOCK_BYTES, 1);
	uint64_t sum = job->stamp, size = job->section->size;

	for (uint64_t at = 0; at < size; at += BLOCK_BYTES) {
		ssize_t got =
			pread(job->fd, block, PD_MIN(size - at, (uint64_t)BLOCK_BYTES), (off_t)at);

		sum = pd_hash(block, PD_MAX(got, 0)) + sum * 0x9e3779b97f4a7c15;
	}
	free(block);
	return sum;
}

static bool open_entry(struct job *job)
{
	char *path = pd_store_find(job->name);
	uint64_t sum;

	job->fd = path ? pd_open_regular(path, NULL) : -1;
	free(path);
	if (job->fd < 0)
		return false;
	job->succeeded =
		pread(job->fd, &sum, sizeof(sum), (off_t)job->section->size) == sizeof(sum) &&
		sum == checksum_of(job);
	if (!job->succeeded) {
		close(job->fd);
		job->fd = -1;
	}
	return job->succeeded;
}

static void *fill_draft(void *context)
{
	struct job *job = context;
	uint64_t sum;

	if (pd_inflate_section(job->section, job->output)) {
		sum = checksum_of(job);
		job->succeeded = pwrite(job->fd, &sum, sizeof(sum), (off_t)job->section->size) ==
				 sizeof(sum);
	}
	job->finished = true;
	return NULL;
}

/* The disk's room is taken first, since a write through a mapping cannot report that it is full. */
static void start_draft(struct job *job, struct pd_store *store)
{
	size_t size = job->section->size;
	struct pd_error ignored;
	char *output;

	if (pd_store_open_once(store, &ignored) < 0 ||
	    pd_store_begin(store, job->name, size + sizeof(uint64_t), &job->draft, &ignored) < 0)
		return;
	job->fd = job->draft.fd;
	if (posix_fallocate(job->fd, 0, (off_t)size) ||
	    (output = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, job->fd, 0)) ==
		    MAP_FAILED)
		return;
	madvise(output, size, MADV_HUGEPAGE);
	job->output = output;
	job->threaded = !pthread_create(&job->thread, NULL, fill_draft, job);
	if (!job->threaded)
		fill_draft(job);
}

static bool is_long_job(const struct job *job)
{
	return job->output && !job->finished && job->section->size >= MIN_RELEASED_BYTES;
}

/* The inflaters take a whole section at once. Meanwhile their pages are handed back to the page
 * cache, which loses nothing. */
static void release_pages_until_done(const struct pd_elf *file, const struct job *jobs,
				     size_t count)
{
	for (size_t i = 0; i < count; i++) {
		while (is_long_job(&jobs[i])) {
			usleep(RELEASE_MICROSECONDS);
			for (size_t other = 0; other < count; other++)
				if (jobs[other].output)
					madvise(jobs[other].output, jobs[other].section->size,
						MADV_DONTNEED);
			pd_elf_release_pages(file);
		}
	}
}

static void finish(struct job *job, struct pd_store *store, const struct pd_elf *file, char *image)
{
	struct pd_dwarf_section *section = job->section;
	struct pd_error ignored;

	if (job->threaded)
		pthread_join(job->thread, NULL);
	if (job->output)
		munmap(job->output, section->size);
	section->stored = job->succeeded && pd_elf_intact(file) &&
			  mmap(image + section->offset, section->size, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, job->fd, 0) != MAP_FAILED;
	if (job->draft.path && section->stored)
		pd_store_commit(store, &job->draft, job->name, file->path, &ignored);
	else if (job->draft.path)
		pd_store_abandon(&job->draft);
	else if (job->fd >= 0)
		close(job->fd);
	free(job->name);
}

void pd_map_inflated(const struct pd_elf *file, struct pd_dwarf_section *sections, size_t count,
		     char *image)
{
	struct job *jobs = pd_alloc(count, sizeof(*jobs));
	struct pd_store store = { 0 };
	size_t started = 0;

	for (size_t i = 0; i < count; i++) {
		struct job *job = &jobs[started];

		if (!sections[i].stored)
			continue;
		started++;
		job->section = &sections[i];
		job->name = pd_format("%s%s" PD_CACHE_ENDING, pd_build_id_hex(&file->build_id).text,
				      sections[i].name);
		job->stamp = pd_cache_stamp(sections[i].size, file);
		if (!open_entry(job))
			start_draft(job, &store);
	}
	release_pages_until_done(file, jobs, started);
	for (size_t i = 0; i < started; i++)
		finish(&jobs[i], &store, file, image);
	pd_store_close(&store);
	free(jobs);
}
