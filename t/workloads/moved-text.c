/* Moves a page of its own code to anonymous memory, as programs do to get huge pages, then spins
 * there for so many milliseconds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum {
	PAGE = 1 << 16
};

static volatile long counter;

__attribute__((noinline, aligned(PAGE), section("moved"))) static void spin(void)
{
	for (int i = 0; i < 1000000; i++)
		counter++;
}

__asm__(".pushsection moved, \"ax\", %progbits\n.subsection 1\n.skip 65536\n.popsection");

int main(int argc, char **argv)
{
	static char copy[PAGE];
	void *volatile code = spin;

	memcpy(copy, code, PAGE);
	if (argc != 2 || mmap(code, PAGE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
		return 2;
	memcpy(code, copy, PAGE);
	mprotect(code, PAGE, PROT_READ | PROT_EXEC);
	puts("ready");
	fflush(stdout);
	while (clock() / (CLOCKS_PER_SEC / 1000) < atol(argv[1]))
		spin();
	return 0;
}
