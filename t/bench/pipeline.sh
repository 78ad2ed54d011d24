#!/usr/bin/env bash
# The three recordings to folded stacks, a table and a graph, beside the fastest of this system's perf,
# Debian unstable's and samply. They give no inlined frames; pd does.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"

need_recordings
need_peers
[ -d /usr/lib/debug/.build-id ] || echo 'libc6-dbg is not installed, which flatters both sides' >&2

# fastest_peer RECORDING: its seconds and its name. Each peer's time goes to standard error.
fastest_peer() {
	local report="report -i $1 --no-inline --stdio --no-children -g folded,0,caller,count -s comm"
	{
		echo "$(seconds "HOME=. perf $report") perf $(perf --version | cut -d ' ' -f 3)"
		[ -z "$NEWEST_PERF" ] ||
			echo "$(seconds "HOME=. $NEWEST_PERF $report") perf $($NEWEST_PERF --version | cut -d ' ' -f 3)"
		[ -z "$SAMPLY" ] || echo "$(seconds "HOME=. $SAMPLY import --save-only -o samply.json $1") samply"
	} | sort -n | tee peers.txt | sed -n 1p
	echo "$1, seconds: $(paste -sd , peers.txt | sed 's/,/, /g')" >&2
}

# compare RECORDING TARGET_IN_ONE_STEP TARGET_IN_A_PIPE
compare() {
	local theirs peer view ours off pipe="pd-decode $1 | pd-symbolize | pd-fold"
	read -r theirs peer < <(fastest_peer "$1")
	for view in pd-fold pd-top pd-flame; do
		ours=$(seconds "$view $1")
		row "$view $1" "$ours s, $peer $theirs s" "$(calculate "$theirs / $ours")" '>=' "$2" times
	done
	ours=$(seconds "$pipe")
	row "$1, three commands in a pipe" "$ours s, $peer $theirs s" "$(calculate "$theirs / $ours")" '>=' "$3" times
	off=$(seconds "pd-decode --no-cache $1 | pd-symbolize --no-cache | pd-fold")
	ours=$(PREPARE='rm -rf cache' seconds "$pipe")
	row "$1, the same with an empty cache" "$ours s, $off s with none" "$(calculate "$ours / $off")" '<=' 1.2 times
}

peak_memory() {
	local warm cold
	rm -rf cache
	cold=$(megabytes "pd-decode $1 | pd-symbolize | pd-fold")
	warm=$(megabytes "pd-fold $1")
	row "$1, peak memory of a stage" "$warm MB when warm, in one step" \
		"$(printf '%s\n' "$cold" "$warm" | sort -n | tail -n 1)" '<=' 45 MB
}

compare fp.data 7 2.5
compare dwarf.data 5 3.5
compare build.data 5 3.5
for recording in fp.data dwarf.data build.data; do
	peak_memory "$recording"
done
