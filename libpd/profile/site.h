/* Where in the machine code a sample was taken: all that pd-annotate needs of it. */
#ifndef PD_PROFILE_SITE_H
#define PD_PROFILE_SITE_H

#include "text/sample.h"

/* The field of a line that stands for several samples at one site, with their number. */
#define PD_MERGED_SAMPLES "merged_samples"

/* The strings are the sample's own. */
struct pd_site {
	struct pd_str ip;	   /* a raw frame */
	struct pd_str frames;	   /* the function that holds the code, then those inlined there */
	struct pd_str kernel_base; /* the symbol that a kernel's offsets count from, or "none" */
};

/* False if the sample has no ip= field, which only a named sample stream has. */
bool pd_site_of_sample(const struct pd_sample *sample, struct pd_site *site);

#endif
