/* Frames that read alike are one name, whichever object they are in. */
#ifndef PD_FLAME_NAMES_H
#define PD_FLAME_NAMES_H

#include "profile.h"

/* Fills names and name_of_frame from the frames of the profile's table. */
void names_assign(struct profile *profile);

#endif
