/* The thread that empties one CPU's rings. It only copies, and shares no lock with any other, so it
 * needs little of a busy CPU and never waits.
 *
 * It is bound to that CPU and asks for the shortest time slice, so its wake-up preempts the task
 * that was sampled. What must be read from a process at the moment of a sample is read here: see
 * alarm.h and runtime/capture.h. */
#ifndef PD_SAMPLING_CPU_READER_H
#define PD_SAMPLING_CPU_READER_H

#include <pthread.h>
#include <stdatomic.h>

#include "perf/record.h"
#include "sampling/alarm.h"
#include "sampling/chunks.h"
#include "sampling/rings.h"

/* What all readers share with the consumer, the one thread that takes their records. */
struct pd_reading {
	const struct pd_plan *plan;
	size_t wanted_ring_bytes; /* see pd_rings */
	int wakeup;		  /* an eventfd that the consumer polls */
	atomic_size_t backlog;	  /* bytes copied and not yet taken */
	atomic_long threads;	  /* roughly how many are sampled */
	_Atomic uint64_t round;	  /* the consumer counts them */
};

struct pd_cpu_reader {
	struct pd_reading *shared;
	int cpu;
	struct pd_ring rings[2]; /* for samples, and for tasks and mappings */
	int wakeup;		 /* an eventfd that the thread polls */
	pthread_t thread;
	_Atomic pid_t tid; /* of the task that reads, or 0 */
	bool running;
	atomic_bool stopping;
	struct pd_chunks chunks; /* the thread writes them, and the consumer reads them */

	/* The thread's, until it has stopped. */
	uint64_t overflowed; /* samples that found their ring full */
	uint64_t dropped;    /* samples for which the backlog had no room */
	bool was_full;	     /* the ring for samples, when it last had any */
	bool was_late;	     /* that ring has been more than half full */
	bool may_move;	     /* to a session of its own */
	bool is_real_time;   /* so it preempts whatever fills its ring */
	struct pd_alarm alarm;
	struct pd_capture *capture; /* NULL unless runtimes are read */
	uint64_t slept;		    /* when it last began to wait, while its alarm is on */
	uint64_t bind_at;	    /* the round in which it next returns to its CPU */
	bool has_moved;
	_Atomic uint64_t copied;

	/* The consumer's. */
	uint64_t taken, visible, awaited[2];
};

/* Set the first three and zero the rest. Close it even after a failure. */
int pd_cpu_reader_open(struct pd_cpu_reader *reader, struct pd_error *err);
int pd_cpu_reader_start(struct pd_cpu_reader *reader, struct pd_error *err);
/* End the thread, and copy what is left in the rings. */
void pd_cpu_reader_stop(struct pd_cpu_reader *reader);
void pd_cpu_reader_close(struct pd_cpu_reader *reader);

/* The rest are for the consumer. */

/* Have the thread copy what the rings hold now; then ask whether it has. */
void pd_cpu_reader_request(struct pd_cpu_reader *reader);
bool pd_cpu_reader_has_answered(const struct pd_cpu_reader *reader);

/* pd_cpu_reader_take gives the records that had been copied at the last pd_cpu_reader_look. They
 * stay in place until shared->round has risen by three. */
void pd_cpu_reader_look(struct pd_cpu_reader *reader);
bool pd_cpu_reader_take(struct pd_cpu_reader *reader, struct pd_perf_record *record);

#endif
