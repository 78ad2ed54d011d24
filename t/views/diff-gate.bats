#!/usr/bin/env bats
# pd-diff with repeated runs: intervals, verdicts and the gate.

load ../lib/helpers
load ../lib/simulation

# runs DIR STACK WEIGHT...: add a stack to each run, with its weight in that run.
runs() {
	local weight run=0
	mkdir -p "$1"
	for weight in "${@:3}"; do
		run=$((run + 1))
		echo "$2 $weight" >>"$1/$run"
	done
}

steady_background() {
	runs before 'app;main;rest' 9000 9010 8990 9005 8995
	runs after 'app;main;rest' 9005 8990 9010 9000 8995
}

# row FUNCTION COLUMNS OPTION...
row() {
	pd-diff --tsv "${@:3}" before after | grep "^$1"$'\t' | cut -f "$2" | tr '\t' ' '
}

@test "the interval and p-value are those of Student's t" {
	local low high p
	# The means differ by 4 with a standard error of 1, at 8 degrees of freedom: t(0.95) = 1.8595.
	runs before f 101 102 103 104 105
	runs after f 105 106 107 108 109
	read -r low high p < <(row f 11,12,15)
	between "$low" 2.1404 2.1405
	between "$high" 5.8595 5.8596
	between "$p" 0.001974 0.001976
}

@test "unequal noise costs degrees of freedom, and each further test widens the interval" {
	# Only one side varies, so there are 4 degrees of freedom: t(0.95) = 2.1318, t(0.975) = 2.7764.
	# The standard error is 1 / sqrt(2).
	runs before 'app;main;f' 100 100 100 100 100
	runs after 'app;main;f' 101 102 103 104 105
	between "$(row f 12)" 4.5074 4.5075
	runs before 'app;main;g' 1 1 1 1 1
	runs after 'app;main;g' 1 1 1 1 1
	between "$(row f 12)" 4.9632 4.9633
}

@test "each function gets a verdict: slower, faster, same or inconclusive" {
	steady_background
	runs before 'app;main;up' 1000 1010 990 1005 995
	runs after 'app;main;up' 1200 1210 1190 1205 1195
	runs before 'app;main;down' 1000 1010 990 1005 995
	runs after 'app;main;down' 800 810 790 805 795
	runs before 'app;main;noisy' 500 900 700 300 600
	runs after 'app;main;noisy' 900 400 800 700 500
	same "$(row up 16) $(row down 16) $(row rest 16) $(row noisy 16)" 'slower faster same inconclusive'
	contains "$(pd-diff before after)" '+20.0%  +18.6% to +21.4%       +200  slower'
}

@test "the gate fails on a function, and names it and the call path that grew most" {
	steady_background
	runs before 'app;main;load;parse;lex' 300 305 295 302 298
	runs after 'app;main;load;parse;lex' 310 305 300 302 298
	runs before 'app;main;serve;parse;scan' 200 205 195 202 198
	runs after 'app;main;serve;parse;scan' 200 205 195 202 198
	runs before 'app;main;serve;parse;lex' 200 205 195 202 198
	runs after 'app;main;serve;parse;lex' 400 405 395 402 398
	run -1 --separate-stderr pd-diff --fail-above 5% before after
	contains "${stderr_lines[0]}" 'pd-diff: regression: serve grew from 400 to 600, +50.0% ('
	same "${stderr_lines[1]}" 'pd-diff: the call path that grew most: app;main;serve;parse;lex'
	same "$(awk '/slower/ { print $NF }' <<<"$output" | xargs)" 'serve lex'

	need_program jq
	run -1 --separate-stderr pd-diff --json --fail-above 5% before after
	same "$(jq -c '.gate | [.outcome, .function, .path]' <<<"$output")" \
		'["fail","serve",["app","main","serve","parse","lex"]]'
}

@test "the gate blames the largest of several causes, not their common caller" {
	printf '%s\n' 'app;main;a 100' 'app;main;b 100' 'app;main;c 100' >before
	printf '%s\n' 'app;main;a 150' 'app;main;b 160' 'app;main;c 150' >after
	run -1 pd-diff --exact --fail-above 5% before after
	contains "$output" 'regression: b grew'
	contains "$output" 'the call path that grew most: app;main;b'
}

@test "the gate passes in silence on significant growth below the threshold" {
	steady_background
	runs before 'app;main;f' 1000 1001 999 1002 998
	runs after 'app;main;f' 1030 1031 1029 1032 1028
	run -0 --separate-stderr pd-diff --fail-above 5% --strict before after
	same "$stderr" ''
	same "$(row f 16)" slower
	run -1 pd-diff --fail-above 2 before after
}

@test "the gate leaves alone what is too small to matter to the whole" {
	steady_background
	runs before 'app;main;tiny' 20 21 19 20 20
	runs after 'app;main;tiny' 60 61 59 60 60
	run -0 pd-diff --fail-above 5% --strict before after
	run -0 pd-diff --fail-above 5% --min-share 0.5% before after
	run -1 pd-diff --fail-above 3% --min-share 0.5% before after
	contains "$output" 'regression: tiny '
}

@test "the gate fails on the whole, though no function is large enough to test" {
	local i
	for i in 1 2 3 4; do
		runs before "f$i" 100 101 99
		runs after "f$i" $((110 + i)) $((111 + i)) $((109 + i))
	done
	run -1 --separate-stderr pd-diff --fail-above 5% --min-share 50 before after
	contains "${stderr_lines[0]}" 'pd-diff: regression: f4 grew from 100 to 114'
	contains "${stderr_lines[0]}" '; the whole grew from 400 to 450, +12.5% ('
	run -0 pd-diff --fail-above 5% --min-share 50 --normalize before after
}

# change BEFORE AFTER: three runs a side of these stacks, with commas between them, beside other work.
change() {
	local run
	rm -rf before after
	mkdir before after
	for run in 1 2 3; do
		tr , '\n' <<<"main;rest $((5000 + run)),$1" >"before/$run"
		tr , '\n' <<<"main;rest $((5004 - run)),$2" >"after/$run"
	done
}

# moves BEFORE AFTER NAMES
moves() {
	change "$1" "$2"
	pd-diff --strict --fail-above 5% before after
	pd-diff --strict --fail-above 5% before/2 after/2
	same "$(pd-diff --tsv before after | awk '$NF == "moved" { print $1 }' | sort | xargs)" "$3"
}

@test "work that was renamed, split, inlined or no longer inlined has moved" {
	moves 'main;old 900,main;old;leaf 100' 'main;new 900,main;new;leaf 100' 'new old'
	moves 'main;a;b 1000' 'main;c;d 1000' 'a b c d'
	moves 'main;f 2000' 'main;f 1200,main;part 800' part
	moves 'main;f 2000' 'main;f 500,main;f;helper 1500' helper
	moves 'main;f 500,main;f;helper 1500' 'main;f 2000' helper
	moves 'main;f 1000,main;g;copy 500' 'main;f 200,main;f;copy 800,main;g;copy 500' copy
	moves 'main;twin 500,main;f 500' 'main;f 1000' 'f twin'
	contains "$(pd-diff before after)" 'moved    f'
	contains "$(pd-diff before after | head -n 1)" 'Work only moved between functions; the whole'
}

@test "new work, a slower function under a new name, and growth beside a saving still fail" {
	change 'main;f 1000' 'main;f 1000,main;extra 150'
	run -1 pd-diff --fail-above 5% before after
	contains "${lines[0]}" 'regression: extra grew from 0 to 150, new'
	change 'main;old 1000' 'main;new 1200'
	run -1 pd-diff --fail-above 5% before after
	change 'main;old;leaf 500,main;old 1500' 'main;new;leaf 700,main;new 1300'
	run -1 pd-diff --fail-above 5% before after
	contains "${lines[0]}" 'regression: leaf '
	change 'main;f 1000,main;g 1000' 'main;f 1500,main;g 500'
	run -1 pd-diff --fail-above 5% before after
}

@test "--paired takes out what both runs of a pair share" {
	runs before f 1000 2000 1500 3000 1200
	runs after f 1101 2199 1652 3298 1321
	run -0 pd-diff --fail-above 5% before after
	run -1 pd-diff --paired --fail-above 5% before after
	# The residuals about the ratio 1.10011 have a standard error of 0.7707, and t(0.95) is 2.1318.
	between "$(row f 11 --paired)" 172.55 172.57
	rm after/5
	run -2 pd-diff --paired before after
	contains "$output" 'needs as many runs on each side, not 5 and 4'
}

# stream SAMPLES SECONDS_APART LEAF METADATA...
stream() {
	printf '%s\n' '#pd 1' '#event cpu-clock nanoseconds' "${@:4}"
	seq "$1" | LEAF=$3 awk -v step="$2" -v OFS='\t' \
		'{ print sprintf("%.9f", $1 * step), "cpu-clock", 1000000, "app", 1, 1, 0, ENVIRON["LEAF"], "ip=/app+1" }'
	echo '#end'
}

# timed_runs SIDE STEP METADATA...
timed_runs() {
	mkdir -p "$1"
	stream 100 "$2" 'app`main' "${@:3}" | tee "$1"/{1,2} >"$1/3"
}

@test "a wait fails by elapsed time, or by blocked time where the CPUs were shared" {
	timed_runs before 0.001
	timed_runs after 0.0014
	run -1 pd-diff --fail-above 5% before after
	contains "${lines[0]}" 'regression: elapsed time grew from 99.0 ms to 139 ms, +40.0%'
	timed_runs before 0.001 '#elapsed 0.2' '#blocked 0' '#shared-cpus'
	timed_runs after 0.001 '#elapsed 0.3' '#blocked 0.002' '#shared-cpus'
	run -0 pd-diff --strict --fail-above 5% before after
	contains "$output" 'elapsed time grew from 200 ms to 300 ms, +50.0% (+50.0% to +50.0%); not tested'
	timed_runs after 0.001 '#elapsed 0.24' '#blocked 0.04' '#shared-cpus'
	run -1 pd-diff --fail-above 5% before after
	contains "${lines[0]}" 'regression: blocked time grew from 0 to 40.0 ms, +40.0% of a run'
}

@test "attached recordings of unequal length are pointed out" {
	stream 100 0.01 'app`main' '#command pd-record -F 99 -p 12 sleep 1' >before
	stream 200 0.01 'app`main' '#command pd-record -F 99 -p 12 sleep 2' >after
	run -0 --separate-stderr pd-diff --tsv before after
	contains "$stderr" 'the recordings have unequal durations, 990 ms and 1.99 s'
	sed -i 's/-p 12 sleep/make -C/; s/-F 99/-F 99 --/' before after
	run -0 --separate-stderr pd-diff --tsv before after
	same "$stderr" ''
}

@test "a run that is cut short, or lost many samples or its names, is trouble and no verdict" {
	stream 100 0.001 'app`main;app`work' >whole
	head -n 30 whole >short
	stream 100 0.001 'app`main;app`work' '#lost 900' >lossy
	stream 100 0.001 '/app@aa+1;+2' >stripped
	for run in short lossy stripped; do
		run -2 --separate-stderr pd-diff --markdown --fail-above 5% whole "$run"
		contains "${lines[0]}" "**Profile gate: trouble**: \`$run\` "
		run -2 pd-diff --fail-above 5% "$run" whole
	done
	stream 100 0.001 'app`main;app`work' '#lost 1' >good
	run -0 pd-diff --fail-above 5% whole good
	stream 300 0.001 'app`main;app`work;/libz@bb+1' | cat whole - >slower
	run -1 pd-diff --fail-above 5% whole slower
}

@test "noisy runs are inconclusive, and the number of runs it asks for would do" {
	local needed i
	runs before f 90 110
	runs after f 105 125
	run -0 --separate-stderr pd-diff --fail-above 5% before after
	contains "$stderr" 'inconclusive: f went from 100 to 115'
	contains "$stderr" 'compare-runs --together'
	[[ $stderr =~ about\ ([0-9]+)\ runs\ a\ side\ would\ do ]]
	needed=${BASH_REMATCH[1]}
	# 2 * (1.645 + 0.842)^2 * (14.14 / 15)^2 = 11.0, and a little more for Student's t
	same "$needed" 12
	run -1 pd-diff --fail-above 5% --strict before after

	for ((i = 3; i <= needed; i++)); do
		cp "before/$((i % 2 + 1))" "before/$i"
		cp "after/$((i % 2 + 1))" "after/$i"
	done
	run -1 pd-diff --fail-above 5% before after
}

@test "noise that could hide a regression is inconclusive even if the means agree" {
	runs before f 60 140 100
	runs after f 140 100 60
	run -1 pd-diff --markdown --fail-above 5% --strict before after
	contains "$output" '**Profile gate: inconclusive**'
}

@test "with one run a side only growth beyond counting noise and drift fails, unless --exact" {
	printf 'app;%s\n' 'f 100' 'rare 10' 'rest 890' >before
	printf 'app;%s\n' 'f 140' 'rare 35' 'rest 1150' >drifted
	printf 'app;%s\n' 'f 200' 'rare 10' 'rest 890' >doubled
	run -0 --separate-stderr pd-diff --fail-above 5% before drifted
	contains "$stderr" 'inconclusive: '
	contains "$stderr" 'with one run a side the noise is unknown'
	run -1 pd-diff --fail-above 5% --drift 10% before drifted
	run -0 pd-diff --fail-above 5% before <(cat before; echo 'app;rare;handle_mm_fault_[k] 120')
	run -1 pd-diff --fail-above 5% before <(cat before; echo 'app;rare;work 120')
	run -1 pd-diff --fail-above 5% before doubled
	contains "$output" 'regression: f grew'
	run -0 pd-diff --fail-above 5% --exact --strict before <(sed 's/f 100/f 105/' before)
	run -1 pd-diff --fail-above 5% --exact before <(sed 's/f 100/f 105.1/' before)
}

@test "a single baseline is taken to be as noisy as the runs that it is compared with" {
	# The standard error is sqrt(2.5 * (1 + 1/5)), at 4 degrees of freedom.
	echo 'f 100' >before
	runs after f 101 102 103 104 105
	between "$(row f 12)" 6.6924 6.6925
}

@test "exact counts need no spread, but small counts that tie by chance prove nothing" {
	runs before 'app;f' 2000 2000
	runs after 'app;f' 3000 3000
	run -1 pd-diff --fail-above 5% before after
	runs before 'app;g' 50000 53000
	runs after 'app;g' 51000 49000
	run -0 pd-diff --fail-above 5% before after
}

# bats test_tags=full
@test "in the seeded simulation, at most 5% of unchanged programs fail the gate" {
	run -0 simulate 200 0
	between "${output% *}" 0 5
}

# bats test_tags=full
@test "in the seeded simulation, a 30% slowdown is caught and named at least 85% of the time" {
	run -0 simulate 200 30
	between "${output#* }" 85 100
}

# bats test_tags=full
@test "in the seeded simulation of pairs, looking again and again keeps the gate right" {
	read -r fails passes _ < <(simulate_pairs 100 0 together)
	between "$fails" 0 1
	between "$passes" 90 100
	read -r _ _ caught < <(simulate_pairs 50 10 together)
	between "$caught" 90 100
}
