/* Chooses how to read the rule of an instruction off the code around it. */
#ifndef PD_UNWIND_ANALYSIS_H
#define PD_UNWIND_ANALYSIS_H

#include "unwind/landmarks.h"
#include "unwind/paths.h"

/* For code that no table covers. */
struct pd_rule pd_analyse(const struct pd_place *place, struct pd_landmarks *marks);

/* Hand-written assembly often has a table that says "no frame" all the way through. Replaces such a
 * rule if the instructions contradict it. */
void pd_check_frameless(const struct pd_place *place, struct pd_rule *rule);

#endif
