/* The layout of perf.data, as its reader and its writer share it. Numbers are in the writer's byte
 * order, which the magic tells. */
#ifndef PD_PERF_FILE_H
#define PD_PERF_FILE_H

#include "perf/abi.h"

#define PD_PERF_MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2" on a little-endian machine */

struct pd_perf_section {
	uint64_t offset, size;
};

/* The last bytes of an id that pd made for a file without a build id. */
#define PD_DIGEST_MARK "pdid"

/* pd-record adds these conventions, all of which perf passes over:
 * - An MMAP2 has a digest where it would have a build id, but not the flag that says so.
 * - Between the attrs and the data lies a preamble of pipe-form records, a FEATURE first, which
 *   stands in for the features if those are never written or are cut off.
 * - A file with a preamble and no feature bits is unfinished, and its data may run on past its
 *   size.
 * - Call chains that it has unwound carry the marks of resolve/chain.h. */

/* The pipe form has only the first two fields. In the file form each attr is followed by the
 * section of its ids, which attr_size includes, and the data by a section for each feature. */
struct pd_perf_file_header {
	uint64_t magic, size, attr_size;
	struct pd_perf_section attrs, data, event_types;
	uint64_t features[4];
};

enum {
	PD_PERF_PIPE_HEADER_SIZE = 16,
	PD_UNWOUND_CHAINS = UINT16_MAX /* as sample_max_stack */
};

/* The records that perf adds to the kernel's. They have no sample_id. */
enum {
	PD_RECORD_ATTR = 64, /* attr, then ids */
	PD_RECORD_EVENT_TYPE = 65,
	PD_RECORD_TRACING_DATA = 66, /* u32 count of the bytes that follow the record */
	PD_RECORD_BUILD_ID = 67,
	PD_RECORD_FINISHED_ROUND = 68,
	PD_RECORD_ID_INDEX = 69,
	PD_RECORD_AUXTRACE_INFO = 70,
	PD_RECORD_AUXTRACE = 71, /* u64 count of the bytes that follow the record */
	PD_RECORD_EVENT_UPDATE = 78,
	PD_RECORD_FEATURE = 80,	   /* u64 feature, then what its section would hold */
	PD_RECORD_COMPRESSED = 81, /* a piece of one endless zstd stream of records */
	PD_RECORD_FINISHED_INIT = 82,
	PD_RECORD_COMPRESSED2 = 83, /* u64 count, that many bytes of the stream, padding */
};

/* A string in a feature is a u32 length, then that many bytes: the text, a NUL and padding. */
enum pd_perf_feature {
	PD_FEATURE_TRACING_DATA = 1,
	PD_FEATURE_BUILD_ID,
	PD_FEATURE_HOSTNAME,
	PD_FEATURE_OSRELEASE,
	PD_FEATURE_VERSION,
	PD_FEATURE_ARCH,
	PD_FEATURE_NRCPUS,
	PD_FEATURE_CPUDESC,
	PD_FEATURE_CPUID,
	PD_FEATURE_TOTAL_MEM,
	PD_FEATURE_CMDLINE,
	PD_FEATURE_EVENT_DESC,
	PD_FEATURE_CPU_TOPOLOGY,
	PD_FEATURE_NUMA_TOPOLOGY,
	PD_FEATURE_BRANCH_STACK,
	PD_FEATURE_PMU_MAPPINGS,
	PD_FEATURE_GROUP_DESC,
	PD_FEATURE_AUXTRACE,
	PD_FEATURE_STAT,
	PD_FEATURE_CACHE,
	PD_FEATURE_SAMPLE_TIME,
	PD_FEATURE_MEM_TOPOLOGY,
	PD_FEATURE_CLOCKID,
	PD_FEATURE_DIR_FORMAT,
	PD_FEATURE_BPF_PROG_INFO,
	PD_FEATURE_BPF_BTF,
	PD_FEATURE_COMPRESSED,
	PD_FEATURE_CPU_PMU_CAPS,
	PD_FEATURE_CLOCK_DATA,
	PD_FEATURE_HYBRID_TOPOLOGY,
	PD_FEATURE_PMU_CAPS,
	PD_FEATURE_COUNT = 256
};

/* An entry of the BUILD_ID feature, or a BUILD_ID record. The path follows, padded with NULs. The
 * header's misc has the CPU mode, and PD_BUILD_ID_HAS_SIZE if id_size is set. */
struct pd_perf_build_id_entry {
	struct perf_event_header header;
	int32_t pid; /* -1 for the host */
	uint8_t id[PD_BUILD_ID_BYTES];
	uint8_t id_size, reserved[3];
};

enum {
	PD_BUILD_ID_HAS_SIZE = 1 << 15
};

#endif
