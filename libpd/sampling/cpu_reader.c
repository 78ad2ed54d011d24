#include "sampling/cpu_reader.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "perf/compose.h"
#include "runtime/processes.h"
#include "sampling/scheduling.h"

enum {
	SAMPLES,
	TRACKING,
	ROUNDS_AWAY = 20,
	MAX_MAPPING_RECORD = 4352,
	THREAD_STACK_SIZE = 256 << 10,
	CROWD = 16, /* threads for each CPU */
	/* A mapping wakes the thread at once. In a storm of them it waits 10 ms for each 256 KB of
	 * ring, having used up these wake-ups, of which each round gives one back. */
	MAX_PROMPT_WAKEUPS = 100,
	PAUSE_NANOSECONDS_A_BYTE = 38,
};

static char *make_room(struct pd_cpu_reader *reader)
{
	return pd_chunks_room(&reader->chunks, reader->shared->round);
}

static size_t advance(struct pd_cpu_reader *reader, size_t size)
{
	reader->chunks.write_at += size;
	return size;
}

static size_t add_lost(struct pd_cpu_reader *reader, uint64_t count, bool of_mappings,
		       uint64_t time)
{
	struct pd_buf room = { make_room(reader), 0, PD_LONGEST_RECORD };

	if (room.ptr)
		pd_compose_lost(&room, count, of_mappings, (struct pd_sample_id){ .time = time });
	return advance(reader, room.len);
}

/* The kernel leaves the whole room for a stack copy, however little it fills. Copy the sample
 * without the rest, and give its new size. It may be at `to` already. */
static uint16_t copy_sample(const struct pd_plan *plan, const struct pd_perf_record *record,
			    char *to)
{
	const struct pd_perf_event *event = pd_perf_record_event(&plan->opened, record);
	const char *end = record->bytes + record->size;
	struct pd_perf_sample sample;
	uint64_t room, unused;
	uint16_t size, stack_at;

	if (!event || !(event->attr.sample_type & PERF_SAMPLE_STACK_USER) ||
	    !pd_perf_parse_sample(event, record, &sample) || !sample.stack.len) {
		memmove(to, record->bytes, record->size);
		return record->size;
	}
	room = pd_stack_room(&sample);
	unused = pd_load_u64(sample.stack.ptr - sizeof(room), false) - room;
	stack_at = sample.stack.ptr - record->bytes;
	size = record->size - unused;
	memmove(to, record->bytes, stack_at + room);
	memmove(to + stack_at + room, end - (size - stack_at - room), size - stack_at - room);
	memcpy(to + stack_at - sizeof(room), &room, sizeof(room));
	memcpy(to + offsetof(struct perf_event_header, size), &size, sizeof(size));
	return size;
}

/* Add what the sampled thread's runtime is doing, if it has one. Gives the bytes added. */
static size_t add_capture(struct pd_cpu_reader *reader, const struct pd_perf_record *record,
			  char *to)
{
	const struct pd_plan *plan = reader->shared->plan;
	const struct pd_interpreter *interpreter =
		pd_runtimes_get(plan->sampling->runtimes, pd_composed_sample_pid(record));
	const struct pd_perf_event *event =
		interpreter ? pd_perf_record_event(&plan->opened, record) : NULL;
	enum pd_promptness promptness = reader->is_real_time ? PD_READ_REAL_TIME : PD_READ_ON_CPU;
	struct pd_perf_sample sample;

	if (!event || !(event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) ||
	    !pd_perf_parse_sample(event, record, &sample))
		return 0;
	if (plan->sources.items[event->index].role == PD_ROLE_SWITCHES)
		promptness = PD_READ_BLOCKED;
	else if (!reader->alarm.is_on || sample.time < reader->slept ||
		 pd_current_cpu() != reader->cpu ||
		 !pd_alarm_covers(plan, &plan->sources.items[event->index]))
		return 0;
	return advance(reader,
		       pd_capture_sample(reader->capture, interpreter, &sample, promptness, to));
}

/* Gives the bytes added. */
static size_t add_record(struct pd_cpu_reader *reader, const struct pd_perf_record *record,
			 bool tracks, char *to)
{
	uint64_t lost = 0;

	if (record->type == PERF_RECORD_SAMPLE)
		return advance(reader, copy_sample(reader->shared->plan, record, to));
	if (record->type == PERF_RECORD_LOST && pd_perf_parse_lost(record, &lost) && tracks)
		return add_lost(reader, lost, true, pd_composed_time(record));
	reader->overflowed += lost;
	if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
		reader->shared->threads += record->type == PERF_RECORD_FORK ? 1 : -1;
	memmove(to, record->bytes, record->size);
	return advance(reader, record->size);
}

static void empty_ring(struct pd_cpu_reader *reader, bool tracks)
{
	struct perf_event_mmap_page *page = reader->rings[tracks].page;
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
	uint64_t size = page->data_size, unused = size - (head - tail), dropped = 0, time = 0;
	const char *data = (const char *)page + page->data_offset;
	struct pd_reading *shared = reader->shared;
	bool keeps_samples =
		shared->backlog <= (shared->plan->sampling->max_backlog ?: PD_DEFAULT_BACKLOG);
	size_t added = 0;

	if (head == tail)
		return;
	while (tail < head) {
		size_t start = tail & (size - 1);
		struct pd_perf_record record = pd_perf_record_at(data + start, false);
		char *to = make_room(reader);

		tail += record.size;
		if (!to || (record.type == PERF_RECORD_SAMPLE && !keeps_samples)) {
			dropped++;
			continue;
		}
		if (record.size > size - start) {
			char *whole = reader->capture ? reader->capture->sample_room : to;

			memcpy(mempcpy(whole, record.bytes, size - start), data,
			       record.size - (size - start));
			record.bytes = whole;
		}
		if (record.type == PERF_RECORD_SAMPLE && reader->capture) {
			added += add_capture(reader, &record, to);
			to = make_room(reader);
			dropped += !to;
			if (!to)
				continue;
		}
		time = tracks ? pd_composed_time(&record) : 0;
		added += add_record(reader, &record, tracks, to);
	}
	reader->dropped += tracks ? 0 : dropped;
	reader->was_late |= unused < size / 2;
	if (!tracks)
		reader->was_full = unused < PD_LONGEST_RECORD;
	/* The kernel reports an overflow only with the next record that fits, which may be late. */
	if (tracks && (unused < MAX_MAPPING_RECORD || dropped))
		added += add_lost(reader, 0, true, time + 1);
	if (dropped)
		added += add_lost(reader, dropped, tracks, 0);
	shared->backlog += added;
	reader->copied += added;
	__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
}

static void empty_rings(struct pd_cpu_reader *reader)
{
	if (reader->rings[SAMPLES].page)
		empty_ring(reader, SAMPLES);
	empty_ring(reader, TRACKING);
}

/* Before it waits. */
static void set_alarm(struct pd_cpu_reader *reader)
{
	if (!reader->capture || !reader->shared->plan->sampling->runtimes->running) {
		pd_alarm_turn_off(&reader->alarm);
		return;
	}
	/* Runtimes can be read only from the sample's CPU, which a late reader was made to leave.
	 */
	if (reader->shared->round >= reader->bind_at) {
		reader->bind_at = reader->shared->round + ROUNDS_AWAY;
		pd_bind_thread(reader->cpu);
	}
	pd_alarm_turn_on(&reader->alarm);
	reader->slept = pd_clock(CLOCK_MONOTONIC);
}

/* Yama may let only a process's ancestors read it, and the helper is none. */
static bool must_move_back(const struct pd_cpu_reader *reader)
{
	return reader->has_moved && reader->capture && reader->capture->was_denied;
}

/* Until it is stopped, or would do better in a session of its own. */
static int keep_reading(void *argument)
{
	struct pd_cpu_reader *reader = argument;
	struct pollfd set[] = {
		{ reader->wakeup, .events = POLLIN },
		{ reader->rings[SAMPLES].page ? reader->rings[SAMPLES].fd : -1, .events = POLLIN },
		{ reader->rings[TRACKING].fd, .events = POLLIN },
	};
	struct timespec pause = { .tv_nsec = reader->rings[TRACKING].page->data_size *
					     PAUSE_NANOSECONDS_A_BYTE };
	uint64_t spent = 0; /* the round by which the prompt wake-ups so far are given back */
	eventfd_t requests;
	long crowd = CROWD * (long)pd_cpus_count(&reader->shared->plan->sampling->target.online);

	reader->tid = (pid_t)syscall(SYS_gettid);
	while (!reader->stopping && !must_move_back(reader) &&
	       !(reader->may_move && (reader->was_late || reader->shared->threads > crowd))) {
		uint64_t round = reader->shared->round;
		bool prompt = spent < round + MAX_PROMPT_WAKEUPS;
		const struct pd_chunk *chunk = reader->chunks.newest;
		uint64_t tracked = reader->rings[TRACKING].page->data_tail;
		const struct timespec *patience = prompt ? NULL : &pause;

		set[2].fd = prompt ? reader->rings[TRACKING].fd : -1;
		set[0].revents = set[2].revents = 0;
		set_alarm(reader);
		ppoll(set, PD_COUNT(set),
		      reader->alarm.interval.tv_nsec ? &reader->alarm.interval : patience,
		      reader->alarm.is_on ? &reader->alarm.mask : NULL);
		if (set[0].revents)
			eventfd_read(reader->wakeup, &requests);
		if (set[2].revents)
			spent = PD_MAX(spent, round) + 1;
		empty_rings(reader);
		if (set[0].revents || tracked != reader->rings[TRACKING].page->data_tail ||
		    chunk != reader->chunks.newest)
			eventfd_write(reader->shared->wakeup, 1);
	}
	pd_alarm_turn_off(&reader->alarm);
	reader->tid = 0;
	return 0;
}

/* A page fault can wait for a lock that a starved thread holds, so pages are touched early. */
static int keep_reading_in_crowd(void *argument)
{
	struct pd_cpu_reader *reader = argument;

	pd_chunks_touch(&reader->chunks, reader->shared->wanted_ring_bytes);
	if (reader->capture)
		memset(reader->capture->sample_room, 0, sizeof(reader->capture->sample_room));
	return keep_reading(reader);
}

static void *run(void *argument)
{
	struct pd_cpu_reader *reader = argument;
	bool is_privileged;

	reader->tid = (pid_t)syscall(SYS_gettid);
	is_privileged = pd_schedule_promptly();
	reader->is_real_time = is_privileged && pd_schedule_in_real_time();
	reader->may_move = !is_privileged;
	if (reader->rings[SAMPLES].page)
		pd_bind_thread(reader->cpu);
	keep_reading(reader);
	reader->may_move = false;
	reader->has_moved = true;
	if (!reader->stopping)
		pd_run_in_own_session(keep_reading_in_crowd, reader);
	reader->has_moved = false;
	keep_reading(reader);
	return NULL;
}

int pd_cpu_reader_open(struct pd_cpu_reader *reader, struct pd_error *err)
{
	reader->alarm = (struct pd_alarm){ reader->shared->plan, .cpu = reader->cpu };
	if (reader->shared->plan->sampling->runtimes && reader->rings[SAMPLES].page)
		reader->capture = pd_capture_new();
	reader->wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (reader->wakeup < 0 || !pd_chunks_open(&reader->chunks))
		return pd_fail_errno(err, "cannot read CPU %d's samples: %m", reader->cpu);
	return 0;
}

int pd_cpu_reader_start(struct pd_cpu_reader *reader, struct pd_error *err)
{
	pthread_attr_t attr;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, THREAD_STACK_SIZE);
	errno = pthread_create(&reader->thread, &attr, run, reader);
	pthread_attr_destroy(&attr);
	if (errno)
		return pd_fail_errno(err,
				     "cannot start a thread: %m; check ulimit -u and ulimit -v");
	reader->running = true;
	return 0;
}

void pd_cpu_reader_stop(struct pd_cpu_reader *reader)
{
	if (!reader->running)
		return;
	reader->stopping = true;
	pd_fetch_thread(reader->tid);
	eventfd_write(reader->wakeup, 1);
	pthread_join(reader->thread, NULL);
	reader->running = false;
	empty_rings(reader);
	/* Before Linux 6.0, an event does not count its losses. */
	if (reader->was_full &&
	    !(reader->shared->plan->sources.items->event->attr.read_format & PERF_FORMAT_LOST)) {
		pd_ring_report_losses(&reader->rings[SAMPLES], reader->cpu);
		empty_rings(reader);
	}
}

void pd_cpu_reader_close(struct pd_cpu_reader *reader)
{
	pd_cpu_reader_stop(reader);
	pd_chunks_close(&reader->chunks);
	if (reader->wakeup >= 0)
		close(reader->wakeup);
	pd_capture_free(reader->capture);
}

void pd_cpu_reader_request(struct pd_cpu_reader *reader)
{
	for (int i = SAMPLES; i <= TRACKING; i++)
		if (reader->rings[i].page)
			reader->awaited[i] = __atomic_load_n(&reader->rings[i].page->data_head,
							     __ATOMIC_ACQUIRE);
	if (!pd_cpu_reader_has_answered(reader))
		eventfd_write(reader->wakeup, 1);
}

bool pd_cpu_reader_has_answered(const struct pd_cpu_reader *reader)
{
	for (int i = SAMPLES; i <= TRACKING; i++)
		if (reader->rings[i].page && __atomic_load_n(&reader->rings[i].page->data_tail,
							     __ATOMIC_ACQUIRE) < reader->awaited[i])
			return false;
	return true;
}

void pd_cpu_reader_look(struct pd_cpu_reader *reader)
{
	reader->visible = reader->copied;
}

bool pd_cpu_reader_take(struct pd_cpu_reader *reader, struct pd_perf_record *record)
{
	if (reader->taken == reader->visible)
		return false;
	*record = pd_chunks_take(&reader->chunks, reader->shared->round);
	reader->taken += record->size;
	reader->shared->backlog -= record->size;
	return true;
}
