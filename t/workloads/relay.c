/* Threads that never stop starting and ending: in each of 4 relays a thread lives for a moment and
 * starts the next, while 200 idle ones make attaching slow. It prints a line when they all run.
 * After SIGUSR1 each relay has 25 more runners, and each of those takes 10 page faults in touch,
 * 1,000 in all. Then the program ends. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	RELAYS = 4,
	IDLERS = 200,
	COUNTED_RUNNERS = 25,
	FAULTS = 10
};

static atomic_int counting;
static sem_t finished;

static void start(void *(*run)(void *), intptr_t argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, (void *)argument) || pthread_detach(thread))
		abort();
}

__attribute__((noinline)) static void touch(volatile char *pages, size_t page_size)
{
	for (size_t i = 0; i < FAULTS; i++)
		pages[i * page_size] = 1;
}

static void *runner(void *argument)
{
	intptr_t counted = (intptr_t)argument;
	size_t size = getpagesize();

	usleep(2000);
	if (counting) {
		char *pages = mmap(NULL, FAULTS * size, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		touch(pages, size);
		munmap(pages, FAULTS * size);
		counted++;
	}
	if (counted < COUNTED_RUNNERS)
		start(runner, counted);
	else
		sem_post(&finished);
	return NULL;
}

static void *idler(void *unused)
{
	pause();
	return unused;
}

int main(void)
{
	sigset_t go;
	int taken;

	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	sem_init(&finished, 0, 0);
	alarm(60);
	for (int i = 0; i < IDLERS; i++)
		start(idler, 0);
	for (int i = 0; i < RELAYS; i++)
		start(runner, 0);
	if (write(STDOUT_FILENO, "ready\n", 6) < 0 || sigwait(&go, &taken))
		return 2;
	counting = 1;
	for (int i = 0; i < RELAYS; i++)
		sem_wait(&finished);
	return 0;
}
