#!/usr/bin/env bats
# Views run pd-decode and pd-symbolize by themselves, and share their options.

load ../lib/helpers
load ../lib/terminal

record() {
	need_sampling
	cc -O2 -g "$WORKLOADS/shares.c" -o shares
	pd-record -o perf.data ./shares 30
	pd-decode perf.data >raw
	pd-symbolize raw >named
}

@test "every view gives for a recording or a raw stream what it gives for the long form" {
	record
	zstd -q raw perf.data
	for view in pd-fold 'pd-fold --samples --tid' pd-top 'pd-top --tsv --by cpu,function' pd-callgraph \
		pd-flame 'pd-flame --html' 'pd-grep burn' 'pd-annotate burn' 'pd-diff --tsv named' \
		'pd-export --to='{pprof,speedscope,firefox,script}; do
		$view named >expected
		for input in perf.data raw; do
			$view "$input" | cmp - expected
			$view - <"$input" | cmp - expected
			$view <(cat "$input") | cmp - expected
			$view "$input.zst" | cmp - expected
		done
	done
	same "$(pd-top --by line perf.data)" "$(pd-symbolize --lines raw | pd-top --by line)"
}

@test "raw lines are named wherever they start, and metadata counts once" {
	record
	same "$(cat named raw named | pd-fold)" "$(cat named named named | pd-fold)"
	sed '2a #lost 5' raw >lossy
	same "$(pd-grep . <(cat named lossy) | grep '^#')" "$(cat named lossy | grep '^#')"
	contains "$(pd-top lossy)" 'Incomplete: 5 of '
}

@test "a stage's message and failure reach the user" {
	record
	head -c "$(($(stat -c %s perf.data) / 2))" perf.data >cut.data
	run -2 --separate-stderr pd-top cut.data
	contains "$stderr" 'pd-decode: cut.data: '
	printf 'PERFILE2' >empty.data
	run -2 --separate-stderr pd-flame empty.data
	same "$output" ''
	mkdir alone
	cp "$PD_BIN/pd-fold" alone/
	run -2 env PATH=/nowhere alone/pd-fold perf.data
	same "$output" 'pd-fold: perf.data: it needs pd-decode, which cannot be run: No such file or directory'
	printf '#!/bin/sh\nkill -KILL $$\n' >alone/pd-symbolize
	chmod +x alone/pd-symbolize
	run -2 alone/pd-fold <(cat raw)
	same "${lines[0]}" 'pd-fold: pd-symbolize was killed: Killed'
}

@test "the stages are those beside the command, and a file's name is only a name" {
	record
	# shellcheck disable=SC2016 # no shell may see it
	cp perf.data './--header $(touch ran)'
	env PATH=/nowhere "$PD_BIN/pd-fold" -- --header* | cmp - <(pd-fold named)
	[ ! -e ran ]
}

@test "at a terminal, a view with no input reads perf.data" {
	record
	start 'pd-top -n 1; rm perf.data; pd-top'
	see 'status 2'
	screen_has burn
	screen_has 'no input, and no perf.data here'
}

@test "every reader honours merged_samples" {
	sample - cycles 30 app 1 1 - 'app`main' merged_samples=3 >merged
	sample - cycles 10 app 1 1 - 'app`main' | sed 'p;p' >apart
	for view in 'pd-fold --samples' pd-top pd-callgraph pd-flame 'pd-diff --samples --tsv apart' \
		'pd-export --to='{pprof,speedscope,script}; do
		cmp <($view merged) <($view apart)
	done
	contains "$(printf '#lost 1\n' | cat merged - | pd-top)" '1 of 4 samples'
	run -2 pd-fold <(sed 's/=3/=0/' merged)
	contains "$output" 'merged_samples is not a number'
}

@test "every view sums a field with --weight, and charges inlined frames with --no-inline" {
	{
		sample 1.0 kmem:kmalloc 1 app 1 1 0 'app`main;app`inner_fn_[i];app`big' bytes=0x1000
		sample 2.0 kmem:kmalloc 1 app 1 1 0 'app`main;app`trivia_[i]' bytes=8
	} >stream
	same "$(pd-fold --weight bytes --no-inline stream | xargs)" 'app;main 8 app;main;big 4096'
	for view in pd-top pd-callgraph pd-flame 'pd-diff stream' 'pd-export --to='{speedscope,script}; do
		$view --weight bytes --no-inline stream >out
		grep -qE '4,?096|4104' out
		run -1 grep -E 'inner_fn|trivia' out
		$view --weight size stream 2>err || [ $? -eq 2 ]
		contains "$(<err)" "no sample has a number in a field 'size'"
	done
	same "$(pd-top --weight bytes stream | head -n 1)" 'kmem:kmalloc: 2 samples, 4104 bytes'
	contains "$(pd-export --to script stream)" 'kmem:kmalloc: bytes=0x1000'
	same "$(pd-export --to script stream | pd-fold --plain)" "$(pd-fold --plain stream)"
}
