#!/usr/bin/env bats
# Every caller shown is a true one, and missing ones are marked.

load ../lib/helpers
load ../lib/stacks
load ../lib/decode

setup() {
	enter_scratch
	need_sampling
}

WHOLE='^app;_start;[^;]*;([^;]*;)?main;'

# program [COMPILER_OPTION]... <SOURCE: build ./app, in which every call keeps its frame.
program() {
	{
		echo '#define SPIN for (volatile long i = 0; i < 60000000; i++)'
		cat
	} | "${CC:-cc}" -O2 -g -fno-inline -fno-optimize-sibling-calls -fno-ipa-icf -o app -xc - -xnone "$@"
}

# generated SAMPLES: check at least so many, half of them from chains alone.
generated() {
	local seed=0 all=0 whole=0 copied=0 graph counts
	need_program python3 gcc clang
	while [ "$all" -lt "$1" ]; do
		python3 "$ROOT/t/lib/call_trees.py" build $((++seed))
		for graph in fp auto; do
			live -e cpu-clock:u -F 10000 --call-graph "$graph" ./app
			pd-symbolize app.stream 2>/dev/null | pd-fold --samples >app.folded 2>/dev/null
			python3 "$ROOT/t/lib/call_trees.py" check <app.folded >counts.txt
			read -ra counts <counts.txt
			[ "${counts[0]}" -gt 0 ]
			all=$((all + counts[0]))
		done
		copied=$((copied + counts[0])) whole=$((whole + counts[1]))
	done
	# The rest lie under untouched buffers, or deeper than the copy.
	between $((100 * whole / copied)) 50 100
}

# bats test_tags=full
@test "generated programs have no false caller and no unmarked hole in 200,000 samples" {
	generated 200000
}

@test "the check of generated programs refuses a false caller, a hole and a lost root" {
	need_program python3
	python3 - <<-'EOF' >tree.json
		import json
		chain = zip(["main", "f0", "f1", "f2"], [None, "main", "f0", "f1"])
		print(json.dumps({n: dict(parent=p, edge="call" if p else "root", repeats=1) for n, p in chain}))
	EOF
	for stack in '_start;main;f0;f1;f2' '_start;main;[gap];f2' '[truncated];f1;f2'; do
		python3 "$ROOT/t/lib/call_trees.py" check <<<"app;$stack 1"
	done
	for stack in '_start;main;f1;f2' 'f1;f2' '[truncated];f2;f1' '_start;main;f0;getpid;f1'; do
		run -1 python3 "$ROOT/t/lib/call_trees.py" check <<<"app;$stack 1"
	done
}

@test "assembly without tables gets its caller, never a return address left in its frame" {
	for room in 8 24 40; do
		for pointers in omit no-omit; do
			program "-f$pointers-frame-pointer" <<-EOF
				#include <unistd.h>
				__asm__(".text; .globl hot; .type hot,@function; hot: push %rbx; push %r12; sub \$$room,%rsp;"
				"1: dec %edi; jnz 1b; add \$$room,%rsp; pop %r12; pop %rbx; ret; .size hot,.-hot");
				void hot(int);
				void third(void) { getpid(); }
				void second(void) { third(); }
				void first(void) { second(); }
				void encode(void) { first(); hot(150000000); }
				int main(void) { encode(); }
			EOF
			live ./app
			whenever ';hot[; ]' "${WHOLE}encode;hot[; ]"
		done
	done
}

@test "callers that a chain passes over are marked [gap]" {
	program -c -fomit-frame-pointer <<-'EOF'
		void leaf(void) { SPIN; }
		void recurse(int n) { volatile char room[100] = { 0 }; if (n) recurse(n - 1); else leaf(); }
		void parse(void) { recurse(600); }
	EOF
	mv app library.o
	program -fno-omit-frame-pointer library.o <<-'EOF'
		void parse(void);
		void load(void) { parse(); }
		int main(void) { load(); }
	EOF
	live ./app
	whenever ';leaf[; ]' ';main;\[gap\];(recurse;)+leaf[; ]'
	live -g ./app
	whenever ';leaf[; ]' ';main;\[gap\];leaf[; ]'
	pd-record -q -g -o perf.data ./app
	decoded
	whenever ';leaf[; ]' ';main;\[gap\];leaf[; ]'
	need_program perf
	contains "$(perf script -F ip,sym)" ' main'
}

@test "a dead frame is no caller where the chain happens to end at it" {
	program -fno-omit-frame-pointer <<-'EOF'
		__asm__(".text; .type dead,@function; dead: push %rbp; mov %rsp,%rbp; call bare; left_over: pop %rbp; ret;"
		".size dead,.-dead; .type bare,@function; bare: push %rax; call descend; pop %rax; ret; .size bare,.-bare;"
		".globl misuse; .type misuse,@function; misuse: push %rbp; lea left_over(%rip),%rax; push %rax; push $0;"
		"mov %rsp,%rbp; xor $0,%rbp; call bare; add $16,%rsp; pop %rbp; ret; .size misuse,.-misuse");
		void misuse(int);
		void descend(int n) { if (n) descend(n - 1); else for (volatile int i = 0; i < 10000000; i++); }
		int main(void) { for (int depth = 115; depth < 130; depth++) misuse(depth); }
	EOF
	live -e cpu-clock:u -g ./app
	at_least 50 ';descend '
	never ';dead;'
}

@test "a leaf that points its frame pointer at a dead frame gets no caller from it" {
	program -fno-omit-frame-pointer <<-'EOF'
		__asm__(".text; .type dead,@function; dead: push %rbp; mov %rsp,%rbp; call hot; left_over: pop %rbp; ret;"
		".size dead,.-dead; .globl hot; .type hot,@function; hot: push %rbp; lea left_over(%rip),%rax;"
		"push %rax; push %rbp; mov %rsp,%rbp; 1: dec %edi; jnz 1b; add $16,%rsp; pop %rbp; ret; .size hot,.-hot");
		void hot(int);
		int main(void) { hot(300000000); }
	EOF
	live -e cpu-clock:u -g ./app
	at_least 50 ';hot '
	never ';dead;'
}

# bats test_tags=full
@test "the chain of a C++ thread is whole, though its library keeps no frame pointers" {
	c++ -O1 -pthread -fno-omit-frame-pointer -o app "$WORKLOADS/stl.cpp"
	live -e cpu-clock:u -g ./app 40
	at_least 20 '^log_worker_[12];(\[libstdc[^;]*|execute_native_thread_routine);'
	never 'truncated.*;logs::work'
}

@test "a fiber's stack ends at its start, not in the function that made it" {
	program -fno-omit-frame-pointer <<-'EOF'
		#include <ucontext.h>
		__attribute__((optimize("omit-frame-pointer"))) void fiber(void) { SPIN; }
		void maker(void) {
			static ucontext_t back, there;
			static char room[65536];
			getcontext(&there);
			there.uc_link = &back;
			there.uc_stack = (stack_t){ room, 0, sizeof(room) };
			makecontext(&there, fiber, 0);
			swapcontext(&back, &there);
		}
		int main(void) { maker(); }
	EOF
	for graph in auto fp; do
		live --call-graph $graph ./app
		whenever ';fiber[; ]' '^app;(\[truncated\];)?fiber[; ]'
	done
}

@test "a word in the chain that looks like a context marker does not displace the leaf" {
	program <<-'EOF'
		struct node { struct node *next; long value; } last = { 0, 12345 }, first = { &last, -1 };
		void hot(struct node *n) {
			__asm__ volatile("mov %0,%%rbp; mov $200000000,%%ecx; 1: dec %%ecx; jnz 1b" :: "r"(n) : "rbp", "rcx");
		}
		int main(void) { hot(&first); }
	EOF
	live -e cpu-clock:u ./app
	whenever ';hot ' "${WHOLE}hot "
	live -e cpu-clock:u -g ./app
	whenever ';hot ' '^app;\[truncated\];hot '
	contains "$(<app.stream)" $'\tcut=fp'
}

@test "a copy that stops at an untouched page says so" {
	program <<-'EOF'
		void leaf(void) { SPIN; }
		void buffered(void) { volatile char room[28000]; room[0] = 1; leaf(); }
		int main(void) { buffered(); }
	EOF
	live -e cpu-clock:u ./app
	whenever ';leaf ' '^app;\[truncated\];buffered;leaf '
	same "$(grep -o 'cut=.*' app.stream | sort | uniq -c | sort -rn | awk 'NR == 1 { print $2 }')" cut=page
}

# bats test_tags=full
@test "musl, which has no unwind tables, has whole stacks" {
	need_program musl-gcc
	for link in -pie -static; do
		CC=musl-gcc nested $link -DSTATIC
		for obstacle in libc signal; do
			live ./app $obstacle
			whenever ';inner[; ]' "^app;[^[].*main;outer;middle;through_$obstacle;.*;inner"
			never 'gap\].*;inner|truncated\].*;inner'
		done
	done
}

# bats test_tags=full
@test "32-bit x86 programs have whole stacks" {
	nested -m32 2>/dev/null || lacking "cc cannot build 32-bit programs"
	live ./app libc
	whenever ';inner[; ]' "${WHOLE}outer;middle;through_libc;.*;inner"
	# The way out of a handler is through the 32-bit vDSO, which pd does not have.
	live ./app signal
	whenever ';inner[; ]' '^app;\[truncated\];.*on_signal;inner'
}

# bats test_tags=full
@test "Go called back from C has its C callers, or a gap where they are not read" {
	need_program go
	printf 'module app\ngo 1.19\n' >go.mod
	cat >c.c <<-'EOF'
		void back(int);
		#define CALLS(name, call) \
			__attribute__((noinline)) void name(int n) { volatile char pad[300]; call; pad[0] = 0; }
		CALLS(left, back(n)) CALLS(right, back(n + 1)) CALLS(from_c, (left(n), right(n)))
	EOF
	cat >main.go <<-'EOF'
		package main
		// void from_c(int);
		import "C"
		var sink int
		//go:noinline
		func first() { for i := 0; i < 20000; i++ { sink += i } }
		//go:noinline
		func second() { for i := 0; i < 20000; i++ { sink -= i } }
		//export back
		func back(n C.int) { if n == 0 { first() } else if n == 1 { second() } else { C.from_c(0) } }
		func main() { for i := 0; i < 2000; i++ { C.from_c(2) } }
	EOF
	[ -x "$TOOLS/go/bin/go" ] || lacking "t/tools/go has not fetched Go"
	in_c=';from_c;(left|right);back;crosscall2;'
	for go in go "$TOOLS/go/bin/go"; do
		for flags in '-O2 -fno-omit-frame-pointer' -O2; do
			GOCACHE=$PWD/go-cache GOFLAGS=-buildvcs=false CGO_ENABLED=1 CGO_CFLAGS=$flags CC=gcc \
				"$go" build -o app .
			pd-record -q -o app.data ./app
			pd-fold --samples app.data | grep -E ';main\.(first|second) ' >folded
			run -1 grep -E ';(right;back;.*first|left;back;.*second) ' <(sed 's/.*;from_c;/;/' folded)
			between "$(share "^app;runtime.goexit.*;main.main;.*$in_c.*$in_c" folded)" 50 100
		done
		live --no-runtimes ./app
		whenever ';main\.first[; ]' '\[(gap|truncated)\];(back;)?crosscall2;[^[]*(\[i\])?;main\.first'
	done
}

@test "a precise sample ends at its own address, not at the interrupt's" {
	write <<-'EOF'
		r = Recording(Event(flags="precise"))
		r.mmap(1, 7, 0x1000, 0x9000, "/app")
		r.sample(2, 7, 0x1010, [USER, 0x1018, 0x3001, 0x5001])
		r.sample(3, 7, 0x2ffb, [USER, 0x1018, 0x3001, 0x5001])
		r.sample(4, 7, 0x8000, [USER, 0x1018, 0x3001, 0x5001])
	EOF
	same "$(columns 8)" "/app+4000;+2000;+10
/app+4000;+1ffb
/app+4000;+2000;[gap];/app+7000"
}
