#!/usr/bin/env bats
# pd-export: each format, as its real reader sees it.

load ../lib/helpers
load ../lib/export

STREAM=$FIXTURES/stream/named.txt

# The weights of the fixture's cpu-clock samples, as read_folded prints them.
WEIGHTS=$'1000 0 grow
1000 0 malloc
1000 1000 asm_exc_page_fault
19000 18000 parse
4000 0 [truncated]
4000 4000 [libz.so.1]
8000 0 a;b\\x09c
8000 8000 [jit]'

record_shares() {
	need_sampling
	cc -O2 -g "$WORKLOADS/shares.c" -o shares
	pd-record -e cpu-clock ./shares 50 2>/dev/null | pd-symbolize --lines >named 2>/dev/null
	pd-fold --no-comm --plain named | sed -E 's/`[^;]*:[0-9]+//g' | read_folded >expected
	grep -q ' alpha$' expected
}

# bats test_tags=full
@test "go tool pprof shows the totals of a real recording, function by function" {
	need_program go
	record_shares
	pd-export --to pprof named >out.pb.gz
	gzip -t out.pb.gz
	same "$(read_pprof out.pb.gz)" "$(<expected)"
	contains "$(pprof -top -lines out.pb.gz)" 'shares.c:'
}

# bats test_tags=full
@test "pprof gets each event with its unit, the labels, and inlined frames" {
	need_program go
	pd-export --to pprof "$STREAM" >out.pb.gz
	same "$(read_pprof out.pb.gz | grep -v ' main$')" "$WEIGHTS"
	run -0 --separate-stderr pprof -raw out.pb.gz
	same "$stderr" ''
	contains "$output" 'samples/count cpu-clock/nanoseconds[dflt] page-faults_samples/count page-faults/count'
	contains "$output" 'comm:[worker 1] cpu:[1] host:[example] pid:[10] tid:[11]'
	contains "$(pprof -top out.pb.gz)" 'grow (inline)'
	same "$(read_pprof out.pb.gz -tagfocus 'comm=worker 1')" $'4000 0 [truncated]\n4000 4000 [libz.so.1]'
	contains "$(pprof -top -sample_index samples out.pb.gz)" 'of 5 total'
	contains "$(pprof -top -sample_index page-faults out.pb.gz)" 'of 1 total'
}

# bats test_tags=full
@test "pprof keeps the total of fractional weights, and refuses one that it cannot hold" {
	need_program go
	seq -f 'app;f%g 0.4' 10 >fractions
	pd-export --to pprof fractions >out.pb.gz 2>messages
	contains "$(<messages)" 'pprof has whole weights only'
	run -0 pprof -top out.pb.gz
	contains "$output" 'Type: weight'
	contains "$output" 'of 4 total'
	run -2 pd-export --to pprof <<<'app 9223372036854775808'
	same "$output" 'pd-export: the weights add up to more than 2^63 - 1, which pprof cannot hold'
}

# bats test_tags=full
@test "speedscope's schema accepts the file, which has a profile for each thread" {
	need_readers
	pd-export --to speedscope "$STREAM" >out.json 2>messages
	contains "$(<messages)" 'took the event cpu-clock and left out page-faults'
	check_speedscope_schema out.json
	same "$(jq -c '.activeProfileIndex, (.profiles[] | [.name, .unit, .endValue, .weights])' out.json)" \
		'0
["app 10","nanoseconds",19000,[1000,18000]]
["worker 1 11","nanoseconds",4000,[4000]]
["node 20","nanoseconds",8000,[8000]]'
}

# bats test_tags=full
@test "speedscope shows the totals of every function" {
	need_readers
	need_program chromium
	printf '%s\n' 'app;main;parse 1200' 'app;main;parse;lex;parse 340' 'app;main;read_[k] 56' >folded
	pd-export --to speedscope folded >out.json
	check_speedscope_schema out.json
	same "$(read_speedscope out.json)" "$(pd-fold --plain folded | read_folded)"
}

# bats test_tags=full
@test "the Firefox Profiler shows the totals of a real recording, function by function" {
	need_readers
	record_shares
	pd-export --to firefox named >out.json
	read_firefox out.json 1000000 >actual
	same "$(<actual)" "$(<expected)"
}

# bats test_tags=full
@test "the Firefox Profiler takes several threads, samples out of order, and folded stacks" {
	need_readers
	{
		grep '^#event' "$STREAM"
		grep -v '^#' "$STREAM" | sort -r
		sample 1.006000000 cpu-clock 7 renamed 10 10 0 'app`main'
	} | pd-export --to firefox -e cpu-clock >out.json
	jq -e '.threads | all(.samples.time == (.samples.time | sort)) and
		(map(.tid) | unique | length) == 4' out.json
	read_firefox out.json 1000000 >actual
	same "$(grep -v ' main$' actual)" "$WEIGHTS"

	printf '%s\n' 'app;f;g;f 3' 'app;g_[k] 0.5' | pd-export --to firefox >out.json
	read_firefox out.json 10 >actual
	same "$(<actual)" $'30 30 f\n35 0 app\n35 5 g'
}

@test "pd-export --to script writes perf's layout, with every event" {
	run -0 pd-export --to script "$STREAM"
	same "$(head -n 10 <<<"$output")" $'app 10/10 [000]     1.000000000:          1 page-faults: addr=7f0000001000
\t               0 parse (app)
\t               0 main (app)

app 10/10 [000]     1.001000000:       1000 cpu-clock: 
\t               0 asm_exc_page_fault ([kernel.kallsyms])
\t               0 malloc (libc.so.6)
\t               0 grow (inlined)
\t               0 parse (app)
\t               0 main (app)'
}

@test "the script text folds as the stream does" {
	record_shares
	pd-export --to script named | pd-fold --plain --tid >actual
	same "$(read_folded <actual)" \
		"$(pd-fold --plain --tid named | sed -E 's/`[^;]*:[0-9]+//g' | read_folded)"
	same "$(pd-export --to script "$STREAM" | pd-fold --all -e cpu-clock)" \
		"$(pd-fold -e cpu-clock "$STREAM" | sed 's/grow_\[i\]/grow/')"
}

@test "folded stacks come back whole from script text, which says that they have no time" {
	printf '%s\n' 'app 3' 'app;main;a b 2' 'app;main;read_[k] 5' 'app;never 0' >folded
	run -0 --separate-stderr pd-export --to script folded
	same "$stderr" 'pd-export: the input has samples with no time, so they are written with the time 0'
	same "$(pd-fold --all <<<"$output")" "$(head -n 3 folded)"
}

# bats test_tags=full
@test "hostile names stay text in every format" {
	need_program jq go
	local format name='</script>"\\\x1b[2J\n\xff' shown='</script>"\\x1b[2J\x0a\xff'
	sample 1.0 "$name" 5 "#$name" 1 1 0 "$name\`$name\`$name:1" >stream
	for format in speedscope firefox; do
		pd-export --to "$format" stream >out.json
		jq -r '.. | strings' out.json | grep -Fx "$shown"
		run -1 grep -c '</script>' out.json
	done
	pd-export --to pprof stream >out.pb.gz
	contains "$(pprof -top out.pb.gz)" "$shown"
	same "$(pd-export --to script stream | wc -l)" 3
	same "$(pd-export --to script stream | pd-fold | awk '{ print $NF }')" 5
}

@test "pd-export writes nothing for empty input, and what it can for damaged input" {
	local format
	for format in pprof speedscope firefox script; do
		run -2 --separate-stderr pd-export --to "$format" /dev/null
		same "$output" ''
		contains "$stderr" 'no samples'
	done
	run -2 --separate-stderr pd-export --to speedscope <<<$'a;b 1\nno count\na;c 2'
	contains "$output" '"weights":[1,2]'
	contains "$stderr" 'standard input:2: '
}

@test "pd-export names its formats when it is given none, or another" {
	run -2 pd-export "$STREAM"
	contains "$output" 'name a format with --to pprof|speedscope|firefox|script'
	run -2 pd-export --to svg "$STREAM"
	same "$output" "pd-export: --to takes pprof|speedscope|firefox|script, not 'svg'"
}

@test "pd-export takes a stack a million frames deep" {
	local format
	awk 'BEGIN { for (; i < 1000000; i++) printf "f%d;", i % 100; print "leaf 1" }' >deep
	for format in pprof speedscope firefox script; do
		timeout 60 pd-export --to "$format" deep >out 2>/dev/null
		gzip -dcf out | grep -ac leaf
	done
}
