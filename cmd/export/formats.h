/* The formats of other tools. Each goes to standard output. */
#ifndef EXPORT_FORMATS_H
#define EXPORT_FORMATS_H

#include "cli/input.h"
#include "cmd/export/profile.h"

/* These need at least one sample; all but pprof, a single event. */
void write_pprof(const struct profile *profile);
void write_speedscope(const struct profile *profile);
void write_firefox(const struct profile *profile);

/* Reads the files and writes as it goes. Returns the exit status. */
int export_script(char *const *paths, int count, struct pd_input_options options);

/* Round a weight so that the rounded ones add up as the exact ones do. *sum starts at 0. */
static inline uint64_t whole_units(pd_weight *sum, pd_weight weight)
{
	pd_weight before = (*sum + PD_WEIGHT_ONE / 2) / PD_WEIGHT_ONE;

	*sum += weight;
	return (uint64_t)((*sum + PD_WEIGHT_ONE / 2) / PD_WEIGHT_ONE - before);
}

#endif
