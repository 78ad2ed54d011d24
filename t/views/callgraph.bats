#!/usr/bin/env bats

load ../lib/helpers
load ../lib/views

setup() {
	enter_scratch
	write_profiles
}

# The edges of a graph as Graphviz itself reads it: "caller callee share [dashed]".
edges() {
	need_program dot jq
	pd-callgraph --dot "$@" | dot -Tjson0 | jq -r '
		[.objects[].label | split("\\n")[0]] as $name |
		.edges[]? | "\($name[.tail]) \($name[.head])\(.label)\(if .style then " " + .style else "" end)"' |
		LC_ALL=C sort
}

@test "pd-callgraph prints the tree from the top, heaviest first" {
	run -0 pd-callgraph profile.txt
	same "$output" 'cpu-clock: 5 samples, 100 ns

  total     self  function, then its callees
 95.00%           ├─ app
 95.00%           │  main  (app)
 50.00%   10.00%  │  ├─ parse
 40.00%   40.00%  │  │  malloc  (libc.so.6)
 45.00%           │  └─ walk
 30.00%           │     ├─ walk
 30.00%   30.00%  │     │  walk
 15.00%   15.00%  │     └─ malloc  (libc.so.6)
  5.00%           └─ my_shell
  5.00%              run  (sh)
  5.00%    5.00%     schedule  [kernel]'
}

@test "pd-callgraph makes one tree of all three formats" {
	same "$(pd-callgraph --tsv profile.script)" "$(pd-callgraph --tsv profile.txt)"
	same "$(pd-callgraph --tsv profile.folded | cut -f 1-6,8 | sed 's/_\[k\]//')" \
		"$(pd-callgraph --tsv profile.txt | cut -f 1-6,8)"
}

@test "pd-callgraph --callers goes up from the sampled functions" {
	run -0 pd-callgraph --callers --no-comm --min 10 profile.txt
	same "$(tail -n +3 <<<"$output")" '  share  function, then its callers
 55.00%  ├─ malloc  (libc.so.6)
 40.00%  │  ├─ parse  (app)
 40.00%  │  │  main
 15.00%  │  └─ walk  (app)
 15.00%  │     main
 30.00%  ├─ walk  (app)
 30.00%  │  walk
 30.00%  │  walk
 30.00%  │  main
 10.00%  └─ parse  (app)
 10.00%     main'
}

@test "pd-callgraph --focus shows callers and callees, with recursion counted once" {
	run -0 pd-callgraph --focus '^wal' --depth 1 profile.txt
	same "$(tail -n +3 <<<"$output")" '  share  function, then its callers
 45.00%  walk  (app)
 45.00%  main

  total     self  function, then its callees
 45.00%           walk  (app)
 30.00%           ├─ walk
 15.00%   15.00%  └─ malloc  (libc.so.6)'
}

@test "pd-callgraph --focus prefers an exact name, and shows a light function whole" {
	printf 'start_main;main;a 1\nstart_main;other 9999\n' >light.folded
	same "$(pd-callgraph --tsv --focus main light.folded | cut -f 1,2,4,8 | tail -n +2 | xargs)" \
		'callers 0 1 main callers 1 1 start_main callees 0 1 main callees 1 1 a'
}

@test "pd-callgraph --focus shows the ten heaviest matches, and fails with none" {
	seq 12 | sed 's/.*/f& &/' >many.folded
	run -0 --separate-stderr pd-callgraph --tsv --callers --focus f many.folded
	same "$(cut -f 8 <<<"$output" | xargs)" 'function f12 f11 f10 f9 f8 f7 f6 f5 f4 f3'
	same "$stderr" "pd-callgraph: 12 functions match 'f'; these are the heaviest 10"
	run -1 pd-callgraph --focus nothing profile.txt
	same "$output" "pd-callgraph: no function matches 'nothing'; pd-top lists them"
	run -2 pd-callgraph --focus '(' profile.txt
	contains "$output" "pd-callgraph: '(' is not an extended regular expression"
}

@test "pd-callgraph --min and --depth prune the tree" {
	same "$(pd-callgraph --tsv --min 45% profile.txt | cut -f 8 | xargs)" 'function app main parse walk'
	same "$(pd-callgraph --tsv --depth 2 profile.txt | cut -f 8 | xargs)" 'function app main my_shell run'
}

@test "pd-callgraph takes one event, and names the others" {
	write_two_events
	run -0 --separate-stderr pd-callgraph events.txt
	same "${lines[0]}" 'cycles: 2 samples, 400 cycles'
	contains "$stderr" 'left out cache-misses'
	contains "$(pd-callgraph -e cache-misses events.txt)" '90.00%   90.00%  ├─ load'
}

# bats test_tags=full
@test "pd-callgraph --dot counts each edge once a stack, cycles included" {
	printf 'main;a;b;a;b;a 60\nmain;b;b;b 40\n' >cycles.folded
	same "$(edges cycles.folded)" 'a b 60.00%
b a 60.00%
b b 40.00%
main a 60.00%
main b 40.00%'
	contains "$(pd-callgraph --dot cycles.folded)" 'label="b\n100.00% (self 40.00%)"'
}

# bats test_tags=full
@test "pd-callgraph --dot bridges the functions that it leaves out" {
	printf 'main;x;leaf 30\nmain;y;leaf 30\nmain 40\n' >bridge.folded
	same "$(edges --min 50 bridge.folded)" 'main leaf 60.00% dashed'
}

# bats test_tags=full
@test "pd-callgraph --dot takes --focus, --callers and --depth" {
	same "$(edges --focus parse --depth 1 profile.txt)" $'main parse 50.00%\nparse malloc 40.00%'
	same "$(edges --focus parse --depth 1 --callers profile.txt)" 'main parse 50.00%'
	same "$(edges --depth 2 profile.txt)" $'app main 95.00%\nmy_shell run 5.00%'
}

@test "pd-callgraph --dot makes heavier functions redder" {
	hue() {
		pd-callgraph --dot profile.txt | sed -n "s/.*label=\"$1\\\\n.*fillcolor=\"\\([0-9.]*\\) .*/\\1/p"
	}
	between "$(hue main)" 0 0.01
	between "$(hue parse)" 0.03 0.06
	between "$(hue run)" 0.1 0.15
}
