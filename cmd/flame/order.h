/* Puts a profile's entries in the order in which they are drawn, left to right. */
#ifndef PD_FLAME_ORDER_H
#define PD_FLAME_ORDER_H

#include "profile.h"

/* Stacks that start alike become neighbours, and a stack comes after those that continue it.
 * ORDER_TIME leaves the order of the input. */
void order_entries(struct profile *profile, enum order order, bool reverse);

#endif
