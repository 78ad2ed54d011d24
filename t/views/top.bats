#!/usr/bin/env bats

load ../lib/helpers
load ../lib/views

setup() {
	enter_scratch
	write_profiles
}

@test "pd-top ranks functions by self share, and counts recursion once in the total" {
	run -0 pd-top profile.txt
	same "$output" 'cpu-clock: 5 samples, 100 ns

  self   total  weight  samples  object     function
55.00%  55.00%   55 ns        2  libc.so.6  malloc
30.00%  45.00%   30 ns        1  app        walk
10.00%  50.00%   10 ns        1  app        parse
 5.00%   5.00%    5 ns        1  [kernel]   schedule
 0.00%  95.00%       0        0  app        main
 0.00%   5.00%       0        0  sh         run'
}

@test "pd-top gives the same table for perf script text" {
	same "$(pd-top --tsv profile.script)" "$(pd-top --tsv profile.txt)"
}

@test "pd-top does not call the numbers of folded stacks samples" {
	run -0 pd-top -n 4 profile.folded
	same "$output" 'total weight 100

  self   total  weight  function
55.00%  55.00%      55  malloc
30.00%  45.00%      30  walk
10.00%  50.00%      10  parse
 5.00%   5.00%       5  schedule_[k]'
}

@test "pd-top --tsv --sort total prints plain columns under one header line" {
	run -0 pd-top --tsv --sort total -n 2 profile.txt
	same "$output" "$(
		sample self total weight samples total_weight total_samples object function
		sample 0.00 95.00 0 0 95 4 app main
		sample 55.00 55.00 55 2 55 2 libc.so.6 malloc
	)"
}

@test "pd-top --by takes any list of keys" {
	run -0 pd-top --by comm,pid,tid,cpu profile.txt
	same "$(squeeze "$output" | tail -n +3)" 'self weight samples comm pid tid cpu
50.00% 50 ns 2 app 10 10 0
45.00% 45 ns 2 app 10 11 1
5.00% 5 ns 1 my shell 20 20 2'
	run -0 pd-top --by object,tid -n 3 profile.txt
	same "$(squeeze "$output" | tail -n +4)" '40.00% 40.00% 40 ns 1 libc.so.6 10
30.00% 45.00% 30 ns 1 app 11
15.00% 15.00% 15 ns 1 libc.so.6 11'
}

@test "pd-top --by object reads folded stacks that kept their objects" {
	pd-fold --objects profile.txt >objects.folded
	run -0 pd-top --by object -n 1 objects.folded
	same "$(squeeze "${lines[-1]}")" '55.00% 55.00% 55 libc.so.6'
}

@test "pd-top takes apart folded frames that have a source line, but not .NET's generic names" {
	printf '%s\n' 'f`a.c:1 4' 'f`a.c:2 3' 'app`g`a.c:3 2' 'List`1.Add 1' >lines.folded
	same "$(pd-top --tsv lines.folded | tail -n +2 | cut -f 3,7,8 | xargs)" '7 - f 2 app g 1 - List`1.Add'
	same "$(pd-top --tsv --by line -n 1 lines.folded | tail -n 1 | cut -f 3,7)" "$(sample 4 a.c:1)"
}

@test "pd-top merges a function's lines and inlined copies, unless asked for lines" {
	{
		sample 1.0 e 3 c 1 1 0 'app`main`a.c:1;app`grow`a.c:7_[i]' ip=/bin/app@aa+10
		sample 2.0 e 1 c 1 1 0 'app`main`a.c:2;app`grow`a.c:8' ip=/bin/app@aa+2f
	} >lines.txt
	same "$(pd-top --tsv -n 1 lines.txt | tail -n 1)" "$(sample 100.00 100.00 4 2 4 2 app grow)"
	same "$(pd-top --tsv --by line lines.txt | cut -f 3,5,7 | xargs)" \
		'weight total_weight line 3 3 a.c:7 1 1 a.c:8 0 3 a.c:1 0 1 a.c:2'
	same "$(pd-top --tsv --by ip,function lines.txt | tail -n +2 | xargs)" \
		'75.00 - 3 1 - - app+0x10 grow 25.00 - 1 1 - - app+0x2f grow'
}

@test "pd-top puts events side by side, in the header's order, and never sums them" {
	write_two_events
	run -0 pd-top events.txt
	same "$output" 'cycles: 2 samples, 400 cycles
cache-misses: 2 samples, 10 events

------------ cycles ------------  --------- cache-misses ---------
  self    total  weight  samples    self    total  weight  samples  object  function
75.00%   75.00%     300        1  10.00%   10.00%       1        1  app     compute
25.00%   25.00%     100        1  90.00%   90.00%       9        1  app     load
 0.00%  100.00%       0        0   0.00%  100.00%       0        0  app     main'
	same "$(pd-top --tsv events.txt | sed -n 1p | cut -f 1,7)" "$(sample self:cycles self:cache-misses)"
	same "$(pd-top --tsv -e cache-misses -n 1 events.txt | tail -n 1 | cut -f 1,8)" "$(sample 90.00 load)"
}

@test "pd-top groups by fields, and sums one with --weight" {
	{
		sample 1.0 e 1 c 1 1 0 'a`f' pid=7 bytes=0x10
		sample 2.0 e 1 c 1 1 0 'a`f' pid=8 bytes=48
		sample 3.0 e 1 c 1 1 0 'a`f' pid=7 bytes=-11
	} >fields.txt
	same "$(pd-top --tsv --by pid= fields.txt | cut -f 3,7 | xargs)" 'weight pid 2 7 1 8'
	run -0 --separate-stderr pd-top --tsv --by pid= --weight bytes fields.txt
	same "$(cut -f 3,7 <<<"$output" | xargs)" 'weight pid 48 8 16 7'
	same "$stderr" "pd-top: 1 of the samples had a negative number or none for 'bytes', and weigh 0"
}

@test "pd-top refuses a --weight whose sum would overflow" {
	sample 1.0 e 1 c 1 1 0 'a`f' n=0xffffffffffffffff | sed p >big.txt
	run -2 pd-top --weight n big.txt
	same "$output" 'pd-top: big.txt:2: the total weight passes the limit of 2^64 - 1'
}

@test "pd-top says what the input lacks" {
	run -2 pd-top --by pid profile.folded
	same "$output" 'pd-top: folded stacks have no pid; give pd-top the samples instead'
	run -2 pd-top --by line profile.script
	contains "$output" 'pd-top: no sample has its line; use a recording, or a stream from pd-symbolize --lines'
	sample 1.0 e 1 c 1 1 0 'a`f' level=L1 >field.txt
	run -2 pd-top --by levle field.txt
	contains "$output" "no sample has a field 'levle'; the keys of this input are comm,"
	contains "$output" 'ip, level'
	run -2 pd-top --weight bytes field.txt
	same "$output" "pd-top: no sample has a number in a field 'bytes' for --weight"
	run -2 pd-top /dev/null
	contains "$output" 'pd-top: /dev/null: no samples'
}

@test "pd-top needs pd-symbolize only for names" {
	sample 1.0 e 1 c 1 1 0 '/bin/app@aa+10;+20' >raw.txt
	contains "$(pd-top raw.txt 2>&1)" pd-symbolize:
	same "$(pd-top --tsv --by comm,object raw.txt 2>&1 | tail -n 1 | cut -f 7,8)" "$(sample c app)"
}

@test "pd-top prints what it could read of damaged input, then fails" {
	printf 'a;b 3\nno count here\na;c 1\n' >damaged.folded
	run -2 --separate-stderr pd-top --tsv -n 1 damaged.folded
	same "${lines[1]}" "$(sample 75.00 75.00 3 - 3 - - b)"
	contains "$stderr" 'pd-top: damaged.folded:2: '
}

@test "pd-top lines up columns after wide characters, in any locale" {
	{
		sample 1.0 e 2 日本語 1 1 0 'a`f'
		sample 2.0 e 1 abc 1 1 0 'a`g'
	} >wide.txt
	run -0 env LC_ALL=C pd-top --by comm,function wide.txt
	contains "$output" '  日本語  f'
	contains "$output" '  abc     g'
}

@test "pd-top refuses more events than fit side by side" {
	seq 300 | awk '{ printf "1.0\te%d\t1\tc\t1\t1\t0\ta`f\n", $1 }' >many.txt
	run -2 pd-top many.txt
	same "$output" 'pd-top: many.txt: the events pass the limit of 256 side by side; --event picks one'
}

@test "the first rows by thread and function are those of the whole table" {
	awk -v stacks=300 -v functions=200 -v samples=3000 -v threads=40 -f "$ROOT/t/lib/scale.awk" >stream
	pd-top --tsv --by tid,function stream >all
	same "$(pd-top --tsv --by tid,function -n 50 stream)" "$(head -n 51 all)"
	tail -n +2 all | LC_ALL=C sort -c -t $'\t' -k 3,3nr -k 5,5nr -k 7,7 -k 8,8
}

@test "weights are readable for people and exact for scripts, and no two columns share a heading" {
	sample 1.0 cpu-clock 18783710761 app 1 1 0 'app`main' pid=7 weight=3 >stream
	same "$(squeeze "$(pd-top --by pid,pid=,weight stream)")" 'cpu-clock: 1 sample, 18.8 s

self weight samples pid pid= weight=
100.00% 18.8 s 1 1 7 3'
	same "$(pd-top --tsv stream | tail -n 1 | cut -f 3)" 18783710761
	run -2 pd-top --by pid,pid stream
}
