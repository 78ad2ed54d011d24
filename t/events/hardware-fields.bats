#!/usr/bin/env bats
# Memory, branch and hybrid samples from real hardware, in the public corpus.

load ../lib/helpers
load ../lib/tracing

setup() {
	enter_scratch
	need_corpus
	MEMORY=$CORPUS/perfdata/mem-weight-struct-5.17.data
}

perf_script() {
	need_program perf
	perf script -f -i "$@" 2>/dev/null
}

# described SOURCE: the fields that the memory file's one L2 hit gets with another data source.
described() {
	perl -0777 -pe 'BEGIN { ($from, $to) = map { pack "Q<", hex } splice @ARGV, 0, 2 } s/\Q$from/$to/' \
		10468100442 "$1" "$MEMORY" >changed.data
	pd-decode changed.data | sed -n 's/.*\tlatency=77\t//p' | tr '\t' ' '
}

@test "addresses, latencies and memory levels are those that perf shows" {
	pd-decode "$MEMORY" >stream
	[ "$(values_of level stream | wc -l)" -eq 14 ]
	same "$(paste -d ' ' <(values_of addr stream) <(values_of level stream) <(values_of latency stream))" \
		"$(perf_script "$MEMORY" -F addr,data_src,weight |
			sed -E 's/^ *([0-9a-f]+) .*LVL ([A-Z0-9]+).* ([0-9]+) *$/0x\1 \2 \3/')"
	[ "$(values_of locked stream | wc -l)" -eq "$(perf_script "$MEMORY" -F addr,data_src | grep -c 'LCK Yes')" ]
	same "$(values_of tlb stream | sort | uniq -c | tr -s ' ')" $' 13 L1+L2\n 1 L2-miss'
}

@test "pd-top --by level,function is perf mem report" {
	pd-decode "$MEMORY" | pd-symbolize 2>/dev/null | pd-top --tsv --by level,function >table
	same "$(awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
		{ samples[$column["level"]] += $column["samples"] }
		END { for (level in samples) print level, samples[level] }' table | sort)" \
		$'L1 4\nL2 1\nL3 4\nLFB 5'
}

@test "the data sources of other CPUs are named" {
	need_program perl
	same "$(described 3a00800042)" "access=load level=remote-RAM snoop=hitm"
	same "$(described 1e05080184)" "access=store level=L1-miss"
	same "$(described 4000001042)" "access=load level=RAM snoop=forward"
	same "$(described 1e05080022)" "access=load level=unknown"
}

@test "branch records are those that perf shows" {
	for name in branch-4.14 callgraph-branch-3.4 raw-callgraph-branch-3.4 simpleperf-branch-lost \
		aarch64-branch-hw-index-5.15; do
		pd-decode "$CORPUS/perfdata/$name.data" 2>/dev/null | values_of branches | sort >own
		perf_script "$CORPUS/perfdata/$name.data" --no-itrace -G -F brstack | awk 'NF {
			for (i = 1; i <= NF; i++) {
				split($i, part, "/")
				printf "%s/%s/%s/%s%s", part[1], part[2], part[3], part[6], i < NF ? "," : "\n"
			} }' | sort >perfs
		[ -s own ]
		cmp own perfs
	done
}

@test "an LBR call stack becomes the stack, as deep as perf's" {
	data=$CORPUS/perfdata/lbr-callstack-5.4.data
	pd-decode "$data" 2>/dev/null >stream
	same "$(values_of branches stream)" ""
	perf_script "$data" -F ip | awk -v RS= -F '\n' '{ print NF }' >depths
	# perf ends a precise sample where the interrupt came; pd marks the difference.
	grep -v '^#' stream | cut -f 8 | sed 's/^\[truncated\];//' | paste depths - | grep -v gap >both
	between "$(wc -l <both)" 20 30
	same "$(awk -F '[\t;]' '$1 != NF - 1' both)" ''
}

@test "a hybrid CPU's twins keep their names in the stream, and fold as one event" {
	pd-decode "$CORPUS/perfdata/zstd-dwarf-multievent-6.6.data" 2>/dev/null >stream
	same "$(grep '^#event' stream)" "#event cpu_atom/cycles:Pu/ cycles
#event cpu_core/cycles:Pu/ cycles"
	same "$(pd-symbolize stream 2>/dev/null | pd-fold | awk '{ sum += $NF } END { printf "%.0f", sum }')" \
		590874973
}
