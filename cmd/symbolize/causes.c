#include "causes.h"

#define DEBUG_FILE_FIX                                                                             \
	"install its debug package, or give its unstripped build with --debug-dir, or use "        \
	"--debuginfod"
#define COPY_FIX "give the recorded build with --symfs or --debug-dir, or use --debuginfod"
#define KERNEL_FIX "give that machine's /proc/kallsyms with --kallsyms, or its --vmlinux"

static const struct cause_text texts[] = {
	[NO_SYMBOL] = { "no symbol", "none of its symbols covers the address; give assembly "
				     "functions a .size, and record with the default call graph if "
				     "it has no frame pointers" },
	[PARTLY_STRIPPED] = { "stripped", DEBUG_FILE_FIX },
	[JIT_UNLISTED] = { "not in the JIT map",
			   "have the runtime write its map again, after the recording" },
	[OTHER_MACHINE] = { "guest or hypervisor", "record inside the guest" },
	[STRIPPED] = { "stripped", DEBUG_FILE_FIX },
	[NO_MAPPING] = { "no mapping",
			 "a chain of frame pointers strays in code that is built without "
			 "them; record with pd-record's default call graph or "
			 "--call-graph dwarf, and with a larger buffer if records were "
			 "lost" },
	[FILE_MISSING] = { "file missing", COPY_FIX },
	[FILE_DIFFERS] = { "build id differs", "it has changed since the recording; " COPY_FIX },
	[FILE_UNREADABLE] = { "file unreadable", "run as a user who may read it, or " COPY_FIX },
	[FILE_NOT_ELF] = { "not an ELF file", COPY_FIX },
	[FILE_OVERWRITTEN] = { "file overwritten",
			       "it changed while it was being read; " COPY_FIX },
	[VDSO_FOREIGN] = { "another kernel's vDSO",
			   "symbolize on the machine that recorded, or give its vDSO with "
			   "--debug-dir" },
	[KERNEL_HIDDEN] = { "kernel addresses hidden",
			    "symbolize as root, or give root's copy of /proc/kallsyms with "
			    "--kallsyms; see kernel.kptr_restrict and "
			    "kernel.perf_event_paranoid" },
	[KERNEL_UNPLACED] = { "kernel addresses hidden",
			      "the recording does not say where the kernel was; record as "
			      "root, or give /proc/kallsyms of the same boot with --kallsyms" },
	[KERNEL_FOREIGN] = { "another kernel", KERNEL_FIX },
	[KERNEL_DIFFERS] = { "build id differs", KERNEL_FIX },
	[MODULE_MISSING] = { "module not loaded here",
			     "give the recording machine's /proc/kallsyms with --kallsyms, "
			     "or the module's folder with --debug-dir" },
	[JIT_MISSING] = { "no JIT map", "have the runtime write /tmp/perf-PID.map: node "
					"--perf-basic-prof, PYTHONPERFSUPPORT=1, or jcmd PID "
					"Compiler.perfmap before symbolizing" },
	[JIT_REFUSED] = { "JIT map refused",
			  "it must be a regular, readable file; if it is another user's "
			  "and you trust it, use --force" },
	[JIT_UNFLUSHED] = { "jitdump unfinished",
			    "record to a file, and symbolize after the program has exited" },
	[JIT_CLOCK] = { "JIT address reused",
			"the samples and the jitdump have different clocks; use "
			"pd-record, or perf record -k mono" },
	[CUT_STACK] = { "stack copy too small",
			"record with --call-graph dwarf,65528, or build with "
			"-fno-omit-frame-pointer" },
	[CUT_DEPTH] = { "stack too deep", "raise kernel.perf_event_max_stack" },
	[CUT_BRANCHES] = { "branch stack too small",
			   "record with the default call graph, not lbr" },
	[CUT_FILE] = { "file missing for unwinding",
		       "give the recorded build to pd-decode with --symfs or "
		       "--debug-dir" },
	[CUT_UNWIND] = { "no unwind information", "build it with -fasynchronous-unwind-tables or "
						  "-fno-omit-frame-pointer" },
	[CUT_OTHER] = { "stack incomplete", "record again with pd-record's default call graph" },
};

const struct cause_text *cause_text(enum outcome cause)
{
	return &texts[cause];
}

enum outcome cause_of_cut(struct pd_str word)
{
	static const char *const words[] = { "stack", "depth", "lbr", "file", "unwind" };
	size_t at = 0;

	_Static_assert(CUT_STACK + PD_COUNT(words) == CUT_OTHER, "a word for each cause");
	while (at < PD_COUNT(words) && !pd_str_is(word, words[at]))
		at++;
	return (enum outcome)(CUT_STACK + at);
}
