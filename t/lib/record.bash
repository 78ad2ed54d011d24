# For the tests of pd-record. Load it after helpers.

# Workloads are built once for each test file.
build() {
	local name
	for name; do
		"${CC:-cc}" -O2 -pthread -o "$BATS_FILE_TMPDIR/$name" "$WORKLOADS/$name.c"
	done
}

setup() {
	enter_scratch
	need_sampling
	find "$BATS_FILE_TMPDIR" -maxdepth 1 -type f -executable -exec cp {} . \;
	started=()
}

teardown() {
	[ "${#started[@]}" -eq 0 ] || {
		kill -KILL "${started[@]}" || true
		wait "${started[@]}" || true
	} 2>/dev/null
	[ -z "${public:-}" ] || rm -rf "$public"
}

# background COMMAND...: its pid is in $job, and it does not outlive the test.
background() {
	"$@" 3>&- &
	job=$!
	started+=("$job")
}

# eventually COMMAND...: wait until it succeeds, for 20 seconds at most.
eventually() {
	for _ in {1..1000}; do
		"$@" && return
		sleep 0.02
	done
	echo "never came true: $*" >&2
	return 1
}

# is_gone PID
is_gone() {
	! grep -qs '^State:.[^ZX]' "/proc/$1/status"
}

# runs PID NAME: whether the process has become that program.
runs() {
	[ "$(<"/proc/$1/comm")" = "$2" ]
}

# samples [STREAM]: how many it has.
samples() {
	awk '!/^#/ { n++ } END { print n + 0 }' "$@"
}

# has_samples COUNT STREAM
has_samples() {
	[ "$(samples "$2")" -ge "$1" ]
}

# values COLUMN [STREAM]: the distinct values in a column, on one line.
values() {
	awk -F '\t' -v column="$1" '!/^#/ { print $column }' "${@:2}" | sort -u | paste -sd ' '
}

# lost STREAM: the sum of its #lost lines.
lost() {
	awk '$1 == "#lost" { n += $2 } END { print n + 0 }' "$1"
}

# fold STREAM [FOLD_OPTION]...: into the file "folded".
fold() {
	pd-symbolize "$1" | pd-fold "${@:2}" >folded
}

# weight REGEX: the sum of the matching lines of "folded".
weight() {
	PATTERN=$1 awk '$0 ~ ENVIRON["PATTERN"] { n += $NF } END { printf "%.0f\n", n }' folded
}

# messages: standard error, less the note that an ordinary user always gets.
messages() {
	grep -v '^pd-record: kernel time is hidden' <<<"$stderr" || true
}

# become_a_stranger: move to a folder that has pd-record and the workloads, and that a user with no
# privileges can use. "${stranger[@]}" COMMAND... then runs as that user.
become_a_stranger() {
	need_root
	need_program setpriv
	[ "$(</proc/sys/kernel/perf_event_paranoid)" -eq 2 ] || lacking "perf_event_paranoid is not 2"
	public=$(mktemp -d /tmp/pd-test.XXXXXX)
	find . "$PD_BIN/pd-record" -maxdepth 1 -type f -exec cp {} "$public" \;
	chmod 777 "$public"
	cd "$public" || return
	local id=$((40000 + $$ % 20000))
	# shellcheck disable=SC2034 # the tests use it
	stranger=(setpriv --reuid "$id" --regid "$id" --clear-groups env XDG_CACHE_HOME="$public/cache")
}

need_two_cpus() {
	taskset -c 1 true 2>/dev/null || lacking "needs CPUs 0 and 1"
}

has_counters() {
	[ -n "$(find /sys/bus/event_source/devices/ -name cpu -o -name cpu_core -o -name 'armv*')" ]
}
