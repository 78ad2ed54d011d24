#!/usr/bin/env bats
# perf script text as input.

load ../lib/helpers

setup() {
	enter_scratch
	CHAINS=$FIXTURES/script/chains.txt
}

@test "names keep templates, operators, lambdas, quotes and anonymous namespaces" {
	run -0 pd-fold "$CHAINS"
	same "$output" "R;[unknown];RegExp:[\"'] 4000
Worker_2;run::{lambda(char)#1}::operator();Box<T>::operator->;std::function<int (int)>::operator() 2000
app;main;(anonymous namespace)::grow;[libc.so.6];clear_page 1000
java;net/http.(*Client).Do;java/io/File:::open;java/io/Path:::get_[i] 8000"
}

@test "marks, addresses and ids come on request" {
	contains "$(pd-fold --kernel "$CHAINS")" "[libc.so.6];clear_page_[k] 1000"
	[[ $(pd-fold --kernel "$CHAINS") != *"_[j]"* ]]
	contains "$(pd-fold --jit "$CHAINS")" "java/io/File:::open_[j];java/io/Path:::get_[i] 8000"
	same "$(pd-fold --all "$CHAINS")" "$(pd-fold --kernel --jit "$CHAINS")"
	contains "$(pd-fold --addrs "$CHAINS")" "R;[unknown <5966605d0000>];"
	contains "$(pd-fold --addrs "$CHAINS")" ";[libc.so.6 <7f0000001000>];"
	contains "$(pd-fold --pid "$CHAINS")" "Worker_2-4321;"
	contains "$(pd-fold --tid "$CHAINS")" "Worker_2-4321/4322;"
	contains "$(pd-fold --objects "$CHAINS")" 'app;my app`main;'
}

@test "samples with no call chain, and tracepoints, are kept" {
	run -0 --separate-stderr pd-fold "$FIXTURES/script/one-line.txt"
	same "$output" $'dd;add 2000\ndd;clear_page 1000'
	contains "$stderr" "left out syscalls:sys_enter_read (1 sample)"
	same "$(pd-fold -e syscalls:sys_enter_read "$FIXTURES/script/one-line.txt")" "dd 1"
}

@test "a line that is no frame is reported each time, and its sample kept" {
	printf 'a 1 1.0: e:\n\t1 f (x)\n\twhat\n\t2 g (x)\n\n%.0s' 1 2 >odd
	run -2 --separate-stderr pd-fold odd
	same "$output" "a;g;f 2"
	contains "${stderr_lines[0]}" "pd-fold: odd:3: this is neither"
	contains "${stderr_lines[1]}" "pd-fold: odd:8: this is neither"
}

@test "the public texts fold to the script's bytes, where the script has no fault" {
	need_corpus
	local text compared=0
	for text in "$CORPUS"/script/*.txt; do
		case ${text##*/} in
		cpp-stacks-std-function.txt | perf-js-stacks-01.txt | single-line-stacks.txt) continue ;;
		empty-line.txt | weird-stack-line.txt | no-events.txt) run -2 --separate-stderr pd-fold "$text" ;;
		*) run -0 --separate-stderr pd-fold "$text" ;;
		esac
		same "$output" "$(<"${text%.txt}.folded")"
		compared=$((compared + 1))
	done
	[ "$compared" -ge 15 ]
}

@test "the public texts that trip the script come out whole" {
	need_corpus
	cd "$CORPUS/script"
	same "$(pd-fold single-line-stacks.txt 2>/dev/null)" "$(<single-line-stacks.inferno.folded)"
	same "$(pd-fold perf-js-stacks-01.txt | tr -d "\"'")" "$(<perf-js-stacks-01.folded)"
	contains "$(pd-fold perf-js-stacks-01.txt)" '"'
	same "$(pd-fold cpp-stacks-std-function.txt | sed 's/operator()/operator/')" \
		"$(<cpp-stacks-std-function.inferno.folded)"
}

@test "every choice of perf script's fields gives the same stacks and perf's total" {
	need_sampling
	need_program perf
	cc -O1 -g -fno-omit-frame-pointer "$WORKLOADS/shares.c" -o 'a 1 [2]'
	perf record -q -N -e cpu-clock:u -F 499 -g -o perf.data timeout 0.5 './a 1 [2]' >/dev/null || true
	perf script >default.txt
	pd-fold --samples default.txt >expected
	contains "$(<expected)" "a_1_[2];"
	same "$(pd-fold default.txt | awk '{ sum += $NF } END { printf "%.0f", sum }')" \
		"$(perf report --stdio 2>/dev/null | awk '/^# Event count/ { print $NF }')"
	for fields in +pid comm,tid,ip,sym,dso comm,pid,tid,event,ip,sym,dso \
		comm,tid,period,event,ip,sym,symoff,dso; do
		perf script -F "$fields" >fields.txt
		same "$(pd-fold --samples fields.txt)" "$(<expected)"
	done
	perf script --header --show-mmap-events --show-task-events >records.txt
	same "$(pd-fold --samples records.txt)" "$(<expected)"
}
