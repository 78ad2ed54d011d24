/* The signals that end a measurement, as a descriptor to poll. */
#ifndef PD_SAMPLING_SIGNALS_H
#define PD_SAMPLING_SIGNALS_H

#include <stdbool.h>

#include "base/error.h"

/* Block SIGINT, SIGTERM, SIGHUP, SIGUSR2 and SIGCHLD, and return a descriptor that is readable when
 * one is pending, or -1 with *err set. SIGPIPE and SIGXFSZ are blocked too, so that a write fails
 * instead and the workload can be ended. Call it before pd_workload_start and any thread. */
int pd_signals_open(struct pd_error *err);

/* Wait until the descriptor is readable, or so long. Unlike a poll, this is not woken by the
 * signals that other threads get. */
void pd_signals_wait(int milliseconds);

enum {
	PD_SIGNAL_STOP = 1,
	PD_SIGNAL_OUTPUT = 2 /* SIGUSR2 */
};

/* Take the pending signals, without blocking. Gives the set of what they ask for. */
unsigned pd_signals_take(int fd);

/* Let the next Ctrl-C or SIGTERM kill the calling process, while it finishes up. */
void pd_signals_restore(void);

#endif
