/* pd-top --live: the screen is drawn while the reader waits for input. */
#ifndef TOP_LIVE_H
#define TOP_LIVE_H

#include "cmd/top/top.h"

struct live {
	struct top *top;
	double delay; /* seconds */

	enum {
		LIVE_WAITING,
		LIVE_SHOWING,
		LIVE_OVER
	} state;
	int keyboard;
	double next_refresh;
};

/* The reader's before_read, with a struct live for its context. The key q ends the command. */
void live_wait(void *context, int fd);

#endif
