#!/usr/bin/env bash
# How often pd-diff's gate raises a false alarm, and how often it catches a 30% slowdown: in a
# seeded simulation, and on real runs. share/doc/ci.md has the method. A real trial takes 15 runs,
# so the default gives only a rough figure; PD_GATE_TRIALS=100 gives a better one.
# shellcheck source=t/bench/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=t/lib/simulation.bash
. "$ROOT/t/lib/simulation.bash"

SIMULATED=2000
TRIALS=${PD_GATE_TRIALS:-20}
ROUNDS=${PD_GATE_ROUNDS:-150}

rm -rf gate
mkdir gate
cd gate

rates=$(simulate "$SIMULATED" 0)
row 'gate, simulated: false alarms' "$SIMULATED trials" "${rates% *}" '<=' 5 %
rates=$(simulate "$SIMULATED" 30)
row 'gate, simulated: 30% slowdown caught' "$SIMULATED trials" "${rates% *}" '>=' 85 %

cc -O2 -g "$WORKLOADS/shares.c" -o shares

# profile DIR RUN BETA
profile() {
	mkdir -p "$1"
	pd-record ./shares "$ROUNDS" 60 "$3" 10 | pd-symbolize | pd-fold >"$1/$2"
}

# fails BEFORE AFTER: prints 1 if the gate fails, else 0.
fails() {
	local status=0
	pd-diff --fail-above 5% "$1" "$2" >/dev/null 2>"$2.verdict" || status=$?
	echo "$status"
	((status <= 1))
}

alarms=0 caught=0
for ((trial = 1; trial <= TRIALS; trial++)); do
	for run in 1 2 3 4 5; do
		profile "$trial/base" "$run" 30
		profile "$trial/same" "$run" 30
		profile "$trial/slow" "$run" 39
	done
	alarm=$(fails "$trial/base" "$trial/same")
	catch=$(fails "$trial/base" "$trial/slow")
	alarms=$((alarms + alarm)) caught=$((caught + catch))
done
row 'gate, shares.c: false alarms' "$alarms of $TRIALS trials" \
	"$(calculate "100 * $alarms / $TRIALS")" '<=' 5 %
row 'gate, shares.c: 30% slowdown of beta caught' "$caught of $TRIALS trials" \
	"$(calculate "100 * $caught / $TRIALS")" '>=' 85 %
