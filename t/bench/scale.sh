#!/usr/bin/env bash
# What ten times the input costs each view: ten times the distinct stacks and ten times the functions.
# PD_BENCH_STACKS sets the smaller size.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"

STACKS=${PD_BENCH_STACKS:-100000}
RUNS=${PD_BENCH_RUNS:-3}

# stream STACKS FUNCTIONS SAMPLES THREADS: prints the name of such a file.
stream() {
	local file=scale-$1-$2-$3-$4.txt
	[ -s "$file" ] || awk -v stacks="$1" -v functions="$2" -v samples="$3" -v threads="$4" \
		-f "$ROOT/t/lib/scale.awk" >"$file"
	echo "$file"
}

# growth COMMAND_LINE SMALL LARGE: FILE in the command line stands for the input.
growth() {
	local small large
	small=$(seconds "${1//FILE/$2}")
	large=$(seconds "${1//FILE/$3}")
	row "${1// FILE/}, ten times the input" "$small s, then $large s" "$(calculate "$large / $small")" '<=' 15 times
}

small=$(stream "$STACKS" $((STACKS / 10)) "$STACKS" 1)
large=$(stream $((STACKS * 10)) "$STACKS" $((STACKS * 10)) 1)
for view in pd-fold pd-top 'pd-grep _1' pd-callgraph 'pd-callgraph --dot' pd-flame 'pd-flame --html' \
	'pd-diff FILE' 'pd-export --to='{pprof,speedscope,firefox,script}; do
	growth "$view FILE" "$small" "$large"
done

small=$(stream $((STACKS / 10)) $((STACKS / 10)) $((STACKS * 2)) 500)
large=$(stream $((STACKS / 10)) $((STACKS / 10)) $((STACKS * 20)) 5000)
for view in 'pd-top --by tid,function' 'pd-top --by tid,function -n 30'; do
	growth "$view FILE" "$small" "$large"
	row "$view" 'peak memory' "$(megabytes "$view $large")" '<' 2000 MB
done
