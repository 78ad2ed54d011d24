#!/usr/bin/env bats

load ../lib/helpers
load ../lib/views

setup() {
	enter_scratch
	write_profiles
}

# The weights of the samples that pd-grep keeps, which tell them apart.
kept() {
	pd-grep "$@" | awk -F '\t' '!/^#/ { print $3 }' | xargs
}

@test "pd-grep writes what it keeps unchanged, in each format" {
	for file in profile.txt profile.folded profile.script; do
		pd-grep . "$file" | cmp - "$file"
		pd-grep '' "$file" | cmp - "$file"
		same "$(pd-grep malloc "$file" | pd-fold)" $'app;main;parse;malloc 40\napp;main;walk;malloc 15'
	done
}

@test "pd-grep tries a pattern on names, and on whole frames only if it has a backtick or a mark" {
	same "$(kept '^parse$' profile.txt)" '40 10'
	same "$(kept -v '^parse$' profile.txt)" '30 15 5'
	same "$(kept -i PARSE profile.txt)" '40 10'
	same "$(kept --frame run --frame parse profile.txt)" '40 10 5'
	same "$(kept '^libc.*`' profile.txt)" '40 15'
	same "$(kept '_\[k\]$' profile.txt)" 5
	run -1 pd-grep libc profile.txt
}

@test "pd-grep fails with 1 when nothing matched, and still ends the stream" {
	run -1 pd-grep nothing profile.txt
	same "$output" $'#pd 1\n#event cpu-clock nanoseconds\n#end'
	run -1 pd-grep main /dev/null
	contains "$output" 'pd-grep: /dev/null: no samples to choose from'
	run -1 pd-grep nothing profile.folded
	same "$output" ''
}

@test "pd-grep selects by command, process, thread, CPU, object and time" {
	same "$(kept --comm 'my shell' profile.txt)" 5
	same "$(kept --comm 'x,a*' profile.txt)" '40 30 15 10'
	same "$(kept --pid 20 profile.txt)" 5
	same "$(kept --tid 11 --tid 20 profile.txt)" '30 15 5'
	same "$(kept --cpu 1-2 profile.txt)" '30 15 5'
	same "$(kept --object /usr/lib/libc.so.6 profile.txt)" '40 15'
	same "$(kept --object '[kernel]' profile.txt)" 5
	same "$(kept --time 2,3.5 profile.txt)" '30 15'
	same "$(kept --time ,2 profile.txt)" '40 30'
	same "$(kept --time +3, profile.txt)" '10 5'
	same "$(kept --tid 11 malloc profile.txt)" 15
	same "$(kept -v --tid 11 malloc profile.txt)" '40 30 10 5'
	same "$(pd-grep --cpu 1 --time 3, --pid 10 profile.script | pd-fold)" 'app;main;walk;malloc 15'
	same "$(pd-grep --comm 'my shell' profile.folded)" 'my_shell;run;schedule_[k] 5'
}

@test "pd-grep takes a program's name for a pattern, not a file" {
	cp /bin/true malloc
	same "$(kept --tid 11 malloc <profile.txt)" 15
}

@test "pd-grep --event drops the other events from the header too" {
	write_two_events
	run -0 bash -o pipefail -c 'pd-grep --event cache-misses events.txt | pd-fold'
	same "$output" $'app;main;compute 1\napp;main;load 9'
	same "$(pd-grep -v -e 'cy*' events.txt)" "$(pd-grep -e cache-misses events.txt)"
	sample 1.0 cpu/event=1,umask=2/ 7 c 1 1 0 'a`f' >>events.txt
	same "$(kept -e cpu/event=1,umask=2/,cycles events.txt)" '300 100 7'
}

@test "pd-grep reshapes alike in a stream and in perf script text" {
	for file in profile.txt profile.script; do
		same "$(pd-grep --root walk "$file" | pd-fold)" $'app;walk;malloc 15\napp;walk;walk;walk 30'
		same "$(pd-grep --hide '^app`' --pid 10 "$file" | pd-fold)" $'app;[hidden] 40\napp;malloc 55'
		same "$(pd-grep --only 'main|walk' --collapse-recursion "$file" | pd-fold)" \
			$'app;main 50\napp;main;walk 45\nmy_shell;[hidden] 5'
	done
}

@test "pd-grep leaves only the Python frames, and keeps the mark of a cut stack" {
	sample 1.0 e 1 python 1 1 0 \
		'[truncated];python3`eval;[jit]`py::outer_[j];python3`eval;[jit]`py::inner_[j];libc.so.6`memcpy' \
		ip=/libc.so.6+1 cut=stack >python.txt
	expected=$(sample 1.0 e 1 python 1 1 0 '[truncated];[jit]`py::outer_[j];[jit]`py::inner_[j]' \
		ip=/libc.so.6+1 cut=stack)
	same "$(pd-grep --only '^py::' python.txt)" "$expected"
	same "$(pd-grep --hide '^(python3|libc.*)`' python.txt)" "$expected"
}

@test "pd-grep --collapse-recursion drops repeats, and never a function" {
	printf '%s\n' 'a;a;a;b 1' 'a;b;c;b;c;b;c;d 2' 'eval;f;eval;g 3' 'a;[libx];[libx] 4' 'a;b;b;a;b 5' >in.folded
	same "$(pd-grep --collapse-recursion in.folded | xargs)" 'a;b 1 a;b;c;d 2 eval;f;eval;g 3 a;[libx];[libx] 4 a;b 5'
}

@test "pd-grep gives a raw frame its object when the frame that it leaned on goes" {
	sample 1.0 e 1 c 1 1 0 '/a@11+1;/b@22+2;b`named;+3;+4' >mixed.txt
	same "$(pd-grep --root named mixed.txt | cut -f 8)" 'b`named;/b@22+3;+4'
}

@test "pd-grep keeps source lines with their frames, and hides the frame of a one-line sample" {
	printf 'c 1 1.0: 2 e:\n\t10 leaf (/a)\n  a.c:1\n\t20 outer->inner (/a)\n  a.c:2\n\t30 main (/a)\n\n' >lines.script
	same "$(pd-grep --hide 'leaf|outer' lines.script)" $'c 1 1.0: 2 e:\n\t20 outer->inner (/a)\n  a.c:2\n\t30 main (/a)'
	printf '%16s %5d  1.0: 2 e:  %16x %s (/a)\n' c 1 16 leaf c 1 32 other >flat.script
	pd-grep . flat.script | cmp - flat.script
	same "$(pd-grep --hide leaf flat.script | pd-fold)" $'c;[hidden] 2\nc;other 2'
}

@test "pd-grep never turns a folded line into a comment or a bare count" {
	printf 'a;#b 1\na; 2\n' >odd.folded
	same "$(pd-grep --hide a odd.folded)" $'_#b 1\n[hidden] 2'
}

@test "pd-grep says what the input lacks" {
	run -2 pd-grep --pid 1 profile.folded
	same "$output" 'pd-grep: folded stacks have no pid for --pid; put pd-grep before pd-fold'
	sample 1.0 e 1 c 1 1 - '/bin/app@aa+10' >raw.txt
	run -2 pd-grep --cpu 0 raw.txt
	contains "$output" 'pd-grep: no sample has a cpu for --cpu'
	pd-grep --comm c --object app raw.txt | cmp - raw.txt
	run -2 --separate-stderr pd-grep . profile.txt profile.folded
	contains "$stderr" 'pd-grep: profile.folded: its format differs'
}

@test "pd-grep refuses arguments that make no sense" {
	run -2 pd-grep
	contains "$output" 'give a pattern, or an option that selects or reshapes'
	run -2 pd-grep -v --hide a profile.txt
	contains "$output" '-v needs a pattern or an option that selects samples'
	run -2 pd-grep --pid 3-1 profile.txt
	contains "$output" "--pid takes numbers and ranges such as 1,4-7, not '3-1'"
	run -2 pd-grep --time 5 profile.txt
	contains "$output" '--time takes seconds such as'
	run -2 pd-grep --time 5,4 profile.txt
	contains "$output" '--time 5,4 ends before it starts'
	run -2 pd-grep '[' profile.txt
	contains "$output" "'[' is not an extended regular expression"
}

@test "pd-grep passes a sample on before its input ends" {
	mkfifo input output
	pd-grep main <input >output 3>&- &
	exec 7>input 8<output
	sample 1.0 e 1 c 1 1 0 'a`main' >&7
	read -r -t 30 line <&8
	exec 7>&-
	wait $!
	contains "$line" 'a`main'
}

@test "a pattern sees the part of a name that follows a NUL" {
	sample 1.0 cycles 1 app 1 1 0 'app`head\x00tail' >in
	pd-grep 'tail$' in | cmp - in
	run -1 pd-grep 'head$' in
}

@test "--language leaves a language's frames and the native work below them" {
	local loop=_PyEval_EvalFrameDefault
	printf '%s 1\n' "app;[truncated];main;py::a_[j];$loop;call;py::b_[j];$loop;push_[i];deflate;read_[k]" \
		"app;main;py::a_[j];$loop" 'app;main;collect' >folded
	same "$(pd-grep --language folded)" 'app;[truncated];py::a_[j];py::b_[j];deflate;read_[k] 1
app;py::a_[j] 1
app;main;collect 1'
	same "$(sample 1.0 e 1 c 1 1 0 'java`main;[jit]`a.B.m_[j];z`f' | pd-grep --language | cut -f 8)" '[jit]`a.B.m_[j];z`f'
}
