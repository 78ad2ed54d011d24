/* Go that is called back from C, on x86-64. The C frames lie on the thread's own stack, and a
 * sample copies only the goroutine's, so the other is read from the process. */
#ifndef PD_RUNTIME_GO_GO_H
#define PD_RUNTIME_GO_GO_H

#include "runtime/runtime.h"

extern const struct pd_runtime pd_go;

#endif
