#!/usr/bin/env bash
# Recording at scale: ten times the samples, processes and threads take at most ten times the work,
# lose nothing, and need memory only for what is alive.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"

[ -x shares ] || cc -O2 -o shares "$WORKLOADS/shares.c"
[ -x crowd ] || cc -O2 -pthread -o crowd "$WORKLOADS/crowd.c"

# measure RATE COMMAND_LINE: sets the recorder's CPU seconds, its peak megabytes, and the samples
# that it kept and lost.
measure() {
	pd-record -F "$1" bash -c "$2"'
		cat /proc/$PPID/task/*/schedstat >recorder.txt; grep VmHWM /proc/$PPID/status >memory.txt' \
		>scale.txt
	cpu=$(awk '{ own += $1 / 1e9 } END { printf "%.3f", own }' recorder.txt)
	memory=$(awk '{ printf "%.1f", $2 / 1024 }' memory.txt)
	kept=$(grep -vc '^#' scale.txt)
	lost=$(awk '$1 == "#lost" { n += $2 } END { print n + 0 }' scale.txt)
}

# tenfold LABEL RATE SMALL LARGE: the last two are command lines.
tenfold() {
	local small_cpu small_memory
	measure "$2" "$3"
	small_cpu=$cpu small_memory=$memory
	measure "$2" "$4"
	row "$1: recorder's CPU" "$small_cpu s for a tenth, $cpu s" \
		"$(calculate "$cpu / $small_cpu")" '<=' 12 times
	row "$1: recorder's memory" "$small_memory MB for a tenth, $memory MB" \
		"$(calculate "$memory / $small_memory")" '<=' 2 times
	row "$1: lost" "$kept kept" "$lost" '<=' 0 samples
}

tenfold 'ten times the samples' 10000 './shares 400' './shares 4000'
tenfold '5,000 short processes' 999 'for i in {1..500}; do ./shares 1; done' \
	'for i in {1..5000}; do ./shares 1; done'
tenfold '1,000 threads' 999 './crowd 100 5' './crowd 1000 5'
rm scale.txt

[ -x stl ] || c++ -O2 -g -pthread -o stl "$WORKLOADS/stl.cpp"
cc -O2 -D_GNU_SOURCE -I "$ROOT/libpd" -pthread -o many-cpus "$WORKLOADS/libpd/many-cpus.c" \
	"$(dirname "$(command -v pd-record)")/../libpd.a" -Wl,--as-needed -ldw -lelf -liberty -lzstd -ldeflate \
	-llzma -lxxhash -lcapstone -ltraceevent -ldl -lm
perf record -q -N -e cpu-clock -F 999 -m 8M --buildid-mmap --call-graph dwarf,16384 -o many-cpus.data ./stl 200 2>/dev/null
row 'one thread unwinds 256 CPUs at 999 Hz, replayed' 'C++ with stack copies' "$(./many-cpus many-cpus.data)" '>=' 256 CPUs
rm many-cpus.data
