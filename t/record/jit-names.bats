#!/usr/bin/env bats
# pd-record settles the names of JIT code as of each sample, and writes them into the recording.

load ../lib/helpers
load ../lib/record

setup_file() {
	build jit-steps
}

# A private /tmp takes the maps with it.
alone() {
	need_root
	unshare --mount --pid --fork true || lacking "namespaces cannot be made here"
	ALONE=(unshare --mount sh -c 'exec 3<"$0"; mount -t tmpfs none /tmp; exec /proc/self/fd/3 "$@"')
}

# steps STEP...: record to "stream", or as $OUTPUT says; "truth" has what ran when.
steps() {
	pd-record -q "${OUTPUT[@]}" sh -c 'echo $$ >pid; exec ./jit-steps "$@" >truth' sh "$@" >stream
	rm -f "/tmp/perf-$(<pid).map"
}

# How many samples have each name that was running, and how many another: "a 150 b 149 wrong 0".
verdict() {
	pd-symbolize 2>/dev/null | awk -F '\t' '
		NR == FNR { split($0, word, " "); from[NR] = word[1]; to[NR] = word[2]; name[NR] = word[3]; runs = NR; next }
		$8 ~ /_\[j\]$/ {
			for (i = 1; i <= runs; i++)
				if ($1 >= from[i] && $1 <= to[i])
					index($8, "`" name[i] "_[j]") ? right[i]++ : wrong++
		}
		END {
			for (i = 1; i <= runs; i++)
				printf "%s %s ", name[i], (right[i] > 10 ? "named" : "unnamed")
			print "wrong", wrong + 0
		}' truth -
}

@test "a reused address has the name of each moment, after the map has gone" {
	steps name=first run name=second run name=third run
	same "$(verdict <stream)" 'first named second named third named wrong 0'
	contains "$(<stream)" '[jit:second]+1000000'
}

@test "so it has in a perf.data, in each of its forms, which perf still reads" {
	for options in '' -z -g '--call-graph dwarf'; do
		read -ra OUTPUT <<<"-o perf.data $options"
		steps name=first run name=second run
		same "$(pd-decode perf.data | verdict)" 'first named second named wrong 0'
	done
	need_program perf
	pd-record -q -o perf.data sh -c 'echo $$ >pid; exec ./jit-steps name=first run >truth'
	run -0 --separate-stderr perf script -F ip,sym
	rm "/tmp/perf-$(<pid).map"
	contains "$output" first
	same "$(perf script -G -F tid | wc -l)" "$(pd-decode perf.data | samples)"
}

@test "a map that is rewritten in place lends no name to another moment" {
	steps name=first run rewrite=other run run
	[[ $(verdict <stream) == *' other named wrong 0' ]]
}

@test "a map that is written at exit names the code, even once it is replaced" {
	pd-record -q sh -c 'echo $$ >pid; exec ./jit-steps run run name=late >truth' >stream
	echo '10000000 10 impostor' >"/tmp/perf-$(<pid).map"
	fold stream
	rm "/tmp/perf-$(<pid).map"
	between "$(share 'late_\[j\] ' folded)" 80 100
}

@test "a map that an earlier process left names nothing" {
	pd-record -q sh -c 'echo $$ >pid; echo 10000000 10 old >/tmp/perf-$$.map
		touch -d "1 minute ago" /tmp/perf-$$.map; exec ./jit-steps run >truth' >stream
	pd-symbolize stream >named
	pd-symbolize --explain stream >explained
	rm "/tmp/perf-$(<pid).map"
	run -1 grep -F 'old_[j]' named
	contains "$(<explained)" 'JIT map of another process'
}

@test "nor does it in perf's files" {
	need_program perf
	perf record -q -N -e cpu-clock sh -c 'echo $$ >pid; echo 10000000 10 old >/tmp/perf-$$.map
		touch -d "1 hour ago" /tmp/perf-$$.map; exec ./jit-steps run >truth'
	pd-decode perf.data | pd-symbolize --explain >explained
	pd-decode --force perf.data | pd-symbolize >forced
	rm "/tmp/perf-$(<pid).map"
	contains "$(<explained)" 'JIT map of another process'
	contains "$(<forced)" 'old_[j]'
}

@test "a map that appears after the process has ended names nothing" {
	steps run run run
	echo '10000000 10 later' >"/tmp/perf-$(<pid).map"
	pd-symbolize stream >named
	pd-symbolize --no-cache stream >unchecked
	rm "/tmp/perf-$(<pid).map"
	run -1 grep -F 'later_[j]' named
	contains "$(<unchecked)" 'later_[j]'
}

@test "a forked child has its parent's code, also in perf's files" {
	steps name=inherited fork run
	same "$(verdict <stream)" 'inherited named wrong 0'
	need_program perf
	perf record -q -N -k mono -e cpu-clock sh -c 'echo $$ >pid; exec ./jit-steps name=inherited fork run >truth'
	got=$(pd-decode perf.data | verdict)
	rm "/tmp/perf-$(<pid).map"
	same "$got" 'inherited named wrong 0'
}

@test "containers with the same pid and address keep their own names, with no store too" {
	alone
	for day in monday tuesday; do
		unshare --pid --fork --mount-proc pd-record -q "${ALONE[@]}" ./jit-steps run run "name=$day" >"$day" 2>truth
	done
	fold monday
	between "$(share 'monday_\[j\] ' folded)" 70 100
	pd-record -q --no-cache "${ALONE[@]}" ./jit-steps name=early run run >stream 2>truth
	same "$(verdict <stream)" 'early named early named wrong 0'
}
