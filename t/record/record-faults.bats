#!/usr/bin/env bats
# pd-record when it is interrupted, killed, starved or refused.

load ../lib/helpers
load ../lib/record

setup_file() {
	build shares crowd relay
}

# A workload that never ends by itself: a shell, its child, and an orphan. Their pids go to "pids".
FAMILY='(./shares 1000000 & echo $! >>pids); ./shares 1000000 & echo $! $$ >>pids; wait'

family_is_gone() {
	local pid family
	read -rd '' -a family <pids || true
	started+=("${family[@]}")
	[ "${#family[@]}" -ge 2 ]
	for pid in "${family[@]}"; do
		eventually is_gone "$pid"
	done
	started=()
}

@test "Ctrl-C on the whole pipeline still writes the flame graph" {
	background env --default-signal=INT FAMILY="$FAMILY" setsid bash -o pipefail -c \
		'pd-record sh -c "$FAMILY" | tee -i stream | pd-symbolize | pd-fold | pd-flame >out.svg
		echo $? >status'
	eventually test -e stream
	eventually has_samples 100 stream
	kill -INT -- "-$job"
	eventually test -s status
	same "$(<status) $(tail -n 1 stream) $(tail -n 1 out.svg)" "0 #end </svg>"
	grep -q alpha out.svg
	family_is_gone
}

@test "SIGTERM finishes the file, and ends a workload that ignores it" {
	background pd-record -o perf.data sh -c 'trap "" TERM; sleep 60 & echo $! $$ >pids; wait'
	eventually test -s pids
	kill "$job"
	wait "$job"
	pd-decode perf.data >stream
	family_is_gone
}

# bats test_tags=full
@test "SIGKILL leaves a file with what it had written, and no workload" {
	local options
	for options in "" "-z" "--call-graph dwarf"; do
		rm -f pids perf.data
		# shellcheck disable=SC2086 # it is a list of words
		background pd-record $options -e cpu-clock:u -o perf.data \
			sh -c './shares 1000000 & echo $! $$ >pids; wait'
		eventually test -s pids
		eventually sh -c '[ "$(pd-decode perf.data 2>/dev/null | wc -l)" -gt 300 ]'
		kill -KILL "$job"
		family_is_gone
		run -2 --separate-stderr pd-decode perf.data
		contains "$stderr" "pd-decode: perf.data: "
		contains "$output" "#event cpu-clock:u nanoseconds"
		has_samples 290 <(echo "$output")
		fold <(echo "$output")
		between "$(share ';main;' folded)" 90 100
	done
}

@test "perf reads the file of a killed recorder too" {
	need_program perf
	background pd-record -o perf.data ./shares 1000000
	eventually sh -c '[ "$(stat -c %s perf.data 2>/dev/null || echo 0)" -gt 20000 ]'
	kill -KILL "$job"
	perf script >script.txt
	grep -q ' burn+0x' script.txt
}

# on_a_small_disk COMMAND_LINE: with 64 KB at ./disk, whose files are then copied here.
on_a_small_disk() {
	need_root
	mkdir disk
	run -2 --separate-stderr env FAMILY="$FAMILY" timeout 60 unshare -m sh -c \
		"mount -t tmpfs -o size=64k none disk; $1; status=\$?; cp disk/* .; exit \$status"
}

@test "a full disk stops the recording and the workload, and the file can be read" {
	need_program perf
	on_a_small_disk 'pd-record -o disk/perf.data sh -c "$FAMILY"'
	same "$stderr" "pd-record: disk/perf.data: No space left on device; the recording was stopped, and what was written can be read"
	family_is_gone
	run -2 --separate-stderr pd-decode perf.data
	has_samples 400 <(echo "$output")
	perf script >script.txt
	grep -q ' burn+0x' script.txt
}

@test "a full disk leaves the stream with whole lines" {
	on_a_small_disk 'pd-record sh -c "$FAMILY" >disk/stream'
	contains "$stderr" "pd-record: standard output: No space left on device; "
	family_is_gone
	has_samples 100 stream
	same "$(tail -c 1 stream | od -An -c)" '  \n'
}

@test "a limit on file size is a failed write, not a crash" {
	run -2 --separate-stderr sh -c 'ulimit -f 16; exec pd-record -o perf.data ./shares 1000000'
	contains "$stderr" "pd-record: perf.data: File too large; "
}

@test "a closed pipe stops the recording and the workload, quietly" {
	run -2 --separate-stderr bash -o pipefail -c 'timeout 60 pd-record sh -c "$0" | head -n 50' "$FAMILY"
	same "${#lines[@]} $(messages)" "50 "
	family_is_gone
}

@test "a closed pipe is noticed even when there is nothing to write" {
	run -2 --separate-stderr bash -o pipefail -c 'timeout 20 pd-record sleep 60 | head -n 1'
	same "$output $(messages)" "#pd 1 "
}

@test "ending the workload spares a reader that the shell made pd-record's child" {
	background bash -c 'exec pd-record ./shares 1000000 > >(tee stream | tail -n 1 >last)'
	eventually test -e stream
	eventually has_samples 10 stream
	kill "$job"
	eventually grep -qx '#end' last
}

# bats test_tags=full
@test "a reader that stalls until the command has ended costs no sample" {
	pd-record -e cpu-clock -F 10000 sh -c './crowd 1 1500; touch over' 2>log |
		{ eventually test -e over && cat; } >stream
	same "$(lost stream)" 0
	has_samples 12000 stream
	run -1 grep lost log
}

@test "a pipe that someone has made non-blocking is waited for" {
	{
		dd oflag=nonblock count=0 status=none
		pd-record -e cpu-clock -F 20000 sh -c './crowd 1 400; touch over'
	} | { eventually test -e over && sleep 0.2 && cat; } >stream
	same "$(tail -n 1 stream)" "#end"
	has_samples 5000 stream
}

@test "a closed standard output is named" {
	run -2 sh -c 'pd-record true >&-'
	same "$output" "pd-record: standard output is closed; redirect it, or give -o FILE; see 'pd-record --help'"
}

# bats test_tags=full
@test "past --backlog the loss is counted in the stream and on standard error" {
	pd-record -e cpu-clock -F 10000 --backlog 1M sh -c './crowd 1 1500; touch over' 2>log |
		{ eventually test -e over && cat; } >stream
	[ "$(lost stream)" -gt 0 ]
	between $(($(lost stream) + $(samples stream))) 13500 17000
	contains "$(<log)" "pd-record: lost $(lost stream) samples: "
	contains "$(<log)" "raise --backlog"
}

@test "samples that overflow the ring are counted, to the very last" {
	pd-record -e cpu-clock -m 16 sh -c 'kill -STOP $PPID; ./crowd 1 200; (sleep 0.1; kill -CONT $PPID) &' \
		>stream 2>log
	between $(($(lost stream) + $(samples stream))) 170 260
	[ "$(lost stream)" -gt 150 ]
	contains "$(<log)" "pd-record: lost $(lost stream) samples: the ring buffers overflowed; sample less, or raise -m"
}

@test "a workload that fails or crashes has a whole profile, and its status is returned" {
	run -7 --separate-stderr pd-record sh -c './shares 30; exit 7'
	same "${lines[-1]} $(messages)" "#end pd-record: sh exited with status 7"
	has_samples 20 <(echo "$output")
	ulimit -c 0
	run -139 --separate-stderr pd-record -o perf.data sh -c './shares 30; kill -SEGV $$'
	same "$(messages)" "pd-record: sh was killed by signal 11 (Segmentation fault)"
	pd-decode perf.data >stream
	has_samples 20 stream
}

@test "a workload that is missing gives 127, and one that cannot run 126" {
	run -127 --separate-stderr pd-record no-such-program
	same "${lines[-1]} $(messages)" "#end pd-record: no-such-program: command not found"
	touch plain
	run -126 --separate-stderr pd-record -o perf.data ./plain
	same "$(messages) $(echo perf.data*)" "pd-record: ./plain: Permission denied perf.data*"
}

@test "mistyped commands, however many, leave the last good recording" {
	pd-record -o perf.data ./shares 10
	cp perf.data good
	run -127 pd-record -o perf.data ./typo
	run -127 pd-record -o perf.data ./typo
	cmp good perf.data
	for _ in 1 2 3; do
		run -2 pd-record -o perf.data ls --typo
	done
	cmp good perf.data.old
	pd-decode perf.data >stream
	pd-record -o perf.data ./shares 10
	cmp good perf.data.old
}

@test "lost records of mappings are saved, and lend no old names to new code" {
	local output
	"${CC:-cc}" -O2 -o remap "$WORKLOADS/remap.c"
	pd-record ./remap ./shares 400 >stream 2>log
	pd-record -o perf.data ./remap ./shares 400 2>>log
	pd-decode perf.data >decoded 2>>log
	same "$(grep -c '^pd-record: lost [0-9]* records of tasks and mappings' log)" 2
	for output in stream decoded; do
		between "$(awk '$1 == "#lost-mappings" { n += $2 } END { print n }' $output)" 1000 30000
		same "$(lost $output)" 0
		fold $output
		between "$(share '^shares;.*;main;.*burn' folded)" 20 100
	done
}

@test "with little locked memory the rings shrink, and with none the limit is named" {
	become_a_stranger
	[ "$(</proc/sys/kernel/perf_event_mlock_kb)" -eq 516 ] || lacking "perf_event_mlock_kb is not 516"
	ulimit -Sl 0
	"${stranger[@]}" ./pd-record ./shares 50 >stream
	has_samples 30 stream
	background "${stranger[@]}" ./pd-record sleep 60 >first
	eventually test -s first
	run -2 --separate-stderr "${stranger[@]}" ./pd-record --call-graph auto,65528 true
	same "$stderr" "pd-record: too little locked memory for even 256 KB a CPU: ulimit -l is 0, kernel.perf_event_mlock_kb is 516; raise either, or end this user's other recordings"
}

@test "too few descriptors are raised to the hard limit, and past that the need is named" {
	"${CC:-cc}" -pthread -include pthread.h -include unistd.h -o idlers -x c - <<<'
		static void *idle(void *none) { pause(); return none; }
		int main(void) { pthread_t t; for (int i = 0; i < 99; i++) pthread_create(&t, 0, idle, 0); pause(); }'
	background ./idlers
	eventually grep -q '^Threads:.100$' "/proc/$job/status"
	(ulimit -Sn 100 && pd-record -p "$job" true >stream)
	same "$(tail -n 1 stream)" "#end"
	run -2 --separate-stderr sh -c "ulimit -n 100; exec pd-record -p $job true"
	[[ $stderr =~ ^"pd-record: too few file descriptors: "([0-9]+)" are needed, and ulimit -Hn is 100; raise it, or use -a, which needs "[0-9]+ ]]
	(ulimit -n "${BASH_REMATCH[1]}" && pd-record -p "$job" true >stream)
	same "$(tail -n 1 stream)" "#end"
}

@test "without permission, the setting and the fix are named" {
	become_a_stranger
	run -2 --separate-stderr "${stranger[@]}" ./pd-record -e cpu-clock -a true
	same "$stderr" "pd-record: no permission to measure cpu-clock on whole CPUs: kernel.perf_event_paranoid is 2; run as root or with CAP_PERFMON, or: sysctl kernel.perf_event_paranoid=0"
	run -2 --separate-stderr "${stranger[@]}" ./pd-record --off-cpu true
	same "$stderr" "pd-record: no permission to measure off-cpu: kernel.perf_event_paranoid is 2; run as root or with CAP_PERFMON, or: sysctl kernel.perf_event_paranoid=1"
	background sleep 60
	run -2 --separate-stderr "${stranger[@]}" ./pd-record -p "$job" true
	same "$stderr" "pd-record: no permission to measure task $job: it is another user's; run as that user, or as root"
}

@test "a rate above the kernel's limit is lowered, and the setting is named" {
	run -0 --separate-stderr pd-record --call-graph none -F 9999999 sleep 0
	[[ $stderr =~ "pd-record: sampling at "[0-9]+" Hz, not 9999999; raise kernel.perf_event_max_sample_rate for more" ]]
}

@test "threads that start and end while -p attaches are each counted once" {
	background ./relay >ready
	eventually test -s ready
	pd-record -p "$job" -e page-faults -c 1 --call-graph none sh -c "kill -USR1 $job; sleep 60" >stream
	fold stream
	same "$(weight '^relay;touch ')" 1000
}

@test "nothing is opened on a CPU that is offline" {
	need_root
	need_two_cpus
	echo 1 >online
	only_cpu_1() {
		unshare -m sh -c 'mount --bind online /sys/devices/system/cpu/online && exec "$@"' sh "$@"
	}
	only_cpu_1 pd-record -a sh -c 'taskset -c 0 ./shares 30 & taskset -c 1 ./shares 30; wait' >stream
	same "$(values 7 stream)" 1
	run -2 only_cpu_1 pd-record -C 0 true
	same "$output" "pd-record: CPU 0 is offline or absent; lscpu lists those online"
}

@test "on a hybrid CPU each event is opened only where its PMU exists" {
	need_two_cpus
	local devices=sys/bus/event_source/devices
	# Both kinds of core pass for the software PMU, whose event 0 is the clock.
	mkdir -p $devices/cpu_{core,atom}
	echo 1 | tee $devices/cpu_core/type $devices/cpu_atom/{type,cpus}
	echo 0 >$devices/cpu_core/cpus
	SYSFS_PATH=$PWD/sys pd-record -e cpu_core/config=0/u,cpu_atom/config=0/u \
		sh -c 'taskset -c 0 ./shares 30; taskset -c 1 ./shares 30' >stream
	same "$(grep -v '^#' stream | cut -f 2,7 | sort -u)" $'cpu_atom/config=0/u\t1\ncpu_core/config=0/u\t0'
}
