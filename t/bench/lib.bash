# Loaded by every benchmark. Each runs in $PD_BENCH_DIR, which keeps the inputs between runs, and
# prints one row for each figure.
# shellcheck disable=SC2034 # the benchmarks use these variables

set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
WORKLOADS=$ROOT/t/workloads
PATH=${PD_BIN:-$ROOT/build/bin}:$PATH
TOOLS=$(realpath -m "${PD_TOOLS:-$ROOT/build/tools}")
RUNS=${PD_BENCH_RUNS:-5}
export LC_ALL=C
unset DEBUGINFOD_URLS
mkdir -p "${PD_BENCH_DIR:=$ROOT/build/bench}"
cd "$PD_BENCH_DIR"
export XDG_CACHE_HOME=$PWD/cache

need_recordings() {
	[ -s build.data ] || "$WORKLOADS/record" "$PWD" >&2
}

# Sets NEWEST_PERF and SAMPLY to the commands that run them, or to nothing.
need_peers() {
	local root=$TOOLS/newest-perf/usr libraries
	PD_TOOLS=$TOOLS "$ROOT/t/bench/fetch" >&2 || echo 'some peers could not be fetched, and are left out' >&2
	libraries=$root/lib/$(uname -m)-linux-gnu
	NEWEST_PERF='' SAMPLY=''
	[ ! -x "$root/bin/perf" ] || NEWEST_PERF="$(echo "$libraries"/ld-linux*) --library-path $libraries $root/bin/perf"
	[ ! -x "$TOOLS/samply/bin/samply" ] || SAMPLY=$TOOLS/samply/bin/samply
}

# seconds COMMAND_LINE: its median wall time over $RUNS runs, after one that warms the page cache.
# $PREPARE runs before each.
seconds() {
	hyperfine --shell 'bash -o pipefail' --warmup 1 --runs "$RUNS" --style none --prepare "${PREPARE:-:}" \
		--export-json timing.json "$1" 2>timing.log || {
		cat timing.log >&2
		return 1
	}
	jq '.results[0].median * 1000 | round / 1000' timing.json
}

# megabytes COMMAND_LINE: the peak resident memory of its largest process.
megabytes() {
	/usr/bin/time -f %M -o memory.txt bash -o pipefail -c "$1" >/dev/null 2>&1
	calculate "$(tail -n 1 memory.txt) / 1024"
}

calculate() {
	awk "BEGIN { printf \"%.2f\n\", $1 }"
}

# row WORK DETAIL VALUE OPERATOR TARGET UNIT: one figure, and whether it meets its target.
row() {
	local verdict=MISSED
	awk "BEGIN { exit !($3 $4 $5) }" && verdict=ok
	printf '%-46s %-32s %9s %-9s %-9s %s\n' "$1" "$2" "$3" "$6" "$4 $5" "$verdict"
}
