/* Calls with known arguments and results, for probes.
 *
 *   probed            each function once, and add() 10 times
 *   probed family     add() 10 times in each of itself, a thread and a child
 *   probed forever    add() every 10 ms, for a minute at most */
#define _SDT_HAS_SEMAPHORES 1
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/sdt.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROBED __attribute__((noipa))
#define SEMAPHORE __attribute__((section(".probes"))) volatile unsigned short

SEMAPHORE shop_sale_semaphore, shop_audit_semaphore, shop_twice_semaphore;
int stock = -77;

PROBED int add(int a, int b)
{
	return a + b;
}

PROBED unsigned long mixed(signed char tiny, double ignored, unsigned long big, const char *text)
{
	return big + tiny + (ignored > 0) + strlen(text);
}

PROBED void sell(int item, long price)
{
	STAP_PROBE4(shop, sale, item, price, 42, stock);
	if (shop_audit_semaphore)
		STAP_PROBE(shop, audit);
	STAP_PROBE1(shop, twice, item);
	STAP_PROBE1(shop, twice, item + 1);
}

static void *add_ten_times(void *unused)
{
	for (int i = 0; i < 10; i++)
		add(i, -5);
	return unused;
}

static bool add_in_family(void)
{
	pid_t child = fork();
	pthread_t thread;

	add_ten_times(NULL);
	if (child == 0)
		_exit(0);
	return child > 0 && wait(NULL) == child &&
	       pthread_create(&thread, NULL, add_ten_times, NULL) == 0 &&
	       pthread_join(thread, NULL) == 0;
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "family"))
		return !add_in_family();
	for (int i = 0; argc > 1 && i < 6000; i++) {
		add(i, 0);
		usleep(10000);
	}
	add_ten_times(NULL);
	mixed(-3, 1.5, 18446744073709551000UL, "two words");
	sell(7, -1234567890123);
	return 0;
}
