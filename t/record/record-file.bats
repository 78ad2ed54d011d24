#!/usr/bin/env bats
# pd-record -o: the perf.data that it writes, with perf as the judge.

load ../lib/helpers
load ../lib/record

setup_file() {
	build shares crowd
}

# What both readers can say of each sample: time, weight, thread, CPU.
perf_sees() {
	perf script -i "$1" -G --ns -F tid,cpu,time,period |
		awk '{ gsub(/[^0-9. ]/, ""); print $3, $4, $1, $2 + 0 }'
}

pd_sees() {
	pd-decode "$1" | awk -F '\t' '!/^#/ { print $1, $3, $6, $7 }'
}

# agree FILE: perf and pd find the same samples in it, and the same stacks in the program.
agree() {
	local stacks='s/^shares;.*;main;([a-z_]+;burn) /\1 /p'
	need_program perf
	pd_sees "$1" >ours
	perf_sees "$1" >theirs 2>complaints
	diff theirs ours
	[ "$(wc -l <ours)" -ge 50 ]
	diff /dev/null complaints
	pd-decode "$1" | pd-symbolize --no-inline | pd-fold | sed -En "$stacks" >ours
	perf script -i "$1" --no-inline | pd-fold | sed -En "$stacks" >theirs
	diff theirs ours
	same "$(wc -l <ours)" 3
}

@test "perf shows the same samples and whole stacks from the file" {
	pd-record -o perf.data ./shares 100
	agree perf.data
	perf report --stdio -g none >report.txt
	grep -qE ' (9[0-9]|100)\.[0-9]+% +0\.00% +shares +shares +\[\.\] _start' report.txt
}

@test "and from a compressed file, which is smaller" {
	pd-record -o plain.data ./shares 100
	pd-record -z -o perf.data ./shares 100
	agree perf.data
	[ $((3 * $(stat -c %s perf.data))) -lt "$(stat -c %s plain.data)" ]
}

@test "and from the pipe form, compressed or not" {
	pd-record -o - sh -c 'echo noise; ./shares 100' >perf.data
	same "$(od -An -j 8 -N 8 -t u8 perf.data | tr -d ' ')" 16
	agree perf.data
	pd-record -z -o - ./shares 100 | tee perf.data | perf report -i - --stdio -g none >report.txt
	grep -q '\[\.\] burn' report.txt
	agree perf.data
}

@test "and from raw stack copies, which --call-graph dwarf keeps" {
	need_program perf
	pd-record --call-graph dwarf -o perf.data ./shares 100
	perf evlist -v | grep -q 'REGS_USER|STACK_USER.*sample_stack_user: 8192'
	agree perf.data
	pd-record --call-graph dwarf -z -F 5000 -o perf.data ./shares 50
	agree perf.data
}

@test "and from a process that was already running, with the kernel's names" {
	need_root
	background ./shares 100000
	pd-record -p "$job" -o perf.data sh -c 'while [ "$(stat -c %s perf.data)" -lt 30000 ]; do sleep 0.05; done'
	agree perf.data
	pd-record -o perf.data dd if=/dev/zero of=/dev/null count=200000 status=none
	perf script | grep 'sys_read.*kernel.kallsyms' >found
}

@test "by default the file has no stack memory, and is 20 times smaller than perf's" {
	need_program perf
	SECRET=swordfish pd-record -e cpu-clock -o pd.data ./shares 200
	perf record -q -N --no-bpf-event -e cpu-clock -F 999 --call-graph dwarf -o perf.data ./shares 200
	run -1 grep -q swordfish pd.data
	[ $((20 * $(stat -c %s pd.data))) -lt "$(stat -c %s perf.data)" ]
}

@test "the file has build ids and describes the machine and the recording" {
	need_program perf readelf
	pd-record -e cpu-clock:u -o perf.data ./shares 30
	run -0 perf buildid-list
	contains "$output" "$(readelf -n shares | awk '/Build ID/ { print $3 }') $PWD/shares"
	run -0 perf report --header-only
	contains "$output" "# hostname : $(uname -n)"
	contains "$output" "# os release : $(uname -r)"
	contains "$output" "# arch : $(uname -m)"
	contains "$output" "# nrcpus online : $(getconf _NPROCESSORS_ONLN)"
	contains "$output" "# cmdline : pd-record -e cpu-clock:u -o perf.data ./shares 30"
	contains "$output" "# event : name = cpu-clock:u,"
	contains "$output" "# clockid: monotonic"
}

@test "a binary rebuilt after a recording to a pipe lends perf no names" {
	need_program perf
	pd-record -o - ./shares 30 >perf.data
	cp crowd shares
	perf script >script.txt 2>/dev/null
	grep -q "\[unknown\] ($PWD/shares)" script.txt
	run -1 grep -qE "^\s+[0-9a-f]+ [a-z_].* \($PWD/shares\)" script.txt
}

@test "a stack that was cut short is still marked when read back, and perf reads it too" {
	need_program perf
	pd-record --call-graph auto,8 -o perf.data ./shares 100
	pd-decode perf.data >stream
	fold stream
	between "$(share '^shares;\[truncated\];' folded)" 90 100
	grep -q $'\tcut=stack' stream
	perf script | pd-fold >folded
	between "$(share '^shares;(alpha|beta|gamma_);burn' folded)" 90 100
}

@test "the file is private, and an existing one is kept as FILE.old" {
	umask 0
	echo earlier >perf.data
	pd-record -o perf.data true
	same "$(stat -c %a perf.data) $(<perf.data.old)" "600 earlier"
	run -0 --separate-stderr pd-decode perf.data
	same "${lines[-1]}" "#end"
}

@test "a recording that cannot start leaves the existing file alone" {
	echo earlier >perf.data
	run -2 pd-record -e software/config=999/ -o perf.data true
	same "$(<perf.data)" earlier
	[ ! -e perf.data.old ]
}

@test "a link is replaced, not followed, and a FIFO gets the pipe form" {
	echo precious >target
	ln -s target perf.data
	pd-record -o perf.data true
	same "$(<target) $(readlink perf.data.old)" "precious target"
	mkfifo fifo
	background pd-record -o fifo ./shares 30
	pd-decode <fifo >stream
	has_samples 20 stream
	[ -p fifo ]
}

@test "--max-size stops the recording, and the file is whole" {
	run -0 --separate-stderr timeout 60 pd-record --max-size 20K -o perf.data ./shares 1000000
	same "$(messages)" "pd-record: the output reached --max-size, so the recording was stopped"
	pd-decode perf.data >stream
	has_samples 100 stream
}
