#!/usr/bin/env bats

load ../lib/helpers
load ../lib/tracing

setup() {
	enter_scratch
	need_root
}

teardown() {
	[ -z "${background:-}" ] || kill "$background" 2>/dev/null || true
}

# By its path, since perf lengthens the PATH that a shell would search.
COPY=("$(command -v dd)" if=/dev/zero of=/dev/null bs=512 count=1000 status=none)

# faked COUNTS ARGUMENT...: pd-stat on counters that read "COUNT/ENABLED/RUNNING ...".
faked() {
	[ -e fake.so ] || cc -shared -fPIC -o fake.so "$WORKLOADS/shims/fake-counters.c" -ldl
	FAKE_COUNTS=$1 SYSFS_PATH=${SYSFS_PATH:-$PWD} LD_PRELOAD=$PWD/fake.so \
		ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 pd-stat "${@:2}"
}

@test "the counts of a deterministic program equal perf's" {
	need_program perf
	need_tracefs
	events=syscalls:sys_enter_read,syscalls:sys_enter_write,raw_syscalls:sys_exit,sched:sched_process_fork
	script="${COPY[*]}; ${COPY[*]}; :"
	# Programs make fewer calls if SIGINT is ignored, which pd-stat passes on and perf does not.
	with_tracefs env --default-signal perf stat -x , -o perf.csv -e "$events" sh -c "$script"
	with_tracefs env --default-signal pd-stat -x , -e "$events" sh -c "$script" >pd.csv
	same "$(cut -d , -f 1-3 pd.csv)" "$(grep '^[0-9]' perf.csv | cut -d , -f 1-3)"
	grep -q '^2000,,syscalls:sys_enter_write,' pd.csv
}

@test "the default report has perf's layout" {
	run -0 --separate-stderr pd-stat sleep 0.1
	same "$stderr" ""
	same "${lines[0]}" " Performance counter stats for 'sleep 0.1':"
	[[ ${lines[1]} =~ ^\ +[0-9]+\.[0-9]{2}\ msec\ task-clock\ +#\ +0\.[0-9]{3}\ CPUs\ utilized$ ]]
	[[ ${lines[4]} =~ ^\ +[0-9,]+\ +page-faults\ +#\ +[0-9.]+\ K?/sec$ ]]
	contains "${lines[5]}" cycles
	between "$(awk '/seconds time elapsed$/ { print $1 }' <<<"$output")" 0.1 20
	[[ ${lines[-2]} == *" seconds user" && ${lines[-1]} == *" seconds sys" ]]
}

@test "rates are derived, and a multiplexed count is scaled and marked" {
	faked '2000000000/8/8 3000000000/8/4 3000000000/8/2 1000000/8/8 25000/8/8 400/8/8 30/8/8 0/8/0' \
		-e task-clock,cycles,instructions,branches,branch-misses,LLC-loads,LLC-load-misses,r1 true >out
	same "$(sed -n 5,11p out)" \
		"     6,000,000,000      cycles                           #    3.000 GHz                      (50.00%)
    12,000,000,000      instructions                     #    2.000 insn per cycle           (25.00%)
         1,000,000      branches                         #  500.000 K/sec
            25,000      branch-misses                    #    2.50% of all branches
               400      LLC-loads                        #  200.000 /sec
                30      LLC-load-misses                  #    7.50% of all accesses
     <not counted>      r1                                                                   (0.00%)"
}

@test "a ratio is never taken between unlike modes, and 64-bit counts stay exact" {
	faked '18446744073709551615/1/1 5/1/1' --tsv -e cycles:u,instructions:k true >out
	same "$(count_of cycles:u out)" 18446744073709551615
	run -1 grep 'insn per cycle' out
}

@test "on a hybrid CPU, time on the other kind of core is not taken for multiplexing" {
	export SYSFS_PATH=$FIXTURES/sysfs
	same "$(faked '900/100/75 100/100/25 600/100/30 200/100/20' --tsv -e cycles,branches true |
		tail -n +2 | cut -f 1,2,6)" $'cpu_core/cycles/\t900\t75.00\ncpu_atom/cycles/\t100\t25.00
cpu_core/branches/\t1200\t30.00\ncpu_atom/branches/\t400\t20.00'
}

@test "-r gives the mean and its standard error" {
	faked '90/1/1 100/1/1 110/1/1' -r 3 -e faults sh -c 'echo >>runs' >out
	[ "$(wc -l <runs)" -eq 3 ]
	contains "$(<out)" "(3 runs):"
	grep -E '^ +100 +faults .*\( \+-  5\.77% \)$' out
	grep -E '^ +[0-9.]+ \+- [0-9.]+ seconds time elapsed +\( \+- +[0-9.]+% \)$' out
	same "$(faked '90/1/1 110/1/1' -x ';' -r 2 -e faults true | cut -d ';' -f 1-6)" \
		"100;;faults;10.00%;1;100.00"
}

@test "pd-stat -e kmem:kmalloc -a counts on every CPU" {
	need_tracefs
	run -0 --separate-stderr with_tracefs pd-stat -e kmem:kmalloc -a sleep 0.1
	same "${lines[0]}" " Performance counter stats for 'system wide':"
	[[ ${lines[1]} =~ ^\ +[1-9][0-9,]*\ +kmem:kmalloc\  ]]
}

@test "-A gives a line for each CPU, and -C only for those named" {
	pd-stat --tsv -a -A -e cpu-clock sleep 0.1 >out
	same "$(tail -n +2 out | cut -f 4)" "$(lscpu --parse=cpu --online | grep -v '^#')"
	between "$(count_of cpu-clock out | head -n 1)" 100000000 20000000000
	same "$(pd-stat -x , -C 0 -A -e cs true | cut -d , -f 1,4)" CPU0,cs
}

@test "the counts of the intervals add up to the whole" {
	need_tracefs
	with_tracefs pd-stat --tsv -I 50 -e syscalls:sys_enter_write \
		sh -c "${COPY[*]}; sleep 0.5; ${COPY[*]}" >out
	[ "$(grep -c ^event out)" -eq 1 ]
	[ "$(wc -l <out)" -ge 4 ]
	same "$(awk 'NR > 1 { sum += $2 } END { print sum }' out)" 2000
	tail -n +2 out | cut -f 5 | sort -c -n
	same "$(pd-stat -I 1000 -e cs true | head -n 1)" "#           time             counts unit events"
}

@test "-p counts a running process with its children, until it ends" {
	need_tracefs
	mkfifo go
	sh -c "read -r _ <go; ${COPY[*]}; :" 3>&- &
	background=$!
	with_tracefs pd-stat --tsv -p "$background" -e syscalls:sys_enter_write \
		sh -c 'echo >go; exec sleep 60' >out
	same "$(count_of syscalls:sys_enter_write out)" 1000
	between "$(tail -n 1 out | cut -f 5)" 0 50
}

@test "-i leaves children out, and --filter the hits that fail it" {
	need_tracefs
	write=syscalls:sys_enter_write
	same "$(with_tracefs pd-stat --tsv -i -e $write sh -c "${COPY[*]}; :" | count_of $write)" 0
	same "$(with_tracefs pd-stat --tsv -e $write --filter 'count == 512' \
		sh -c "echo >/dev/null; ${COPY[*]}" | count_of $write)" 1000
	run -2 --separate-stderr with_tracefs pd-stat -e $write --filter 'size > 1' touch ran
	same "$stderr" "pd-stat: the kernel refused the filter 'size > 1' for $write; pd-list $write shows the fields that it can use"
	[ ! -e ran ]
}

@test "Ctrl-C ends the counting and still gives the counts" {
	pd-stat --tsv -a -e cpu-clock sh -c ': >started; exec sleep 60' >out 3>&- &
	background=$!
	until [ -e started ]; do sleep 0.01; done
	kill -INT "$background"
	wait "$background"
	between "$(count_of cpu-clock out)" 1 1e12
}

@test "the command's output stays out of the counts, and -o leaves it alone" {
	run -0 --separate-stderr pd-stat -x , -e faults echo hello
	same "$stderr" hello
	[[ $output =~ ^[0-9]+,,faults, ]]
	run -0 --separate-stderr pd-stat -x , -o out -e faults echo hello
	same "$output" hello
	pd-stat -x , -o out --append -e 'cs/period=1,config1=0/' true
	same "$(cut -d , -f 3 out)" $'faults\n"cs/period=1'
}

@test "the command's failure is pd-stat's, after the counts" {
	run -3 --separate-stderr pd-stat -r 5 -e faults sh -c 'echo >>runs; exit 3'
	contains "$output" faults
	same "$stderr" "pd-stat: sh exited with status 3"
	[ "$(wc -l <runs)" -eq 1 ]
	run -127 --separate-stderr pd-stat no-such-command
	same "$output" ""
	same "$stderr" "pd-stat: no-such-command: command not found"
}

@test "an event that the machine lacks is an error, and the command does not run" {
	run -2 --separate-stderr pd-stat -e cs,software/config=999/ touch ran
	contains "$stderr" "pd-stat: this machine cannot count software/config=999/; "
	[ ! -e ran ]
}

@test "a full disk is reported" {
	run -2 --separate-stderr pd-stat -o /dev/full true
	same "$stderr" "pd-stat: cannot write the output: No space left on device"
}

@test "an ordinary user counts user mode, and is told so" {
	[ "$(</proc/sys/kernel/perf_event_paranoid)" -eq 2 ] || skip "kernel.perf_event_paranoid is not 2"
	unprivileged=(setpriv --bounding-set -all --inh-caps -all)
	run -0 --separate-stderr "${unprivileged[@]}" pd-stat --tsv -e page-faults true
	between "$(count_of page-faults:u <<<"$output")" 1 100000
	contains "$stderr" "counting user mode only (:u), as kernel.perf_event_paranoid is 2"
	run -2 --separate-stderr "${unprivileged[@]}" pd-stat -e page-faults:k true
	contains "$stderr" "no permission to measure page-faults:k"
	run -2 --separate-stderr "${unprivileged[@]}" pd-stat -a true
	contains "$stderr" "sysctl kernel.perf_event_paranoid=0"
}

@test "options that contradict each other are refused" {
	for case in '-A true:-A needs -a or -C' '-a -r 2:-r needs a command to repeat' \
		'-r 2 -I 10 true:choose one of -r and -I' '-x , --tsv true:choose one of -x and --tsv' \
		'-e cs --filter x true:--filter must follow an -e with a tracepoint or a probe' \
		':nothing to measure'; do
		read -ra words <<<"${case%%:*}"
		run -2 --separate-stderr pd-stat "${words[@]}"
		contains "$stderr" "pd-stat: ${case#*:}"
	done
}
