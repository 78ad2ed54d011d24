#!/usr/bin/env bats
# pd-symbolize as a filter: what it names, what it passes on, and what it says is missing.

load ../lib/helpers
load ../lib/symbolize

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cc -O2 -g "$WORKLOADS/shares.c" -o app
	strip app -o stripped
}

setup() {
	enter_scratch
	cp "$BATS_FILE_TMPDIR"/{app,stripped} .
	main=$(raw app main)
	alpha=$(raw app alpha)
	gone=/nowhere/gone@$(printf 'ab%.0s' {1..20})
}

@test "frames get names, the leaf is kept as ip=, and all else passes unchanged" {
	{
		printf '#pd 1\n#event cpu-clock nanoseconds\n'
		line "$main;+${alpha##*+}" 'color=dark\tred'
		printf '#lost 3\n#end\n'
	} >input
	run -0 --separate-stderr pd-symbolize input
	same "$stderr" 'pd-symbolize: input: 3 of 4 samples were lost while recording; use a larger buffer (-m) or a lower rate'
	same "$output" "$(
		printf '#pd 1\n#event cpu-clock nanoseconds\n'
		line 'app`main;app`alpha' 'color=dark\tred' "ip=$alpha"
		printf '#lost 3\n#end\n'
	)"
}

@test "a frame that cannot be named stays raw, and says whose it is after a named one" {
	same "$(named "$gone+1;+2;$main;+fffffff;+ffffffe;+${alpha##*+};+ffffffd" 2>/dev/null)" \
		"$gone+1;+2;app\`main;${main%+*}+fffffff;+ffffffe;app\`alpha;${main%+*}+ffffffd"
}

@test "a second run names what the first could not, as if it had been the only one" {
	cc -O2 -g -shared -fPIC -Dmain=entry "$WORKLOADS/shares.c" -o libwork.so
	for _ in 1 2 3 4 5 6 7 8; do
		line "$main;$(raw libwork.so entry);$alpha;$(raw libwork.so beta)"
	done >input
	pd-symbolize input >expected
	mkdir elsewhere
	mv libwork.so elsewhere
	pd-symbolize input >first 2>/dev/null
	run -1 grep 'libwork.so`' first
	pd-symbolize --debug-dir elsewhere first | cmp - expected
	pd-symbolize expected | cmp - expected
}

@test "each line stands alone, in any order, and the weight is conserved" {
	need_sampling
	pd-record ./app 20 >recorded 2>/dev/null
	pd-symbolize recorded >whole
	grep -q 'app`alpha' whole
	same "$(cut -f 1-7 whole)" "$(cut -f 1-7 recorded)"
	same "$(grep -v '^#' recorded | tac | pd-symbolize | tac)" "$(grep -v '^#' whole)"
}

@test "odd bytes in a path or a name are escaped" {
	objcopy --redefine-sym $'alpha=a;b`c\td_[k]' app 'my;app'
	frame=${alpha/\/app@/\/my\\x3bapp@}
	same "$(named "$frame")" 'my\x3bapp`a\x3bb\x60c\td_[k\x5d'
}

@test "a stripped library does not lend an exported name to the private function after it" {
	echo 'static __attribute__((noinline)) int private(int x);
		int exported(int x) { return private(x) + 1; }
		static int private(int x) { return x * x; }' >lib.c
	cc -O0 -shared -fPIC lib.c -o lib.so
	stack="$(raw lib.so exported);$(raw lib.so private)"
	strip lib.so
	same "$(named "$stack" 2>/dev/null)" "lib.so\`exported;${stack#*;}"
}

@test "of several names for one function, the public one is given" {
	echo 'int __impl_work(void) { return 1; }
		int work(void) __attribute__((weak, alias("__impl_work")));
		int main(void) { return work(); }' >alias.c
	cc alias.c -o alias
	same "$(named "$(raw alias __impl_work)")" 'alias`work'
}

@test "assembly with no sizes is named up to the next label" {
	printf '.text\n.globl main\nmain: nop; nop; nop; nop\nsecond: nop; nop; ret\n' >labels.s
	cc labels.s -o labels -Wl,-z,noexecstack
	start=$(address_of labels second)
	same "$(named "$(raw_at labels $((start - 1)));$(raw_at labels $((start + 1)))")" \
		'labels`main;labels`second'
}

# Each call through the PLT in main, as pd-symbolize names its target.
plt_names() {
	local address
	for address in $("${2:-objdump}" --disassemble=main "$1" |
		awk '/\t(call|bl)[ \t]/ { print "0x" $(NF - 1) }'); do
		named "$(raw_at "$1" "$address")"
	done | paste -s -d ' '
}

# bats test_tags=full
@test "PLT entries are named, however the linker lays them out" {
	[ "$(uname -m)" = x86_64 ] || skip 'these layouts are those of x86-64'
	need_program ld.gold ld.lld mold
	echo '#include <stdlib.h>
		#include <unistd.h>
		int main(void) { int a = getpid(); int b = rand(); return a + b; }' >calls.c
	for flags in -fuse-ld={bfd,gold,lld,mold} -no-pie -Wl,-z,now '-fcf-protection -Wl,-z,ibtplt'; do
		# shellcheck disable=SC2086 # some are two words
		cc $flags calls.c -o calls
		same "$flags: $(plt_names calls)" "$flags: calls\`getpid@plt calls\`rand@plt"
	done
}

# bats test_tags=full
@test "so are those of aarch64, and those through which a static program picks its routines" {
	need_program aarch64-linux-gnu-gcc
	echo '#include <string.h>
		int main(int argc, char **argv) { return strlen(argv[0]); }' >calls.c
	aarch64-linux-gnu-gcc calls.c -o calls
	same "$(plt_names calls aarch64-linux-gnu-objdump)" 'calls`strlen@plt'
	cc -static calls.c -o calls
	same "$(plt_names calls)" 'calls`strlen@plt'
}

@test "the vDSO is named on this machine, and another kernel's is not" {
	need_sampling
	echo '#include <time.h>
		int main(void) { for (long i = 0; i < 100000000; i++) time(0); }' >clock.c
	cc -O2 clock.c -o clock
	pd-record ./clock >recorded 2>/dev/null
	grep -qF '[vdso]@' recorded || skip 'time() does not use the vDSO here'
	pd-symbolize recorded | grep -c '\[vdso\]`__vdso_time'
	sed -E 's/(\[vdso\]@)[0-9a-f]{8}/\100000000/g' recorded >foreign
	run -0 pd-symbolize --explain foreign
	[[ $output =~ "another kernel's vDSO"\ +"[vdso]" ]]
}

@test "one line says when more than 1% of the weight is unnamed, and none at 1%" {
	{ WEIGHT=99 line "$main" && line "$gone+1"; } >input
	run -0 --separate-stderr pd-symbolize input
	same "$stderr" ''
	{ WEIGHT=98 line "$main" && WEIGHT=2 line "$gone+1"; } >input
	run -0 --separate-stderr pd-symbolize input
	same "$stderr" 'pd-symbolize: 2.0% of the weight is unnamed, most of all in /nowhere/gone (file missing); pd-symbolize --explain says what to do'
}

@test "so it does for stacks that are cut short, for each event apart" {
	{
		WEIGHT=1000000 line "$main"
		sample 1.0 faults 3 app 1 1 0 "$main"
		sample 1.0 faults 1 app 1 1 0 "[truncated];$alpha" cut=stack
	} >input
	run -0 --separate-stderr pd-symbolize input
	same "$stderr" "pd-symbolize: 25.0% of the weight of faults is cut short, most of all in $PWD/app (stack copy too small); pd-symbolize --explain says what to do"
}

@test "a stripped program's share is that of its leaves, and its callers are told apart" {
	stripped=${alpha/\/app@/\/stripped@}
	{ WEIGHT=14 line "$stripped" && WEIGHT=86 line "$stripped;$main"; } >input
	run -0 --separate-stderr pd-symbolize input
	contains "$stderr" "14.0% of the weight is unnamed and 86.0% has unnamed callers, most of all in $PWD/stripped (stripped)"
}

@test "--by-range tells a stripped program's functions apart, and pd-annotate lists one whole" {
	start=$(printf 'stripped@0x%x' "$(address_of app alpha)")
	{ line "${main/\/app@/\/stripped@};+${alpha##*+}" && line "${main/\/app@/\/stripped@}"; } >input
	pd-symbolize --by-range input >named
	same "$(pd-fold named | cut -d ';' -f 2-)" "$(printf 'stripped@0x%x 1\nstripped@0x%x;%s 1' \
		"$(address_of app main)" "$(address_of app main)" "$start")"
	line "$alpha" | pd-symbolize >original
	same "$(pd-annotate --tsv "$start" named | wc -l)" "$(pd-annotate --tsv alpha original | wc -l)"
}

@test "each kind of cut, and a gap, is given its own cause" {
	while read -r word cause; do
		contains "$(line "[truncated];$alpha" "cut=$word" | pd-symbolize 2>&1)" "is cut short, most of all in $PWD/app ($cause)"
	done <<-'END'
		stack stack copy too small
		page stack copy cut at an untouched page
		switch callers on another stack
		depth stack too deep
		fp no frame pointer
		file file missing for unwinding
		unwind no unwind information
		lbr branch stack too small
		deferred deferred chain never came
		newer stack incomplete
	END
	line "other\`main;[gap];$alpha" >input
	contains "$(pd-symbolize input 2>&1)" "100.0% of the weight has a [gap], most of all in $PWD/app (caller unproven)"
	contains "$(pd-symbolize input 2>/dev/null | pd-symbolize --explain)" '100.00%  caller unproven  app'
}

@test "a chain of frame pointers that strays is noticed, and the fix is to unwind" {
	line "[unknown]+456348;$main" >input
	run -0 --separate-stderr pd-symbolize input
	contains "$stderr" '100.0% of the weight has unnamed callers, most of all in [unknown] (no mapping)'
	contains "$(pd-symbolize --explain input)" '--call-graph dwarf'
}

@test "a stripped library's private frame under main is no cause for a warning" {
	cp stripped libstripped.so
	line "${alpha/\/app@/\/libstripped.so@};$main" >input
	run -0 --separate-stderr pd-symbolize input
	same "$stderr" ''
	run -0 pd-symbolize --explain input
	contains "$output" "  0.00%   100.00%  stripped  $PWD/libstripped.so"
}

@test "--explain ranks objects by weight, each with its cause and the fix" {
	{
		WEIGHT=30 line "${alpha/\/app@/\/stripped@}"
		WEIGHT=20 line "$PWD/app@${gone#*@}+1"
		WEIGHT=15 line "$main;$gone+1;+2"
		WEIGHT=12 line "[kernel]@${gone#*@}+1" kernelbase=none
		WEIGHT=8 PID=4194305 line '[jit]+1000'
		WEIGHT=5 line "[truncated];$main" cut=stack
		WEIGHT=10 line "$main"
	} >input
	run -0 --separate-stderr pd-symbolize --explain input
	same "$stderr" ''
	same "$(head -n 9 <<<"$output")" "85.0% of the weight is unnamed and 5.0% is cut short.

 weight  on stack  cause                    object
 30.00%    30.00%  stripped                 $PWD/stripped
 20.00%    20.00%  build id differs         $PWD/app
 15.00%    15.00%  file missing             /nowhere/gone
 12.00%    12.00%  kernel addresses hidden  [kernel]
  8.00%     8.00%  no JIT map               [jit] of app
  5.00%     5.00%  stack copy too small     $PWD/app"
	for fix in 'stripped: install its debug package' 'build id differs: it has changed' \
		'file missing: give the recorded build with --symfs' 'kernel addresses hidden: the' \
		'no JIT map: have the runtime write' 'stack copy too small: record with --call-graph'; do
		contains "$output" $'\n'"$fix"
	done
}

@test "--explain says when nothing is missing, and keeps escapes from the terminal" {
	same "$(line "$main" | pd-symbolize --explain)" 'Every frame has a name, and no stack is cut short.'
	contains "$(line '/a\x1b[2Jb+1' | pd-symbolize --explain)" 'no build id recorded  /a\x1b[2Jb'
}

@test "a sample comes out while the input is still open" {
	coproc pd-symbolize
	pid=$COPROC_PID
	line "$alpha" >&"${COPROC[1]}"
	read -r -t 60 answer <&"${COPROC[0]}"
	input=${COPROC[1]}
	exec {input}>&-
	wait "$pid"
	contains "$answer" 'app`alpha'
}

@test "a perf.data is decoded first, with the same options for finding files" {
	need_sampling
	mkdir elsewhere
	cc -O2 -o elsewhere/shares "$WORKLOADS/shares.c"
	cp elsewhere/shares .
	pd-record -q --no-cache --call-graph dwarf -o perf.data ./shares 50
	rm shares
	pd-symbolize --debug-dir elsewhere perf.data >named
	same "$(<named)" "$(pd-decode --debug-dir elsewhere perf.data | pd-symbolize --debug-dir elsewhere)"
	contains "$(<named)" 'shares`main;shares`alpha;shares`burn'
}

@test "input from another stage is refused by name, and a damaged line is skipped with its number" {
	run -2 pd-symbolize <<<'main;work 3'
	contains "$output" 'standard input: folded stacks have no addresses left to name'
	{ line "$main" && echo nonsense && line "$alpha"; } >input
	run -2 --separate-stderr pd-symbolize input
	same "$(cut -f 8 <<<"$output")" $'app`main\napp`alpha'
	contains "$stderr" 'pd-symbolize: input:2: '
}

@test "a stack of a million frames is named" {
	awk -v first="$main" -v rest="+${alpha##*+}" 'BEGIN {
		printf "-\tcpu-clock\t1\tapp\t1\t1\t0\t%s", first
		for (i = 1; i < 1000000; i++) printf ";%s", rest
		print ""
	}' | timeout 120 pd-symbolize | cut -f 8 | tr ';' '\n' | uniq -c >counts
	same "$(awk '{ print $1, $2 }' counts)" $'1 app`main\n999999 app`alpha'
}

# bats test_tags=full
@test "endless distinct addresses, and more files than it keeps open, take bounded memory" {
	[ -z "${PD_SANITIZED:-}" ] || skip 'the sanitizer needs more address space'
	for copy in {1..600}; do
		ln app "app$copy"
	done
	awk -v frame="$alpha" -v gone="$gone" 'BEGIN {
		for (i = 0; i < 1200000; i++) {
			own = frame; if (i % 1000 == 0) sub("/app@", "/app" i / 1000 % 600 + 1 "@", own)
			printf "-\tc\t1\tapp\t1\t1\t0\t%s+%x;%s\n", gone, i, own
		}
	}' | (ulimit -v 120000 -n 32 && pd-symbolize 2>/dev/null) | grep -c '`alpha	' >count
	same "$(<count)" 1200000
}
