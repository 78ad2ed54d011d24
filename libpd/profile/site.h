/* A profile of where in the machine code the samples were taken: all that pd-annotate needs. */
#ifndef PD_PROFILE_SITE_H
#define PD_PROFILE_SITE_H

#include "profile/profile.h"

/* All zeroes is empty. An entry's stack is the function that holds the code, then those inlined
 * there. Its group numbers the site. */
struct pd_sites {
	struct pd_profile profile;
	struct pd_strings keys; /* the stack and the fields of a stream line */
	struct pd_buf key;
};

struct pd_site {
	struct pd_str ip; /* a raw frame */
	struct pd_str
		kernel_base; /* what a kernel's offsets count from, or "none"; ends in a NUL */
};

/* Returns its entry; PD_NO_ID for a sample with no ip= field, which only a named stream has. */
uint32_t pd_sites_add(struct pd_sites *sites, const struct pd_sample *sample);
struct pd_site pd_site_of(const struct pd_sites *sites, const struct pd_entry *entry);
/* Append a line of the sample stream for each entry that has samples.  */
void pd_sites_write(struct pd_buf *out, const struct pd_sites *sites,
		    const struct pd_events *events);
void pd_sites_release(struct pd_sites *sites);

#endif
