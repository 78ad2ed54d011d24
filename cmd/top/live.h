/* pd-top --live: the screen is drawn while the reader waits for input. */
#ifndef TOP_LIVE_H
#define TOP_LIVE_H

#include "cmd/top/top.h"

enum {
	MAX_OPENED = 256
};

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
	uint32_t cursor, above, below; /* rows: the chosen one and its neighbours on the screen */
	bool has_cursor;	       /* else it is on whichever row comes first */
	uint32_t opened[MAX_OPENED]; /* the rows whose callers were asked for, one after another */
	size_t opened_count;
};

/* The reader's before_read, with a struct live for its context. The key q ends the command. */
void live_wait(void *context, int fd);

#endif
