// Overloads, an inlined function, a call and a global, for pd-annotate. It is read, not run.
volatile long sink;

__attribute__((always_inline)) static inline void step(long value)
{
	sink += value; // inlined line
}

__attribute__((noinline)) void work(long rounds)
{
	for (long i = 0; i < rounds; i++) // loop line
		step(i);
}

__attribute__((noinline)) void work(const char *text)
{
	work(*text);
	sink = 1;
}

int main(int, char **argv)
{
	work(argv[0]);
}
