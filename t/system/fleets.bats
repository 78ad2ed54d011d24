#!/usr/bin/env bats
# share/recipes/{fold-many,stream-sql} and the guide to many machines.
# bats file_tags=full

load ../lib/helpers

STREAM=$FIXTURES/stream/named.txt

setup() {
	enter_scratch
	PATH=$ROOT/share/recipes:$PATH
	export PARALLEL_HOME=$PWD
}

make_recordings() {
	local name
	need_sampling
	cc -O2 -g "$WORKLOADS/shares.c" -o shares
	mkdir recordings
	for name; do
		pd-record -e cpu-clock -o "recordings/$name.data" ./shares 20 2>/dev/null
	done
}

on_one_machine() {
	local recording
	for recording; do
		pd-decode "$recording"
	done | pd-symbolize 2>/dev/null | pd-fold
}

@test "fold-many equals the one-machine result, whatever the recordings are called" {
	need_program parallel
	make_recordings a b 'c d' "it's \$(touch ran) {}" $'line\nend'
	on_one_machine recordings/* >expected
	grep -q ';main;alpha;burn ' expected
	example share/doc/fleets.md 'Many recordings' >example.sh
	bash -e example.sh
	cmp all.folded expected
	fold-many -S 2/: -e cpu-clock recordings/* | cmp - expected
	[ ! -e ran ]
}

@test "fold-many sums the rest when a recording is missing, then fails" {
	need_program parallel
	make_recordings a b
	run -2 --separate-stderr fold-many -S : recordings/a.data gone.data recordings/b.data
	same "$output" "$(on_one_machine recordings/*)"
	contains "$stderr" 'gone.data: No such file or directory'
}

@test "the guide's query finds the function that pd-fold finds, with the same weight" {
	need_program sqlite3
	make_recordings perf
	mv recordings/perf.data .
	example share/doc/fleets.md 'Query samples with SQL' >example.sh
	run -0 --separate-stderr bash -o pipefail example.sh
	same "${lines[0]}" $'event\tcomm\tfunction\tself'
	same "${lines[1]}" $'cpu-clock\tshares\tburn\t'"$(on_one_machine perf.data |
		awk '/^shares;.*;burn / { sum += $NF } END { printf "%.0f", sum }')"
}

@test "stream-sql has the samples, their frames and their fields" {
	need_program sqlite3
	run -0 stream-sql 'SELECT comm, tid, sum(weight), count(cpu) FROM samples GROUP BY tid;
		SELECT depth, object, function, mark FROM frames WHERE stack IN (2, 3)' \
		-noheader -separator , <"$STREAM"
	same "$output" 'app,10,19001,4
worker 1,11,4000,1
node,20,8000,0
0,[kernel],asm_exc_page_fault,k
1,libc.so.6,malloc,
2,app,grow,i
3,app,parse,
4,app,main,
0,libz.so.1,[libz.so.1],
1,libz.so.1,[libz.so.1],
2,,[truncated],'
	sample 1.0 e 1 "\"it's" 1 1 0 'a`b' addr=12e3 ret=-2 'text="a=b' >stream
	run -0 stream-sql 'SELECT comm, key, value, number < 0 FROM fields JOIN samples ON id = sample' \
		-noheader -separator , <stream
	same "$output" "\"it's,addr,12e3,
\"it's,ret,-2,1
\"it's,text,\"a=b,"
}

@test "stream-sql reads a stream saved on Windows as it reads a clean one" {
	need_program sqlite3
	local query='SELECT * FROM samples; SELECT * FROM frames; SELECT * FROM fields'
	{ printf '\357\273\277' && sed 's/$/\r\n/' "$STREAM"; } >saved
	same "$(stream-sql "$query" <saved)" "$(stream-sql "$query" <"$STREAM")"
}

@test "stream-sql names wrong, cut or empty input, and a bad query" {
	need_program sqlite3
	run -2 stream-sql 'SELECT 1' <<<'app;main 5'
	same "$output" 'stream-sql: line 1 is not a sample; pipe in what pd-symbolize writes'
	run -2 stream-sql 'SELECT 1' < <(tr '\n' '\r' <"$STREAM")
	contains "$output" 'line 1 has bare carriage returns'
	run -0 stream-sql 'SELECT 1' < <(head -n 6 "$STREAM")
	contains "$output" 'the stream lacks #end'
	run -2 stream-sql 'SELECT 1' </dev/null
	contains "$output" 'no samples'
	run -2 stream-sql 'SELECT nothing FROM nowhere' <"$STREAM"
	contains "$output" 'error'
}
