#!/usr/bin/env bats
# pd-record with tracepoints, probes, groups, memory and branches, and time off the CPU.

load ../lib/helpers
load ../lib/record
load ../lib/tracing

setup_file() {
	build shares crowd naps
}

# Seven writes of 3 bytes and two of 5.
WRITES='dd if=/dev/zero of=/dev/null bs=3 count=7 status=none; dd if=/dev/zero of=/dev/null bs=5 count=2 status=none'

@test "a tracepoint gives every hit with its arguments, and a stack only on request" {
	need_tracefs
	with_tracefs pd-record -e syscalls:sys_enter_write sh -c "$WRITES" >stream
	contains "$(<stream)" "#event syscalls:sys_enter_write events"
	same "$(samples stream) $(values 3 stream) $(grep -c $'\tfd=1\t.*\tcount=3\\b' stream)" "9 1 7"
	run -1 grep -q '^[^#].*;' stream
	with_tracefs pd-record --call-graph auto -e syscalls:sys_enter_write sh -c "$WRITES" >stream
	fold stream
	same "$(weight '__libc_start_main.*write')" 9
}

@test "--filter keeps the matching hits, and a bad one is refused" {
	need_tracefs
	with_tracefs pd-record -e syscalls:sys_enter_write --filter 'count == 5' sh -c "$WRITES" >stream
	same "$(samples stream)" 2
	run -2 with_tracefs pd-record -e syscalls:sys_enter_write --filter 'size == 5' true
	same "$output" "pd-record: the kernel refused the filter 'size == 5' for syscalls:sys_enter_write; pd-list syscalls:sys_enter_write shows the fields that it can use"
}

@test "a lone hit on an idle recording is shown without waiting for more" {
	need_tracefs
	background unshare -m sh -c 'mount -t tracefs none /sys/kernel/tracing
		exec pd-record -a -e syscalls:sys_enter_write --filter "count == 12345"' >stream
	eventually test -s stream
	dd if=/dev/zero of=/dev/null bs=12345 count=1 status=none
	eventually grep -q count= stream
	kill "$job"
	wait "$job"
	same "$(samples stream)" 1
}

@test "perf shows the tracepoints of a file and of a pipe, beside a clock" {
	need_tracefs
	need_program perf
	local file events=(-e 'syscalls:sys_enter_write,sched:sched_process_exec' -e cpu-clock)
	with_tracefs pd-record "${events[@]}" -o file.data sh -c "$WRITES; ./shares 20"
	with_tracefs pd-record "${events[@]}" -z -o - sh -c "$WRITES; ./shares 20" >pipe.data
	for file in file.data pipe.data; do
		perf script -i $file >script.txt
		same "$(grep -c -E 'syscalls:sys_enter_write: .*count(: 0x0*|=)3\b' script.txt)" 7
		grep -q 'sched:sched_process_exec: filename=./shares' script.txt
		grep -q ' burn+0x' script.txt
		same "$(pd-decode $file | grep -c $'\tcount=3\\b')" 7
	done
}

@test "the file of a killed recorder still has its tracepoints' names and arguments" {
	need_tracefs
	run -137 with_tracefs pd-record -e syscalls:sys_enter_write -o perf.data \
		sh -c "$WRITES; until [ \$(pd-decode perf.data 2>/dev/null | grep -cw count=3) -ge 7 ]; do sleep 0.05; done
			kill -KILL \$PPID"
	run -2 --separate-stderr pd-decode perf.data
	same "$(grep -c $'\tsyscalls:sys_enter_write\t.*\tcount=3\\b' <<<"$output")" 7
}

@test "a probe's hits have whole stacks, and perf reads them" {
	need_uprobes
	need_program perf
	with_tracefs pd-record --call-graph auto -e uprobe:./shares:burn -o perf.data ./shares 5 1 1 1
	fold <(pd-decode perf.data)
	same "$(weight '^shares;_start;.*;main;alpha;burn ') $(weight .)" "5 15"
	perf script | pd-fold >folded
	same "$(weight '^shares;_start;.*;main;alpha;burn ')" 5
}

@test "each event of a group is sampled, and perf sees the group" {
	need_program perf
	pd-record -e '{cpu-clock,page-faults}:u' -o perf.data ./shares 50
	same "$(pd-decode perf.data | values 2)" "$(perf evlist | sort | paste -sd ' ')"
	contains "$(perf report --header-only)" "# group: {cpu-clock"
}

@test "with :S the leader's samples carry the growth of every counter" {
	need_program perf
	pd-record -e '{cpu-clock,task-clock}:Su' -o perf.data ./shares 100
	pd-decode perf.data >stream
	same "$(grep -v '^#' stream | cut -f 1 | uniq -c | awk '{ print $1 }' | sort -u)" 2
	fold stream --event cpu-clock
	local leader
	leader=$(weight .)
	fold stream --event task-clock
	between $((100 * $(weight .) / leader)) 90 110
	between "$(share ';main;' folded)" 90 100
	same "$(perf script -G -F event | wc -l)" "$(samples stream)"
}

@test "-d gives data addresses with their mappings, live and in a file" {
	need_program perf
	pd-record -d -e page-faults -c 1 ./shares 0 >stream
	grep -qE $'\taddr=(0x)?[0-9a-f]+\tmap=\\[stack\\]' stream
	grep -qE $'\tmap=/[^\t]*/libc[.-]' stream
	pd-record -d -e page-faults -c 1 -o perf.data ./shares 0
	same "$(pd-decode perf.data | grep -oP '\taddr=(0x)?\K[0-9a-f]+')" \
		"$(perf script -G -F addr | awk '{ print $1 }')"
}

# perf_attribute NAME: from the first attr that perf record -vv printed.
perf_attribute() {
	awk -v name="$1" '/^perf_event_attr:/ { attrs++ } attrs == 1 && $1 == name { print $2; found = 1; exit }
		END { if (!found) print 0 }' perf.log
}

# as_bits PREFIX NAMES: the number that a list such as IP|TID stands for in the kernel's header.
as_bits() {
	[ "$2" != 0 ] || { echo 0 && return; }
	"${CC:-cc}" -include linux/perf_event.h -include stdio.h -o bits -x c - \
		<<<"int main(void) { printf(\"%#llx\", 0ULL + ($1${2//|/|$1})); }"
	./bits
}

# like_perf OPTION...: pd-record asks the kernel for what perf record does. Beyond that it always
# wants the CPU and the identifier, and it has no use for data addresses when it unwinds.
like_perf() {
	local ours name theirs ignored=0x10080
	[[ $* != *dwarf* ]] || ignored=0x18088
	perf record -vv -N --no-bpf-event -F 999 -o perf.data "$@" true >perf.log 2>&1 || true
	run --separate-stderr pd-record -v --call-graph none "$@" true
	ours=" $(grep -m 1 ' type=' <<<"$stderr") "
	[[ $ours =~ \ sample_type=([0-9a-fx]+) ]]
	theirs=$(as_bits PERF_SAMPLE_ "$(perf_attribute sample_type)")
	same $((BASH_REMATCH[1] | ignored)) $((theirs | ignored))
	contains "$ours" " branch_sample_type=$(as_bits PERF_SAMPLE_BRANCH_ "$(perf_attribute branch_sample_type)") "
	for name in type sample_stack_user exclude_callchain_user inherit; do
		contains "$ours" " $name=$(perf_attribute $name) "
	done
}

# bats test_tags=full
@test "stacks, addresses and branches are asked for as perf asks for them" {
	need_program perf
	like_perf -e cycles:u
	like_perf -e cycles:u -g
	like_perf -e cycles:u --call-graph dwarf
	like_perf -e cycles:u --call-graph dwarf,1000
	like_perf -e cycles:u --call-graph lbr
	like_perf -e cycles:u -b
	like_perf -e cycles:u -d
	like_perf -e cycles:u --no-inherit
}

@test "--mem samples the CPU's loads and stores with addresses, levels and latencies" {
	local cpu=sys/bus/event_source/devices/cpu
	mkdir -p $cpu/{events,format}
	echo 4 >$cpu/type
	echo config:0-7 >$cpu/format/event
	echo config:8-15 >$cpu/format/umask
	echo config1:0-15 >$cpu/format/ldlat
	echo event=0xcd,umask=0x1,ldlat=3 >$cpu/events/mem-loads
	echo event=0xd0,umask=0x82 >$cpu/events/mem-stores
	run --separate-stderr env SYSFS_PATH="$PWD/sys" pd-record -v --call-graph none --mem true
	# IP, TID, TIME, ADDR, CPU, PERIOD, DATA_SRC, IDENTIFIER and WEIGHT_STRUCT.
	contains "$stderr" "type=4 config=0x1cd config1=0x1e sample_freq=999 sample_type=0x101818f "
	contains "$stderr" "type=4 config=0x82d0 config1=0 sample_freq=999 sample_type=0x101818f "
	contains "$stderr" " mmap_data=1 "
}

@test "branches are recorded where the CPU keeps them, and elsewhere that is an error" {
	if ! pd-record -b -e cycles:u -o perf.data ./shares 50 2>log; then
		contains "$(<log)" "pd-record: this machine cannot sample cycles:u with branch records"
		return
	fi
	pd-decode perf.data >stream
	grep -q $'\tbranches=' stream
}

# A thread that wakes is away until it has a CPU, so the tests let it have one at once.
need_prompt_wakeups() {
	need_root
	chrt -f 1 true || lacking "cannot use real-time scheduling"
}

ratio() {
	awk -v a="$(weight "$1")" -v b="$(weight "$2")" 'BEGIN { print a / b }'
}

# bats test_tags=alone
@test "--off-cpu weighs sleeps of 30 and 10 ms as 3 to 1, and leaves running time out" {
	need_prompt_wakeups
	pd-record --off-cpu chrt -f 1 ./naps 10 >stream
	same "$(grep '^#event' stream)" "#event off-cpu nanoseconds"
	grep -v '^#' stream | cut -f 1 | sort -c -g
	fold stream
	between "$(ratio ';main;long_nap;' ';main;short_nap;')" 2.7 3.3
	between "$(weight ';main;long_nap;')" 290e6 330e6
	same "$(weight ';work')" 0
}

# bats test_tags=alone
@test "--wall adds running and blocked time up to the time on the clock, also in a file" {
	need_prompt_wakeups
	need_program perf
	pd-record --wall -o perf.data chrt -f 1 ./naps 10
	pd-decode perf.data >stream
	same "$(grep '^#event' stream)" "#event wall nanoseconds"
	fold stream
	between "$(ratio ';main;long_nap;' ';main;short_nap;')" 2.7 3.3
	between "$(weight ';main;work')" 170e6 230e6
	between "$(ratio ';main;' ';doze;')" 0.9 1.1
	local total
	total=$(weight ';main;long_nap;')
	perf script | pd-fold >folded
	same "$(weight ';main;long_nap;')" "$total"
}

@test "waiting for a CPU counts for --wall, but not for --off-cpu" {
	need_root
	pd-record --wall taskset -c 0 ./crowd 4 50 >stream
	fold stream
	between "$(weight ';toil')" 500e6 1e12
	pd-record --off-cpu taskset -c 0 ./crowd 4 50 >stream
	fold stream
	between "$(weight ';toil')" 0 50e6
}

@test "--off-cpu with -p counts a thread that is blocked from start to end" {
	need_root
	background ./naps 1000
	eventually grep -q '^Threads:.2$' "/proc/$job/status"
	pd-record --off-cpu -p "$job" sleep 0.5 >stream
	fold stream
	between "$(weight 'doze;')" 490e6 5e9
	between "$(ratio ';main;' 'doze;')" 0.2 1
}

@test "--off-cpu with -a counts neither the idle task nor threads that have exited" {
	need_root
	pd-record --off-cpu -a sh -c './naps 1; sleep 0.5' >stream
	run -1 grep -q $'\tswapper' stream
	pd-symbolize stream | pd-fold >folded
	between "$(weight '^naps;.*;long_nap;')" 29e6 300e6
	run -1 grep -q '^naps;.*do_task_dead' folded
}
