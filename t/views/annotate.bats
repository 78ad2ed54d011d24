#!/usr/bin/env bats

load ../lib/helpers
load ../lib/terminal
load ../lib/annotate
load ../lib/views

setup() {
	enter_scratch
	need_x86
	need_program objdump c++
	build_annotated
	write_hits
}

@test "pd-annotate shows the hottest function, with a column for each event and source lines between" {
	run -0 pd-annotate named.txt
	same "$(head -n 6 <<<"$output")" "work in $PWD/program
work(long)
cycles: 3 samples, 90 cycles, 90.00% of the profile
cache-misses: 1 sample, 5 events, 100.00% of the profile

 cycles  cache-misses"
	contains "$(squeeze "$output")" "66.67% 100.00% $store: mov "
	contains "$output" 'annotated.cpp:6  sink += value; // inlined line'
	contains "$output" '<sink>'
	same "$(pd-annotate <named.txt)" "$output"
	same "$(pd-annotate '' named.txt)" "$output"
}

@test "pd-annotate marks jumps and their targets" {
	run -0 pd-annotate named.txt
	[[ $(squeeze "$output") =~ "33.33% $jump: ↑ jne "([0-9a-f]+) ]]
	contains "$output" "→ ${BASH_REMATCH[1]}:"
	contains "$output" '↓ jle'
}

@test "pd-annotate lists every instruction that objdump does, and loses no weight" {
	pd-annotate --tsv -e cycles named.txt >listing.tsv
	same "$(head -n 1 listing.tsv | xargs)" 'share weight samples object function file line address target instruction'
	same "$(tail -n +2 listing.tsv | cut -f 8)" \
		"$(objdump -d --no-show-raw-insn --disassemble=_Z4workl program | sed -n 's/^ *\([0-9a-f]*\):\t.*/\1/p')"
	same "$(awk '{ weight += $2; samples += $3 } END { print weight, samples }' listing.tsv)" '90 3'
}

@test "pd-annotate --source shows lines alone" {
	run -0 pd-annotate --source -e cycles named.txt
	contains "$output" ' 66.67%      6      sink += value; // inlined line'
	contains "$output" ' 33.33%     11      for (long i = 0; i < rounds; i++) // loop line'
	[[ $output != *jne* ]]
	same "$(pd-annotate --source --tsv -e cycles named.txt | awk -F '\t' '$2 > 0 { print $2, $7 }' | xargs)" \
		'weight line 60 6 30 11'
}

@test "pd-annotate finds overloads, inlined functions and full names" {
	headings() {
		pd-annotate "$1" named.txt | grep '^work(' | xargs
	}
	same "$(headings work)" 'work(long) work(char const*)'
	same "$(headings 'program`work')" 'work(long) work(char const*)'
	same "$(headings 'work(long)')" 'work(long) work(char const*)'
	same "$(headings step)" 'work(long)'
	contains "$(pd-annotate work named.txt)" '<work>'
}

@test "pd-annotate never takes another function for the one asked for" {
	run -1 pd-annotate wor named.txt
	same "$output" 'pd-annotate: no sample was taken in wor itself; there are some in work'
	run -1 pd-annotate main named.txt
	contains "$output" 'pd-top lists the functions that have some'
}

@test "pd-annotate refuses a binary that was rebuilt, and finds the right one with --debug-dir" {
	expected=$(pd-annotate work named.txt)
	mkdir kept
	mv program kept/
	run -2 pd-annotate work named.txt
	contains "$output" "pd-annotate: work: $PWD/program is not here; "
	c++ -O2 annotated.cpp -o program
	run -2 pd-annotate work named.txt
	contains "$output" "program has the build id $(build_id program), not the recorded $(build_id kept/program)"
	same "$(pd-annotate --debug-dir kept work named.txt)" "$expected"
}

@test "pd-annotate takes symbols and lines from a separate debug file" {
	expected=$(pd-annotate work named.txt | grep -v sink)
	objcopy --only-keep-debug program program.debug
	objcopy --strip-all --add-gnu-debuglink=program.debug program
	contains "$(pd-annotate work named.txt)" '<work>'
	same "$(pd-annotate work named.txt | grep -v 'sink\|# ')" "$expected"
}

@test "pd-annotate goes by the samples where a file has no symbols, and --source says what is missing" {
	strip program
	run -0 pd-annotate step named.txt
	contains "$output" 'from its first sample to its last'
	contains "$(squeeze "$output")" "100.00% 100.00% $store: mov "
	run -2 pd-annotate --source step named.txt
	contains "$output" 'has no source lines for it; build with -g'
}

@test "pd-annotate finds moved source with --source-dir, and shows no text that may have moved" {
	touch -d tomorrow annotated.cpp
	run -0 --separate-stderr pd-annotate named.txt
	contains "$stderr" "pd-annotate: $PWD/annotated.cpp is newer than $PWD/program, so its lines may have moved"
	[[ $output != *'inlined line'* ]]
	contains "$(pd-annotate --force named.txt)" 'inlined line'
	mkdir moved
	sed 's/$/\r/' annotated.cpp >moved/annotated.cpp
	rm annotated.cpp
	contains "$(pd-annotate --source named.txt)" 'annotated.cpp (not here; see --source-dir)'
	contains "$(pd-annotate --source-dir moved named.txt)" $'// inlined line\n'
}

@test "pd-annotate does not hang on a FIFO that stands for a binary, a debug file or a source" {
	objcopy --only-keep-debug program program.debug
	objcopy --add-gnu-debuglink=program.debug program
	rm annotated.cpp program.debug
	mkfifo annotated.cpp program.debug
	run -0 timeout 30 pd-annotate named.txt
	rm program
	mkfifo program
	run -2 timeout 30 pd-annotate work named.txt
	contains "$output" 'program is not an ELF file'
}

@test "pd-annotate keeps paths and names off objdump's command line" {
	name='-x $(touch pwned); @y'
	cp program "./$name"
	hit cycles 1 "$store" "$name" | sed 's/;/\\x3b/' | pd-symbolize >odd.txt
	printf '#!/bin/sh\necho "$@" >arguments\nexec objdump "$@"\n' >wrapper
	chmod +x wrapper
	run -0 pd-annotate --objdump ./wrapper -M intel odd.txt
	contains "$output" "work in $PWD/$name"
	contains "$output" 'QWORD PTR'
	[[ $(<arguments) != *pwned* && $(<arguments) != *work* && ! -e pwned ]]
}

@test "pd-annotate says so when objdump is missing or fails" {
	run -2 pd-annotate --objdump absent-objdump named.txt
	contains "$output" 'cannot run absent-objdump: No such file or directory; install binutils'
	run -2 pd-annotate --objdump false named.txt
	contains "$output" "false found no instructions in $PWD/program"
}

@test "pd-annotate passes over a hottest function that has no code, and says why" {
	sample 1.0 cycles 999 program 1 1 0 '[jit]`hot_[j]' 'ip=[jit]+7f00' >>named.txt
	run -0 --separate-stderr pd-annotate named.txt
	contains "$stderr" 'passing over the hottest function, hot: code in [jit] is in no program or library'
	same "${lines[0]}" "work in $PWD/program"
}

@test "pd-annotate reads kernel code from --vmlinux, counting from _text" {
	printf '%s\n' '.globl _text; _text: .skip 32' '.type idle, @function' \
		'idle: pause; jmp idle' '.size idle, . - idle' >kernel.s
	cc -nostdlib -static -no-pie -Wl,--build-id,-e,_text,-Ttext=0xffffffff81000000 kernel.s -o vmlinux
	sample 1.0 cycles 1 swapper 0 0 0 '[kernel]`idle_[k]' "ip=[kernel]@$(build_id vmlinux)+22" >kernel.txt
	run -2 pd-annotate idle kernel.txt
	same "$output" "pd-annotate: idle: the kernel's code is not here; give its image with --vmlinux"
	run -0 pd-annotate --vmlinux vmlinux idle kernel.txt
	contains "$(squeeze "$output")" '100.00% ffffffff81000022: ↑ jmp ffffffff81000020'
	run -2 pd-annotate --vmlinux program idle kernel.txt
	contains "$output" 'not the recorded'
}

# bats test_tags=full
@test "pd-annotate reads another architecture with its objdump" {
	need_program aarch64-linux-gnu-gcc aarch64-linux-gnu-objdump
	[ "$(uname -m)" != aarch64 ] || skip "that is this machine's architecture"
	aarch64-linux-gnu-gcc -O2 -g "$WORKLOADS/shares.c" -o arm
	branch=$(OBJDUMP=aarch64-linux-gnu-objdump find_instruction burn '^b.(gt|lt|ne)' arm)
	hit cycles 1 "$branch" arm | pd-symbolize >arm.txt
	run -0 pd-annotate --objdump aarch64-linux-gnu-objdump arm.txt
	contains "$(squeeze "$output")" "100.00% $branch: ↑ b."
	same "$(pd-annotate arm.txt)" "$output"
	# With no objdump at all, the instructions are spelled a little differently.
	rows=${#lines[@]}
	run -0 env PATH="$PD_BIN" pd-annotate arm.txt
	contains "$(squeeze "$output")" "100.00% $branch: ↑ b."
	same "${#lines[@]}" "$rows"
}

@test "pd-annotate says what folded stacks and perf script text lack" {
	write_profiles
	run -2 pd-annotate malloc profile.folded
	same "$output" 'pd-annotate: profile.folded: folded stacks do not say where in which file the code is; give pd-annotate the recording'
	run -2 pd-annotate malloc profile.script
	contains "$output" 'perf script text does not say where'
}

@test "--source needs no binary if the stream has lines" {
	hit cycles 30 "$store" | pd-symbolize --lines >lines.txt
	hit cycles 10 "$jump" | pd-symbolize --lines >>lines.txt
	pd-annotate --source --tsv lines.txt | awk -F '\t' '$1 + 0' | cut -f 1-5,7,8 >expected
	rm -rf program "$XDG_CACHE_HOME"
	run -0 --separate-stderr pd-annotate --source --tsv lines.txt
	same "$(tail -n +2 <<<"$output" | cut -f 1-5,7,8)" "$(<expected)"
	contains "$(pd-annotate --source work lines.txt)" '75.00%      6      sink += value;'
	run -2 pd-annotate lines.txt
}

@test "at a terminal a long listing shows its hot regions, and --all the rest" {
	printf '%s\n' 'int main(void) { __asm__(".rept 100\nnop\n.endr\npause\n.rept 100\nnop\n.endr"); }' >long.c
	cc -O1 -fPIE -pie -Wl,--build-id long.c -o long
	hit cycles 1 "$(find_instruction main pause ./long)" long | pd-symbolize >long.txt
	start 'pd-annotate long.txt' 100 40
	see 'status 0'
	screen_has '... 96 instructions with 0.00%; --all shows them'
	same "$(screen | grep -c nop)" 8
	same "$(pd-annotate long.txt | grep -c nop)" 200
	terminal new-window 'pd-annotate --all long.txt; echo over; sleep 60'
	see over
	[ "$(screen | grep -c nop)" -gt 30 ]
}
