#!/usr/bin/env bats
# Live tests of hardware counters. They skip, even in CI, on a machine that has none.

load ../lib/helpers
load ../lib/tracing

setup() {
	enter_scratch
	need_sampling
	pd-list instructions 2>/dev/null | grep -q hardware || skip "this machine has no hardware counters"
}

BUSY=(awk 'BEGIN { for (i = 0; i < 5000000; i++) sum += i * i }')

# total EVENT: its count in pd-stat --tsv, summed over a hybrid CPU's twins.
total() {
	awk -F '\t' -v event="$1" 'index($1, event) { sum += $2 } END { printf "%.0f\n", sum }'
}

# record_if_able OPTION...: skip if the CPU lacks the feature, and fail on any other trouble.
record_if_able() {
	pd-record "$@" "${BUSY[@]}" >stream 2>messages && return
	grep -E 'this machine (cannot|has no)' messages
	skip "$(head -n 1 messages)"
}

@test "instructions are counted as perf counts them" {
	need_program perf
	pin=(taskset -c "$(lscpu --parse=cpu --online | grep -m 1 -v '^#')")
	"${pin[@]}" perf stat --no-scale -x , -o perf.csv -e instructions:u "${BUSY[@]}"
	own=$("${pin[@]}" pd-stat --tsv -e instructions:u "${BUSY[@]}" | total instructions)
	between "$(awk -F , -v own="$own" '{ sum += $1 } END { print own / sum }' perf.csv)" 0.99 1.01
}

@test "multiplexed counts are marked, and scaled to near the true count" {
	whole=$(pd-stat --tsv -e instructions:u "${BUSY[@]}" | total instructions)
	pd-stat --tsv -e "$(printf 'instructions:u,%.0s' {1..39})instructions:u" "${BUSY[@]}" >out
	between "$(tail -n 1 out | cut -f 6)" 0 99
	between "$(($(total instructions <out) * 100 / 40 / whole))" 70 130
}

@test "a group is sampled by its leader" {
	record_if_able -e '{cycles,instructions}:uS' --call-graph none
	grep -v '^#' stream | cut -f 2 | grep instructions >/dev/null
}

@test "--mem gives addresses and levels" {
	record_if_able --mem
	[ -n "$(values_of addr stream)" ]
	values_of level stream | grep L1 >/dev/null
}

@test "-b gives branches" {
	record_if_able -b
	values_of branches stream | grep -E '^0x[0-9a-f]+/0x[0-9a-f]+/' >/dev/null
}

@test "--call-graph lbr gives callers" {
	record_if_able --call-graph lbr
	cut -f 8 stream | grep ';' >/dev/null
}
