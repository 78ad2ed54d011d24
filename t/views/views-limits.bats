#!/usr/bin/env bats
# The views on input that is huge, deep, hostile or untidy.

load ../lib/helpers
load ../lib/views

# limited COMMAND...: with 40 MB of address space.
limited() {
	[ -n "${PD_SANITIZED:-}" ] || ulimit -v "${KILOBYTES:-40000}"
	"$@"
}

sum_column() {
	awk -F '\t' -v column="$1" 'NR > 1 { sum += $column } END { printf "%.3f\n", sum }'
}

@test "every view conserves weight" {
	awk 'BEGIN {
		srand(1)
		for (line = 0; line < 2000; line++) {
			stack = "f" int(rand() * 3)
			while (rand() < 0.85)
				stack = stack ";f" int(rand() * 6)
			printf "%s %d.125\n", stack, rand() * 1000
		}
	}' >random.folded
	total=$(awk '{ sum += $NF } END { printf "%.3f\n", sum }' random.folded)
	same "$(pd-top --tsv random.folded | sum_column 3)" "$total"
	same "$(pd-callgraph --tsv --min 0 random.folded | sum_column 6)" "$total"
	same "$(pd-callgraph --tsv --min 0 --callers --depth 1 random.folded | sum_column 4)" "$total"
	same "$(pd-grep --hide 'f[0-3]' random.folded | pd-top --tsv | sum_column 3)" "$total"
	same "$({ pd-grep f5 random.folded && pd-grep -v f5 random.folded; } | pd-fold)" "$(pd-fold random.folded)"
	same "$(pd-grep --collapse-recursion random.folded | pd-top --tsv)" "$(pd-top --tsv random.folded)"
}

# bats test_tags=full
@test "the views' memory does not follow the samples" {
	samples() {
		sample 1.0 e 1 app 1 1 0 'app`main;app`work' ip=/absent@aa+10 |
			awk '{ for (i = 0; i < 1500000; i++) print }'
	}
	contains "$(samples | limited pd-top)" '1500000 samples'
	contains "$(samples | limited pd-callgraph)" '1500000 samples'
	same "$(samples | limited pd-grep --hide main | wc -l)" 1500000
	contains "$(samples | limited pd-annotate work 2>&1)" '/absent is not here'
}

@test "pd-grep's memory does not follow the distinct stacks either" {
	same "$(seq 600000 | sed 's/.*/main;f&;g& 1/' | KILOBYTES=90000 limited pd-grep --hide main | wc -l)" 600000
}

@test "stacks ten thousand and a million frames deep do no harm" {
	ulimit -s 1024
	for depth in 10000 1000000; do
		deep_stack "$depth" >deep.folded
		same "$(timeout 120 pd-top --tsv -n 1 deep.folded | tail -n 1 | cut -f 3,8)" "$(sample 7 leaf)"
		same "$(timeout 120 pd-callgraph deep.folded | tail -n 1)" '100.00%  100.00%  leaf'
		same "$(timeout 120 pd-callgraph --tsv --focus f1 deep.folded | wc -l)" "$((depth + 2))"
		same "$(timeout 120 pd-callgraph --dot deep.folded | grep -c -e '->')" 102
		same "$(tr -d 0-9 <deep.folded | sed 's/$/7/' | timeout 120 pd-grep --collapse-recursion)" 'root;f;leaf 7'
	done
}

# bats test_tags=full
@test "hostile names stay text in tables, trees and graphs" {
	need_program dot xmllint
	sample 1.0 e 1 'c\x1b[2J' 1 1 0 \
		'o\x07`<script>&amp\x3b]]>;o`"]\x3bevil[label="\\N\\;o`a\tb\nc\x1b[31m\xff%s' >hostile.txt
	for view in pd-top 'pd-top --tsv --by comm,object,function' pd-callgraph 'pd-callgraph --tsv' \
		'pd-callgraph --dot'; do
		$view hostile.txt >view.txt
		iconv -f UTF-8 -t UTF-8 view.txt >/dev/null
		same "$(tr -d '\t\n -~' <view.txt)" ''
	done
	same "$(pd-top --tsv hostile.txt | awk -F '\t' '{ print NF }' | xargs)" '8 8 8 8'
	dot -Tsvg view.txt >graph.svg
	same "$(xmllint --xpath 'count(//*[@class="node"])' graph.svg)" 4
	text=$(xmllint --xpath 'string(/)' graph.svg)
	contains "$text" '<script>&amp;]]>'
	contains "$text" "\"];evil[label=\"\\N\\"
	contains "$text" 'a\x09b\x0ac\x1b[31m\xff%s'
}

# bats test_tags=full
@test "a name of a megabyte pads no other row, and Graphviz still reads the graph" {
	need_program dot
	sample 1.0 e 1 c 1 1 0 "$(head -c 1000000 /dev/zero | tr '\0' x)\`f;o\`g" >long.txt
	between "$(pd-top long.txt | wc -c)" 1000000 1000300
	pd-callgraph --dot long.txt | dot -Tsvg >graph.svg
}

@test "untidy files give the clean result in every view" {
	write_profiles
	for file in profile.txt profile.folded profile.script; do
		{
			printf '\357\273\277# a comment\r\n\r\n'
			sed 's/$/ \r/' "$file" | head -c -3
		} >untidy
		same "$(pd-top untidy)" "$(pd-top "$file")"
		same "$(pd-callgraph untidy)" "$(pd-callgraph "$file")"
		same "$(pd-grep --hide main untidy | pd-fold)" "$(pd-grep --hide main "$file" | pd-fold)"
	done
}

@test "a full disk fails every view" {
	write_profiles
	for view in pd-top pd-callgraph 'pd-callgraph --dot' 'pd-grep main'; do
		run -2 bash -c "$view profile.txt >/dev/full"
		contains "$output" 'cannot write the output: No space left on device'
	done
}
