#!/usr/bin/env bash
# What recording costs at 999 Hz: the workload's time beside perf, and the recorder's own CPU.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"

[ -x shares ] || cc -O2 -o shares "$WORKLOADS/shares.c"
[ -x stl ] || c++ -O2 -g -pthread -o stl "$WORKLOADS/stl.cpp"
PERF=(perf record -q -N -B --no-bpf-event -F 999 -o overhead.data)

# elapsed RECORDER...: the seconds that the workload takes by its own clock.
elapsed() {
	"$@" bash -c 'TIMEFORMAT=%R; { time ./shares 300; } 2>elapsed.txt' >overhead.txt
	cat elapsed.txt
}

# slowdown LABEL PD_OPTIONS PERF_OPTIONS: the best of runs taken in turn. The effect is smaller than
# the noise between two runs, for which the target allows 1%.
slowdown() {
	local ours theirs
	for _ in $(seq "$((2 * RUNS))"); do
		# shellcheck disable=SC2086 # they are lists of words
		echo "$(elapsed pd-record $2) $(elapsed "${PERF[@]}" $3)"
	done >times.txt
	ours=$(cut -d ' ' -f 1 times.txt | sort -g | sed -n 1p)
	theirs=$(cut -d ' ' -f 2 times.txt | sort -g | sed -n 1p)
	row "workload under pd-record, $1" "pd $ours s, perf $theirs s" \
		"$(calculate "$ours / $theirs")" '<=' 1.01 'x perf'
}

# recorder_share RECORDER...: the CPU time of its threads, as a percentage of that of $WORK.
recorder_share() {
	"$@" bash -c 'TIMEFORMAT="%U %S"; { time eval "$WORK" &>/dev/null; } 2>used.txt
		cat /proc/$PPID/task/*/schedstat >recorder.txt' >overhead.txt
	awk 'NR == 1 { used = $1 + $2; next } { own += $1 / 1e9 } END { printf "%.2f\n", 100 * own / used }' \
		used.txt recorder.txt
}

own_cpu() {
	# shellcheck disable=SC2086 # they are lists of words
	row "pd-record's own CPU, $1" "perf $(recorder_share "${PERF[@]}" $3)%" \
		"$(recorder_share pd-record $2)" '<' 2 '% of busy'
}

slowdown -g -g -g
slowdown 'default stacks' '' '--call-graph dwarf'
export WORK='./stl 400'
own_cpu -g -g -g
own_cpu 'default stacks' '' '--call-graph dwarf'
WORK='for i in {1..2000}; do ./shares 1; done'
own_cpu 'short processes' '' '--call-graph dwarf'

# The pause lets the kernel turn its hooks off again, as they are when a user starts a recording.
hyperfine -N --warmup 1 --runs "$RUNS" --prepare 'sleep 1.2' --style none --export-json timing.json \
	'pd-record true' "${PERF[*]} true" 2>timing.log
row 'pd-record true' "perf $(jq '.results[1].median * 1000 | round' timing.json) ms" \
	"$(jq '.results[0].median * 1000 | round' timing.json)" '<' 50 ms

pd-record -o killed.data sh -c './shares 1000 & sleep 0.8; awk "/^now at/ { print \$3 / 1e9; exit }" \
	/proc/timer_list >killed.txt; kill -KILL $PPID' || true
row 'what SIGKILL costs a file' '' "$({ pd-decode killed.data 2>/dev/null || true; } |
	awk -v killed="$(<killed.txt)" '!/^#/ { last = $1 } END { printf "%.2f", killed - last }')" '<' 0.5 s

pd-record -F 10000 ./shares 3200 | { sleep 3 && cat; } >overhead.txt
row 'a reader that stalls for 3 s at 10 kHz' "$(grep -vc '^#' overhead.txt) kept" \
	"$(awk '$1 == "#lost" { n += $2 } END { print n + 0 }' overhead.txt)" '<=' 0 lost

pd-record -o size.data ./stl 100 2>/dev/null
"${PERF[@]}" --call-graph dwarf ./stl 100 2>/dev/null
row 'pd-record -o against --call-graph dwarf' \
	"pd $(($(stat -c %s size.data) >> 10)) KB, perf $(($(stat -c %s overhead.data) >> 10)) KB" \
	"$(calculate "$(stat -c %s overhead.data) / $(stat -c %s size.data)")" '>=' 20 'x smaller'
rm -f {killed,overhead,size}.data{,.old} overhead.txt
