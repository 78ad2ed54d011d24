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

# Registers, addresses and the rest follow the stack, or stand between the header's columns.
EXTRA_FIELDS=(pid cpu addr srcline iregs uregs brstack brstacksym flags callindent insn insnlen
	phys_addr misc srccode ipc tod data_page_size code_page_size ins_lat weight data_src)

# record_fields THREAD_NAME PERF_OPTION...: perf.data with all that -F can print.
record_fields() {
	need_sampling
	need_program perf
	[ "$(uname -m)" = x86_64 ] || skip 'names x86-64 registers'
	cc -O1 -g -fno-omit-frame-pointer "$WORKLOADS/shares.c" -o "$1"
	perf record -q -N -e cpu-clock:u -F 499 -d --phys-data --data-page-size --code-page-size -W \
		--sample-cpu --intr-regs=ax,ip --user-regs=sp,bp -k mono "${@:2}" -o perf.data "./$1" 3 >/dev/null
}

# reads_alike FIELDS...: each choice of fields gives what the default one does.
reads_alike() {
	local fields
	perf script | pd-fold --samples >expected
	grep -q burn expected
	for fields; do
		perf script -F "$fields" >fields.txt
		pd-fold --samples fields.txt 2>&1 | diff - expected || same "$fields" 'read alike'
	done
}

# bats test_tags=full
@test "each field of -F, added or alone, leaves the stacks as they are" {
	for chains in -g --no-inherit; do
		record_fields dd "$chains"
		reads_alike "${EXTRA_FIELDS[@]/#/+}" "${EXTRA_FIELDS[@]/#/comm,ip,sym,dso,}"
	done
}

@test "the fields of -F together leave the stacks as they are, whatever the thread is called" {
	local all
	all=$(IFS=, && echo "${EXTRA_FIELDS[*]}")
	for name in '#1 worker 2' '1.5: a: U'; do
		for chains in -g --no-inherit; do
			record_fields "$name" "$chains"
			reads_alike "comm,tid,time,period,event,ip,sym,symoff,dso,$all" "comm,ip,sym,dso,$all" \
				-tid comm,ip,sym,dso comm,period,event,ip,sym,dso
		done
	done
}

@test "a choice of fields that has no names or no headers is refused, with the fields to add" {
	for chains in -g --no-inherit; do
		record_fields dd "$chains"
		for fields in -ip comm,tid,ip comm,tid comm,period tid,period insnlen; do
			perf script -F "$fields" >fields.txt
			run -2 --separate-stderr pd-fold fields.txt
			same "$output" ''
			contains "$stderr" 'ip and sym'
		done
	done
	run -2 pd-fold <<<$'\n\t    1190 work\n\t    1070 main\n ilen: 3'
	contains "${lines[0]}" 'give perf script the field comm'
}

@test "branches, instructions and metrics are not taken for frames" {
	run -0 pd-fold "$FIXTURES/script/branches.txt"
	same "$output" $'app;main;work 3\napp;work 4'
}
