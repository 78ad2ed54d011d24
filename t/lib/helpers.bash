# Loaded by every test file. Each test starts in an empty folder with a cache of its own, and with
# the commands of $PD_BIN (default: build/bin) first in its PATH.
# shellcheck disable=SC2034 # the test files use these variables

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
FIXTURES=$ROOT/t/fixtures
WORKLOADS=$ROOT/t/workloads
CORPUS=${PD_CORPUS:-$ROOT/../shared/corpus}
PD_BIN=${PD_BIN:-$ROOT/build/bin}
# Large things that tests fetch or build once: Python runtimes, guest kernels.
TOOLS=${PD_TOOLS:-$ROOT/build/tools}
PATH=$PD_BIN:$PATH

# GNU parallel gives each test a pipe as input, and perf would read that in place of perf.data.
exec </dev/null

# A file that needs a setup() of its own calls this first.
enter_scratch() {
	set -o pipefail
	export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache LC_ALL=C.UTF-8
	unset DEBUGINFOD_URLS
	cd "$BATS_TEST_TMPDIR" || return
}

setup() {
	enter_scratch
}

# lacking REASON: skip the test, except in CI, which must have everything.
lacking() {
	if [ -n "${PD_REQUIRE_ALL:-}" ]; then
		echo "CI must run this test, but: $1" >&2
		return 1
	fi
	skip "$1"
}

# met NEED...: whether it would let a test run. For setup_file, where bats 1.8 takes a skip for a
# failure; setup must then state the need again.
met() {
	[ "$("$@" && echo met)" = met ]
}

need_program() {
	local program
	for program; do
		command -v "$program" >/dev/null || lacking "$program is not installed"
	done
}

need_corpus() {
	[ -d "$CORPUS" ] || lacking "the public corpus is not at $CORPUS"
}

need_root() {
	[ "$EUID" -eq 0 ] || lacking "needs root"
}

# pd samples at perf_event_paranoid 2 too, but there perf, the reference, may record no call chains.
need_sampling() {
	[ "$EUID" -eq 0 ] || [ "$(</proc/sys/kernel/perf_event_paranoid)" -le 1 ] ||
		lacking "needs root, or kernel.perf_event_paranoid at 1 or less"
}

# same ACTUAL EXPECTED: compare two strings, and show how they differ.
same() {
	diff -u --label expected --label actual <(printf '%s\n' "$2") <(printf '%s\n' "$1")
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] || {
		printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2
		return 1
	}
}

# between VALUE LOW HIGH, for decimal numbers.
between() {
	awk -v value="$1" -v low="$2" -v high="$3" \
		'BEGIN { exit !(value != "" && value + 0 >= low && value + 0 <= high) }' || {
		echo "$1 is not between $2 and $3" >&2
		return 1
	}
}

# share REGEX FILE: the percentage of a folded file's weight on the lines that match.
share() {
	PATTERN=$1 awk '{ all += $NF } $0 ~ ENVIRON["PATTERN"] { hit += $NF }
		END { printf "%.2f\n", all ? 100 * hit / all : 0 }' "$2"
}

# sample COLUMN...: one line of a sample stream.
sample() {
	local IFS=$'\t'
	printf '%s\n' "$*"
}

# example PAGE HEADING: print the sh blocks under a heading of a Markdown page, to be run.
example() {
	HEADING=$2 awk '
		/^```/ { fenced = !fenced; shell = fenced && $0 == "```sh"; next }
		!fenced && /^#+ / { sub(/^#+ /, ""); inside = $0 == ENVIRON["HEADING"] }
		inside && shell { print; found = 1 }
		END { exit !found }' "$ROOT/$1"
}

# with_libpd NAME: build that workload, which must be short enough to serve as an example.
with_libpd() {
	[ "$(wc -l <"$WORKLOADS/libpd/$1.c")" -lt 50 ]
	"${CC:-cc}" -D_GNU_SOURCE -I "$ROOT/libpd" ${PD_SANITIZED:+-fsanitize=address,undefined} -pthread \
		-o "$1" "$WORKLOADS/libpd/$1.c" "$PD_BIN/../libpd.a" -Wl,--as-needed -ldw -lelf -liberty -lzstd \
		-ldeflate -llzma -lxxhash -lcapstone -ltraceevent -ldl -lm
}

commands() {
	(cd "$ROOT/cmd" && printf 'pd-%s\n' *) | sed 's/\.c$//'
}
