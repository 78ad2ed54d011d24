/* Reads a sampled thread's memory before it runs on. This happens in the thread that empties its
 * CPU's ring, which has just preempted it, and which may take no lock and call no malloc.
 *
 * A capture counts only if the thread cannot have moved since the sample: it began as soon as a
 * wake-up allows, or the reader has real-time priority, or the sample bears out what was read. And
 * what the runtime asks to have watched must be the same at the end. The memory is untrusted. */
#ifndef PD_RUNTIME_CAPTURE_H
#define PD_RUNTIME_CAPTURE_H

#include <sys/uio.h>

#include "perf/note.h"

enum {
	PD_CAPTURE_SCRATCH = 3 << 20,
	PD_CAPTURE_PAGE = 4096,
	PD_CAPTURE_PAGES = 31,
	PD_CAPTURE_BATCH = 512,
	PD_CAPTURE_WATCHES = 4,
	PD_CAPTURE_WATCH_BYTES = 1024,
	PD_CAPTURE_THREADS = 1024,
	PD_CAPTURE_KEPT = 1 << 20,
	PD_CAPTURE_MEMOS = 16384,
	PD_CAPTURE_MEMO_BYTES = 244,
	PD_LONGEST_CAPTURE = PD_LONGEST_NOTE - 16,
};

/* What is remembered of a thread between its samples. It may be lost at any time. */
struct pd_captured_thread {
	const void *interpreter;
	int32_t tid, inner_tid;
	uint64_t state; /* the runtime's to use; 0 at first */
};

/* One thread uses it for sample after sample. */
struct pd_capture {
	const struct pd_perf_sample *sample;
	bool is_blocked; /* see PD_READ_BLOCKED */
	struct pd_captured_thread *thread;
	char *out; /* room for PD_LONGEST_CAPTURE bytes, which `merge` will get */
	size_t len;
	/* Set these to some addresses that the thread holds, in a register or near the top of its
	 * stack, only while it is at the place that was read. */
	uint64_t place, place_bytes;
	/* Set this instead if the thread's stack copy told all, and what that points to lasts a
	 * while. */
	bool outlasts;
	bool is_lenient; /* while set, a queued read that fails gives zeroes, and is no fault */

	bool failed;
	bool was_denied; /* ever: the calling process may not read a target */
	uint64_t stack_pointer, usual_delay;
	size_t queued, watches, scratch_used;
	struct iovec local[PD_CAPTURE_BATCH], remote[PD_CAPTURE_BATCH];
	struct pd_watch {
		uint64_t address;
		size_t len;
		const char *was;
		char now[PD_CAPTURE_WATCH_BYTES];
	} watched[PD_CAPTURE_WATCHES];
	uint64_t page_addresses[PD_CAPTURE_PAGES];
	char pages[PD_CAPTURE_PAGES][PD_CAPTURE_PAGE];
	struct pd_captured_thread threads[PD_CAPTURE_THREADS];
	struct pd_memo {
		uint64_t key;
		uint32_t len;
		char bytes[PD_CAPTURE_MEMO_BYTES];
	} memos[PD_CAPTURE_MEMOS];
	char sample_room[1 << 16]; /* for the reader, to join a sample that wraps its ring */
	_Alignas(16) char kept[PD_CAPTURE_KEPT]; /* V8's, from one capture to the next */
	_Alignas(16) char scratch[PD_CAPTURE_SCRATCH];
};

/* For runtimes. After a fault in any of these, `failed` is set and reads give zeroes. */

/* Memory that lasts for this capture, not zeroed; or NULL. */
void *pd_capture_alloc(struct pd_capture *capture, size_t size);

/* Read at once: from the sample's stack copy, or else a page at a time. */
void pd_capture_read(struct pd_capture *capture, uint64_t address, void *to, size_t len);
/* Likewise, but what cannot be read is no fault. */
bool pd_capture_try(struct pd_capture *capture, uint64_t address, void *to, size_t len);
uint64_t pd_capture_word(struct pd_capture *capture, uint64_t address);

/* Many scattered reads take one system call if they are queued. The bytes come with the flush,
 * which says whether all is well. */
void pd_capture_queue(struct pd_capture *capture, uint64_t address, void *to, size_t len);
bool pd_capture_flush(struct pd_capture *capture);

/* The capture is void unless these bytes, which must last until then, are the same at its end. */
void pd_capture_watch(struct pd_capture *capture, uint64_t address, const void *was, size_t len);

/* Keep some bytes for later captures in the same process, if they fit, under a hash of all that
 * they depend on. What is recalled is a null ptr if it has been forgotten, and lasts until the next
 * remembering. */
void pd_capture_remember(struct pd_capture *capture, uint64_t key, struct pd_str bytes);
struct pd_str pd_capture_recall(const struct pd_capture *capture, uint64_t key);

/* A sampled register, by perf's number for it; or 0. */
uint64_t pd_capture_register(const struct pd_capture *capture, unsigned number);

/* The thread's id in its own pid namespace. */
int32_t pd_capture_inner_tid(struct pd_capture *capture);

/* Whether a register or a word in the first `depth` bytes of the stack copy is in this range. */
bool pd_capture_holds(const struct pd_capture *capture, uint64_t start, uint64_t len, size_t depth);

/* Write up to 4 bytes, and give their end. A lone surrogate that Python would take for a byte of a
 * path becomes that. */
char *pd_put_utf8(char *out, uint32_t character);

/* For the reader. */

struct pd_interpreter;

/* Its memory is touched only as it is used. NULL if there is none to be had. */
struct pd_capture *pd_capture_new(void);
void pd_capture_free(struct pd_capture *capture);

enum pd_promptness {
	PD_READ_ON_CPU,	   /* the reader was asleep on the sample's CPU, and was woken by it */
	PD_READ_REAL_TIME, /* and nothing can have kept it waiting */
	PD_READ_BLOCKED,   /* the thread left its CPU; its next switch will tell if this was in time
			    */
};

/* Write a PD_NOTE_CAPTURE at `to`, which has room for any record, and give its size; or 0. Its body
 * is the time at which the reading ended, a length of 64 bits, and the runtime's bytes. */
size_t pd_capture_sample(struct pd_capture *capture, const struct pd_interpreter *interpreter,
			 const struct pd_perf_sample *sample, enum pd_promptness promptness,
			 char *to);

#endif
