#!/usr/bin/env bats
# The awk recipes of share/recipes.

load ../lib/helpers
load ../lib/tracing

PATH=$ROOT/share/recipes:$PATH

# hit TIME EVENT COMM PID TID FIELD...
hit() {
	sample "$1" "$2" 1 "$3" "$4" "$5" 0 /bin/app+1 "${@:6}"
}

# gives RECIPE EXPECTED [AWK_OPTION]...: from ./stream, with every awk here, and also with CRLF.
gives() {
	local awk input
	sed 's/$/\r/' stream >crlf
	for awk in awk mawk gawk 'busybox awk'; do
		command -v "${awk% *}" >/dev/null || continue
		for input in stream crlf; do
			same "$($awk "${@:3}" -f "$ROOT/share/recipes/$1" $input | tr '\t' '|')" "$2"
		done
	done
}

reads_and_writes() {
	echo '#pd 1'
	hit 10.0 syscalls:sys_enter_read 'my db' 7 7 fd=3 count=9000000000
	hit 10.1 syscalls:sys_enter_write 'my db' 7 8 fd=4 count=10
	hit 10.2 syscalls:sys_exit_read 'my db' 7 7 ret=5000000000
	hit 10.3 syscalls:sys_exit_write 'my db' 7 8 ret=10
	hit 10.4 syscalls:sys_exit_readv 'my db' 7 7 ret=99
	hit 12.5 syscalls:sys_enter_read cat 9 9 fd=0 count=10
	hit 12.6 syscalls:sys_exit_read cat 9 9 ret=-11
	hit 12.7 syscalls:sys_enter_write cat 9 9 fd=1 count=70
	hit 12.8 syscalls:sys_exit_write cat 9 9 ret=70
	echo '#end'
}

@test "syscall-counts counts calls by name, or by number" {
	{
		reads_and_writes
		hit 13.0 syscalls:sys_enter_write cat 9 9 fd=1
		hit 13.0 raw_syscalls:sys_enter cat 9 9 id=231
	} >stream
	gives syscall-counts $'calls|syscall\n3|write\n2|read\n1|231'
}

@test "failed-syscalls counts errors, and not addresses that look negative" {
	{
		reads_and_writes
		hit 13.0 syscalls:sys_exit_read cat 9 9 ret=-11
		hit 13.0 syscalls:sys_exit_mmap cat 9 9 ret=-65536
		hit 13.0 raw_syscalls:sys_exit 'my db' 7 7 id=257 ret=-2
	} >stream
	gives failed-syscalls $'failures|comm|syscall|errno\n2|cat|read|11\n1|my db|257|2'
}

@test "rw-by-pid sums the bytes that were moved" {
	reads_and_writes >stream
	gives rw-by-pid 'bytes|read|written|reads|writes|failed|pid|comm
5000000010|5000000000|10|1|1|0|7|my db
70|0|70|1|1|1|9|cat'
}

@test "rw-by-file pairs each thread's calls with their results" {
	reads_and_writes >stream
	gives rw-by-file 'bytes|read|written|fd|pid|comm
5000000000|5000000000|0|3|7|my db
70|0|70|1|9|cat
10|0|10|4|7|my db'
}

@test "rwtop gives a table for each interval that has any" {
	reads_and_writes >stream
	header='bytes|read|written|pid|comm'
	gives rwtop "# from 0 s
$header
5000000010|5000000000|10|7|my db
# from 2 s
$header
70|0|70|9|cat"
	gives rwtop "# from 0 s
$header
5000000010|5000000000|10|7|my db
70|0|70|9|cat" -v interval=5
}

@test "wakeup-latency measures from the wake-up to the switch" {
	{
		hit 1.000010 sched:sched_wakeup a 1 1 comm=db pid=7
		hit 1.000020 sched:sched_wakeup a 1 1 comm=ui pid=8
		hit 1.000030 sched:sched_switch a 1 1 prev_pid=1 next_comm=db next_pid=7 next_prio=120
		hit 1.000040 sched:sched_wakeup a 1 1 comm=db pid=7
		hit 1.000120 sched:sched_switch db 7 7 prev_pid=7 next_comm=ui next_pid=8 next_prio=120
		hit 1.500000 sched:sched_switch ui 8 8 prev_pid=8 next_comm=db next_pid=7 next_prio=120
		hit 2.000000 sched:sched_wakeup a 1 1 comm=db pid=7
		hit 2.000040 sched:sched_switch a 1 1 prev_pid=1 next_comm=db next_pid=7 next_prio=120
	} >stream
	gives wakeup-latency $'max|mean|min|wakeups|comm\n100.0|100.0|100.0|1|ui\n40.0|30.0|20.0|2|db'
}

@test "a recipe that is given the wrong events says which it needs" {
	hit 1.0 cpu-clock app 1 1 >stream
	for recipe in failed-syscalls syscall-counts rw-by-pid rw-by-file rwtop wakeup-latency; do
		run -2 --separate-stderr "$recipe" stream
		same "$output" ""
		[[ $stderr == "$recipe: no "*@(sys_e|sched_wakeup)* ]]
	done
}

@test "the recipes read what pd-record writes" {
	need_tracefs
	run -1 --separate-stderr with_tracefs pd-record \
		-e 'syscalls:sys_*_read,syscalls:sys_*_write,syscalls:sys_exit_mkdir*' \
		sh -c 'dd if=/dev/zero of=/dev/null bs=512 count=1000 status=none; mkdir / 2>&-'
	echo "$output" >stream
	syscall-counts stream | grep -P '^100\d\twrite$'
	failed-syscalls stream | grep -P '^1\tmkdir\tmkdir(at)?\t17$'
	rw-by-pid stream | grep -P '^\d+\t\d+\t512000\t\d+\t1000\t0\t\d+\tdd$'
	rw-by-file stream | grep -P '^512000\t512000\t0\t0\t\d+\tdd$'
	rwtop -v interval=1000 stream | grep -P '^\d+\t\d+\t512000\t\d+\tdd$'
	cp /bin/sleep napper
	with_tracefs pd-record -a -e sched:sched_wakeup,sched:sched_switch \
		sh -c 'for i in 1 2 3 4 5; do ./napper 0.02; done' | wakeup-latency | grep -P '\tnapper$'
}
