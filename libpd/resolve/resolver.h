/* The one path from the kernel's records to resolved samples, for live recording and for perf.data.
 * It has four steps:
 *
 *   order    order/                  records wait until no older one can come
 *   follow   machine.c               forks, names and mappings take effect in their turn
 *   unwind   stack.c, over unwind/   a sample gets its frames, each an image and an offset
 *            languages.c, notes.c    and the names that only its live process knew
 *   write    fields.c, stream.c      the caller makes it a line of text, or a record again */
#ifndef PD_RESOLVE_RESOLVER_H
#define PD_RESOLVE_RESOLVER_H

#include "base/error.h"
#include "fields/tracepoint.h"
#include "resolve/resolved.h"

/* What the callbacks are given lives until they return. They must not call the resolver. */
struct pd_resolver_options {
	const struct pd_perf_events *events; /* the caller's; it may add events and ids later */
	const char *arch;		     /* as uname -m gives it; NULL for this machine's */
	/* The pids are those of this machine, now. Files are then taken hold of as they are mapped
	 * and kept as they are sampled; the caller still calls pd_objects_keep. */
	bool live;
	struct pd_runtimes
		*runtimes; /* if live and not NULL, it is told of processes; the caller's */
	struct pd_objects *objects;	  /* the caller's; opens files for unwinding */
	const struct pd_search *search;	  /* that of the objects */
	const struct pd_formats *formats; /* the caller's; may be NULL */
	uint32_t lbr_depth;		  /* how many branches the CPU keeps; 0 for the usual 32 */
	uint64_t jit_key;		  /* as in struct pd_jits */
	pd_warn_fn warn;

	void *context;
	/* Asked before a sample is unwound, with the name of its process. May be NULL. */
	bool (*wants)(void *context, const struct pd_perf_sample *sample, struct pd_str process);
	void (*on_sample)(void *context, const struct pd_resolved *sample);
	/* Gets every record but samples and pd's notes, in its place among them, once it has taken
	 * effect. May be NULL. */
	void (*on_record)(void *context, const struct pd_perf_event *event,
			  const struct pd_perf_record *record);
	/* Unless live, settles the id of a file whose mapping has none. *id starts as the one given
	 * for its path, if any. May be NULL. */
	void (*identify)(void *context, const struct pd_perf_mmap *mapping, uint64_t time,
			 struct pd_build_id *id);
	/* Unless live, the earliest wall time that a time can stand for, or 0. May be NULL. */
	uint64_t (*earliest)(void *context, uint64_t time);
};

struct pd_resolver;

struct pd_resolver *pd_resolver_open(const struct pd_resolver_options *options);

/* The build id for the mappings of this path whose records have none. The kernel is
 * "[kernel.kallsyms]", the vDSO "[vdso]", and a module has the name that its mapping has. */
void pd_resolver_add_build_id(struct pd_resolver *resolver, struct pd_str path,
			      const struct pd_build_id *id);

/* Take a kernel record. It is copied unless it is lasting: in place until it is delivered, which is
 * by the second pd_resolver_end_round after this unless call chains are deferred. One with no
 * time, or time 0, takes effect at once: make up those for the tasks already running, and for the
 * kernel ("[kernel.kallsyms]_text", with the address of _text as its offset) and its modules
 * ("[NAME]"), as perf does. Only a temporary file can fail, and a live resolver uses none. */
int pd_resolver_add(struct pd_resolver *resolver, const struct pd_perf_record *record, bool lasting,
		    struct pd_error *err);

/* Every ring has been emptied once more. Delivers what is no newer than the newest record of the
 * round before, so two calls with nothing between them deliver everything. */
void pd_resolver_end_round(struct pd_resolver *resolver);

/* While live, call it often, and at the latest after the nanoseconds that it gives, unless 0. */
uint64_t pd_resolver_watch(struct pd_resolver *resolver);

/* What the records so far have told. The callbacks may look at it. */
const struct pd_machine *pd_resolver_machine(const struct pd_resolver *resolver);

/* So many records were dropped, as too short or of no known event. */
uint64_t pd_resolver_malformed(const struct pd_resolver *resolver);

/* Deliver all that is left. */
void pd_resolver_finish(struct pd_resolver *resolver);
void pd_resolver_close(struct pd_resolver *resolver);

#endif
