#!/usr/bin/env bats
# pd-record and pd-stat where perf_event_open refuses as other kernels and CPUs do.

load ../lib/helpers
load ../lib/record

setup_file() {
	build shares
	"${CC:-cc}" -shared -fPIC -I "$ROOT/libpd" -o "$BATS_FILE_TMPDIR/other-kernel.so" \
		"$WORKLOADS/shims/other-kernel.c" -ldl
}

# on MACHINES COMMAND...: its messages go to "log".
on() {
	REFUSE=$1 LD_PRELOAD=$PWD/other-kernel.so SYSFS_PATH=$PWD/sys \
		ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 "${@:2}" 2>log
}

# opened KEY...: the distinct values that hardware events were opened with.
opened() {
	local IFS='|'
	sed -n 's/^opened//p' log | grep -oE " ($*)=[^ ]*" | sort -u | tr -d '\n'
}

# pmu NAME TYPE [FILE TEXT]...
pmu() {
	local folder=sys/bus/event_source/devices/$1
	mkdir -p "$folder"/{events,format,caps}
	echo "$2" >"$folder/type"
	for ((i = 3; i < $#; i += 2)); do
		echo "${@:i+1:1}" >"$folder/${!i}"
	done
}

@test "before Linux 6.0, :P keeps all the precision that the CPU has" {
	on linux-5.15 pd-record -e cycles:P ./shares 30 >stream
	same "$(opened precise lost no-guest)" " lost=0 no-guest=0 precise=3"
	has_samples 10 stream
	on linux-5.15,precise-2 pd-record -e cycles:P true >stream
	same "$(opened precise lost)" " lost=0 precise=2"
	on precise-2 pd-record -e cycles:P true >stream
	same "$(opened precise lost)" " lost=1 precise=2"
	on precise-2 pd-stat -e cycles:P true >counts
	same "$(opened precise)" " precise=2"
}

@test "before Linux 6.0, samples that overflow the ring at the very end are counted too" {
	on linux-5.15 pd-record -e cpu-clock -m 16 --call-graph auto,16K sh -c 'recorder=$PPID; kill -STOP $recorder
		./shares 200; (while [ "$(cut -d " " -f 3 /proc/$$/stat)" != Z ]; do sleep 0.02; done; kill -CONT $recorder) &' >stream
	between "$(lost stream)" 50 100000
}

@test "on Linux 5.10, --mem stays precise and mappings still get build ids" {
	pmu cpu 4 format/event config:0-7 events/mem-loads event=0xcd
	on linux-5.10 pd-record --mem -o perf.data ./shares 30
	same "$(opened precise)" " precise=3"
	contains "$(pd-decode --header perf.data)" '|WEIGHT|'
	contains "$(pd-decode perf.data)" "/shares@$(readelf -n shares | awk '/Build ID/ { print $3 }')+"
}

@test "Apple's PMU gets exclude_guest, also for the default event" {
	on apple,linux-5.15 pd-record ./shares 30 >stream
	same "$(opened no-guest)" " no-guest=1"
	contains "$(<stream)" "#event cycles"
	on apple pd-stat --tsv -e cycles:u ./shares 30 >counts
	between "$(awk '$1 == "cycles:u" { print $2 }' counts)" 1 1e15
}

@test "big.LITTLE on Linux 6.1 is sampled and counted, each kind of core on its own CPUs" {
	need_two_cpus
	pmu armv8_cortex_a53 8 cpus 0
	pmu armv8_cortex_a72 9 cpus 1
	local both=(sh -c 'taskset -c 0 ./shares 30; taskset -c 1 ./shares 30')
	on big.little pd-record -e instructions:u "${both[@]}" >stream
	same "$(opened config lost)" " config=0x1 lost=1"
	same "$(grep -v '^#' stream | cut -f 2,7 | sort -u)" \
		$'armv8_cortex_a53/instructions/u\t0\narmv8_cortex_a72/instructions/u\t1'
	# The stand-in counts nanoseconds, so the twins must add up to the time used.
	on big.little taskset -c 1 pd-stat --tsv -e instructions:u,task-clock:u ./shares 100 >counts
	between "$(awk '/a53/ { little = $2 } /a72/ { big = $2 } END { print little / big }' counts)" 0 0.01
	between "$(awk '/a72/ { big = $2 } /task-clock/ { print big / $2 }' counts)" 0.9 1.1
}

@test "where IBS cannot follow a task, --mem advises -a, which works" {
	need_root
	pmu ibs_op 11
	run -2 on ibs pd-record --mem true
	same "$(<log)" "pd-record: the kernel refused ibs_op//: before Linux 6.2, AMD's IBS cannot follow a task; add -a"
	on ibs pd-record --mem -a ./shares 30 >stream
	has_samples 10 stream
}

@test "a weak group falls apart without losing anything else" {
	on groups pd-record -e '{cycles,instructions}:uPW' ./shares 30 >stream
	same "$(opened precise lost grouped)" " grouped=0 lost=1 precise=3"
	same "$(values 2 stream)" "cycles:uPW instructions:uPW"
	on groups pd-stat --tsv -e '{cycles,instructions}:uW' ./shares 30 >counts
	between "$(awk '/^instructions/ { print $2 }' counts)" 1 1e15
}

@test "the depth of the LBR is the CPU's own, and is saved for pd-decode and perf" {
	need_program perf
	pmu cpu 4 caps/branches 16
	on '' pd-record -e cycles:u -c 1000000000 --call-graph lbr -o perf.data true
	contains "$(perf report --header-only -I)" "cpu pmu capabilities: branches=16"
}

@test "at perf_event_paranoid=3 the advice is CAP_SYS_ADMIN, as CAP_PERFMON would not do" {
	need_root
	echo 3 >level
	run -2 on paranoid unshare -m sh -c \
		'mount --bind level /proc/sys/kernel/perf_event_paranoid && exec pd-record true'
	same "$(<log)" "pd-record: no permission to measure cpu-clock: kernel.perf_event_paranoid is 3; run as root or with CAP_SYS_ADMIN, or: sysctl kernel.perf_event_paranoid=2"
}
