#!/usr/bin/env bats
# pd-fold on sample streams and folded stacks.

load ../lib/helpers

setup() {
	enter_scratch
	STREAM=$FIXTURES/stream/named.txt
	FOLDED=$FIXTURES/folded/small.folded
}

@test "pd-fold sums the first event of the header, and names the others" {
	run -0 --separate-stderr pd-fold "$STREAM"
	same "$output" "app;main;parse 18000
app;main;parse;grow_[i];malloc;asm_exc_page_fault_[k] 1000
node;main;a:b	c_[j];[jit]_[j] 8000
worker_1;[truncated];[libz.so.1];[libz.so.1] 4000"
	same "$stderr" "pd-fold: took the event cpu-clock and left out page-faults (1 sample); --event picks another"
}

@test "without a header, pd-fold takes the first event seen" {
	grep -v '^#' "$STREAM" >bare
	run -0 --separate-stderr pd-fold bare
	same "$output" "app;main;parse 1"
	contains "$stderr" "left out cpu-clock (5 samples)"
}

@test "--event picks an event in silence, and a missing one lists those there are" {
	run -0 pd-fold --event page-faults "$STREAM"
	same "$output" "app;main;parse 1"
	run -0 pd-fold --event-filter=page-faults "$STREAM"
	same "$output" "app;main;parse 1"
	run -2 pd-fold --event cycles "$STREAM"
	same "$output" "pd-fold: no samples of cycles; the input has cpu-clock (5 samples), page-faults (1 sample)"
}

@test "a hybrid CPU's twins count as one event, unless one is asked for" {
	{
		sample 1 cpu_core/cycles/ 1 a 1 1 0 'a`f'
		sample 2 cpu_atom/cycles/ 2 a 1 1 0 'a`f'
	} >hybrid
	same "$(pd-fold hybrid 2>&1)" "a;f 3"
	same "$(pd-fold -e cycles hybrid 2>&1)" "a;f 3"
	same "$(pd-fold -e cpu_atom/cycles/ hybrid 2>&1)" "a;f 2"
}

@test "events that differ in their modifiers are not summed" {
	{
		sample 1 cycles:u 1 a 1 1 0 'a`f'
		sample 2 cycles:k 2 a 1 1 0 'a`f'
		sample 3 cycles 4 a 1 1 0 'a`f'
	} >modifiers
	same "$(pd-fold modifiers 2>/dev/null)" "a;f 1"
	same "$(pd-fold -e cycles:k modifiers)" "a;f 2"
	printf '#pd 1\n#event cycles:u cycles\n#event cycles cycles\n#end\n' >header
	same "$(cat header modifiers | pd-fold -e cycles)" "a;f 4"
}

@test "options shape the root, the frames and the count" {
	fold_line() {
		pd-fold -e cpu-clock "$@" "$STREAM" | grep -e "$WANTED"
	}
	WANTED='parse '
	same "$(fold_line --samples)" "app;main;parse 2"
	same "$(fold_line --pid)" "app-10;main;parse 18000"
	same "$(fold_line --no-comm)" "main;parse 18000"
	same "$(fold_line --no-comm --pid)" "10;main;parse 18000"
	same "$(fold_line --objects)" 'app;app`main;app`parse 18000'
	same "$(fold_line --prefix 'web;1')" "web:1;app;main;parse 18000"
	WANTED=malloc
	same "$(fold_line --plain)" "app;main;parse;grow;malloc;asm_exc_page_fault 1000"
	WANTED=worker
	same "$(fold_line --tid)" "worker_1-10/11;[truncated];[libz.so.1];[libz.so.1] 4000"
	same "$(fold_line --addrs)" "worker_1;[truncated];[libz.so.1 <98d41>];[libz.so.1 <98e00>] 4000"
}

@test "source lines stay in folded frames" {
	sample 1 e 1 a 1 1 0 'a`main`a.c:3;a`f`a.h:9_[i]' >lines
	same "$(pd-fold lines)" 'a;main`a.c:3;f`a.h:9_[i] 1'
}

@test "lines come out in the byte order of their stacks" {
	printf '%s\n' 'a;b 1' 'a:b 1' 'a b;c 1' 'a 1' 'a<b 1' 'é 1' 'a;b;c 1' 'a;b! 1' >mixed
	same "$(pd-fold mixed | sed 's/ 1$//')" "$(sed 's/ 1$//' mixed | LC_ALL=C sort)"
}

@test "several files are summed, fractions exactly, and zstd files too" {
	need_program zstd
	zstd -q "$FOLDED" -o small.zst
	run -0 pd-fold "$FOLDED" small.zst - < <(cat "$FOLDED")
	same "${lines[0]}" "app;main;parse 90"
	same "${lines[2]}" "app;main;std::vector<int>::operator[] 7.5"
	same "${lines[3]}" "app;main;version 2 21"
	same "$(yes 'a 0.1' | head -n 1000 | pd-fold)" "a 100"
}

@test "a command that starts with # does not turn its line into a comment" {
	sample 1 e 5 '#1' 1 1 0 'a`f' >numbered
	same "$(pd-fold numbered | pd-fold)" "_#1;f 5"
}

@test "an option that folded input cannot serve earns a warning" {
	run -0 --separate-stderr pd-fold --samples "$FOLDED"
	same "$output" "$(<"$FOLDED")"
	contains "$stderr" "--samples has no effect on stacks that are already folded"
}

@test "a differential file earns a warning" {
	run -0 --separate-stderr pd-fold <<<$'a 1 2\nb 3 4'
	contains "$stderr" "every line ends in two numbers"
}

@test "on a terminal, escape sequences in names are shown, not obeyed" {
	need_program script
	printf 'a\033[31m 1\n' >escapes
	run -0 script -qec 'pd-fold escapes' /dev/null
	same "$output" $'a\\x1b[31m 1\r'
}

@test "a missing file is reported, and the others are still folded" {
	run -2 --separate-stderr pd-fold absent "$FOLDED"
	same "$output" "$(<"$FOLDED")"
	same "$stderr" "pd-fold: absent: No such file or directory"
}

@test "a failed write fails pd-fold" {
	run -2 sh -c 'pd-fold "$1" >/dev/full' sh "$FOLDED"
	same "$output" "pd-fold: cannot write the output: No space left on device"
}

@test "pd-fold and pd-flame need no ELF library" {
	run -0 ldd "$PD_BIN/pd-fold" "$PD_BIN/pd-flame"
	[[ $output != *libelf* && $output != *libdw* ]]
}

@test "a large output stays right for a reader that splices it on and looks at it late" {
	cat >hoard.c <<-'SOURCE'
		#define _GNU_SOURCE
		#include <fcntl.h>
		#include <unistd.h>
		int main(void)
		{
			static char bytes[65536];
			int pipes[400][2], count = 0, got;

			while (count < 400 && !pipe(pipes[count]) &&
			       splice(0, 0, pipes[count][1], 0, sizeof(bytes), 0) > 0)
				count++;
			for (int i = 0; i < count; i++)
				if (write(1, bytes, read(pipes[i][0], bytes, sizeof(bytes))) < 0)
					return 1;
			while ((got = read(0, bytes, sizeof(bytes))) > 0 && write(1, bytes, got) == got)
				;
			return got != 0;
		}
	SOURCE
	cc hoard.c -o hoard
	seq -f 'app;main;a_function_with_a_long_name_and_the_number_%06g 1' 200000 >large
	pd-fold large | ./hoard | cmp - large
}
