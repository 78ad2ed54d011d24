/* Writes made-up runs of a program as folded stacks, the same ones for the same seed. The 20
 * functions f1 to f20 have shares as 1/rank of 2,000 samples. Each run has 3% noise in common, 3%
 * more for each function, and counting noise. After the change, f2 is slower by a percentage.
 *
 * usage: simulate-runs SEED RUNS SLOWDOWN [together|turn]
 *
 * With the last operand the runs are pairs, as share/doc/ci.md describes, and those that exist
 * stay.
 *
 * The files are before/1 to before/RUNS and after/1 to after/RUNS; the directories must exist.
 */
#define _DEFAULT_SOURCE
#include <err.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FUNCTIONS 20

struct model {
	double samples;
	double shared_noise, own_noise;
};

static uint64_t state;

/* In (0, 1), from the high bits of a linear congruential generator, mixed. */
static double uniform(void)
{
	uint64_t bits = state = state * 6364136223846793005U + 1442695040888963407U;

	bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15U;
	return ((double)(bits >> 12) + 0.5) / 0x1p52;
}

static double noisy_factor(double noise)
{
	double radius = sqrt(-2 * log(uniform()));

	return 1 + noise * radius * cos(2 * M_PI * uniform());
}

/* Poisson, as the arrivals within a span; or for many, its normal limit. */
static unsigned counted(double mean)
{
	double time = -log(uniform());
	unsigned count = 0;

	if (mean > 1000)
		return (unsigned)lround(mean * noisy_factor(1 / sqrt(mean)));

	for (; time < mean; count++)
		time -= log(uniform());
	return count;
}

static void write_run(const char *side, int run, double slowdown, double samples, double noise)
{
	double common = noisy_factor(noise), harmonic = 0;
	char path[64];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%d", side, run);
	remove(path); /* some file systems wait for the disk when a file is overwritten */
	file = fopen(path, "w");
	if (!file)
		err(2, "%s", path);
	for (int rank = 1; rank <= FUNCTIONS; rank++)
		harmonic += 1.0 / rank;
	for (int rank = 1; rank <= FUNCTIONS; rank++) {
		double mean = samples / harmonic / rank * common * noisy_factor(noise);

		fprintf(file, "app;main;f%d %u\n", rank,
			counted(rank == 2 ? mean * (1 + slowdown / 100) : mean));
	}
	if (fclose(file))
		err(2, "%s", path);
}

int main(int argc, char **argv)
{
	struct model model = { 2000, 0, 0.03 };
	char last[64];

	if (argc != 4 && argc != 5)
		errx(2, "usage: simulate-runs SEED RUNS SLOWDOWN [together|turn]");
	if (argc == 5)
		model = (struct model){ 10000, 0.15, strcmp(argv[4], "together") ? 0.05 : 0.01 };
	for (int run = 1; run <= atoi(argv[2]); run++) {
		double samples;

		snprintf(last, sizeof(last), "after/%d", run);
		if (argc == 5 && access(last, F_OK) == 0)
			continue;
		state = (strtoull(argv[1], NULL, 10) << 16 | run) * 0x9e3779b97f4a7c15U;
		samples = model.samples * noisy_factor(model.shared_noise);
		write_run("before", run, 0, samples, model.own_noise);
		write_run("after", run, atof(argv[3]), samples, model.own_noise);
	}
	return 0;
}
