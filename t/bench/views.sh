#!/usr/bin/env bash
# pd-top and pd-callgraph on fp.data, from the recording to the text, beside perf report.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"

need_recordings
named='pd-decode fp.data | pd-symbolize --no-inline'

# compare VIEW PERF_OPTIONS
compare() {
	local pd perf
	pd=$(seconds "$named | $1")
	perf=$(seconds "perf report -i fp.data --stdio --no-inline $2")
	row "$1, against perf report" "pd $pd s, perf $perf s" "$(calculate "$perf / $pd")" '>=' 1 'x faster'
}

compare pd-top '-g none'
compare pd-callgraph '--no-children -s comm -g graph,0.5,caller'
