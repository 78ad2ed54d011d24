/* perf_event_open for every command: it falls back to what the kernel will accept, and explains a
 * refusal. */
#ifndef PD_SAMPLING_OPEN_H
#define PD_SAMPLING_OPEN_H

#include <sys/types.h>

#include "event/event.h"

/* A close-on-exec descriptor, with the event's filter set. tid, cpu and group are -1 for any and
 * none. Until the event has opened once, its attr gives up the least that makes the kernel accept
 * it; if that is kernel mode, its name gets the modifier u. err->code is the kernel's errno, or
 * ESRCH if the thread has ended or the CPU has gone offline. */
int pd_event_open(struct pd_event *event, pid_t tid, int cpu, int group, struct pd_error *err);

/* Whether the calling thread can open an event with this attr, in user mode. */
bool pd_can_open(struct perf_event_attr attr, struct pd_error *err);

/* Whether it may measure whatever runs on a CPU. */
bool pd_can_open_cpus(void);

/* Whether that errno says that the machine lacks the event, or that the user lacks permission. */
bool pd_perf_unsupported(int code);
bool pd_perf_denied(int code);

/* Raise the soft limit on descriptors to the hard one. False if it was there already. */
bool pd_raise_descriptor_limit(void);

/* Report EMFILE, given how many descriptors the events need, and how many they would with -a. */
int pd_fail_descriptors(size_t threads, size_t needed, size_t for_machine, struct pd_error *err);

/* The value of the sysctl kernel.perf_event_NAME, or `fallback` if it cannot be read. */
long pd_perf_setting(const char *name, long fallback);

#endif
