#!/usr/bin/env bats
# pd-record for an ordinary user with little locked memory, and on a machine with no CPU to spare.
# bats file_tags=alone

load ../lib/helpers
load ../lib/record

setup_file() {
	build shares crowd
	"${CC:-cc}" -O2 -o "$BATS_FILE_TMPDIR/deep" -x c - <<-'EOF'
		#include <time.h>
		__attribute__((noinline)) int descend(int n)
		{
			volatile char pad[400] = { n };
			while (!n && clock() < 400000)
				for (int i = 0; i < 100000; i++)
					pad[1]++;
			return (n ? descend(n - 1) : 0) + pad[0];
		}
		int main(void) { descend(45); return 0; }
	EOF
}

# loses_under_1_percent STREAM
loses_under_1_percent() {
	between "$((100 * $(lost "$1")))" 0 "$(samples "$1")"
}

@test "with the locked memory of a machine of many CPUs, stacks of 20 KB stay whole" {
	become_a_stranger
	(ulimit -l 64 && "${stranger[@]}" ./pd-record ./deep >stream 2>log)
	fold stream
	between "$(share ';main;descend' folded)" 95 100
	loses_under_1_percent stream
	run -1 grep 'of each stack' log
}

@test "a stack copy that must shrink for want of locked memory is noted" {
	become_a_stranger
	[ "$(</proc/sys/kernel/perf_event_mlock_kb)" -eq 516 ] || lacking "perf_event_mlock_kb is not 516"
	ulimit -l 0
	background "${stranger[@]}" ./pd-record sleep 60 >first
	eventually test -s first
	"${stranger[@]}" ./pd-record ./shares 30 >stream 2>log
	contains "$(<log)" "pd-record: locked memory is short, so only 16 KB of each stack is copied and deeper ones are cut; raise ulimit -l"
	has_samples 10 stream
}

@test "250 busy threads a CPU cost under 1% of the samples, with and without root" {
	need_two_cpus
	become_a_stranger
	taskset -c 0,1 pd-record ./crowd 500 10 >stream
	has_samples 3000 stream
	loses_under_1_percent stream
	# Without a fair share for each session, nothing that a user may ask for is enough.
	grep -qs 1 /proc/sys/kernel/sched_autogroup_enabled || skip "the kernel has no autogroups"
	! grep -qE '^[0-9]+:([^:]*,)?cpu(,[^:]*)?:/.' /proc/self/cgroup || skip "this is a CPU cgroup"
	[ ! -e "/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)/cpu.weight" ] || skip "this is a CPU cgroup"
	taskset -c 0,1 "${stranger[@]}" ./pd-record ./crowd 500 10 >stream
	has_samples 3000 stream
	loses_under_1_percent stream
}

@test "readers that have moved to their own sessions end with the recording, or with the recorder" {
	local signal helpers
	become_a_stranger
	for signal in TERM KILL; do
		background "${stranger[@]}" ./pd-record sh -c "./crowd $((20 * $(nproc --all))) 0; sleep 60" >$signal
		eventually pgrep -P "$job" pd-cpu-reader
		helpers=$(pgrep -P "$job" pd-cpu-reader)
		kill -$signal "$job"
		wait "$job" || [ $signal = KILL ]
		for pid in $helpers; do
			eventually is_gone "$pid"
		done
	done
	same "$(tail -n 1 TERM)" "#end"
}

@test "a real-time task that never yields its CPU costs no samples" {
	need_two_cpus
	chrt -f 1 true || lacking "cannot use real-time scheduling"
	for cpu in 0 1; do
		for priority in 1 50; do
			pd-record taskset -c $cpu chrt -f $priority ./crowd 1 800 >stream
			has_samples 700 stream
			loses_under_1_percent stream
		done
	done
}

@test "Python is read again on a CPU that a real-time task has held" {
	need_two_cpus
	need_program python3
	chrt -f 1 true || lacking "cannot use real-time scheduling"
	cat >spin.py <<-'EOF'
		import time
		def spin():
		    while time.process_time() < 5:
		        sum(range(1000))
		spin()
	EOF
	pd-record taskset -c 1 sh -c 'python3 spin.py & sleep 0.5; chrt -f 50 ./crowd 1 400; wait' |
		pd-symbolize >stream
	grep -v '^#' stream | tail -n 1000 >late
	between "$(grep -c 'py::spin' late)" 900 1000
}

@test "the command keeps its own priority and CPUs" {
	local ask='nice; grep Cpus_allowed_list /proc/self/status'
	same "$(pd-record -q -o perf.data sh -c "$ask")" "$(sh -c "$ask")"
}
