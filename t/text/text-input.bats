#!/usr/bin/env bats
# The reader that all text commands share: untidy files, the wrong stage, damage and limits.

load ../lib/helpers

fixtures() {
	printf '%s\n' "$FIXTURES"/{stream/named.txt,folded/small.folded,script/chains.txt}
}

# untidy FILTER...: each format must fold the same after the filter.
untidy() {
	local clean
	while read -r clean; do
		"$@" <"$clean" >untidy
		run ! cmp -s untidy "$clean"
		run -0 --separate-stderr pd-fold untidy
		same "$output" "$(pd-fold "$clean" 2>/dev/null)"
	done < <(fixtures)
}

# within_limits COMMAND_LINE: run it with little time and memory.
within_limits() {
	local memory='ulimit -v 1000000;'
	timeout 60 bash -c "${PD_SANITIZED:+:} $memory $1"
}

@test "CRLF, a byte-order mark, trailing blanks and a missing last newline change nothing" {
	untidy sed 's/$/\r/'
	untidy sed '1s/^/\xef\xbb\xbf/'
	untidy sed 's/$/ \t /'
	untidy head -c -1
}

@test "comment lines anywhere, and blank lines between samples, change nothing" {
	untidy sed 'i # a note 12'
	untidy sed 's/^[^\t]/\n&/'
}

@test "tabs or several spaces may precede a count" {
	same "$(printf 'a;b\t1\na;b   2\na;b \t 4\n' | pd-fold)" "a;b 7"
}

@test "a skipped line is reported with its number, and the rest is kept" {
	printf 'a 1\nb\nc 1,200\nd -1\ne 2\n' >damaged
	run -2 --separate-stderr pd-fold damaged
	same "$output" $'a 1\ne 2'
	same "$(cut -d: -f2,3 <<<"$stderr")" $' damaged:2\n damaged:3\n damaged:4'
	sed '7s/\t2000\t/\tmany\t/' "$FIXTURES/stream/named.txt" >damaged
	run -2 --separate-stderr pd-fold damaged
	contains "$output" "app;main;parse 16000"
	contains "$stderr" "pd-fold: damaged:7: the weight, in column 3, is not a number"
}

@test "after 100 skipped lines, the others are only counted" {
	run -2 --separate-stderr pd-fold < <(yes junk | head -n 250)
	[ "${#stderr_lines[@]}" -eq 101 ]
	same "${stderr_lines[100]}" "pd-fold: standard input: 150 more lines are left out"
}

@test "other encodings get a message that names the cause" {
	run -2 pd-fold < <(gzip <<<'a 1')
	contains "$output" "gzip data"
	run -2 pd-fold < <(iconv -t UTF-16 <<<'a 1')
	contains "$output" "UTF-16"
	run -2 pd-fold < <(printf 'a 1\rb 2\r')
	contains "$output" "bare carriage returns"
	run -2 pd-fold <<<'#pd 2'
	contains "$output" "newer format"
}

@test "empty input is trouble" {
	run -2 pd-fold </dev/null
	contains "$output" "pd-fold: standard input: no samples"
}

@test "a stream without its end earns a warning, and a line cut short is not used" {
	head -n 7 "$FIXTURES/stream/named.txt" >part
	run -0 --separate-stderr pd-fold -e cpu-clock part
	same "$stderr" "pd-fold: part: the stream has no #end line, so the profile may be incomplete"
	head -c -26 part >shorter
	run -2 --separate-stderr pd-fold -e cpu-clock shorter
	same "$output" "app;main;parse;grow_[i];malloc;asm_exc_page_fault_[k] 1000"
	contains "$stderr" "shorter:7: the stream is cut off in this line"
}

@test "sorted and joined streams fold as well as the original" {
	local stream=$FIXTURES/stream/named.txt
	same "$(sort -r "$stream" | pd-fold -e cpu-clock 2>&1)" "$(pd-fold -e cpu-clock "$stream")"
	same "$(cat "$stream" "$stream" | pd-fold -e page-faults 2>&1)" "app;main;parse 2"
}

@test "a cut zstd file gives its whole lines, then a message" {
	need_program zstd
	seq 200000 | sed 's/.*/f& 123/' | zstd -q >whole.zst
	head -c "$(($(stat -c %s whole.zst) / 2))" whole.zst >cut.zst
	run -2 --separate-stderr pd-fold cut.zst
	contains "$stderr" "the zstd data is cut short"
	[ "${#lines[@]}" -gt 1000 ]
	run -1 grep -v ' 123$' <<<"$output"
}

@test "a line without end is refused at the limit" {
	run -2 within_limits 'pd-fold /dev/zero'
	same "$output" "pd-fold: /dev/zero:1: a line or sample passes the limit of 64 MiB"
	run -2 within_limits '{ echo "a 1 1.0: e:"; yes "	1 f (x)"; } 2>/dev/null | pd-fold'
	contains "$output" "passes the limit of 64 MiB"
}

@test "a stack at the depth limit is folded, and a deeper one is refused" {
	awk 'BEGIN { for (i = 1; i < 1048576; i++) printf "f;"; print "f 1" }' >deep
	within_limits 'pd-fold deep' | cmp - deep
	run -2 within_limits 'sed "s/^/f;/" deep | pd-fold'
	contains "$output" "standard input:1: the stack passes the limit of 1048576 frames"
}

@test "a sum never overflows in silence" {
	run -2 --separate-stderr pd-fold <<<$'a 18446744073709551615\na 1'
	same "$output" "a 18446744073709551615"
	contains "$stderr" "standard input:2: the total weight passes the limit of 2^64 - 1"
	run -2 pd-fold <<<'a 18446744073709551616'
}

@test "a filter on a pipe outlives one Ctrl-C, and not two" {
	mkfifo pipe
	interrupt() {
		# A background job starts with SIGINT ignored, unless job control is on.
		set -m
		pd-fold <pipe >out &
		exec 8>pipe
		until (($(awk '/^SigCgt/ { print "0x" $2 }' "/proc/$!/status") & 2)) &&
			[ "$(<"/proc/$!/comm")" = pd-fold ]; do
			sleep 0.01
		done
		echo 'a 1' >&8
		for _ in $(seq "$1"); do
			kill -INT $!
			sleep 0.3
		done
		exec 8>&-
		wait $!
	}
	export -f interrupt
	run -0 env --default-signal=INT bash -c 'interrupt 1'
	same "$(<out)" "a 1"
	run -130 env --default-signal=INT bash -c 'interrupt 2; exit $?'
}

@test "output that goes through vmsplice is whole, also if its reader holds the pages for long" {
	need_program strace python3
	seq -f 'app;main;function_%.0f 1' 400000 >folded
	ASAN_OPTIONS=detect_leaks=0 strace -e trace=vmsplice -o calls pd-grep main folded | cmp - folded
	grep -q '^vmsplice.* = [1-9]' calls
	# Spliced into pipes that nobody reads yet, the first 4 MB outlive a reuse of the writer's area.
	pd-grep main folded | python3 -c 'if 1:
		import ctypes, os, sys
		splice, held = ctypes.CDLL(None).splice, []
		while len(held) < 128:
			held.append(os.pipe())
			splice(0, None, held[-1][1], None, ctypes.c_size_t(32768), 0)
			os.close(held[-1][1])
		rest = sys.stdin.buffer.read()
		sys.stdout.buffer.write(b"".join(os.read(pipe[0], 32768) for pipe in held) + rest)' | cmp - folded
}
