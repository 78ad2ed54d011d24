#!/usr/bin/env bats
# pd-span, pd-hist and pd-grep --during.

load ../lib/helpers

# hits <"MICROSECONDS EVENT TID [FIELD]..." lines: a stream with no header. Metadata passes.
hits() {
	awk -v OFS='\t' '/^#/ { print; next } {
		line = sprintf("1.%06d000", $1) OFS $2 OFS 1 OFS "app" OFS 7 OFS $3 OFS 0 OFS "app`main;app`at" $1
		for (i = 4; i <= NF; i++)
			line = line OFS $i
		print line }'
}

# spans [OPTION]...: of standard input, as "START MICROSECONDS TID FIELD...".
spans() {
	pd-span "$@" | awk -F '\t' '!/^#/ {
		line = substr($8, 16) " " $3 / 1000 " " $6
		for (i = 9; i <= NF; i++)
			line = line " " $i
		print line }'
}

@test "a span has its beginning's time and stack, its duration, and the fields of both" {
	hits >in.txt <<-'EOF'
		10 syscalls:sys_enter_read 8 nr=0 fd=3 size=9
		11 syscalls:sys_enter_read 9 nr=0 fd=4
		12 cpu-clock 9
		15 syscalls:sys_exit_read 8 nr=0 ret=2 size=1 ip=x+1
		31 syscalls:sys_exit_read 9 nr=0 ret=0
	EOF
	run -0 --separate-stderr pd-span in.txt
	same "$stderr" ''
	same "$output" "#pd 1
#event span nanoseconds
$(sample 1.000010000 span 5000 app 7 8 0 'app`main;app`at10' span=read nr=0 fd=3 size=9 ret=2 end_size=1)
$(sample 1.000011000 span 20000 app 7 9 0 'app`main;app`at11' span=read nr=0 fd=4 ret=0)
#end"
	same "$(pd-span --keep in.txt | cut -f 2 | grep -v '#' | paste -sd ' ')" 'cpu-clock span span'
}

@test "probes pair through recursion, and a call that a longjmp left is not paired" {
	hits >in.txt <<-'EOF'
		1 uprobe:./a:f(s32) 7
		2 uprobe:./a:f(s32) 7
		3 uprobe:./a:g 7
		4 uretprobe:./a:f 7
		6 uretprobe:./a:g 7
		9 uretprobe:./a:f 7
		10 probe_a:h 7
		12 probe_a:h__return 7
	EOF
	run -0 --separate-stderr spans in.txt
	same "$output" $'2 2 7 span=./a:f\n1 8 7 span=./a:f\n10 2 7 span=a:h'
	same "$stderr" 'pd-span: in.txt: 3 paired, 1 never ended, 1 ended with no beginning'
	same "$(spans --open in.txt)" '3 1 7 span=./a:g'
}

@test "nothing is paired across a loss, or from one recording to the next" {
	hits >in.txt <<-'EOF'
		#pd 1
		1 raw_syscalls:sys_enter 7 id=0
		#lost 2
		5 raw_syscalls:sys_exit 7 id=0
		6 raw_syscalls:sys_enter 7 id=1 id_name=write
		7 raw_syscalls:sys_exit 7 id=1 id_name=write
		8 raw_syscalls:sys_enter 7 id=2
		#end
		#pd 1
		9 raw_syscalls:sys_exit 7 id=2
		#end
	EOF
	run -0 --separate-stderr spans in.txt
	same "$output" '6 1 7 span=write id=1 id_name=write'
	contains "$stderr" '1 paired, 1 never ended, 2 ended with no beginning, 1 lay across a loss'
	contains "$(pd-span in.txt | pd-hist)" 'Incomplete: 2 of 8 samples were lost'
}

@test "any two events pair by a field, whatever its name and base" {
	hits >in.txt <<-'EOF'
		1 get 7 at=0x10
		2 get 7 at=0x20
		3 get 7 at=0x20
		4 put 8 address=32
		5 put 8
		9 other 8
	EOF
	options=(--begin get --end 'p*' --by 'pid,at' --end-by 'pid,address')
	run -0 --separate-stderr spans "${options[@]}" in.txt
	same "$output" '3 1 7 span=get at=0x20 address=32'
	contains "$stderr" '1 paired, 2 never ended, 1 lacked a time or a key'
	same "$(spans "${options[@]}" --open in.txt)" $'2 1 7 span=get at=0x20\n1 8 7 span=get at=0x10'
}

many() {
	awk 'BEGIN { srand(1); for (i = 0; i < 900; i++) { print 1000 * i, "kprobe:f", 7
		print 1000 * i + int(rand() ^ 3 * 999), "kretprobe:f", 7 } }' | hits >in.txt
}

@test "--slowest and --min select what sort and awk would" {
	many
	spans in.txt >all.txt
	same "$(spans --slowest 1% in.txt)" "$(sort -s -k2,2nr all.txt | sed -n 1,9p | sort -n)"
	same "$(spans --slowest 850 in.txt)" "$(sort -s -k2,2nr all.txt | sed -n 1,850p | sort -n)"
	same "$(spans --slowest 5000 in.txt)" "$(<all.txt)"
	same "$(spans --min 0.5ms in.txt)" "$(awk '$2 >= 500' all.txt)"
	run -1 pd-span --min 1s in.txt
}

@test "pd-span says what is wrong with its options or its input" {
	many
	run -2 pd-span --min 5 in.txt
	contains "$output" 'a time with its unit'
	run -2 pd-span --begin x in.txt
	contains "$output" 'give both --begin and --end'
	run -2 pd-span --begin x --end y in.txt
	contains "$output" 'nothing begins a span'
	run -2 pd-span <<<'main;f 1'
	contains "$output" 'folded stacks have no times'
	sed -i '3s/\t1\t/\tx\t/' in.txt
	run -2 --separate-stderr pd-span in.txt
	contains "$stderr" 'in.txt:3: '
	between "${#lines[@]}" 900 903
}

@test "pd-hist's figures are those of the sorted values" {
	many
	pd-span in.txt >spans.txt
	expected=$(grep -v '#' spans.txt | cut -f 3 | sort -n |
		awk '{ v[NR] = $1; s += $1 } END { print NR, v[450], v[810], v[891], v[NR], s }')
	same "$(pd-hist --tsv spans.txt | cut -f 1,3-7 | tr '\t' ' ')" "count median p90 p99 max total
$expected"
	same "$(pd-hist --tsv --bins spans.txt | awk 'NR > 1 { s += $3 } END { print s }')" 900
}

@test "pd-hist's percentiles of many values are within 0.1%" {
	seq 100000 | awk '{ print "main;f", $1 * 7919 % 100003 * 1000 }' >in.txt
	read -r _ _ median p90 p99 _ < <(pd-hist --tsv in.txt | tail -n 1)
	between "$median" 50000000 50052000
	between "$p90" 90000000 90093000
	between "$p99" 99000000 99102000
}

@test "pd-hist draws a field's values by key, and counts the samples that have none" {
	hits >in.txt <<-'EOF'
		1 read 7 ret=0
		2 read 7 ret=10
		3 read 7 ret=0x13
		4 read 7 ret=70
		5 read 8 ret=1
		6 read 8 ret=-11
	EOF
	run -0 --separate-stderr pd-hist --weight ret --by tid in.txt
	contains "$stderr" '1 of the samples had a negative number or none'
	same "$(sed 1,2d <<<"$output" | tr -s ' #' | sed 's/^ //' | sed -n 1,10p)" "count mean median p90 p99 max total tid
4 24.75 10 70 70 70 99 7
1 1 1 1 1 1 1 8

7
from below count share
0 10 1 25.00% #
10 20 2 50.00% #
20 50 0 0.00%
50 100 1 25.00% #"
	same "$(pd-hist --tsv --by function -n 1 in.txt | cut -f 8)" $'function\nat1'
	run -2 pd-hist --weight none in.txt
	run -2 pd-hist --by none in.txt
}

@test "pd-grep --during keeps what a thread did inside its own spans" {
	hits >in.txt <<-'EOF'
		1 tick 7
		2 uprobe:a:f 7
		3 uprobe:a:f 7
		4 uretprobe:a:f 7
		5 tick 7
		5 tick 8
		6 uretprobe:a:f 7
		7 tick 7
	EOF
	pd-span in.txt >spans.txt
	same "$(pd-grep --during spans.txt -e tick in.txt | cut -f 1,6)" $'1.000005000\t7'
	same "$(pd-grep -v --during spans.txt in.txt | wc -l)" 3
	run -2 pd-grep --during <(echo 'main;f 1') in.txt
	contains "$output" 'this is no span'
}

@test "real calls last as long as they slept, also deeper than the kernel's return probes go" {
	need_root
	cc -O0 -o app -xc - <<-'EOF'
		#include <unistd.h>
		void down(int depth) { if (depth) down(depth - 1); usleep(depth == 99 ? 50000 : 100); }
		int main(void) { down(99); }
	EOF
	pd-record -o perf.data -e 'uprobe:./app:down(s32),uretprobe:./app:down' ./app
	run -0 --separate-stderr pd-span perf.data
	contains "$stderr" '64 paired, 36 never ended'
	# Each call outlasts the ones inside it, and all of them sleep.
	same "$(awk -F '\t' '!/^#/ && (substr($10, 6) != 36 + n++ || $3 < (36 + n) * 100000)' <<<"$output")" ''
	contains "$(pd-span --slowest 1 perf.data 2>/dev/null)" arg1=99
}
