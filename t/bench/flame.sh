#!/bin/bash
# pd-flame beside flamegraph.pl, on 200,000 distinct stacks.
# shellcheck source=t/bench/lib.bash
. "$(dirname "$0")/lib.bash"

FLAMEGRAPH=${PD_FLAMEGRAPH:-/usr/share/perl5/Devel/NYTProf/flamegraph.pl}

[ -s many.folded ] || awk -v count=200000 -f "$ROOT/t/flame/stacks.awk" | sort >many.folded
size=$(($(wc -c <many.folded) / 1000000))

ours=$(seconds 'pd-flame many.folded >pd.svg')
theirs=$(RUNS=1 seconds "perl '$FLAMEGRAPH' many.folded >perl.svg")
row "pd-flame, 200,000 stacks ($size MB)" "pd $ours s, Perl $theirs s" \
	"$(calculate "$theirs / $ours")" '>=' 30 times
row "pd-flame, 200,000 stacks" "peak memory" "$(megabytes 'pd-flame many.folded')" '<' 100 MB
row "pd-flame --html, 200,000 stacks" "peak memory" \
	"$(megabytes 'pd-flame --html many.folded')" '<' 100 MB
