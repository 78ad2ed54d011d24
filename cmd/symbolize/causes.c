#include "causes.h"

#define DEBUG_FILE_FIX                                                                             \
	"install its debug package, or give its unstripped build with --debug-dir, or use "        \
	"--debuginfod; failing those, --by-range tells its functions apart"
#define COPY_FIX "give the recorded build with --symfs or --debug-dir, or use --debuginfod"
#define KERNEL_FIX "give that machine's /proc/kallsyms with --kallsyms, or its --vmlinux"

static const struct cause_text texts[] = {
	[PD_NO_SYMBOL] = { "no symbol",
			   "none of its symbols covers the address; give assembly "
			   "functions a .size, and record with the default call graph if "
			   "it has no frame pointers" },
	[PD_PARTLY_STRIPPED] = { "stripped", DEBUG_FILE_FIX },
	[PD_JIT_UNLISTED] = { "not in the JIT map",
			      "have the runtime write its map again, after the recording" },
	[PD_OTHER_MACHINE] = { "guest or hypervisor", "record inside the guest" },
	[PD_STRIPPED] = { "stripped", DEBUG_FILE_FIX },
	[PD_NO_MAPPING] = { "no mapping",
			    "a chain of frame pointers strays in code that is built without "
			    "them; record with pd-record's default call graph or "
			    "--call-graph dwarf, and with a larger buffer if records were "
			    "lost" },
	[PD_FILE_MISSING] = { "file missing", COPY_FIX },
	[PD_FILE_DIFFERS] = { "build id differs", "it has changed since the recording; " COPY_FIX },
	[PD_FILE_UNPROVEN] = { "no build id recorded",
			       "nothing proves that the file is the one that ran; if you are sure, "
			       "give its folder with --debug-dir or --symfs, or use --force, with pd-decode too" },
	[PD_FILE_UNREADABLE] = { "file unreadable", "run as a user who may read it, or " COPY_FIX },
	[PD_FILE_NOT_ELF] = { "not an ELF file", COPY_FIX },
	[PD_FILE_OVERWRITTEN] = { "file overwritten",
				  "it changed while it was being read; " COPY_FIX },
	[PD_VDSO_FOREIGN] = { "another kernel's vDSO",
			      "symbolize on the machine that recorded, or give its vDSO with "
			      "--debug-dir" },
	[PD_KERNEL_HIDDEN] = { "kernel addresses hidden",
			       "symbolize as root, or give root's copy of /proc/kallsyms with "
			       "--kallsyms; see kernel.kptr_restrict and "
			       "kernel.perf_event_paranoid" },
	[PD_KERNEL_UNPLACED] = { "kernel addresses hidden",
				 "the recording does not say where the kernel was; record as "
				 "root, or give /proc/kallsyms of the same boot with --kallsyms" },
	[PD_KERNEL_FOREIGN] = { "another kernel", KERNEL_FIX },
	[PD_KERNEL_DIFFERS] = { "build id differs", KERNEL_FIX },
	[PD_MODULE_MISSING] = { "module not loaded here",
				"give the recording machine's /proc/kallsyms with --kallsyms, "
				"or the module's folder with --debug-dir" },
	[PD_JIT_MISSING] = { "no JIT map",
			     "have the runtime write /tmp/perf-PID.map or a jitdump" },
	[PD_JIT_REFUSED] = { "JIT map refused",
			     "it must be a regular, readable file; if it is another user's "
			     "and you trust it, use --force" },
	[PD_JIT_UNFLUSHED] = { "jitdump unfinished",
			       "record to a file, and symbolize after the program has exited" },
	[PD_JIT_REUSED] = { "JIT address reused",
			    "several functions had it, and nothing tells which was running; use pd-record, which watches a perf map grow, or a jitdump with perf record -k mono" },
	[PD_JIT_STALE] = { "JIT map of another process",
			   "it is older than the process; have the runtime write its own" },
	[PD_JAVA_MISSING] = { "no Java names",
			      "record with pd-record, which reads Java 11 to 21 and 25; with perf, run jcmd PID Compiler.perfmap before symbolizing, or start java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit" },
	[PD_NODE_MISSING] = { "no JavaScript names",
			      "record with pd-record, which reads Node 18 to 24; for regular expressions and WebAssembly, or with perf, start node with --perf-basic-prof --interpreted-frames-native-stack" },
	[PD_PYTHON_MISSING] = { "no Python frames",
				"record with pd-record, which reads Python 3.9 to 3.14 and says why if it cannot; for perf, run Python 3.12 or later with PYTHONPERFSUPPORT=1" },
	[PD_RUNTIME_UNREAD] = { "not read in time",
				"the thread ran on before pd-record got its CPU; record as root, on a quieter machine, or on Linux 6.12 or later" },
	[PD_JAVA_ROOTLESS] = { "Java has no frame pointers",
			       "record with pd-record's default call graph; with -g or perf, start java with -XX:+PreserveFramePointer" },
	[PD_JIT_ROOTLESS] = { "JIT code has no frame pointer",
			      "have the runtime keep frame pointers in the code that it makes" },
	[PD_UNPROVEN_CALLER] = { "caller unproven",
				 "a frame pointer or a precise address does not show who called this code; record with pd-record's default call graph or --call-graph dwarf, and build with unwind tables or -fno-omit-frame-pointer" },
	[PD_ROOTLESS] = { "stack incomplete", "record again with pd-record's default call graph" },
	[PD_ROOTLESS +
		PD_CUT_STACK_COPY] = { "stack copy too small",
				       "record with --call-graph dwarf,65528, or build with -fno-omit-frame-pointer" },
	[PD_ROOTLESS +
		PD_CUT_CHAIN_LIMIT] = { "stack too deep", "raise kernel.perf_event_max_stack" },
	[PD_ROOTLESS +
		PD_CUT_NO_FILE] = { "file missing for unwinding",
				    "give the recorded build to pd-decode with --symfs or --debug-dir" },
	[PD_ROOTLESS +
		PD_CUT_NO_RULE] = { "no unwind information",
				    "build it with -fasynchronous-unwind-tables or -fno-omit-frame-pointer" },
	[PD_ROOTLESS + PD_CUT_BRANCHES] = { "branch stack too small",
					    "record with the default call graph, not lbr" },
	[PD_ROOTLESS +
		PD_CUT_DEFERRED] = { "deferred chain never came",
				     "the thread exited first, or records were lost; record with a larger buffer (-m)" },
	[PD_ROOTLESS +
		PD_CUT_ABSENT_PAGE] = { "stack copy cut at an untouched page",
					"the kernel stops copying at a page of a large local buffer that was never used; build with -fstack-clash-protection, which touches each page, or with -fno-omit-frame-pointer" },
	[PD_ROOTLESS +
		PD_CUT_OTHER_STACK] = { "callers on another stack",
					"only the current stack is copied, not the one that a signal handler or a runtime left; build with -fno-omit-frame-pointer" },
	[PD_ROOTLESS +
		PD_CUT_NO_FRAME_POINTER] = { "no frame pointer",
					     "record with pd-record's default call graph or --call-graph dwarf, or build it with -fno-omit-frame-pointer" },
};

_Static_assert(PD_COUNT(texts) == CAUSE_COUNT, "a text for each cut");

const struct cause_text *cause_text(enum pd_outcome cause)
{
	return &texts[cause];
}

enum pd_outcome cause_of_cut(struct pd_str word)
{
	enum pd_cut cut = PD_CUT_COUNT - 1;

	while (cut && !pd_str_is(word, pd_cut_name(cut)))
		cut--;
	return (enum pd_outcome)(PD_ROOTLESS + cut);
}

enum pd_outcome cause_for_runtime(enum pd_outcome cause, const struct pd_sample *sample)
{
	struct pd_str runtime = PD_STR("");

	pd_sample_field(sample, "runtime", &runtime);
	if (cause == PD_JIT_ROOTLESS && pd_str_is(runtime, "java"))
		return PD_JAVA_ROOTLESS;
	if (cause == PD_JIT_MISSING && pd_str_is(runtime, "java"))
		return PD_JAVA_MISSING;
	return cause == PD_JIT_MISSING && pd_str_is(runtime, "node") ? PD_NODE_MISSING : cause;
}
