#!/usr/bin/env bash
# pd-flame beside flamegraph.pl, on 200,000 distinct stacks.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"

FLAMEGRAPH=${PD_FLAMEGRAPH:-/usr/share/perl5/Devel/NYTProf/flamegraph.pl}

[ -s many.folded ] || awk -v count=200000 -f "$ROOT/t/lib/flame/stacks.awk" | sort >many.folded
[ -s bushy.folded ] || awk -v count=200000 -f "$ROOT/t/lib/flame/bushy.awk" | sort >bushy.folded

for input in many bushy; do
	ours=$(seconds "pd-flame $input.folded >pd.svg")
	theirs=$(RUNS=1 seconds "perl '$FLAMEGRAPH' $input.folded >perl.svg")
	row "pd-flame, $input.folded ($(($(wc -c <"$input.folded") / 1000000)) MB)" "pd $ours s, Perl $theirs s" \
		"$(calculate "$theirs / $ours")" '>=' 25 times
done
row "pd-flame, 200,000 stacks" "peak memory" "$(megabytes 'pd-flame many.folded')" '<' 100 MB
row "pd-flame --html, 200,000 stacks" "peak memory" \
	"$(megabytes 'pd-flame --html many.folded')" '<' 100 MB

if ! command -v chromium >/dev/null || [ ! -d "$ROOT/t/node_modules/playwright-core" ]; then
	echo 'flame.sh: timing the page needs chromium, and t/tools/npm to have run' >&2
	exit 0
fi

# page_rows WORK FILE
page_rows() {
	local times opening zooming others
	pd-flame --html "$2" >page.html
	times=$(node "$ROOT/t/lib/flame/latency.mjs" page.html)
	read -r opening zooming others <<<"$times"
	row "$1" 'opening' "$opening" '<=' 2000 ms
	row "$1" 'slowest zoom' "$zooming" '<=' 100 ms
	row "$1" 'slowest order, table or search' "$others" '<=' 500 ms
}

page_rows 'The HTML page, 200,000 stacks' many.folded
seq 10000 | awk '{ stack = stack (NR > 1 ? ";f" : "f") NR } NR % 10 == 0 { print stack, 1 }' >deep.folded
page_rows 'The HTML page, 10,000 frames deep' deep.folded
