#!/usr/bin/env bats
# Probes on the tests' own programs. kprobes are in guest-events.bats.

load ../lib/helpers
load ../lib/tracing

setup() {
	enter_scratch
	need_uprobes
	build_probed probed -O2 -g
}

teardown() {
	[ -z "${background:-}" ] || kill -KILL "$background" 2>/dev/null || true
	[ -z "${group:-}" ] || with_tracefs perf probe -q --del "$group:*"
}

# How many probes are defined at the place of add().
defined() {
	with_tracefs grep -cE "^.:pd_probes_.*:0x0*$(pd-list --attr uprobe:./probed:add |
		sed 's/.*site=0x\([0-9a-f]*\).*/\1/') " /sys/kernel/tracing/uprobe_events || true
}

wait_until_defined() {
	for _ in {1..1000}; do
		[ "$(defined)" -ne "$1" ] || return 0
		sleep 0.02
	done
	return 1
}

# Leaves pd-record in $background, leading a process group of its own, once it has seen a hit.
start_recording() {
	setsid pd-record -e uprobe:./probed:add ./probed forever >stream 2>/dev/null 3>&- &
	background=$!
	timeout 30 sh -c 'until grep -q arg1= stream; do sleep 0.02; done'
	[ "$(defined)" -eq 1 ]
}

# bats test_tags=full
@test "a uprobe gives each call's arguments, and a uretprobe its result, with no tracefs mounted" {
	without_tracefs pd-record -e uprobe:./probed:add,uretprobe:./probed:add ./probed >stream
	same "$(fields_of uprobe:./probed:add stream)" "$(printf 'arg1=%d arg2=-5\n' {0..9})"
	same "$(fields_of uretprobe:./probed:add stream)" "$(printf 'retval=%d\n' {-5..4})"
	same "$(grep ^#event stream)" "#event uprobe:./probed:add events
#event uretprobe:./probed:add events"
}

# bats test_tags=full
@test "arguments have the width, sign and position that DWARF declares" {
	pd-record -e uprobe:probed:mixed,uretprobe:probed:mixed ./probed >stream
	[[ $(fields_of uprobe:probed:mixed stream) =~ ^arg1=-3\ arg3=18446744073709551000\ arg4=0x[0-9a-f]+$ ]]
	same "$(fields_of uretprobe:probed:mixed stream)" retval=18446744073709551007
}

# bats test_tags=full
@test "without DWARF all six registers are read, unless types are given" {
	strip -g probed
	typed='uprobe:probed:mixed(s8,x64,string)'
	pd-record -e "uprobe:probed:sell,$typed,uretprobe:probed:add(s32)" ./probed >stream
	[[ $(fields_of uprobe:probed:sell stream) == "arg1=7 arg2=-1234567890123 arg3="*" arg6="* ]]
	same "$(fields_of "$typed" stream)" "arg1=-3 arg2=0xfffffffffffffd98 arg3=two words"
	same "$(values_of retval stream | head -n 1)" -5
}

# bats test_tags=full
@test "USDT arguments are read from registers, the stack, constants and variables" {
	for options in -O2 -O0 '-O2 -no-pie' '-O2 -static'; do
		read -ra words <<<"$options"
		build_probed probed "${words[@]}"
		pd-record -e usdt:probed:shop:sale,usdt:probed:shop:twice ./probed >stream
		same "$(fields_of usdt:probed:shop:sale stream)" "arg1=7 arg2=-1234567890123 arg3=42 arg4=-77"
		same "$(fields_of usdt:probed:shop:twice stream)" $'arg1=7\narg1=8'
	done
}

# bats test_tags=full
@test "a USDT argument that cannot be read is left out, with a warning" {
	cc -O2 -o floats -x c - <<<'#include <sys/sdt.h>
		int main(int argc, char **argv) { STAP_PROBE2(shop, price, argc * 1.5, argc); }'
	pd-record -e usdt:./floats:shop:price ./floats >stream 2>messages
	same "$(fields_of usdt:./floats:shop:price stream)" arg2=1
	contains "$(<messages)" "usdt:./floats:shop:price: some arguments are left out"
}

# bats test_tags=full
@test "a USDT probe behind a semaphore is switched on" {
	same "$(pd-stat --tsv -e usdt:probed:shop:audit ./probed | count_of usdt:probed:shop:audit)" 1
}

# bats test_tags=full
@test "a probe follows threads and children, and no other process" {
	./probed forever 3>&- &
	background=$!
	same "$(pd-stat --tsv -e uprobe:probed:add ./probed family | count_of uprobe:probed:add)" 30
	pd-record -e uprobe:probed:add ./probed family >stream
	same "$(grep -v '^#' stream | cut -f 6 | sort | uniq -c | awk '{ print $1 }')" $'10\n10\n10'
}

# bats test_tags=full
@test "a probe attaches to a running process" {
	./probed forever 3>&- &
	background=$!
	pd-record -p "$background" -e uprobe:probed:add sleep 1 >stream
	[ "$(values_of arg2 stream | grep -cx 0)" -ge 2 ]
}

# bats test_tags=full
@test "probes work in a shared library, under a path with blanks, and by a C++ name" {
	mkdir 'my libs'
	c++ -O2 -g -shared -fPIC -x c++ -o 'my libs/libshop.so' - <<-'EOF'
		namespace shop {
		struct Till { long ring(int); long ring(unsigned char, long); };
		long Till::ring(int price) { return price; }
		long Till::ring(unsigned char count, long price) { return count * price; }
		}
	EOF
	c++ -o shop -x c++ - -L'my libs' -lshop -Wl,-rpath,"$PWD/my libs" <<-'EOF'
		namespace shop { struct Till { long ring(int); long ring(unsigned char, long); }; }
		int main() { shop::Till till; till.ring(-4); till.ring(200, 3); }
	EOF
	event='uprobe:my libs/libshop.so:shop::Till::ring'
	pd-record -e "$event" ./shop >stream
	same "$(fields_of "$event" stream | cut -d ' ' -f 2-)" $'arg2=-4\narg2=200 arg3=3'
}

# bats test_tags=full
@test "--filter works on a probe's arguments, and its stack names the caller" {
	pd-record --call-graph auto -e uprobe:probed:add --filter 'arg1 >= 7' ./probed >stream
	same "$(values_of arg1 stream)" $'7\n8\n9'
	[[ $(pd-symbolize stream | pd-fold) == *";main;add_ten_times"*";add 3" ]]
}

# bats test_tags=full
@test "a probe's fields survive a perf.data, in pd-decode and in perf" {
	need_program perf
	events=uprobe:probed:add,uretprobe:probed:mixed,usdt:probed:shop:sale
	without_tracefs pd-record -o file.data -e "$events" ./probed
	pd-record -o - -e "$events" ./probed >pipe.data
	rm probed
	for data in file.data pipe.data; do
		pd-decode "$data" >stream
		same "$(fields_of uprobe:probed:add stream | tail -n 1)" "arg1=9 arg2=-5"
		same "$(values_of retval stream)" 18446744073709551007
		same "$(values_of arg4 stream)" -77
		perf script -i "$data" >perf.txt
		[ "$(grep -c ' arg2=-5$' perf.txt)" -eq 10 ]
	done
}

# bats test_tags=full
@test "an event made by perf probe works as a tracepoint" {
	need_program perf
	with_tracefs perf probe -q -x ./probed --add "pd_test_$$:sum=add a b"
	group=pd_test_$$
	same "$(with_tracefs pd-record -e "$group:sum" ./probed | fields_of "$group:sum" | head -n 1)" \
		"a=0 b=-5"
	same "$(with_tracefs pd-stat --tsv -e "$group:*" ./probed | count_of "$group:sum")" 10
}

# bats test_tags=full
@test "no probe is left after a run, nor after a failed one" {
	pd-record -e uprobe:probed:add ./probed >/dev/null
	[ "$(defined)" -eq 0 ]
	run -127 pd-stat -e uprobe:probed:add no-such-command
	wait_until_defined 0
}

# bats test_tags=full
@test "no probe is left after SIGKILL of the whole process group" {
	start_recording
	kill -KILL -- "-$background"
	wait_until_defined 0
}

# bats test_tags=alone
@test "a probe that outlives even its keeper goes with the next run of any kind, and a live one stays" {
	start_recording
	pd-stat -e uprobe:probed:mixed true >/dev/null
	[ "$(defined)" -eq 1 ]
	kill "$background"
	wait_until_defined 0
	# When the first process of a pid namespace ends, all the others are killed at once.
	unshare --pid --fork --mount-proc sh -c 'pd-record -e uprobe:./probed:add ./probed forever >inner &
		until grep -q arg1= inner; do sleep 0.02; done'
	[ "$(defined)" -eq 1 ]
	without_tracefs pd-record true >/dev/null
	[ "$(defined)" -eq 0 ]
}

# bats test_tags=full
@test "a probe that cannot be made is refused with its cause" {
	here=$(pwd -P)
	for case in "uprobe:probed:mixde|$here/probed has no such function; did you mean mixed?" \
		"usdt:probed:shop:sael|$here/probed has no such USDT probe; did you mean shop:sale?" \
		"uprobe:./absent:main|cannot find ./absent: No such file or directory" \
		"uprobe:probed|expected uprobe:BINARY:FUNCTION" \
		"uprobe:probed:add(int)|'int' is no type; use s8 to s64, u8 to u64, x8 to x64 or string" \
		"kprobe:a b|'a b' is not a function's name"; do
		run -2 --separate-stderr pd-record -e "${case%%|*}" true
		same "$stderr" "pd-record: ${case%%|*}: ${case#*|}"
	done
}

# bats test_tags=full
@test "a Go function's arguments are read, and a return probe that would crash it is refused" {
	need_program go
	cat >main.go <<-'EOF'
		package main

		//go:noinline
		func add(a, b int) int { return a + b }
		func main()            { println(add(-2, 5)) }
	EOF
	GOCACHE=$PWD/go-cache go build -o sum main.go
	[[ $(pd-record -e uprobe:./sum:main.add ./sum | fields_of uprobe:./sum:main.add) == "arg1=-2 arg2=5 "* ]]
	run -2 --separate-stderr pd-record -e uretprobe:./sum:main.add ./sum
	contains "$stderr" "a return probe would crash a Go program"
}
