#!/usr/bin/env bash
# A program with over 100 MB of debug information costs little more than its sampled units do. It is
# stl.cpp linked with a hundred private copies of itself that never run.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"

if [ ! -s large.samples ]; then
	g++ -O2 -g -fno-gnu-unique -c "$WORKLOADS/stl.cpp" -o used.o
	ld -r --force-group-allocation used.o -o idle.o
	objcopy --keep-global-symbol none idle.o
	mapfile -t idle < <(printf 'idle.o\n%.0s' {1..50})
	g++ -pthread used.o -o small
	g++ -pthread "${idle[@]}" used.o "${idle[@]}" -o large
	for program in small large; do
		pd-record -e cpu-clock -F 5000 "./$program" 150 >"$program.samples" 2>/dev/null
	done
fi
size=$(size -A large | awk '/^\.debug_/ { sum += $2 } END { printf "%d", sum / 1048576 }')
pd-symbolize large.samples 2>/dev/null | grep -c 'large`std::[^;]*_\[i\]' >/dev/null

small=$(seconds 'pd-symbolize small.samples')
large=$(seconds 'pd-symbolize large.samples')
row "pd-symbolize, $size MB of debug information" "$large s; $small s for 1 unit of 101" \
	"$(calculate "$large / $small")" '<=' 1.5 times
row "pd-symbolize, $size MB of debug information" 'peak memory' \
	"$(megabytes 'pd-symbolize large.samples')" '<=' 100 MB
