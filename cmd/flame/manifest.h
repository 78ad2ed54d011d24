/* The JSON at the start of the payload: all but the stacks and weights. Its type is Manifest, in
 * share/flame/profile.js. */
#ifndef PD_FLAME_MANIFEST_H
#define PD_FLAME_MANIFEST_H

#include "profile.h"

/* The payload's weights are multiples of the quantum. Appends one line, without its end. */
void manifest_add(struct pd_buf *out, const struct profile *profile,
		  const struct settings *settings, pd_weight quantum);

#endif
