/* The kernel's address space: its own code, modules and BPF programs. */
#ifndef PD_RESOLVE_KERNEL_H
#define PD_RESOLVE_KERNEL_H

#include "perf/record.h"
#include "resolve/maps.h"

struct pd_kernel {
	struct pd_images *images;
	struct pd_objects *objects; /* if its symbols are to be kept; else NULL */
	struct pd_maps extensions;  /* modules and BPF programs */
	struct pd_mapping core;	    /* from the base up; the base is 0 until it is known */
	const char *base_symbol;    /* "none" until it is known; NULL for the usual _text */
};

void pd_kernel_init(struct pd_kernel *kernel, struct pd_images *images, struct pd_objects *objects);
void pd_kernel_set_build_id(struct pd_kernel *kernel, const struct pd_build_id *id);
void pd_kernel_map(struct pd_kernel *kernel, const struct pd_perf_mmap *mmap);
void pd_kernel_add_symbol(struct pd_kernel *kernel, const struct pd_perf_ksymbol *symbol);
void pd_kernel_release(struct pd_kernel *kernel);

/* Append the name by which kallsyms knows the module at this path, or with this name in brackets.
 * False, with nothing appended, if it is neither. */
bool pd_add_module_name(struct pd_buf *out, struct pd_str path);

/* NULL if there is none. It lives until the next change. */
static inline const struct pd_mapping *pd_kernel_find(const struct pd_kernel *kernel,
						      uint64_t address)
{
	const struct pd_mapping *found = pd_maps_find(&kernel->extensions, address);

	if (address < kernel->core.start)
		return found;
	/* Old recordings stretch a module that lies below the kernel over it. */
	return found && found->start >= kernel->core.start ? found : &kernel->core;
}

#endif
