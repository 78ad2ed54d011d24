#!/usr/bin/env bash
# pd-fold on the perf script text of fp.data, beside wc -l.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"

need_recordings
[ -s fp.script ] || perf script -i fp.data >fp.script
count=$(seconds 'wc -l fp.script')
fold=$(seconds 'pd-fold fp.script')
row "pd-fold, $(($(stat -c %s fp.script) / 1000000)) MB of perf script text" \
	"pd $fold s, wc -l $count s" "$(calculate "$fold / $count")" '<=' 3 'x wc'
row 'pd-fold, the same text' 'peak memory' "$(megabytes 'pd-fold fp.script')" '<=' 100 MB
