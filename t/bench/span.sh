#!/usr/bin/env bash
# pd-span, pd-hist and pd-grep --during on two million system call events of 64 threads.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"

[ -s calls.txt ] || awk -v OFS='\t' 'BEGIN {
	srand(1)
	stack = "app`main;app`serve;app`handle;libc.so.6`read"
	for (i = 0; i < 2000000; i++) {
		tid = 100 + int(rand() * 64)
		side = (inside[tid] = !inside[tid]) ? "enter" : "exit"
		print sprintf("%.9f", 1 + i / 1e6), "syscalls:sys_" side "_read", 1, "app", 100, tid, 0, stack,
			"__syscall_nr=0", side == "exit" ? "ret=" i % 4096 : "fd=3"
	} }' >calls.txt
pd-span calls.txt >spans.txt 2>/dev/null
pd-span --slowest 1% calls.txt >slow.txt 2>/dev/null

# rate COMMAND_LINE MILLIONS_OF_LINES
rate() {
	row "$1" "$(megabytes "$1") MB" "$(calculate "$2 / $(seconds "$1")")" '>=' 1 'M lines/s'
}

rate 'pd-span calls.txt' 2
rate 'pd-span --slowest 1% calls.txt' 2
rate 'pd-hist --by tid spans.txt' 1
rate 'pd-grep --during slow.txt calls.txt' 2
