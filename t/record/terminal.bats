#!/usr/bin/env bats
# pd-record at a terminal.

load ../lib/helpers
load ../lib/terminal
load ../lib/tracing

setup() {
	enter_scratch
	need_sampling
	"${CC:-cc}" -O2 -o shares "$WORKLOADS/shares.c"
}

@test "sampling writes perf.data, shows progress beside the command's output, and sums up" {
	start "pd-record sh -c 'printf unfinished; ./shares 50; until [ -e go ]; do sleep 0.1; done; echo'"
	see ' lost, '
	[[ $(screen) =~ ^unfinished\ +\[[0-9]+\ s,\ [0-9]+\ samples,\ 0\ lost,\ [0-9]+\ kB\] ]]
	touch go
	see 'status 0'
	contains "$(screen)" "pd-record: $(pd-decode perf.data | grep -vc '^#') samples, 0 lost, "
	contains "$(screen)" " kB; next: pd-top perf.data"
}

@test "the next command is quoted for the shell, and -q says nothing" {
	start "pd-record -o \"it's.data\" ./shares 20; pd-record -q ./shares 20"
	see 'status 0'
	contains "$(screen)" "next: pd-top 'it'\\''s.data'"
	same "$(screen | grep -c next:)" 1
	[ -s perf.data ]
}

@test "tracepoints still print their lines" {
	need_tracefs
	start "$(declare -f with_tracefs); with_tracefs pd-record -e sched:sched_process_exec ./shares 0" 300 24
	see 'status 0'
	contains "$(screen)" filename=./shares
	[ ! -e perf.data ]
}
