#include "jit/names.h"

#include <unistd.h>

#include "base/clock.h"

static void ignore(const char *format, ...)
{
	(void)format;
}

static uint64_t nanoseconds(struct timespec time)
{
	return time.tv_sec < 0 ? 0 : time.tv_sec * PD_SECOND + time.tv_nsec;
}

/* The latest time at which it can have been written: files are stamped by the last timer tick. */
static uint64_t last_written(const struct stat *status)
{
	struct timespec tick = { 0 };

	clock_getres(CLOCK_REALTIME_COARSE, &tick);
	return nanoseconds(status->st_mtim) + 2 * nanoseconds(tick);
}

static void close_file(struct pd_jit_file *file)
{
	if (file->open)
		close(file->fd);
	file->open = false;
}

static void open_file(const struct pd_jit_names *names, struct pd_jit_file *file)
{
	struct pd_error err;
	struct stat link;

	if (names->no_links && (lstat(file->path, &link) < 0 || !S_ISREG(link.st_mode)))
		return;
	file->fd = pd_jit_open(file->path, names->uid, names->force, &err);
	file->open = file->fd >= 0;
	file->refused = !file->open && errno != ENOENT;
	if (file->refused && names->warn)
		names->warn("%s", err.text);
}

enum change {
	UNCHANGED,
	CHANGED,
	REPLACED /* a file that is merely deleted is still right */
};

static enum change look_at(const struct pd_jit_names *names, struct pd_jit_file *file)
{
	struct stat before = file->status, at_path;
	bool was_open = file->open, replaced;

	replaced = was_open && !stat(file->path, &at_path) && at_path.st_ino != before.st_ino;
	if (replaced)
		close_file(file);
	if (file->path && !file->open && !file->refused)
		open_file(names, file);
	if (file->open)
		fstat(file->fd, &file->status);
	if (replaced || (was_open && file->status.st_size < before.st_size))
		return REPLACED;
	return file->open && (!was_open || file->status.st_size != before.st_size ||
			      nanoseconds(file->status.st_mtim) != nanoseconds(before.st_mtim))
		       ? CHANGED
		       : UNCHANGED;
}

static bool update_dump(struct pd_jit_names *names)
{
	struct pd_jit_file *file = &names->dump_file;
	enum change change = look_at(names, file);
	struct pd_error err;

	if (change == REPLACED) {
		pd_code_log_release(&names->dump.log);
		names->dump = (struct pd_jitdump){ 0 };
	}
	if (change && file->open &&
	    pd_jitdump_read_on(&names->dump, file->fd, file->path, &err) < 0 && names->warn)
		names->warn("%s", err.text);
	return change;
}

/* When what is new in the map was written. */
static struct pd_interval time_of_change(const struct pd_jit_names *names)
{
	uint64_t now = pd_clock(CLOCK_MONOTONIC), wall = pd_clock(CLOCK_REALTIME);
	uint64_t age = wall - PD_MIN(wall, last_written(&names->map_file.status));

	if (!names->watched)
		return PD_ANY_TIME;
	return (struct pd_interval){ names->looked, PD_MAX(now - PD_MIN(now, age), names->looked) };
}

static void start_afresh(struct pd_jit_names *names, struct pd_interval when)
{
	pd_code_log_release(&names->former);
	if (names->watched) {
		names->former = names->map.log;
		names->map.log = (struct pd_code_log){ 0 };
		names->former_from = names->rewritten.by;
		names->rewritten = when;
	}
	names->map_is_rewritten =
		!names->watched && (names->map_is_rewritten || names->map.log.count);
	pd_perf_map_release(&names->map);
}

static bool update_map(struct pd_jit_names *names)
{
	struct pd_jit_file *file = &names->map_file;
	enum change change = look_at(names, file);
	struct pd_interval when;

	if (!change)
		return false;
	when = time_of_change(names);
	if (change == REPLACED || !pd_perf_map_has_only_grown(&names->map, file->fd))
		start_afresh(names, when);
	if (!file->open)
		return true;
	names->map_is_stale = !names->force && last_written(&file->status) < names->started;
	pd_perf_map_read_on(&names->map, file->fd, when, file->path, names->warn ?: ignore);
	/* It has been read all the same, as the process may append to it. */
	if (names->map_is_stale) {
		pd_code_log_release(&names->map.log);
		pd_code_log_release(&names->map.last);
	}
	return true;
}

bool pd_jit_names_update(struct pd_jit_names *names)
{
	uint64_t now = pd_clock(CLOCK_MONOTONIC);
	bool changed = update_map(names);

	changed |= update_dump(names);
	names->looked = now;
	return changed;
}

static enum pd_jit_match find(const struct pd_code_log *log, uint64_t address, uint64_t time,
			      bool or_later, struct pd_str *name)
{
	enum pd_jit_match match = pd_code_log_find(log, address, time, name);

	return match || !or_later ? match : pd_code_log_find(log, address, PD_UNKNOWN_TIME, name);
}

static enum pd_jit_match find_in_map(const struct pd_jit_names *names, uint64_t address,
				     uint64_t time, bool or_later, struct pd_str *name)
{
	enum pd_jit_match match;
	struct pd_str last;

	if (names->map_is_rewritten)
		return PD_JIT_AMBIGUOUS;
	if (time < names->rewritten.by && (names->former.count || time < names->former_from))
		return time < names->former_from || time >= names->rewritten.from
			       ? PD_JIT_AMBIGUOUS
			       : find(&names->former, address, time, or_later, name);
	match = find(&names->map.log, address, time, or_later, name);
	if (match == PD_JIT_AMBIGUOUS ||
	    !pd_code_log_find(&names->map.last, address, PD_UNKNOWN_TIME, &last))
		return match;
	if (match && !pd_str_equal(*name, last))
		return PD_JIT_AMBIGUOUS;
	*name = last;
	return PD_JIT_FOUND;
}

enum pd_jit_match pd_jit_names_find(const struct pd_jit_names *names, uint64_t address,
				    uint64_t time, bool or_later, struct pd_str *name)
{
	enum pd_jit_match match =
		find(&names->dump.log, address, names->dump.foreign_clock ? PD_UNKNOWN_TIME : time,
		     or_later, name);

	return match
		       ?: find_in_map(names, address, names->watched ? time : PD_UNKNOWN_TIME,
				      or_later, name);
}

void pd_jit_names_release(struct pd_jit_names *names)
{
	close_file(&names->map_file);
	close_file(&names->dump_file);
	free(names->map_file.path);
	free(names->dump_file.path);
	pd_code_log_release(&names->dump.log);
	pd_code_log_release(&names->former);
	pd_perf_map_release(&names->map);
}
