/* Stops its parent, the recorder, while it overflows the ring with mappings and runs a command.
 *
 * usage: remap COMMAND [ARGUMENT]...
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	pid_t recorder = getppid();
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	if (argc < 2 || sched_setaffinity(0, sizeof(one), &one) < 0)
		return 2;
	if (!fork()) {
		while (getppid() > 1 && access("mapped", F_OK) < 0)
			usleep(1000);
		usleep(20000);
		unlink("mapped");
		kill(recorder, SIGCONT);
		return 0;
	}
	kill(recorder, SIGSTOP);
	usleep(20000);
	for (int i = 0; i < 10000; i++)
		munmap(mmap(NULL, 4096, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
	close(creat("mapped", 0600));
	execv(argv[1], argv + 1);
	return 2;
}
