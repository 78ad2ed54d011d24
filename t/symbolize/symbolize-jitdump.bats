#!/usr/bin/env bats
# Names from a jitdump. The tests write their own; languages.bats has those of real runtimes.

load ../lib/helpers
load ../lib/symbolize

# number BYTES VALUE...: in the byte order $ORDER.
number() {
	local value at byte
	for value in "${@:2}"; do
		for ((at = 0; at < $1; at++)); do
			printf -v byte '\\x%02x' $((value >> 8 * (${ORDER:-0} ? $1 - 1 - at : at) & 255))
			printf %b "$byte"
		done
	done
}

# header [FLAGS]
header() {
	number 4 0x4a695444 1 40 62 0 1
	number 8 0 "${1:-0}"
}

# load_code SECOND ADDRESS SIZE NAME
load_code() {
	number 4 0 $((56 + ${#4} + 1 + $3))
	number 8 $(($1 * 1000000000)) 0 "$2" "$2" "$3" 0
	printf '%s\0' "$4"
	head -c "$3" /dev/zero
}

# move_code SECOND FROM TO SIZE
move_code() {
	number 4 1 64
	number 8 $(($1 * 1000000000)) 0 "$3" "$2" "$3" "$4" 0
}

# at SECOND ADDRESS [FIELD]...
at() {
	TIME=$1 PID=4194305 line "[jit]+$2" "jitdump=$PWD/jit-1.dump" "${@:3}"
}

stacks() {
	pd-symbolize "$@" | cut -f 8 | paste -s -d ' '
}

reused_address() {
	header "$@"
	load_code 1 0x1000 64 first
	number 4 99 20 0 0 0 # a record of a kind that is yet to be invented
	load_code 3 0x1020 5000 second
	move_code 5 0x1020 0x9000 5000
}

@test "an address that is reused or moved has the name of the sample's moment, in any order" {
	for ORDER in 0 1; do
		reused_address >jit-1.dump
		{ at 4.0 1030 && at 2.0 1030 && at 4.0 1010 && at 6.0 a387 && at 3.0 1030; } >input
		same "$(stacks input)" \
			'[jit]`second_[j] [jit]`first_[j] [jit]`first_[j] [jit]`second_[j] [jit]`second_[j]'
	done
}

@test "on another clock, a reused address gets no name, and the others do" {
	reused_address >jit-1.dump
	{ at 2.0 1030 clock=other && at 0.5 1010 clock=other; } >input
	same "$(stacks input 2>/dev/null)" '[jit]+1030 [jit]`first_[j]'
	contains "$(pd-symbolize --explain input)" 'JIT address reused: several functions had it'
	reused_address 1 >jit-1.dump
	same "$(at 2.0 1030 | stacks 2>/dev/null)" '[jit]+1030'
}

@test "what the dump lacks is looked up in the perf map" {
	reused_address >jit-1.dump
	echo '20000 10 stub' >map
	same "$(at 2.0 '1000;+20000;+30000' jitmap=map | stacks 2>/dev/null)" \
		'[jit]`first_[j];[jit]`stub_[j];[jit]+30000'
}

@test "Java's signatures and mangled names are shortened, and other runtimes' names are kept" {
	{
		header
		load_code 1 0x1000 16 'int app.Queue.<init>(java.lang.String, int[])'
		load_code 1 0x2000 16 'py::<lambda>:/srv/my app (old)/main.py'
		load_code 1 0x3000 16 'JS:*get size /srv/node_modules/@scope/list.js:3:7'
		load_code 1 0x4000 16 _ZN4math3dotIfEEvi
	} >jit-1.dump
	at 2.0 '1000;+2000;+3000;+4000' >input
	same "$(stacks input)" '[jit]`app.Queue.<init>_[j];[jit]`py::<lambda>:/srv/my app (old)/main.py_[j];[jit]`JS:get size /srv/node_modules/@scope/list.js:3:7_[j];[jit]`math::dot_[j]'
	contains "$(stacks --full-names input)" '[jit]`int app.Queue.<init>(java.lang.String, int[])_[j]'
}

@test "samples wait, in order, for a name that is still in the runtime's buffer" {
	{ header && load_code 1 0x1000 16 early && load_code 2 0x2000 16 late; } >whole
	head -c -30 whole >jit-1.dump
	coproc pd-symbolize
	pid=$COPROC_PID input=${COPROC[1]}
	exec {output_fd}<&"${COPROC[0]}"
	{ at 3.0 1000 && at 4.0 2000 && echo '#lost 1' && at 5.0 1000; } >&"$input"
	read -r -t 25 first <&"$output_fd"
	contains "$first" '[jit]`early_[j]'
	tail -c 30 whole >>jit-1.dump
	timeout 25 head -n 3 <&"$output_fd" >rest
	exec {input}>&-
	wait "$pid"
	same "$(cut -f 8 rest)" $'[jit]`late_[j]\n#lost 1\n[jit]`early_[j]'
}

@test "if the name never comes, they are written at the end of the input, with the cause" {
	{ header && load_code 2 0x2000 16 late; } | head -c -30 >jit-1.dump
	at 4.0 2000 >input
	run -0 --separate-stderr timeout 20 pd-symbolize input
	same "$(cut -f 8 <<<"$output")" '[jit]+2000'
	contains "$stderr" '(jitdump unfinished)'
}

@test "a dump that a later process with the same pid replaces is read anew" {
	{ header && load_code 1 0x1000 16 old; } >jit-1.dump
	{ header && load_code 3 0x1000 16 new; } >next
	coproc pd-symbolize
	pid=$COPROC_PID input=${COPROC[1]}
	at 2.0 1000 >&"$input"
	read -r -t 60 before <&"${COPROC[0]}"
	mv next jit-1.dump
	at 4.0 1000 >&"$input"
	read -r -t 60 after <&"${COPROC[0]}"
	exec {input}>&-
	wait "$pid"
	contains "$before" '`old_[j]'
	contains "$after" '`new_[j]'
}

@test "damage is reported with its offset, and what came before it is used" {
	{ header && load_code 1 0x1000 16 good && number 4 0 3 0 0; } >jit-1.dump
	at 2.0 1000 >input
	run -0 --separate-stderr pd-symbolize input
	same "$(cut -f 8 <<<"$output")" '[jit]`good_[j]'
	same "$stderr" "pd-symbolize: $PWD/jit-1.dump: the record at offset 117 is damaged; the rest is not used"
	seq 100 >jit-1.dump
	run -0 --separate-stderr pd-symbolize input
	contains "$stderr" 'jit-1.dump: this is not a jitdump'
}

@test "a FIFO in a dump's place is not opened" {
	mkfifo jit-1.dump
	at 2.0 1000 >input
	run -0 --separate-stderr timeout 20 pd-symbolize input
	contains "$stderr" 'jit-1.dump: not a regular file'
}

@test "a dump that is neither the process's, nor ours, nor root's is refused unless forced" {
	need_root
	{ header && load_code 1 0x1000 16 work; } >jit-1.dump
	chown 12345 jit-1.dump
	at 2.0 1000 uid=54321 >input
	run -0 --separate-stderr pd-symbolize input
	same "$(cut -f 8 <<<"$output")" '[jit]+1000'
	contains "$stderr" 'jit-1.dump: belongs to user 12345'
	same "$(stacks --force input)" '[jit]`work_[j]'
	same "$(at 2.0 1000 uid=12345 | stacks)" '[jit]`work_[j]'
}

@test "a thousand JIT processes need only so many descriptors" {
	{ header && load_code 1 0x1000 16 work; } >jit-1.dump
	at 2.0 1000 | awk -F '\t' -v OFS='\t' '{ for (i = 0; i < 2000; i++) { $5 = 4194305 + i % 1000; print } }' >input
	same "$( (ulimit -n 600 && pd-symbolize input) | grep -c '`work_\[j\]')" 2000
}
