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
	contains "$(pd-diff before after)" '+20.0%  +18.6% to +21.4%  slower'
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
	contains "${stderr_lines[0]}" 'pd-diff: regression: serve grew by more than 5%: 400 before, 600 after, +50.0% ('
	same "${stderr_lines[1]}" 'pd-diff: the call path that grew most: app;main;serve;parse;lex'
	same "${stderr_lines[2]}" 'pd-diff: also above the threshold: lex (+40.6%), parse (+29.0%)'

	need_program jq
	run -1 --separate-stderr pd-diff --json --fail-above 5% before after
	same "$(jq -c '.gate | [.outcome, .function, .path]' <<<"$output")" \
		'["fail","serve",["app","main","serve","parse","lex"]]'
}

@test "the gate blames the largest of several causes, not their common caller" {
	printf '%s\n' 'app;main;a 100' 'app;main;b 100' 'app;main;c 100' >before
	printf '%s\n' 'app;main;a 150' 'app;main;b 160' 'app;main;c 150' >after
	run -1 pd-diff --fail-above 5% before after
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

@test "the gate leaves functions below --min-share alone, on both sides" {
	steady_background
	runs before 'app;main;tiny' 20 21 19 20 20
	runs after 'app;main;tiny' 60 61 59 60 60
	run -0 pd-diff --fail-above 5% --strict before after
	run -1 pd-diff --fail-above 5% --min-share 0.5% before after
	contains "$output" 'regression: tiny '
}

@test "the gate fails on the whole, though no function is large enough to test" {
	local i
	for i in 1 2 3 4; do
		runs before "f$i" 100 101 99
		runs after "f$i" $((110 + i)) $((111 + i)) $((109 + i))
	done
	run -1 --separate-stderr pd-diff --fail-above 5% --min-share 50 before after
	contains "${stderr_lines[0]}" 'pd-diff: regression: the whole grew by more than 5%: 400 before, 450 after'
	contains "${stderr_lines[1]}" 'pd-diff: f4 grew most: '
	run -0 pd-diff --fail-above 5% --min-share 50 --normalize before after
}

@test "the gate fails on a new function, and tells a renamed command from one" {
	runs before 'old;main' 100 101 99
	runs after 'new;main' 100 101 99
	run -1 pd-diff --fail-above 5% before after
	contains "$output" 'regression: new grew by more than 5%: 0 before, 100 after, new'
	contains "$output" 'use --no-comm'
	run -0 pd-diff --fail-above 5% --no-comm --strict before after
}

@test "noisy runs are inconclusive, and the number of runs it asks for would do" {
	local needed i
	runs before f 90 110
	runs after f 105 125
	run -0 --separate-stderr pd-diff --fail-above 5% before after
	contains "$stderr" 'inconclusive: 2 runs before and 2 after are too few or too noisy to rule out'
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

@test "with one run a side the threshold alone decides, and it says that noise is unknown" {
	echo 'app;f 100' >before
	echo 'app;f 105' >level
	echo 'app;f 105.1' >above
	run -0 --separate-stderr pd-diff --fail-above 5% --strict before level
	contains "$stderr" 'with one run a side the noise is unknown'
	run -1 --separate-stderr pd-diff --fail-above 5% before above
	contains "$stderr" 'regression: f grew'
	contains "$stderr" 'with one run a side the noise is unknown'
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
	run -0 simulate 500 0
	between "${output% *}" 0 5
}

# bats test_tags=full
@test "in the seeded simulation, a 30% slowdown is caught and named at least 85% of the time" {
	run -0 simulate 500 30
	between "${output#* }" 85 100
}
