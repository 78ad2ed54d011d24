/* The kernel's perf ABI. Include this, never <linux/perf_event.h>: only what Linux 4.18 had is
 * taken from there, so that what pd can record does not depend on the headers it was built with. */
#ifndef PD_PERF_ABI_H
#define PD_PERF_ABI_H

#define perf_event_attr perf_event_attr_of_the_headers
#include <linux/perf_event.h>
#undef perf_event_attr
#include <stdint.h>

/* As of Linux 5.13. An older kernel accepts it if the members that it lacks are zero. */
struct perf_event_attr {
	__u32 type, size;
	__u64 config;
	union {
		__u64 sample_period, sample_freq;
	};
	__u64 sample_type, read_format;
	__u64 disabled : 1, inherit : 1, pinned : 1, exclusive : 1, exclude_user : 1,
		exclude_kernel : 1, exclude_hv : 1, exclude_idle : 1, mmap : 1, comm : 1, freq : 1,
		inherit_stat : 1, enable_on_exec : 1, task : 1, watermark : 1, precise_ip : 2,
		mmap_data : 1, sample_id_all : 1, exclude_host : 1, exclude_guest : 1,
		exclude_callchain_kernel : 1, exclude_callchain_user : 1, mmap2 : 1, comm_exec : 1,
		use_clockid : 1, context_switch : 1, write_backward : 1, namespaces : 1,
		ksymbol : 1, bpf_event : 1, aux_output : 1, cgroup : 1, text_poke : 1, build_id : 1,
		newer_flags : 29;
	union {
		__u32 wakeup_events, wakeup_watermark;
	};
	__u32 bp_type;
	union {
		__u64 config1, bp_addr;
	};
	union {
		__u64 config2, bp_len;
	};
	__u64 branch_sample_type, sample_regs_user;
	__u32 sample_stack_user;
	__s32 clockid;
	__u64 sample_regs_intr;
	__u32 aux_watermark;
	__u16 sample_max_stack, reserved;
	__u32 aux_sample_size, aux_action;
	__u64 sig_data;
};

_Static_assert(sizeof(struct perf_event_attr) == 128, "the kernel's PERF_ATTR_SIZE_VER7");

/* Newer headers have these as enumerators, which a macro hides. */
#define PERF_COUNT_SW_CGROUP_SWITCHES 11
#define PERF_FORMAT_LOST (1 << 4)
#define PERF_RECORD_KSYMBOL 17
#define PERF_RECORD_KSYMBOL_TYPE_BPF 1
#define PERF_RECORD_CGROUP 19
#define PERF_SAMPLE_AUX (1 << 20)
#define PERF_SAMPLE_CGROUP (1 << 21)
#define PERF_SAMPLE_DATA_PAGE_SIZE (1 << 22)
#define PERF_SAMPLE_CODE_PAGE_SIZE (1 << 23)
#define PERF_SAMPLE_WEIGHT_STRUCT (1 << 24)
#define PERF_SAMPLE_BRANCH_HW_INDEX (1 << 17)

/* And these as macros. Before 5.10 the last had a wrong value. */
#undef PERF_ATTR_SIZE_VER7
#undef PERF_HW_EVENT_MASK
#undef PERF_PMU_TYPE_SHIFT
#undef PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER
#undef PERF_RECORD_MISC_FORK_EXEC
#undef PERF_RECORD_MISC_MMAP_BUILD_ID
#undef PERF_SAMPLE_WEIGHT_TYPE
#undef PERF_MEM_SNOOPX_SHIFT
#define PERF_ATTR_SIZE_VER7 128
#define PERF_HW_EVENT_MASK 0xffffffff
#define PERF_PMU_TYPE_SHIFT 32
#define PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER 1
#define PERF_RECORD_MISC_FORK_EXEC (1 << 13)
#define PERF_RECORD_MISC_MMAP_BUILD_ID (1 << 14)
#define PERF_SAMPLE_WEIGHT_TYPE (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)
#define PERF_MEM_SNOOPX_SHIFT 38

enum {
	PD_RECORD_CALLCHAIN_DEFERRED = 22,
	PD_SAMPLE_BRANCH_COUNTERS = 1 << 19, /* in branch_sample_type */
	PD_LONGEST_RECORD = UINT16_MAX,
	PD_BUILD_ID_BYTES = 20, /* the most that a record has room for */
	PD_ATTR_FLAGS_AT = 40,	/* the word of bit fields in an attr */
};

/* In a call chain: the next word is a cookie, and a later record has the user's part. */
#define PD_CONTEXT_USER_DEFERRED ((uint64_t)-640)

#endif
