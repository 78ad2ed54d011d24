/* HotSpot 11 to 25 on x86-64. Its frames are all in the stack copy, and what they point to lasts,
 * so nothing is captured: the unwinder asks here for each step through generated code. */
#ifndef PD_RUNTIME_JAVA_JAVA_H
#define PD_RUNTIME_JAVA_JAVA_H

#include "runtime/runtime.h"

extern const struct pd_runtime pd_java;

#endif
