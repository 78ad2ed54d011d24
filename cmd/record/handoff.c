#include "cmd/record/handoff.h"

#include "cli/output.h"

enum {
	MAX_IDLE_SIZE =
		16 << 20 /* a buffer that a stall has swollen past this is given back later */
};

void handoff_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
	int error = pthread_create(thread, NULL, run, argument);

	if (error)
		pd_die("cannot start a thread: %s; check ulimit -u and ulimit -v", strerror(error));
}

static void swap(struct pd_buf *a, struct pd_buf *b)
{
	struct pd_buf was_a = *a;

	*a = *b;
	*b = was_a;
}

void handoff_give(struct handoff *handoff, struct pd_buf *bytes)
{
	if (!bytes->len)
		return;
	pthread_mutex_lock(&handoff->lock);
	if (handoff->waiting.len)
		pd_buf_add_str(&handoff->waiting, pd_buf_str(bytes));
	else
		swap(&handoff->waiting, bytes);
	pthread_mutex_unlock(&handoff->lock);
	pthread_cond_signal(&handoff->changed);
	bytes->len = 0;
}

void handoff_close(struct handoff *handoff)
{
	pthread_mutex_lock(&handoff->lock);
	handoff->closed = true;
	pthread_mutex_unlock(&handoff->lock);
	pthread_cond_signal(&handoff->changed);
}

bool handoff_take(struct handoff *handoff, struct pd_buf *bytes)
{
	if (bytes->capacity > MAX_IDLE_SIZE && bytes->len < bytes->capacity / 8)
		pd_buf_release(bytes);
	bytes->len = 0;
	pthread_mutex_lock(&handoff->lock);
	handoff->taken = 0;
	while (!handoff->waiting.len && !handoff->closed)
		pthread_cond_wait(&handoff->changed, &handoff->lock);
	swap(&handoff->waiting, bytes);
	handoff->taken = bytes->len;
	pthread_mutex_unlock(&handoff->lock);
	return bytes->len > 0;
}

size_t handoff_backlog(struct handoff *handoff)
{
	size_t bytes;

	pthread_mutex_lock(&handoff->lock);
	bytes = handoff->taken + handoff->waiting.len;
	pthread_mutex_unlock(&handoff->lock);
	return bytes;
}
