#!/usr/bin/env bash
# How often the gate is right, together and in turn: in a seeded simulation, and on real runs beside a
# noisy neighbour. share/doc/ci.md has the method. With the defaults this takes hours, as a trial in
# turn may use its whole budget; PD_GATE_MODES=together leaves those out.
# shellcheck source=t/bench/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=t/lib/simulation.bash
. "$ROOT/t/lib/simulation.bash"

SIMULATED=${PD_GATE_SIMULATED:-1000}
TRIALS=${PD_GATE_TRIALS:-40}
BUDGET=${PD_GATE_BUDGET:-60}
MODES=${PD_GATE_MODES:-together turn}

rm -rf gate
mkdir gate
cd gate

# rows WORK TRIALS MODE FAILS PASSES CAUGHT: only runs together have targets.
rows() {
	local targets=(1 90 90)
	[ "$3" = together ] || targets=(100 0 0)
	row "gate, $1, $3: unchanged fails" "$2 trials" "$4" '<=' "${targets[0]}" %
	row "gate, $1, $3: unchanged passes" "$2 trials" "$5" '>=' "${targets[1]}" %
	row "gate, $1, $3: 10% slower is named" "$2 trials" "$6" '>=' "${targets[2]}" %
}

for mode in $MODES; do
	((SIMULATED)) || break
	read -r fails passes _ < <(simulate_pairs "$SIMULATED" 0 "$mode")
	read -r _ _ caught < <(simulate_pairs "$SIMULATED" 10 "$mode")
	rows simulated "$SIMULATED" "$mode" "$fails" "$passes" "$caught"
done

cc -O2 -g "$WORKLOADS/mix.c" -o mix
cc -O2 -g "$WORKLOADS/queries.c" -o queries -l:libsqlite3.so.0

(while [ -e "/proc/$$" ]; do ./mix $((RANDOM % 100)) && sleep "0.$((RANDOM % 10))"; done) &
neighbour=$!
trap 'kill "$neighbour"' EXIT

# verdict MODE BEFORE AFTER: the report's first line, also added to verdicts.txt.
verdict() {
	local options=(--budget "$BUDGET") start=$SECONDS
	[ "$1" != together ] || options+=(--together)
	"$ROOT/share/recipes/compare-runs" "${options[@]}" "$2" "$3" >/dev/null 2>messages.txt || (($? == 1))
	echo "$1, $3, $((SECONDS - start)) s: $(head -n 1 profile-diff/verdict.txt)" >>verdicts.txt
	head -n 1 profile-diff/verdict.txt
}

# trials MODE PROGRAM ROUNDS CULPRIT
trials() {
	local trial said fails=0 passes=0 caught=0
	for ((trial = 1; trial <= TRIALS; trial++)); do
		said=$(verdict "$1" "./$2 $3 0" "./$2 $3 0")
		[[ $said != regression:* ]] || fails=$((fails + 100))
		[[ $said != pass:* ]] || passes=$((passes + 100))
		said=$(verdict "$1" "./$2 $3 0" "./$2 $3 10")
		[[ $said != "regression: $4 "* ]] || caught=$((caught + 100))
	done
	rows "$2" "$TRIALS" "$1" "$(calculate "$fails / $TRIALS")" "$(calculate "$passes / $TRIALS")" \
		"$(calculate "$caught / $TRIALS")"
}

for mode in $MODES; do
	((TRIALS)) || break
	trials "$mode" mix 50 sort_records
	trials "$mode" queries 20 look_up
done
