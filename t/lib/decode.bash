# Shared by the tests of pd-decode.

export PYTHONPATH=$ROOT/t/lib PYTHONDONTWRITEBYTECODE=1

# write [FORM]: run the Python on standard input, which fills the Recording r, and save r in that
# form (file or pipe) as made.data.
write() {
	need_program python3
	python3 -c "from perfdata import *
r = Recording()
$(cat)
save('made.data', r.${1:-file}())"
}

# columns LIST [ARGUMENT...]: those columns of the samples, with spaces between them. The recording,
# by default made.data, must decode with status 0.
columns() {
	local list=$1
	shift
	pd-decode "${@:-made.data}" >stream.txt || return
	sed '/^#/d' stream.txt | cut -f "$list" | tr '\t' ' '
}

# perf_record ARGUMENT...: perf record, leaving nothing in the user's home.
perf_record() {
	need_program perf
	need_sampling
	perf record -q -N -e cpu-clock "$@"
}

build_shares() {
	need_program cc
	cc -O2 -g "$@" -o shares "$WORKLOADS/shares.c"
}

# confined COMMAND...: in little time and, unless it is a sanitizer build, little memory.
confined() {
	(
		[ -n "${PD_SANITIZED:-}" ] || ulimit -v 400000
		exec timeout 20 "$@"
	)
}
