/* Many threads, which all start at once, that each use the same CPU time in toil.
 *
 * usage: crowd THREADS MILLISECONDS
 */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static pthread_barrier_t everyone;
static long nanoseconds;
static volatile unsigned long sink;

__attribute__((noinline)) static void toil(void)
{
	struct timespec used;

	do {
		for (int i = 0; i < 100000; i++)
			sink++;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	} while (used.tv_sec * 1000000000 + used.tv_nsec < nanoseconds);
}

static void *member(void *unused)
{
	pthread_barrier_wait(&everyone);
	toil();
	pthread_barrier_wait(&everyone);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	int threads;

	if (argc != 3)
		return 2;
	threads = atoi(argv[1]);
	nanoseconds = atol(argv[2]) * 1000000;
	pthread_barrier_init(&everyone, NULL, threads + 1);
	for (int i = 0; i < threads; i++)
		if (pthread_create(&thread, NULL, member, NULL))
			return 2;
	pthread_barrier_wait(&everyone);
	pthread_barrier_wait(&everyone);
	return 0;
}
