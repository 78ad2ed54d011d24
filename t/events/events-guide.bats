#!/usr/bin/env bats
# The examples of share/doc/events.md.

load ../lib/helpers
load ../lib/tracing

# follow HEADING: run its examples, and leave what they print in $output.
follow() {
	example share/doc/events.md "$1" >example.sh
	PATH=$ROOT/share/recipes:$PATH run -0 --separate-stderr with_tracefs bash -eo pipefail example.sh
}

@test "the events guide counts" {
	need_tracefs
	follow Count
	contains "$output" "(3 runs)"
	contains "$output" $'\ncontext-switches\t'
}

@test "the events guide records tracepoints" {
	need_tracefs
	follow Tracepoints
	contains "$output" $'id\tfilename=/'
	[[ ${lines[-1]} == "date;"*write*" 1" ]]
}

# bats test_tags=full
@test "the events guide probes" {
	need_uprobes
	build_probed app -O2 -g
	follow Probes
	contains "$output" $'uprobe:./app:add\targ1=9\targ2=-5\nuretprobe:./app:add\tretval=4'
	[[ $output =~ \ 1\ +usdt:./app:shop:sale ]]
}

@test "the events guide measures blocked time and data addresses" {
	need_tracefs
	follow 'Time off the CPU'
	grep -q nanosleep blocked.svg
	follow 'Memory and branches'
	contains "$output" libc.so
}

@test "the events guide runs the recipes" {
	need_tracefs
	follow Recipes
	for header in $'calls\tsyscall' $'\terrno' $'\tfailed\t' $'\tfd\t' '# from 0 s' $'\twakeups\t'; do
		contains "$output" "$header"
	done
}
