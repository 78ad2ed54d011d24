/* Passes bytes from one thread to another, which takes all that has gathered at once. */
#ifndef PD_RECORD_HANDOFF_H
#define PD_RECORD_HANDOFF_H

#include <pthread.h>

#include "base/buf.h"

struct handoff {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct pd_buf waiting;
	size_t taken; /* the bytes that the taker is busy with */
	bool closed;
};

#define HANDOFF_EMPTY                                                                              \
	((struct handoff){ .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER })

/* Start the thread that takes. Exits if it cannot. */
void handoff_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Empties the buffer. Never waits for the taker. */
void handoff_give(struct handoff *handoff, struct pd_buf *bytes);
void handoff_close(struct handoff *handoff);

/* Wait for bytes, and put them in place of the buffer's. False once it is closed and empty. */
bool handoff_take(struct handoff *handoff, struct pd_buf *bytes);

/* The bytes given that the taker has not finished with. */
size_t handoff_backlog(struct handoff *handoff);

#endif
