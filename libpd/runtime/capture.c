#include "runtime/capture.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/digits.h"
#include "base/table.h"
#include "runtime/runtime.h"

enum {
	/* Nanoseconds from a sample to its capture. */
	MAX_USUAL_DELAY = 60000,
	MAX_DELAY = 500000,
	MAX_REAL_TIME_DELAY = 50000000,
	PLACE_DEPTH = 4096,
#ifdef __aarch64__
	STACK_POINTER = 31,
#else
	STACK_POINTER = 7,
#endif
};

struct pd_capture *pd_capture_new(void)
{
	void *capture = mmap(NULL, sizeof(struct pd_capture), PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (capture == MAP_FAILED)
		return NULL;
	madvise(capture, sizeof(struct pd_capture), MADV_NOHUGEPAGE);
	return capture;
}

void pd_capture_free(struct pd_capture *capture)
{
	if (capture)
		munmap(capture, sizeof(*capture));
}

void *pd_capture_alloc(struct pd_capture *capture, size_t size)
{
	char *memory = capture->scratch + capture->scratch_used;

	if (size > sizeof(capture->scratch) - capture->scratch_used) {
		capture->failed = true;
		return NULL;
	}
	capture->scratch_used += (size + 15) / 16 * 16;
	return memory;
}

/* The kernel stops at the first read that fails. */
bool pd_capture_flush(struct pd_capture *capture)
{
	for (size_t at = 0; at < capture->queued && !capture->failed; at++) {
		ssize_t got = process_vm_readv(capture->sample->tid, capture->local + at,
					       capture->queued - at, capture->remote + at,
					       capture->queued - at, 0);

		capture->failed = got < 0 && errno != EFAULT;
		capture->was_denied |= got < 0 && errno == EPERM;
		for (; at < capture->queued && got >= (ssize_t)capture->local[at].iov_len; at++)
			got -= (ssize_t)capture->local[at].iov_len;
		if (at < capture->queued) {
			memset(capture->local[at].iov_base, 0, capture->local[at].iov_len);
			capture->failed |= !capture->is_lenient;
		}
	}
	capture->queued = 0;
	return !capture->failed;
}

void pd_capture_queue(struct pd_capture *capture, uint64_t address, void *to, size_t len)
{
	if (capture->queued == PD_CAPTURE_BATCH)
		pd_capture_flush(capture);
	capture->local[capture->queued] = (struct iovec){ to, len };
	capture->remote[capture->queued++] = (struct iovec){ (void *)(uintptr_t)address, len };
}

static const char *page_at(struct pd_capture *capture, uint64_t address)
{
	size_t slot = address / PD_CAPTURE_PAGE % PD_CAPTURE_PAGES;

	if (capture->page_addresses[slot] != address + 1) {
		struct iovec here = { capture->pages[slot], PD_CAPTURE_PAGE };
		struct iovec there = { (void *)(uintptr_t)address, PD_CAPTURE_PAGE };

		capture->failed = process_vm_readv(capture->sample->tid, &here, 1, &there, 1, 0) !=
				  PD_CAPTURE_PAGE;
		capture->was_denied |= capture->failed && errno == EPERM;
		capture->page_addresses[slot] = capture->failed ? 0 : address + 1;
	}
	return capture->pages[slot];
}

void pd_capture_read(struct pd_capture *capture, uint64_t address, void *to, size_t len)
{
	struct pd_str copy = capture->sample->stack;
	uint64_t depth = address - capture->stack_pointer;

	if (depth < copy.len && len <= copy.len - depth) {
		memcpy(to, copy.ptr + depth, len);
		return;
	}
	for (size_t done = 0, part; done < len && !capture->failed; done += part) {
		size_t at = (address + done) % PD_CAPTURE_PAGE;

		part = PD_MIN(len - done, PD_CAPTURE_PAGE - at);
		memcpy((char *)to + done, page_at(capture, address + done - at) + at, part);
	}
	if (capture->failed)
		memset(to, 0, len);
}

bool pd_capture_try(struct pd_capture *capture, uint64_t address, void *to, size_t len)
{
	bool had_failed = capture->failed, is_read;

	pd_capture_read(capture, address, to, len);
	is_read = !capture->failed;
	capture->failed = had_failed;
	return is_read;
}

uint64_t pd_capture_word(struct pd_capture *capture, uint64_t address)
{
	uint64_t word;

	pd_capture_read(capture, address, &word, sizeof(word));
	return word;
}

void pd_capture_watch(struct pd_capture *capture, uint64_t address, const void *was, size_t len)
{
	struct pd_watch *watch = &capture->watched[capture->watches];

	if (capture->watches == PD_CAPTURE_WATCHES) {
		capture->failed = true;
		return;
	}
	capture->watches++;
	watch->address = address;
	watch->was = was;
	watch->len = PD_MIN(len, sizeof(watch->now));
}

static bool is_unchanged(struct pd_capture *capture)
{
	struct pd_watch *end = capture->watched + capture->watches;

	for (struct pd_watch *watch = capture->watched; watch < end; watch++)
		pd_capture_queue(capture, watch->address, watch->now, watch->len);
	if (!pd_capture_flush(capture))
		return false;
	for (struct pd_watch *watch = capture->watched; watch < end; watch++)
		if (memcmp(watch->was, watch->now, watch->len))
			return false;
	return true;
}

static uint64_t key_in_process(const struct pd_capture *capture, uint64_t key)
{
	uint64_t parts[] = { key, capture->sample->pid, (uintptr_t)capture->thread->interpreter };

	return pd_hash(parts, sizeof(parts));
}

void pd_capture_remember(struct pd_capture *capture, uint64_t key, struct pd_str bytes)
{
	uint64_t whole_key = key_in_process(capture, key);
	struct pd_memo *memo = &capture->memos[whole_key % PD_CAPTURE_MEMOS];

	if (bytes.len > sizeof(memo->bytes) || capture->failed)
		return;
	memo->key = whole_key;
	memo->len = bytes.len;
	memcpy(memo->bytes, bytes.ptr, bytes.len);
}

struct pd_str pd_capture_recall(const struct pd_capture *capture, uint64_t key)
{
	uint64_t whole_key = key_in_process(capture, key);
	const struct pd_memo *memo = &capture->memos[whole_key % PD_CAPTURE_MEMOS];

	return memo->key == whole_key ? (struct pd_str){ memo->bytes, memo->len }
				      : (struct pd_str){ 0 };
}

/* procfs/tasks.h would call malloc. */
int32_t pd_capture_inner_tid(struct pd_capture *capture)
{
	struct pd_captured_thread *thread = capture->thread;
	char path[32 + PD_DIGITS_ROOM] = "/proc/", text[8192], *line;
	ssize_t len;
	int fd;

	if (thread->inner_tid)
		return thread->inner_tid;
	memcpy(pd_put_decimal(path + strlen(path), (uint32_t)thread->tid), "/status", 8);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return thread->tid;
	len = read(fd, text, sizeof(text) - 1);
	close(fd);
	text[PD_MAX(len, 0)] = '\0';
	line = strstr(text, "\nNSpid:\t");
	if (!line)
		return thread->inner_tid = thread->tid;
	*strchrnul(line + 1, '\n') = '\0';
	return thread->inner_tid = atoi(strrchr(line, '\t'));
}

bool pd_capture_holds(const struct pd_capture *capture, uint64_t start, uint64_t len, size_t depth)
{
	const struct pd_perf_sample *sample = capture->sample;

	for (size_t i = 0; i < sample->user_registers.values.count; i++)
		if (pd_word(&sample->user_registers.values, i) - start < len)
			return true;
	for (size_t at = 0; at + 8 <= PD_MIN(sample->stack.len, depth); at += 8)
		if (pd_load_u64(sample->stack.ptr + at, false) - start < len)
			return true;
	return false;
}

char *pd_put_utf8(char *out, uint32_t character)
{
	int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

	if (!more || (character >= 0xdc80 && character <= 0xdcff)) {
		*out++ = (char)character;
		return out;
	}
	*out++ = (char)(0xff80 >> more | (character >> 6 * more & 0x3f));
	while (more--)
		*out++ = (char)(0x80 | (character >> 6 * more & 0x3f));
	return out;
}

uint64_t pd_capture_register(const struct pd_capture *capture, unsigned number)
{
	const struct pd_perf_registers *registers = &capture->sample->user_registers;
	uint64_t bit = UINT64_C(1) << number;

	return registers->values.count && registers->mask & bit
		       ? pd_word(&registers->values,
				 __builtin_popcountll(registers->mask & (bit - 1)))
		       : 0;
}

static void begin(struct pd_capture *capture, const struct pd_interpreter *interpreter,
		  const struct pd_perf_sample *sample, char *out)
{
	struct pd_captured_thread *thread =
		&capture->threads[(uint32_t)sample->tid % PD_CAPTURE_THREADS];

	if (thread->tid != sample->tid || thread->interpreter != interpreter)
		*thread = (struct pd_captured_thread){ interpreter, .tid = sample->tid };
	capture->sample = sample;
	capture->thread = thread;
	capture->out = out;
	capture->len = capture->watches = capture->scratch_used = capture->place_bytes = 0;
	capture->queued = 0;
	capture->failed = capture->outlasts = capture->is_lenient = false;
	capture->stack_pointer = pd_capture_register(capture, STACK_POINTER);
	memset(capture->page_addresses, 0, sizeof(capture->page_addresses));
}

/* usual_delay follows the lower quartile. A wake-up that preempts at once takes about that long. */
static bool is_prompt(struct pd_capture *capture, uint64_t delay)
{
	uint64_t usual = capture->usual_delay ?: PD_MIN(delay, MAX_USUAL_DELAY);

	usual = delay < usual ? usual - usual * 3 / 64 : usual + usual / 64 + 1;
	capture->usual_delay = PD_MIN(usual, MAX_USUAL_DELAY);
	return delay <= capture->usual_delay * 3 / 2;
}

static size_t finish(struct pd_capture *capture, char *to)
{
	const struct pd_perf_sample *sample = capture->sample;
	uint64_t body[] = { pd_clock(CLOCK_MONOTONIC), capture->len };
	struct pd_sample_id id = { sample->pid, sample->tid, sample->time,
				   sample->cpu, 0,	     sample->id };
	size_t size = sizeof(struct pd_note_head) + sizeof(body) + (capture->len + 7) / 8 * 8 +
		      sizeof(id);
	struct pd_note_head head = { { PERF_RECORD_READ, 0, size },
				     sample->pid,
				     sample->tid,
				     { 0 },
				     PD_NOTE_MARK,
				     PD_NOTE_CAPTURE };

	memcpy(mempcpy(to, &head, sizeof(head)), body, sizeof(body));
	memcpy(to + size - sizeof(id), &id, sizeof(id));
	return size;
}

size_t pd_capture_sample(struct pd_capture *capture, const struct pd_interpreter *interpreter,
			 const struct pd_perf_sample *sample, enum pd_promptness promptness,
			 char *to)
{
	uint64_t delay = pd_clock(CLOCK_MONOTONIC) - sample->time;
	bool in_user_mode = (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
	bool is_blocked = promptness == PD_READ_BLOCKED;
	bool is_late = !is_blocked && !is_prompt(capture, delay);

	if (is_late && delay > (promptness == PD_READ_REAL_TIME ? MAX_REAL_TIME_DELAY : MAX_DELAY))
		return 0;
	capture->is_blocked = is_blocked;
	begin(capture, interpreter, sample,
	      to + sizeof(struct pd_note_head) + 2 * sizeof(uint64_t));
	if (!interpreter->runtime->capture(interpreter, capture))
		return 0;
	if (capture->outlasts && delay <= MAX_DELAY)
		return finish(capture, to);
	if (is_late && promptness == PD_READ_ON_CPU && capture->len &&
	    !pd_capture_holds(capture, capture->place, capture->place_bytes, PLACE_DEPTH))
		return 0;
	/* A system call may write to the stack while the thread stands still. */
	if (sample->stack.len && !is_blocked &&
	    (in_user_mode || (is_late && promptness == PD_READ_ON_CPU) || delay > MAX_DELAY))
		pd_capture_watch(capture, capture->stack_pointer, sample->stack.ptr,
				 sample->stack.len);
	return is_unchanged(capture) ? finish(capture, to) : 0;
}
