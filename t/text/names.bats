#!/usr/bin/env bats
# Any name is data, reads the same in every view, and stays text.

load ../lib/helpers
load ../lib/terminal

@test "a thread whose name starts with # is data in each form" {
	sample 1.0 e 3 '#1 worker' 7 7 0 'app`main;app`work' >stream
	printf '%s\n' '# a comment 1' '#1_worker;main;work 3' >folded
	printf '# ========\n# cmdline : perf record 12 -e x: y\n' | tee chains >flat
	printf '#1 worker  4100  100.001000:          1 e: \n\t1190 work (/app)\n\t1070 main (/app)\n\n%.0s' 1 2 3 >>chains
	printf '       #1 worker  4100  100.001000:          1 e:      55d0c0de1190 work (/app)\n%.0s' 1 2 3 >>flat
	for file in stream folded chains; do
		same "$(pd-fold "$file")" '_#1_worker;main;work 3'
		same "$(pd-grep work "$file" | pd-fold)" '_#1_worker;main;work 3'
	done
	same "$(pd-fold flat)" '_#1_worker;work 3'
}

@test "a line of folded text that could be a comment or a stack gets a message" {
	run -0 --separate-stderr pd-fold <<<$'#old;main 2\napp;main 1'
	contains "$stderr" 'standard input:1: read as the stack of a command that starts with #'
	run -0 --separate-stderr pd-fold <<<$'app;main 1\n#version 2'
	same "$output" 'app;main 1'
	contains "$stderr" 'standard input:2: read as a comment'
	run -0 pd-fold <<<$'# old;main 2\n#made by hand in 2020\napp;main 1'
	same "$output" 'app;main 1'
}

@test "every view reads a folded object and function as it reads the stream's" {
	sample - - 5 - - - - 'app`main;libc.so.6`malloc`malloc.c:3;clr`List\x601.Add' >stream
	pd-fold --no-comm --objects stream >folded
	same "$(<folded)" 'app`main;libc.so.6`malloc`malloc.c:3;clr`List`1.Add 5'
	same "$(pd-fold folded)" "$(<folded)"
	same "$(pd-top --tsv --by object,function,line folded | cut -f 7-)" \
		"$(pd-top --tsv --by object,function,line stream | cut -f 7-)"
	for view in 'pd-callgraph --tsv' 'pd-export --to='{speedscope,firefox}; do
		same "$($view folded)" "$($view stream)"
	done
	same "$(pd-diff --exact-names --tsv folded folded | cut -f 1 | sort | xargs)" 'List`1.Add function main malloc'
	contains "$(pd-flame folded)" '<title>main ('
	contains "$(pd-flame --objects folded)" '<title>app`main ('
	contains "$(pd-flame --objects stream)" '<title>app`main ('
}

@test "no cell of --tsv is a formula or opens a quotation" {
	printf '%s 1\n' 'app;=1+1' 'app;@SUM(1)' 'app;+cmd' 'app;-[Foo bar]' 'app;"x' 'app; =2' 'app;=o`f' >folded
	{ pd-top --tsv folded && pd-callgraph --tsv folded && pd-diff --tsv folded folded; } | tr '\t' '\n' >cells
	run -1 grep -E '^ *([=+@"]|-[^0-9])' cells
	same "$(grep -cxF '\x3d1+1' cells)" 3
	sample 1.0 e 1 '=c' 1 1 0 'a`f' ret=-11 >stream
	same "$(pd-top --tsv --by comm,ret stream | tail -n 1 | cut -f 7-)" "$(sample '\x3dc' -11)"
}

@test "the filters send no control character to a terminal, and every byte to a pipe" {
	sample 1.0 e 1 app 1 1 0 $'app`a\302\233b\342\200\256c\342\200\217d' >stream
	printf 'app;a\033[2Jb\302\233c 1\n' >folded
	pd-grep a stream | cmp - stream
	start 'pd-grep a stream; pd-symbolize stream; pd-grep a folded; pd-export --to script folded' 150 24
	see 'status 0'
	same "$(screen | grep -cF 'a\xc2\x9bb\xe2\x80\xaec\xe2\x80\x8fd')" 2
	same "$(screen | grep -cF 'a\x1b[2Jb\xc2\x9bc')" 2
}

@test "[gap] is a mark: no call crosses it, no filter loses it, and the gate does not blame it" {
	printf '%s\n' 'app;main;[gap];work 1' 'app;main 100' 'app;other;work 100' >folded
	same "$(pd-callgraph --dot --min 0.6 folded | grep -c dashed)" 0
	same "$(pd-callgraph --dot --min 0.6 folded | grep -c -e '->')" 3
	same "$(pd-grep --only 'main|work' folded | head -n 1)" 'main;[gap];work 1'
	same "$(pd-grep --hide '^\[' folded | head -n 1)" 'app;main;[gap];work 1'
	same "$(pd-grep --hide '^\[gap' folded | head -n 1)" 'app;main;work 1'
	same "$(pd-grep --collapse-recursion <<<'a;[gap];a;[gap];b 1')" 'a;[gap];a;[gap];b 1'
	echo 'app;main;work 1000' >before
	printf '%s\n' 'app;main;work 500' 'app;main;[gap];work 500' >after
	run -0 pd-diff --fail-above 5% before after
}
