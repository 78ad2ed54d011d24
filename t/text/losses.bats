#!/usr/bin/env bats
# What a profile lacks is said by every command, and shown by every output. Unlike units stay apart.

load ../lib/helpers

# stream LAST_LINES: ten samples.
stream() {
	printf '#pd 1\n#event cpu-clock nanoseconds\n'
	for second in {1..10}; do
		sample "$second.0" cpu-clock 1000 app 1 1 0 "app\`main;app\`f$((second % 2))"
	done
	printf '%b' "$1"
}

# everywhere LAST_LINES MESSAGE NOTE
everywhere() {
	local view
	stream '#end\n' >whole
	stream "$1" >lossy
	for view in pd-fold pd-symbolize 'pd-grep main' 'pd-top --tsv' 'pd-callgraph --tsv' \
		'pd-diff --tsv whole' 'pd-diff --folded whole'; do
		$view lossy >out 2>err
		contains "$(<err)" "lossy: $2"
	done
	for view in pd-top pd-callgraph 'pd-callgraph --dot' pd-flame 'pd-flame --html' \
		'pd-export --to='{pprof,speedscope,firefox,script} 'pd-diff whole' \
		'pd-diff --markdown whole' 'pd-diff --json whole'; do
		$view lossy 2>err | gzip -dcf >out
		contains "$(<err)" "lossy: $2"
		grep -aqF "ncomplete: $3" out
		$view whole 2>err | gzip -dcf >out
		[ ! -s err ]
		run -1 grep -aF 'ncomplete:' out
	done
}

@test "lost samples are in every message, picture, report and export" {
	everywhere '#lost 60\n#lost 30\n#end\n' '90 of 100 samples were lost' '90 of 100 samples were lost'
}

@test "so are throttling, lost mapping records and a missing end" {
	everywhere '#throttled 5\n#end\n' 'the kernel throttled sampling 5 times' 'the kernel throttled'
	everywhere '#lost-mappings 2\n#end\n' '2 mapping records were lost' '2 mapping records were lost'
	everywhere '' 'the stream has no #end line' 'the stream stops before its end'
}

@test "a loss keeps its size through pd-grep, sort, and perf script text" {
	stream '#lost 90\n#end\n' >lossy
	contains "$(pd-grep f1 lossy | sort | pd-top)" 'Incomplete: 90 of 100 samples'
	contains "$(pd-export --to script lossy | pd-top)" 'Incomplete: 90 of 100 samples'
	printf '%s\n' 'app 1 1.000000: PERF_RECORD_LOST lost 3' 'app 1 2.000000: 5 cycles:' $'\t1 f (x)' >script
	contains "$(pd-top script)" 'Incomplete: 3 of 4 samples'
}

@test "folded stacks are not summed with a stream, whichever comes first" {
	stream '#end\n' >samples
	echo 'app;main;f0 49' >folded
	run -0 --separate-stderr pd-fold samples folded
	same "$output" "$(pd-fold samples)"
	contains "$stderr" 'left out text that names no event (1 stack), whose unit may be another'
	run -0 --separate-stderr pd-callgraph folded samples
	same "$output" "$(pd-callgraph folded)"
	contains "$stderr" 'left out cpu-clock (10 samples)'
	contains "$(pd-fold samples | pd-fold - folded)" 'app;main;f0 5049'
}

@test "samples without periods are not summed with nanoseconds" {
	stream '#end\n' >samples
	printf 'app 1 1.000000: cpu-clock:\n\t1 f0 (app)\n\t2 main (app)\n' >counts
	run -2 --separate-stderr pd-fold samples counts
	same "$output" "$(pd-fold samples)"
	contains "$stderr" 'counts:1: samples without a period are left out'
	run -2 --separate-stderr pd-top counts samples
	same "${lines[0]}" 'cpu-clock: 1 sample, total weight 1'
	contains "$(pd-fold --samples samples counts)" 'app;main;f0 6'
	run -2 pd-diff samples counts
	contains "$output" 'their units may differ'
	run -0 pd-diff --normalize samples counts
}

@test "one event in two units is refused, and so are runs that mix folded stacks with samples" {
	mkdir runs
	stream '#end\n' >runs/1
	sed 's/nanoseconds/events/' runs/1 >other
	run -2 pd-fold runs/1 other
	contains "$output" 'other:2: cpu-clock is in events here, and in nanoseconds before'
	pd-fold --samples runs/1 >runs/2
	run -2 pd-diff runs runs
	contains "$output" 'runs/2: this run has folded stacks, and another has samples with periods'
}

@test "an event and its user-only form are summed only where one takes over from the other" {
	script() { printf 'app 1 1.000000: 2 %s:\n\t1 f (app)\n\n' "$@"; }
	same "$(script cycles cycles cycles:u cycles:u | pd-fold)" 'app;f 8'
	same "$(script cycles cycles:u cycles cycles:u | pd-fold)" 'app;f 4'
	same "$(script cycles:u cycles cycles cycles:u cycles | pd-fold)" 'app;f 4'
}

@test "every view takes the periods of a clock for nanoseconds, with or without a header" {
	stream '#end\n' | grep -v '^#' >bare
	same "$(pd-top bare | head -n 1)" 'cpu-clock: 10 samples, 10.0 µs'
	same "$(pd-callgraph bare | head -n 1)" 'cpu-clock: 10 samples, 10.0 µs'
	contains "$(pd-flame bare)" 'all (10,000 nanoseconds'
	contains "$(pd-diff bare bare)" 'from 10.0 µs'
	contains "$(pd-export --to speedscope bare)" '"unit":"nanoseconds"'
}
