/* main calls outer, middle and then inner, which spins. On the way from middle to inner is the
 * obstacle that the first argument names.
 *
 * usage: nested OBSTACLE [MILLISECONDS]
 * -Dinner=NAME and the like make another build with the same layout. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define OWN_FRAME __attribute__((noinline))

enum {
	STEPS = 200000
};

static volatile unsigned long sink;
static clock_t deadline;

OWN_FRAME void inner(void)
{
	for (int step = 0; step < STEPS; step++)
		sink += step;
}

OWN_FRAME void on_signal(int number)
{
	inner();
	sink += number;
}

OWN_FRAME void through_signal(void)
{
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
	sink++;
}

OWN_FRAME int compare(const void *left, const void *right)
{
	inner();
	return left < right;
}

OWN_FRAME void through_libc(void)
{
	int items[] = { 3, 2, 1 };

	qsort(items, 3, sizeof(*items), compare);
	sink += items[0];
}

#ifndef STATIC
OWN_FRAME void through_dlopen(void)
{
	static void (*plugin_call)(void (*)(void));

	if (!plugin_call)
		plugin_call = dlsym(dlopen("./plugin.so", RTLD_LAZY), "plugin_call");
	plugin_call(inner);
	sink++;
}
#endif

/* The ones named in_ spin in the obstacle itself. */
OWN_FRAME void in_vdso(void)
{
	struct timespec now;

	for (int step = 0; step < STEPS / 10; step++)
		clock_gettime(CLOCK_MONOTONIC, &now);
	sink += now.tv_nsec;
}

/* With LD_BIND_NOT=1, each call goes through the dynamic linker. */
OWN_FRAME void in_binding(void)
{
	static const char *volatile text = "";

	for (int step = 0; step < STEPS / 100; step++)
		sink += strlen(text);
}

#if !defined(__PIE__) && !defined(STATIC)
void jump_to_self(void) __attribute__((ifunc("resolve_to_self")));

/* In a program at a fixed address, the function's address is that of its PLT entry. */
void (*resolve_to_self(void))(void)
{
	return jump_to_self;
}

static void finish(int number)
{
	_exit(number != SIGPROF);
}

OWN_FRAME void in_plt(void)
{
	signal(SIGPROF, finish);
	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_usec = 100000 }, NULL);
	jump_to_self();
	sink++;
}
#endif

OWN_FRAME void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		inner();
	sink++;
}

OWN_FRAME void through_recursion(void)
{
	recurse(6000);
	sink++;
}

/* Larger than any stack copy. */
OWN_FRAME void through_buffer(void)
{
	volatile char buffer[100000];

	for (size_t at = 0; at < sizeof(buffer); at += 1024)
		buffer[at] = 1;
	inner();
	sink += buffer[0];
}

static const struct {
	const char *name;
	void (*call)(void);
} obstacles[] = {
	{ "none", inner },
	{ "thread", inner },
	{ "signal", through_signal },
	{ "libc", through_libc },
#ifndef STATIC
	{ "dlopen", through_dlopen },
#endif
	{ "vdso", in_vdso },
#if !defined(__PIE__) && !defined(STATIC)
	{ "plt", in_plt },
#endif
	{ "binding", in_binding },
	{ "recursion", through_recursion },
	{ "buffer", through_buffer },
	{ "thread-buffer", through_buffer },
};

static void (*obstacle)(void);

OWN_FRAME void middle(void)
{
	while (clock() < deadline)
		for (int round = 0; round < 10; round++)
			obstacle();
}

OWN_FRAME void *outer(void *unused)
{
	middle();
	sink++;
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	for (size_t i = 0; argc > 1 && i < sizeof(obstacles) / sizeof(*obstacles); i++)
		if (!strcmp(argv[1], obstacles[i].name))
			obstacle = obstacles[i].call;
	if (!obstacle)
		return 2;
	deadline = clock() + (argc > 2 ? strtol(argv[2], NULL, 10) : 150) * (CLOCKS_PER_SEC / 1000);
	if (strstr(argv[1], "thread"))
		return pthread_create(&thread, NULL, outer, NULL) || pthread_join(thread, NULL);
	outer(NULL);
	return 0;
}
