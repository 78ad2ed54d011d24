/* A JIT compiler that has one address for all its code. Each argument is a step:
 *   name=X     append X to the perf map        rewrite=X   write the map afresh, in place
 *   run        run the code, and print its start and end in CLOCK_MONOTONIC and the last name
 *   fork       go on in a child                remove      delete the map
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __aarch64__ /* 1: subs x0, x0, 1; b.ne 1b; ret */
static const unsigned code[] = { 0xf1000400, 0x54ffffe1, 0xd65f03c0 };
#else /* push rbp; mov rbp, rsp; 1: dec rdi; jnz 1b; pop rbp; ret */
static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0x48, 0xff,
				      0xcf, 0x75, 0xfb, 0x5d, 0xc3 };
#endif

static double seconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void run(void (*function)(long), const char *name)
{
	double start = seconds(CLOCK_MONOTONIC), end = seconds(CLOCK_THREAD_CPUTIME_ID) + 0.15;

	while (seconds(CLOCK_THREAD_CPUTIME_ID) < end)
		function(1000000);
	dprintf(STDOUT_FILENO, "%.9f %.9f %s\n", start, seconds(CLOCK_MONOTONIC), name);
}

int main(int argc, char **argv)
{
	char *text = mmap((void *)0x10000000, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	const char *name = "-";
	char path[64];

	memcpy(text, code, sizeof(code));
	__builtin___clear_cache(text, text + sizeof(code));
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	for (int i = 1; i < argc; i++) {
		if (strchr(argv[i], '=')) {
			int fd = open(path, O_WRONLY | O_CREAT | (*argv[i] == 'n' ? O_APPEND : 0),
				      0644);

			name = strchr(argv[i], '=') + 1;
			dprintf(fd, "%lx 10 %s\n", (long)text, name);
			close(fd);
		} else if (!strcmp(argv[i], "run")) {
			run((void (*)(long))text, name);
		} else if (!strcmp(argv[i], "remove")) {
			unlink(path);
		} else if (fork()) {
			return wait(NULL) < 0;
		}
	}
	return 0;
}
