/* A program whose wall time is known: each round sleeps 30 ms in long_nap and 10 ms in short_nap,
 * and runs for 20 ms in work. Meanwhile a second thread is blocked in doze throughout.
 *
 * usage: naps ROUNDS
 */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

static volatile unsigned long sink;

static long microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* The increments keep these calls from becoming jumps. */
KEEP static void long_nap(void)
{
	usleep(30000);
	sink += 1;
}

KEEP static void short_nap(void)
{
	usleep(10000);
	sink += 2;
}

KEEP static void work(void)
{
	for (long end = microseconds() + 20000; microseconds() < end;)
		sink += 3;
}

KEEP static void *doze(void *unused)
{
	pause();
	sink += 4;
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 2 || pthread_create(&thread, NULL, doze, NULL))
		return 2;
	for (long rounds = atol(argv[1]); rounds > 0; rounds--) {
		long_nap();
		short_nap();
		work();
	}
	return 0;
}
