# The seeded simulation of pd-diff's gate, for its test and its benchmark.

# simulate TRIALS SLOWDOWN: gate five made-up runs a side, once for each seed from 1. Prints the
# percentage of trials that failed the gate, then the percentage that also blamed f2.
simulate() {
	local seed status failed=0 blamed=0
	[ -x simulate-runs ] || cc -O2 "$WORKLOADS/simulate-runs.c" -o simulate-runs -lm
	mkdir -p before after
	for ((seed = 1; seed <= $1; seed++)); do
		./simulate-runs "$seed" 5 "$2"
		status=0
		pd-diff --fail-above 5% before after >/dev/null 2>verdict.txt || status=$?
		((status <= 1)) || return 1
		failed=$((failed + status))
		[[ $(<verdict.txt) != "pd-diff: regression: f2 "* ]] || blamed=$((blamed + 1))
	done
	awk "BEGIN { print 100 * $failed / $1, 100 * $blamed / $1 }"
}

# simulate_pairs TRIALS SLOWDOWN together|turn: add pairs until the gate is sure, up to 30. Prints the
# percentages of trials that failed, that passed, and that failed and blamed f2.
simulate_pairs() {
	local seed pairs said failed=0 passed=0 blamed=0
	[ -x simulate-runs ] || cc -O2 "$WORKLOADS/simulate-runs.c" -o simulate-runs -lm
	for ((seed = 1; seed <= $1; seed++)); do
		rm -rf before after
		mkdir before after
		for pairs in 6 8 10 12 15 18 22 26 30; do
			./simulate-runs "$seed" "$pairs" "$2" "$3"
			said=$(pd-diff --paired --sequential --fail-above 5% before after 2>/dev/null) || (($? == 1)) || return
			[[ $said == inconclusive:* ]] || break
		done
		[[ $said != regression:* ]] || failed=$((failed + 1))
		[[ $said != pass:* ]] || passed=$((passed + 1))
		[[ $said != 'regression: f2 '* ]] || blamed=$((blamed + 1))
	done
	awk "BEGIN { print 100 * $failed / $1, 100 * $passed / $1, 100 * $blamed / $1 }"
}
