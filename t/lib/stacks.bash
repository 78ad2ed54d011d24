# For the tests that profile a real program and look at its stacks.

# live COMMAND...: profile it into app.stream and app.folded, with messages in app.log.
live() {
	pd-record "$@" 2>app.log | tee app.stream | pd-symbolize 2>>app.log | pd-fold >app.folded
}

# perf_record [PERF_OPTION]... COMMAND...: into perf.data, with stack copies unless told otherwise.
perf_record() {
	need_program perf
	[[ " $* " == *' -g '* ]] || set -- --call-graph dwarf "$@"
	perf record -q -N -e cpu-clock -F 999 -o perf.data "$@"
}

# decoded [SEARCH_OPTION]...: perf.data into app.stream and app.folded, with messages in app.log.
# shellcheck disable=SC2120 # the tests pass options
decoded() {
	pd-decode "$@" perf.data 2>app.log | tee app.stream | pd-symbolize "$@" 2>>app.log |
		pd-fold >app.folded
}

from_perf() {
	perf_record "$@"
	decoded
}

# recipe HEADING: run a section of the guide to languages.
recipe() {
	example share/doc/languages.md "$1" >recipe.sh
	bash -eo pipefail recipe.sh
}

# holds REGEX LOW HIGH: the percentage of app.folded on matching stacks is within the bounds.
holds() {
	[ -s app.folded ]
	between "$(share "$1" app.folded)" "$2" "$3" || {
		printf 'for %s in:\n' "$1"
		awk '{ print $NF, $0 }' app.folded | sort -rn | cut -c 1-600 | sed -n 1,8p
		return 1
	} >&2
}

at_least() {
	holds "$2" "$1" 100
}

# whenever KEY REGEX: much of the weight is on stacks that match the key, and all of those match the
# other too. Unlike a plain share, this does not depend on how busy the machine is.
whenever() {
	at_least 30 "$1" && holds "$2" "$(share "$1" app.folded)" 100
}

never() {
	holds "$1" 0 0
}

# nested [COMPILER_OPTION]...: build that workload as ./app.
nested() {
	"${CC:-cc}" -O2 -fno-optimize-sibling-calls -fomit-frame-pointer -pthread "$@" \
		-o app "$WORKLOADS/nested.c" -ldl
}

# The maps and dumps that the test's programs left in /tmp: they name the scratch folder.
remove_jit_files() {
	find /tmp -maxdepth 1 \( -name 'perf-*.map' -o -name 'jit-*.dump' \) -type f \
		-newer "$BATS_TEST_TMPDIR/started" -exec grep -lFZ "$BATS_TEST_TMPDIR" {} + |
		xargs -0 rm -f
}
