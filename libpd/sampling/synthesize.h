/* The kernel reports only changes, so records are synthesized for what was there at the start.
 * Each function appends; what cannot be read is left out. */
#ifndef PD_SAMPLING_SYNTHESIZE_H
#define PD_SAMPLING_SYNTHESIZE_H

#include "sampling/plan.h"

/* A process's threads and mappings; with `data`, also those that hold no code. At time 0
 * they take effect before all else. */
void pd_synthesize_process(struct pd_buf *out, pid_t pid, bool data, uint64_t time);

/* The kernel's text and its modules. */
void pd_synthesize_kernel(struct pd_buf *out);

/* Every cgroup but the root, whose samples so get no field. */
void pd_synthesize_cgroups(struct pd_buf *out);

/* The compiled BPF programs, and the trampolines that call them. */
void pd_synthesize_bpf(struct pd_buf *out);

/* If the thread is blocked, the sample and the switch that it would have left the CPU with. */
void pd_synthesize_blocked(struct pd_buf *out, const struct pd_plan *plan, pid_t tid);

#endif
