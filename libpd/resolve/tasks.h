/* The threads and processes of the moment. Those that have exited are forgotten a little later, as
 * a task can be sampled on its way out. */
#ifndef PD_RESOLVE_TASKS_H
#define PD_RESOLVE_TASKS_H

#include "jit/process.h"
#include "perf/record.h"
#include "resolve/maps.h"

enum {
	PD_TASKS_LINGERING = 1024
};

struct pd_process {
	int32_t pid;
	uint32_t threads, running_threads;
	bool is_replaced; /* by a later process of its pid */
	struct pd_maps maps;
	/* Until the new program runs, the user's registers still point into the old one. */
	struct pd_maps maps_before_exec;
	struct pd_jit *jit;  /* NULL until there is anonymous code */
	uint64_t started;    /* its fork or last exec; 0 if that was before the recording */
	const char *runtime; /* "java" or "node", by the names of its files; or NULL */
	const struct pd_interpreter *interpreter; /* only while live */
	void *runtime_state;			  /* that runtime's, or NULL */
	bool is_readable;			  /* its memory is known to be */
};

struct pd_thread {
	int32_t tid;
	struct pd_process *process;
	struct pd_buf comm;
	struct pd_map
		counters;     /* the last totals of its inherited counters, by id; each malloced */
	uint64_t exit_number; /* from 1 in the order of exits; 0 while it runs */
};

/* All zeroes is empty. */
struct pd_tasks {
	struct pd_map threads, processes;
	int32_t lingering[PD_TASKS_LINGERING]; /* tids, by exit number */
	uint64_t exits;
};

/* A thread that no record has announced is made on the spot. It lives until the next call that
 * takes the tasks. */
struct pd_thread *pd_tasks_get(struct pd_tasks *tasks, int32_t pid, int32_t tid);

/* That of its first thread; empty if that is not known. */
struct pd_str pd_process_name(const struct pd_tasks *tasks, const struct pd_process *process);

/* A made-up fork, for a task that was already running, passes on no mappings. Gives the
 * child's process. */
struct pd_process *pd_tasks_fork(struct pd_tasks *tasks, const struct pd_perf_task *fork,
				 bool made_up, uint64_t time);
void pd_tasks_rename(struct pd_tasks *tasks, const struct pd_perf_comm *comm, uint64_t time);
/* True if that was the last thread of its process. */
bool pd_tasks_exit(struct pd_tasks *tasks, const struct pd_perf_task *exit);
/* For when records were lost, after which any mapping may be out of date. */
void pd_tasks_forget_mappings(struct pd_tasks *tasks);
/* Set `idle` to 0 in each object that a running process maps. */
void pd_tasks_mark_objects(const struct pd_tasks *tasks);
void pd_tasks_release(struct pd_tasks *tasks);

#endif
