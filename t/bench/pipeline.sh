#!/usr/bin/env bash
# The three recordings to folded stacks, beside perf's fastest route to the same.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"

need_recordings
[ -d /usr/lib/debug/.build-id ] || echo 'libc6-dbg is not installed, which flatters both sides' >&2

# compare RECORDING TARGET_WITHOUT_INLINED_FRAMES TARGET_WITH_THEM
compare() {
	local theirs ours
	theirs=$(seconds "HOME=. perf report -i $1 --no-inline --stdio --no-children -g folded,0,caller,count -s comm")
	ours=$(seconds "pd-decode --no-cache $1 | pd-symbolize --no-cache --no-inline | pd-fold")
	row "$1 to folded stacks, --no-inline" "pd $ours s, perf $theirs s" \
		"$(calculate "$theirs / $ours")" '>=' "$2" times
	ours=$(seconds "pd-decode --no-cache $1 | pd-symbolize --no-cache | pd-fold")
	row "$1 to folded stacks, inlined frames" "pd $ours s, perf $theirs s" \
		"$(calculate "$theirs / $ours")" '>=' "$3" times
}

peak_memory() {
	local stage peaks=()
	/usr/bin/time -f %M -o decode.peak pd-decode --no-cache "$1" 2>/dev/null |
		/usr/bin/time -f %M -o symbolize.peak pd-symbolize --no-cache 2>/dev/null |
		/usr/bin/time -f %M -o fold.peak pd-fold >/dev/null
	for stage in decode symbolize fold; do
		peaks+=($(($(<"$stage.peak") / 1024)))
	done
	row "$1, peak memory of a stage" "decode ${peaks[0]}, symbolize ${peaks[1]}, fold ${peaks[2]}" \
		"$(printf '%s\n' "${peaks[@]}" | sort -n | tail -n 1)" '<=' 100 MB
}

compare fp.data 4 2
compare dwarf.data 12 7
compare build.data 12 7
for recording in fp.data dwarf.data build.data; do
	peak_memory "$recording"
done
