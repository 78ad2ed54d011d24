/* What is mapped where on the recorded machine, as the records so far have told it. */
#ifndef PD_RESOLVE_MACHINE_H
#define PD_RESOLVE_MACHINE_H

#include "resolve/kernel.h"
#include "resolve/resolver.h"
#include "resolve/tasks.h"

/* It must not move once it is initialized. */
struct pd_machine {
	const struct pd_resolver_options *options;
	struct pd_images images;
	struct pd_tasks tasks;
	struct pd_kernel kernel;
	struct pd_map cgroups; /* paths by id, each malloced */
	uint64_t changes;      /* grows whenever a mapping, a task or a name may have changed */
	struct pd_jits jits;
	struct pd_map noted; /* images by their numbers in a file's notes */
	const struct pd_image *jit, *unknown, *guest, *hypervisor;
};

void pd_machine_init(struct pd_machine *machine, const struct pd_resolver_options *options);

void pd_machine_add_build_id(struct pd_machine *machine, struct pd_str path,
			     const struct pd_build_id *id);

/* Look at a record as it arrives, before its turn. False if it is malformed. */
bool pd_machine_preview(struct pd_machine *machine, const struct pd_perf_event *event,
			const struct pd_perf_record *record);
/* Let a record take effect. */
void pd_machine_apply(struct pd_machine *machine, const struct pd_perf_event *event,
		      const struct pd_perf_record *record);

/* The JIT files of a process that has anonymous code at this address. */
struct pd_jit *pd_machine_jit(struct pd_machine *machine, struct pd_process *process,
			      uint64_t address);

void pd_machine_release(struct pd_machine *machine);

#endif
