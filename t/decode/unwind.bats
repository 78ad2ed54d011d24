#!/usr/bin/env bats
# Whole stacks of native code, however it was built.

load ../lib/helpers
load ../lib/stacks

setup() {
	enter_scratch
	need_sampling
}

# Stripped C libraries leave their own frames unnamed.
MAIN='^app;_start;[^;]*;([^;]*;)?main;outer;middle;'
LEAF=';(inner|in_[a-z]+)[; ]'

both_ways() {
	local pattern=$1
	shift
	live ./app "$@"
	whenever "$LEAF" "$pattern"
	from_perf ./app "$@"
	whenever "$LEAF" "$pattern"
}

every_kind_of_program() {
	need_program "ld.$1"
	cc -O2 -shared -fPIC -fuse-ld="$1" -o plugin.so "$WORKLOADS/plugin.c"
	nested -fuse-ld="$1" -fPIE -pie
	both_ways "${MAIN}through_dlopen;plugin_call;inner" dlopen 100
	nested -fuse-ld="$1" -fno-PIE -no-pie
	both_ways "${MAIN}in_plt" plt
	at_least 30 ';in_plt;[^;]* [0-9]+$'
	nested -fuse-ld="$1" -static -DSTATIC
	both_ways "${MAIN}through_signal;.*;on_signal;inner" signal 100
}

@test "PIE, non-PIE, static and dlopened code linked by bfd has whole stacks" {
	every_kind_of_program bfd
}

# bats test_tags=full
@test "PIE, non-PIE, static and dlopened code linked by gold has whole stacks" {
	every_kind_of_program gold
}

# bats test_tags=full
@test "PIE, non-PIE, static and dlopened code linked by lld has whole stacks" {
	every_kind_of_program lld
}

# bats test_tags=full
@test "PIE, non-PIE, static and dlopened code linked by mold has whole stacks" {
	every_kind_of_program mold
}

@test "with no flags, shares.c at plain -O2 has its true shares under main" {
	cc -O2 -o app "$WORKLOADS/shares.c"
	live ./app
	holds ';alpha' 56 64
	holds ';beta' 26 34
	holds ';gamma_' 6 14
	at_least 97 ';main;'
}

@test "stacks pass through signal handlers, the C library and the vDSO" {
	nested
	both_ways "${MAIN}through_signal;.*;on_signal;inner" signal
	both_ways "${MAIN}through_libc;.*;compare;inner" libc
	both_ways "${MAIN}in_vdso" vdso
}

@test "stacks pass through lazy binding, whose frame is based on rbx" {
	nested -Wl,-z,lazy
	live env LD_BIND_NOT=1 ./app binding 300
	at_least 3 "${MAIN}in_binding;[^;]*;[^;]*;"
	never 'truncated.*;_dl_fixup'
}

@test "a thread's stack is whole" {
	nested
	both_ways '^app;([^;[]*|\[libc[^;]*);[^;]*;outer;middle;inner' thread
}

@test "code without call-frame information is stepped over by its frame pointer" {
	nested -fno-omit-frame-pointer -fno-asynchronous-unwind-tables -fno-unwind-tables
	both_ways "${MAIN}through_libc;.*;compare;inner" libc
}

@test "call-frame information is also found in a separate file's .debug_frame" {
	nested -g -fno-asynchronous-unwind-tables -fno-unwind-tables
	objcopy --only-keep-debug --compress-debug-sections app app.debug
	objcopy --strip-all --add-gnu-debuglink=app.debug app
	both_ways "${MAIN}through_libc;.*;compare;inner" libc
}

@test "code with neither is stepped over by its instructions" {
	nested -fno-asynchronous-unwind-tables -fno-unwind-tables
	both_ways "${MAIN}through_libc;.*;compare;inner" libc
}

@test "call-frame information that names an absurd register is passed over" {
	printf '%s\n' 'volatile int n;' 'int main(void) { __asm__(".cfi_offset 1000000, -8");' \
		'while (n < 100000000) n++; return 0; }' >app.c
	cc -O2 -fomit-frame-pointer -o app app.c
	live ./app
	whenever ';main[; ]' '^app;_start;[^;]*;([^;]*;)?main'
}

@test "where the copy ends, the stack goes on along the kernel's chain" {
	nested -fno-omit-frame-pointer
	live ./app buffer
	whenever "$LEAF" '^app;([^;[]*|\[libc[^;]*);main;outer;middle;through_buffer;inner'
	live ./app thread-buffer
	whenever "$LEAF" '^app;([^;[]*|\[libc[^;]*);outer;middle;through_buffer;inner'
}

@test "recursion deeper than the copy is [truncated], never given a false root" {
	nested
	both_ways '^app;\[truncated\];(recurse;)+(inner|recurse)' recursion
	never '^app;(recurse|inner)'
	contains "$(<app.stream)" $'\tcut=stack'
	contains "$(<app.log)" '--explain'
}

@test "recursion deeper than the kernel's limit is [truncated], never given a false root" {
	nested -fno-omit-frame-pointer
	live ./app recursion
	whenever "$LEAF" '^app;\[truncated\];recurse;'
	never '^app;(recurse|inner)'
	live -g ./app recursion
	whenever "$LEAF" '^app;\[truncated\];recurse;'
	contains "$(<app.stream)" $'\tcut=depth'
	from_perf -g ./app recursion
	whenever "$LEAF" '^app;\[truncated\];recurse;'
}

@test "stacks reach their root at least as often as perf's" {
	nested
	# Now and then perf reaches no root at all, which leaves nothing to compare with.
	for _ in 1 2 3 4; do
		perf_record sh -c './app libc && ./app signal && ./app vdso'
		theirs=$(perf script --no-inline -F ip,sym --max-stack 1000 | grep -c ' _start$') && break
	done
	pd-decode perf.data | pd-symbolize --no-inline 2>/dev/null | pd-fold --samples >app.folded
	ours=$(awk '/^[^;]*;_start;/ { count += $NF } END { print count + 0 }' app.folded)
	between "$theirs" 1 1000000
	between "$ours" "$theirs" 1000000
}

# bats test_tags=full
@test "the guide's recipes for C, for perf's files and for deep stacks work" {
	need_program perf
	cp "$WORKLOADS/shares.c" app.c
	recipe 'C and C++'
	at_least 97 '^app;_start;.*;main;'
	nested
	mv app nested
	printf '#!/bin/sh\nexec ./nested none\n' >app
	chmod +x app
	for heading in "From perf's files" 'Deep stacks'; do
		recipe "$heading"
		whenever "$LEAF" '^nested;_start;.*;main;outer;middle;inner'
	done
}
