#!/usr/bin/env bash
# A live pipeline keeps its memory and descriptors flat, while short processes come and go. It runs
# for $PD_BENCH_LIVE_SECONDS; the end is compared with the point a fifth of the way in.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"

LENGTH=${PD_BENCH_LIVE_SECONDS:-30}
[ -x shares ] || cc -O2 -o shares "$WORKLOADS/shares.c"
[ -x crowd ] || cc -O2 -pthread -o crowd "$WORKLOADS/crowd.c"

# stage NAME ARGUMENT...: become pd-NAME, and leave its pid in NAME.pid.
stage() {
	echo "$BASHPID" >"$1.pid"
	exec "pd-$1" "${@:2}"
}

# usage NAME: resident megabytes, and descriptors.
usage() {
	local pid descriptors
	pid=$(<"$1.pid")
	descriptors=("/proc/$pid/fd/"*)
	awk -v open="${#descriptors[@]}" '$1 == "VmRSS:" { printf "%.1f %d\n", $2 / 1024, open }' \
		"/proc/$pid/status"
}

stage record sh -c 'while ./shares 2 && ./crowd 2 1; do sleep 0.05; done' |
	stage symbolize | stage fold >live.folded &
trap 'kill "$(<record.pid)"; wait' EXIT
sleep $((LENGTH / 5))
for name in record symbolize fold; do
	usage $name >$name.early
done
sleep $((LENGTH - LENGTH / 5))
for name in record symbolize fold; do
	read -r early_memory early_open <$name.early
	read -r memory open < <(usage $name)
	row "pd-$name live for $LENGTH s: memory" "$early_memory MB, then $memory MB" \
		"$(calculate "$memory - $early_memory")" '<' 5 'MB more'
	row "pd-$name live for $LENGTH s: descriptors" "$early_open, then $open" \
		$((open - early_open)) '<=' 2 more
done
