#include "perfdata/reader.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

enum {
	CHECK_BYTES = 1 << 20,
	/* Rounds give pages back as they go. Where they are long or absent, or samples outstay
	 * them, pages that are still needed must go too. */
	PURGE_BYTES = 32 << 20,
	PURGE_BYTES_WITH_ROUNDS = 256 << 20,
	/* Real records differ in their times, so each takes more than a byte even compressed. */
	FREE_RECORDS_IN_ROUND = 1 << 21,
};

/* Only the first failure is kept; a later one becomes a warning. */
static void note_failure(struct pd_perfdata *reader, const struct pd_error *err)
{
	if (*reader->failure.text)
		reader->recording.warn("%s", err->text);
	else
		reader->failure = *err;
}

static void absorb_preamble(struct pd_perfdata *reader)
{
	struct pd_data_file preamble;
	struct pd_scanner scanner = { .source = &preamble,
				      .recording = &reader->recording,
				      .end = UINT64_MAX };
	struct pd_perf_record record;
	struct pd_error ignored;

	pd_data_file_borrow(&preamble, reader->layout.preamble, reader->main.name);
	while (pd_scanner_next(&scanner, &record, &ignored) > 0)
		continue;
	pd_scanner_release(&scanner);
	pd_data_file_close(&preamble);
}

static int begin(struct pd_perfdata *reader, struct pd_error *err)
{
	reader->recording.name = reader->main.name;
	if (pd_layout_read(&reader->layout, &reader->main, &reader->recording, err) < 0)
		return -1;
	if (reader->layout.preamble.len)
		absorb_preamble(reader);
	reader->scanner = (struct pd_scanner){ .source = &reader->main,
					       .recording = &reader->recording,
					       .end = reader->layout.data_end };
	return 0;
}

int pd_perfdata_open_bytes(struct pd_perfdata *reader, struct pd_str bytes, const char *name,
			   struct pd_error *err)
{
	pd_data_file_borrow(&reader->main, bytes, name);
	return begin(reader, err);
}

static int open_descriptor(struct pd_perfdata *reader, int fd, const char *name,
			   struct pd_error *err)
{
	struct stat status;

	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		reader->recording.written = pd_nanoseconds(status.st_mtim);
	return pd_data_file_open(&reader->main, fd, name, err) < 0 ? -1 : begin(reader, err);
}

/* The user did not name the files in a directory, so they must be regular ones. */
static int open_member(const char *path, struct pd_error *err)
{
	int fd = pd_open_regular(path, NULL);

	if (fd < 0)
		return pd_fail(err, "%s: %s", path,
			       errno == EINVAL ? "is not a regular file" : strerror(errno));
	return fd;
}

static int is_data_file(const struct dirent *entry)
{
	struct pd_str name = pd_str(entry->d_name);
	uint64_t number;

	return pd_str_skip(&name, "data.") && pd_str_to_u64(name, &number);
}

static void add_other(struct pd_perfdata *reader, const char *folder, const char *name)
{
	char *path = pd_format("%s/%s", folder, name);
	struct pd_error err;
	int fd = open_member(path, &err);

	if (fd < 0 ||
	    pd_data_file_open(pd_vec_at(&reader->others, reader->others.count), fd, path, &err) < 0)
		note_failure(reader, &err);
	if (fd >= 0)
		close(fd);
	free(path);
}

static void add_others(struct pd_perfdata *reader, const char *folder)
{
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, is_data_file, versionsort);

	for (int i = 0; i < count; i++) {
		add_other(reader, folder, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
}

static int open_directory(struct pd_perfdata *reader, const char *folder, struct pd_error *err)
{
	char *path = pd_format("%s/data", folder);
	int fd = open_member(path, err);
	int result = fd < 0 ? -1 : open_descriptor(reader, fd, path, err);

	if (fd >= 0)
		close(fd);
	if (!result)
		add_others(reader, folder);
	free(path);
	return result;
}

static int open_file(struct pd_perfdata *reader, const char *path, struct pd_error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), result;

	if (fd < 0)
		return pd_fail(err, "%s: %m", path);
	result = open_descriptor(reader, fd, path, err);
	if (!reader->main.streamed)
		close(fd);
	if (!result && reader->recording.features[PD_FEATURE_DIR_FORMAT].ptr) {
		char *copy = pd_strdup(path);

		add_others(reader, dirname(copy));
		free(copy);
	}
	return result;
}

int pd_perfdata_open(struct pd_perfdata *reader, const char *path, struct pd_error *err)
{
	struct stat status;

	if (!strcmp(path, "-"))
		return open_descriptor(reader, STDIN_FILENO, "standard input", err);
	if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return open_directory(reader, path, err);
	return open_file(reader, path, err);
}

/* For a main file whose records have ended cleanly. */
static int check_whole(const struct pd_perfdata *reader, struct pd_error *err)
{
	const struct pd_data_file *first = &reader->main;

	if (reader->layout.unfinished)
		return pd_fail(
			err,
			"%s: ends at offset %zu, unfinished: its recorder was killed or is still running; the samples before that are whole",
			first->name, first->bytes.len);
	if (reader->layout.features_cut)
		return pd_fail(
			err,
			"%s: cut short at offset %zu, after its last sample; build ids and event names may be missing",
			first->name, first->bytes.len);
	if (reader->recording.features[PD_FEATURE_DIR_FORMAT].ptr && !reader->others.count)
		return pd_fail(
			err,
			"%s: its samples are in files named data.0 and so on; name the directory that has them all",
			first->name);
	if (!reader->recording.events.all.count)
		return pd_fail(err,
			       "%s: ends at offset %" PRIu64
			       ", before its first event; did the recorder fail?",
			       first->name, pd_data_file_offset(first));
	return 0;
}

/* For the end of the current source, which gave this result. False if it was the last. */
static bool next_source(struct pd_perfdata *reader, int result, struct pd_error *err)
{
	if (result < 0 || (!reader->others_begun && check_whole(reader, err) < 0))
		note_failure(reader, err);
	pd_scanner_release(&reader->scanner);
	if (reader->others_begun == reader->others.count)
		return false;
	reader->scanner =
		(struct pd_scanner){ .source = &reader->others.items[reader->others_begun++],
				     .recording = &reader->recording,
				     .end = UINT64_MAX };
	return true;
}

static uint64_t bytes_read(const struct pd_perfdata *reader, uint64_t *total)
{
	uint64_t done = pd_data_file_offset(&reader->main);

	*total = reader->main.streamed ? 0 : reader->main.bytes.len;
	for (size_t i = 0; i < reader->others.count; i++) {
		done += reader->others.items[i].position;
		*total += reader->others.items[i].bytes.len;
	}
	return done;
}

int pd_perfdata_next(struct pd_perfdata *reader, struct pd_perf_record *record,
		     struct pd_error *err)
{
	uint64_t total;
	int got;

	while ((got = pd_scanner_next(&reader->scanner, record, err)) <= 0) {
		if (pd_perfdata_check_intact(reader, err) < 0)
			return -1;
		if (!next_source(reader, got, err)) {
			*err = reader->failure;
			return *err->text ? -1 : 0;
		}
	}
	pd_perfdata_touch(reader, record->size);
	if (++reader->records_in_round > FREE_RECORDS_IN_ROUND && !reader->scanner.lasting &&
	    reader->records_in_round > bytes_read(reader, &total))
		return pd_fail(
			err,
			"%s: by offset %" PRIu64
			" it has expanded to more records than it has bytes, which is the limit",
			reader->scanner.source->name, reader->scanner.offset);
	return 1;
}

bool pd_perfdata_is_intact(const struct pd_perfdata *reader)
{
	bool intact = pd_data_file_is_intact(&reader->main);

	for (size_t i = 0; i < reader->others.count; i++)
		intact &= pd_data_file_is_intact(&reader->others.items[i]);
	return intact;
}

int pd_perfdata_check_intact(const struct pd_perfdata *reader, struct pd_error *err)
{
	if (pd_perfdata_is_intact(reader))
		return 0;
	return pd_fail(err, "%s: shrank or became unreadable while it was being read",
		       reader->main.name);
}

void pd_perfdata_touch(struct pd_perfdata *reader, size_t bytes)
{
	uint64_t total, done;

	reader->touched += bytes;
	if (reader->touched < reader->next_check)
		return;
	reader->next_check = reader->touched + CHECK_BYTES;
	done = bytes_read(reader, &total);
	if (reader->on_progress && reader->left_to_reread)
		reader->on_progress("sorting", reader->touched - reader->end_of_reading,
				    reader->left_to_reread);
	else if (reader->on_progress)
		reader->on_progress("reading", done, total);
	if (reader->touched - PD_MAX(reader->last_purge, reader->last_round) < PURGE_BYTES &&
	    reader->touched - reader->last_purge < PURGE_BYTES_WITH_ROUNDS)
		return;
	reader->last_purge = reader->touched;
	pd_data_file_forget_all(&reader->main);
	for (size_t i = 0; i < reader->others.count; i++)
		pd_data_file_forget_all(&reader->others.items[i]);
}

void pd_perfdata_end_round(struct pd_perfdata *reader)
{
	pd_data_file_forget_below(&reader->main, reader->round_start);
	reader->round_start = reader->main.position;
	reader->last_round = reader->touched;
	reader->records_in_round = 0;
}

void pd_perfdata_expect_rereading(struct pd_perfdata *reader, uint64_t bytes)
{
	reader->end_of_reading = reader->touched;
	reader->left_to_reread = bytes;
}

void pd_perfdata_close(struct pd_perfdata *reader)
{
	pd_scanner_release(&reader->scanner);
	pd_recording_release(&reader->recording);
	for (size_t i = 0; i < reader->others.count; i++)
		pd_data_file_close(&reader->others.items[i]);
	free(reader->others.items);
	if (reader->main.streamed && reader->main.fd != STDIN_FILENO)
		close(reader->main.fd);
	pd_data_file_close(&reader->main);
}
