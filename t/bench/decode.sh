#!/usr/bin/env bash
# pd-decode alone: its memory on the largest recording, and how it scales with the samples.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"
need_recordings

row "pd-decode, dwarf.data" "$(($(stat -L -c %s dwarf.data) >> 20)) MB from a path" \
	"$(megabytes 'pd-decode dwarf.data')" '<' 100 MB
row "pd-decode, dwarf.data" "from a pipe" "$(megabytes 'cat dwarf.data | pd-decode')" '<' 100 MB

# A cut file is whole up to the cut, and ends with status 2.
head -c $(($(stat -L -c %s fp.data) / 10)) fp.data >fp-tenth.data
tenth='pd-decode fp-tenth.data || [ $? = 2 ]'
short=$(seconds "$tenth") long=$(seconds 'pd-decode fp.data')
row "pd-decode, ten times the samples" "$short s, then $long s" "$(calculate "$long / $short")" '<=' 11 times
short=$(megabytes "$tenth") long=$(megabytes 'pd-decode fp.data')
row "pd-decode, ten times the samples" "$short MB, then $long MB" "$(calculate "$long - $short")" '<' 10 'MB more'
