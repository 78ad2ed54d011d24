#!/usr/bin/env bats
# Names stay right after what linkers and strip do to a program.

load ../lib/helpers
load ../lib/symbolize

# bats test_tags=full
@test "code that the linker folded has the function, inlined calls and lines of one copy" {
	need_program clang ld.lld ld.gold
	cat >app.c <<-'END'
		#define SPIN for (volatile long i = 0; i < n; i++)
		static inline __attribute__((always_inline)) void in_first_copy(long n) { SPIN; }
		static inline __attribute__((always_inline)) void in_b(long n) { SPIN; }
		__attribute__((noinline)) void first_copy(long n) { in_first_copy(n); }
		__attribute__((noinline)) void b(long n) { in_b(n); }
		int main(int count, char **words) { first_copy(count); b(count); }
	END
	for linker in lld gold; do
		clang -O2 -g -ffunction-sections -fuse-ld="$linker" -Wl,--icf=all app.c -o app
		same "$(address_of app b)" "$(address_of app first_copy)"
		run -0 named "$(raw app b)" --lines
		[[ $output =~ ^app.first_copy.app.c:4\;app.in_first_copy(.app.c:2)?_\[i\]$ ||
			$output =~ ^app.b.app.c:5\;app.in_b(.app.c:3)?_\[i\]$ ]]
	done
}

@test "after strip -x, assembly with no size lends no name to the static function after it" {
	cat >app.c <<-'END'
		__asm__(".text; .globl tiny; .type tiny, %function; tiny: nop; nop; ret");
		static __attribute__((noinline)) void hidden(void) { for (volatile int i = 0; i < 9; i++); }
		int main(void) { hidden(); }
	END
	for tables in -fasynchronous-unwind-tables '-fno-asynchronous-unwind-tables -fno-unwind-tables'; do
		# shellcheck disable=SC2086 # the options are words
		cc -O2 -fno-toplevel-reorder $tables app.c -o app
		hidden=$(raw app hidden)
		strip -x app
		same "$(named "$hidden" 2>/dev/null)" "$hidden"
		same "$(named "$(raw app tiny)")" 'app`tiny'
	done
}

# bats test_tags=full
@test "a stripped Go 1.26 program has its names when lld leaves its addresses to relocations" {
	need_program ld.lld
	[ -x "$TOOLS/go/bin/go" ] || lacking "Go 1.26 is not in $TOOLS/go; run t/tools/go"
	printf 'package main\nimport "C"\nfunc main() { println() }\n' >main.go
	CC=cc CGO_ENABLED=1 GOCACHE=$PWD/cache GOTOOLCHAIN=local "$TOOLS/go/bin/go" build -buildmode=pie \
		-ldflags='-w -extldflags=-fuse-ld=lld' -o app main.go
	frame=$(raw app main.main)
	strip app
	same "$(named "$frame")" 'app`main.main'
}

# bats test_tags=full
@test "under any limit on memory, pd-symbolize finishes or says that it ran out" {
	[ -z "${PD_SANITIZED:-}" ] || skip "the sanitizer needs all of the address space"
	libc=$(realpath "$(cc -print-file-name=libc.so.6)")
	line "$(raw_at "$libc" "0x$(nm -D "$libc" | awk '$3 ~ /^malloc@/ { print $1 }')")" >input
	for ((limit = 8000; limit < 200000; limit += 500)); do
		status=0
		output=$(ulimit -c 0 -v "$limit" && pd-symbolize input 2>&1) || status=$?
		case $status in
		0) [[ $output == *pd-symbolize:* ]] || ((++clean < 3)) || return 0 ;;
		2) contains "$output" 'pd-symbolize: out of memory' ;;
		*) contains "$output" 'error while loading shared libraries' ;;
		esac
	done
	return 1
}
