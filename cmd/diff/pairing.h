/* Looser matches, which are safe only between names that would show as vanished and new. */
#ifndef DIFF_PAIRING_H
#define DIFF_PAIRING_H

#include "cmd/diff/profiles.h"

/* Where a name that only BEFORE has is an alias or a cut form of just one name that only AFTER has,
 * make its frames that function's. */
void pair_lone_names(struct profiles *profiles);

#endif
