#!/usr/bin/env bats
# pd-diff: the table, its other forms, and which names match.

load ../lib/helpers

setup() {
	enter_scratch
	printf '%s\n' 'app;main;parse 100' 'app;main;parse;lex 50' 'app;main;old 30' 'app;main 20' >before
	printf '%s\n' 'app;main;parse 90' 'app;main;parse;lex 150' 'app;main;fresh 5' 'app;main 20' >after
}

# changes ARGUMENT...: "function change" for each function whose total changed, then the
# status unless it is 0, so that a failure never passes for no change.
changes() {
	pd-diff --tsv "$@" | awk -F '\t' 'NR > 1 && $5 != 0 { print $1, $5 }' || echo "status $?"
}

@test "pd-diff opens with the culprit, folds its callers away, and marks new and vanished functions" {
	run -0 --separate-stderr pd-diff before after
	same "$stderr" ''
	same "$output" 'lex grew from 50 to 150, +200.0%; the whole went from 200 to 265, +32.5%.

before  after    change  in itself  function
    50    150   +200.0%       +100  lex
    30      0  vanished        -30  old
     0      5       new         +5  fresh

--all lists 3 more functions'
	same "$(pd-diff --all before after | awk 'NR > 3 { print $NF }' | xargs)" 'lex parse app main old fresh'
}

@test "pd-diff --tsv, --sort and --limit give scripts plain columns" {
	run -0 pd-diff --tsv --sort self --limit 4 before after
	same "${output//$'\t'/ }" "function presence total_before total_after total_change total_percent \
self_before self_after self_change self_percent low high low_percent high_percent p_value verdict
lex both 50 150 100 200 50 150 100 200 - - - - - -
old vanished 30 0 -30 -100 30 0 -30 -100 - - - - - -
parse both 150 240 90 60 100 90 -10 -10 - - - - - -
fresh new 0 5 5 - 0 5 5 - - - - - - -"
}

@test "pd-diff --json holds the same numbers" {
	need_program jq
	pd-diff --json before after >out.json
	same "$(jq -c '[.runs_before, .gate, .whole.total_change, (.functions[0, 5] |
		.function, .presence, .self_change, .total_percent)]' out.json)" \
		'[1,null,65,"lex","both",100,200,"fresh","new",5,null]'
}

@test "pd-diff counts recursion once in a total" {
	echo 'a;f;g;f;f 10' >before
	echo 'a;f 10' >after
	same "$(changes before after)" 'g -10'
}

@test "pd-diff --normalize compares shares, and rounds no rare stack away" {
	printf '%s\n' 'a;big 999999' 'a;rare 1' >before
	printf '%s\n' 'a;big 1999998' 'a;rare 2' >double
	printf '%s\n' 'a;big 100' >small
	same "$(changes -n before double)" ''
	same "$(changes -n before small)" $'rare -0.0001\nbig 0.0001'
	same "$(pd-diff -n --folded before small)" $'a;big 99.9999 100\na;rare 0.0001 0'
}

@test "pd-diff --folded writes both counts of every stack, and means of repeated runs" {
	same "$(pd-diff --folded before after)" 'app;main 20 20
app;main;fresh 0 5
app;main;old 30 0
app;main;parse 100 90
app;main;parse;lex 50 150'
	mkdir runs runs/older
	cp before after runs
	echo 'not a run' >runs/.notes
	same "$(pd-diff --folded runs - <before | sed -n 2p)" 'app;main;fresh 2.5 0'
}

@test "pd-diff --folded keeps weights exact up to 2^64 - 1" {
	echo 'a 18446744073709551615' >before
	echo 'a 18446744073709551614.5' >after
	same "$(pd-diff --folded before after)" 'a 18446744073709551615 18446744073709551614.5'
}

@test "pd-diff --folded gives difffolded.pl's lines, and with -n its counts before it truncates" {
	need_corpus
	cd "$CORPUS/folded"
	same "$(pd-diff --folded diff-{before,after}.folded)" "$(LC_ALL=C sort diff-result.folded)"
	same "$(pd-diff --folded -n diff-{before,after}.folded | awk '{ $2 = int($2); print }')" \
		"$(LC_ALL=C sort diff-result-normalized.folded)"
}

@test "pd-diff --strip-hex makes addresses no change" {
	echo 'a;0x7f01;stub_0xBEEF+1 5' >before
	echo 'a;0x7f99;stub_0x10+1 5' >after
	same "$(changes before after | wc -l)" 4
	same "$(changes -s before after)" ''
	same "$(pd-diff -s --folded before after)" 'a;0x...;stub_0x...+1 5 5'
}

@test "pd-diff sees no change in suffixes, marks, or long against short spellings" {
	local old new
	while IFS='|' read -r old new; do
		echo "app;$old 5" >before
		echo "app;$new 5" >after
		same "$(changes before after)" ''
		same "$(pd-diff --folded before after | wc -l)" 1
	done <"$FIXTURES/spellings/alike.txt"
}

@test "pd-diff keeps different functions apart" {
	local old new
	while IFS='|' read -r old new; do
		echo "app;$old 5" >before
		echo "app;$new 5" >after
		[ "$(pd-diff --folded before after | wc -l)" -eq 2 ] || same "$old" "$new"
	done <"$FIXTURES/spellings/unlike.txt"
}

@test "pd-diff pairs an alias only with a name that the other side lacks" {
	printf '%s\n' 'a;schedule 5' 'a;__schedule 3' >before
	echo 'a;schedule 5' >after
	same "$(changes before after)" $'__schedule -3\na -3'
}

@test "pd-diff --exact-names keeps a template's instances apart" {
	echo 'a;f<int>_[k] 5' >before
	printf '%s\n' 'a;f<int> 2' 'a;f<char> 3' >after
	same "$(changes before after)" ''
	same "$(changes --exact-names before after)" $'f<char> 3\nf<int> -3'
}

@test "pd-diff sees no change between the public baselines and the text they were folded from" {
	need_corpus
	local baseline text
	for baseline in "$CORPUS"/script/*.folded; do
		[ -s "$baseline" ] || continue
		text=${baseline%.folded}
		run -0 --separate-stderr changes "$baseline" "${text%.inferno}.txt"
		[[ $output == 'status 2' && $stderr == *'the line is left out' ]] || same "$output" ''
	done
}

@test "a baseline folded from perf script compares with pd-symbolize --no-inline" {
	need_program perf g++
	need_sampling
	cat >app.cpp <<-'END'
		volatile long sink;
		namespace shop {
		template <class T> struct Cart {
			__attribute__((noinline)) void operator()(T n) { while (n--) sink += 1; }
		};
		template <class T> __attribute__((noinline)) T add(T n) { Cart<T>()(n); return sink; }
		}
		static __attribute__((noinline)) void spin(int n, int) { while (n--) sink += 2; }
		int main() {
			auto local = [](long n) __attribute__((noinline)) { sink += shop::add(n); };
			local(30000000);
			sink += shop::add(30000000);
			spin(30000000, 0);
			return 0;
		}
	END
	g++ -O2 app.cpp -o app
	HOME=$PWD perf record -q -N -e cpu-clock:u -F 500 --call-graph dwarf,2048 ./app
	HOME=$PWD perf script --no-inline | pd-fold >baseline
	pd-decode perf.data | pd-symbolize --no-inline >named
	grep -q 'shop::Cart<long>::operator()' baseline
	pd-diff --tsv baseline named | awk -F '\t' '$1 ~ /shop|spin|lambda/ { print $1, $5 }' | sort >rows
	same "$(<rows)" 'main::{lambda#1}::operator() 0
shop::Cart::operator() 0
shop::add 0
spin 0'
}

@test "pd-diff reads a stream as pd-fold does, and shows its nanoseconds as time" {
	local stream=$FIXTURES/stream/named.txt
	pd-fold -e cpu-clock "$stream" >folded
	same "$(changes -e cpu-clock "$stream" "$stream")" ''
	same "$(changes folded "$stream" 2>/dev/null)" ''
	run -0 pd-diff -e cpu-clock "$stream" "$stream"
	same "${lines[0]}" 'No function changed; the whole went from 31.0 µs to 31.0 µs, 0.0%.'
	run -0 pd-diff -e cpu-clock --samples "$stream" "$stream"
	same "${lines[0]}" 'No function changed; the whole went from 5 to 5 samples, 0.0%.'
}

@test "pd-diff refuses to compare the weights of unlike events" {
	sample 1.0 cycles 9 app 1 1 0 'app`main' >before
	sample 1.0 cpu-clock 9 app 1 1 0 'app`main' >after
	run -2 pd-diff before after
	same "$output" "pd-diff: before: this run has the event cycles, and another has cpu-clock; \
pick one with --event, or compare shares with --normalize"
	same "$(changes -n before after)" ''
}

@test "pd-diff notices a count of samples against a sum of periods" {
	echo 'app;main 200000000' >after
	run -0 --separate-stderr pd-diff before after
	contains "$stderr" 'one side weighs over 1000 times the other'
}

@test "pd-diff prints nothing for a missing or empty run, and fails" {
	mkdir none runs
	touch runs/empty
	cp before runs
	echo 'a 0' >zero
	run -2 pd-diff before missing
	same "$output" 'pd-diff: missing: No such file or directory'
	run -2 pd-diff none after
	same "$output" 'pd-diff: none: no runs in this directory; put one profile in it for each'
	run -2 pd-diff --fail-above 5 runs/ after
	[[ $output == 'pd-diff: runs/empty: no samples; '* && ${#lines[@]} -eq 1 ]]
	run -2 pd-diff zero after
	same "$output" 'pd-diff: zero: every weight is 0, so there is nothing to compare'
}

@test "pd-diff compares what a damaged run holds, then fails with 2 whatever the gate says" {
	echo 'app;main;cut' >>after
	run -2 --separate-stderr pd-diff --folded --fail-above 5 before after
	same "${#lines[@]}" 5
	contains "$stderr" 'pd-diff: after:5: '
}

@test "pd-diff names a mistake in its arguments" {
	run -2 pd-diff before
	contains "$output" 'name two profiles or directories'
	run -2 pd-diff - -
	contains "$output" 'only one side can be standard input'
	run -2 pd-diff --json --tsv before after
	contains "$output" 'choose one of'
	run -2 pd-diff --strict before after
	contains "$output" '--strict needs --fail-above'
	run -2 pd-diff --fail-above five before after
	contains "$output" '--fail-above takes a percentage'
}

# bats test_tags=full
@test "hostile names stay text in the terminal, JSON and Markdown" {
	need_program jq cmark-gfm
	local name='[x](http://example.com) <script>|*a*\|`` @b &lt "' shown
	printf 'app;%s\033[2J\377 500\napp;@all www.example.com 500\n' "$name" >>after
	shown=$name'\x1b[2J\xff'
	run -1 pd-diff --exact-names --fail-above 5 before after
	contains "$output" "$shown"
	[[ $output != *$'\033'* ]]

	pd-diff --exact-names --json before after | jq -r '.functions[].function' >names
	grep -qFx "$shown" names

	run -1 --separate-stderr pd-diff --exact-names --all --markdown --fail-above 5 before after
	cmark-gfm --unsafe -e table -e autolink -e strikethrough <<<"$output" >page.html
	same "$(grep -o '<[a-z]*' page.html | sort -u | tr -d '<' | xargs)" \
		'code li p strong table tbody td th thead tr ul'
	same "$(grep -c '<td' page.html)" $((8 * 5))
	grep -qF '<code>[x](http://example.com) &lt;script&gt;|*a*\|`` @b &amp;lt &quot;\x1b' page.html
}

@test "the report lists 10 functions, and says how to get the rest" {
	seq 30 | sed 's/.*/f& 1000/' >before
	seq 30 | sed 's/.*/f& 2001/' >after
	run -0 pd-diff --markdown before after
	same "$(grep -c '^|`' <<<"$output")" 10
	same "${lines[-1]}" '- --all lists 20 more functions'
}

@test "pd-diff takes a stack a million frames deep" {
	seq -f 'f%.0f' 1000 | awk '{ all = all $0 ";" } END { for (; i < 1000; i++) printf "%s", all }' >deep
	{ cat deep && echo 'leaf 1'; } >before
	{ cat deep && echo 'leaf 2'; } >after
	run -1 timeout 60 pd-diff --limit 1 --exact --fail-above 5 before after
	contains "$output" 'the call path that grew most: ...;f993;'
	same "$(timeout 60 pd-diff --folded before after | tail -c 15)" 'f1000;leaf 1 2'
}
