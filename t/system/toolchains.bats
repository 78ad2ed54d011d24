#!/usr/bin/env bats
# pd builds without a warning, and works, with the oldest compiler, C library and kernel headers that
# it supports, and with musl. The other libraries are this system's.
# bats file_tags=full

load ../lib/helpers

LIBRARIES=(dw elf traceevent iberty zstd deflate lzma ncursesw tinfo xxhash capstone archive z bz2)

setup() {
	[ -z "${PD_SANITIZED:-}" ] || skip "builds its own commands"
	[ "$(uname -m)" = x86_64 ] || skip "the toolchains are for x86-64"
	enter_scratch
	need_sampling
	# The libraries' headers, without those of this system's C library.
	mkdir include lib
	ln -s /usr/include/{dwarf,gelf,libelf,libdeflate,lzma,unctrl,term}.h \
		/usr/include/{xxh,zstd,archive,ncurses,curses}*.h \
		/usr/include/{elfutils,lzma,traceevent,capstone} include
}

# link_libraries SUFFIX
link_libraries() {
	local library
	for library in "${LIBRARIES[@]}"; do
		ln -s "$(cc -print-file-name="lib$library.$1")" lib
	done
}

build() {
	make -s -C "$ROOT" -j"$(nproc)" BUILD="$PWD/build" CFLAGS='-O0 -Werror' "$@"
}

gives_whole_named_stacks() {
	c++ -O2 -g -pthread "$WORKLOADS/stl.cpp" -o stl
	PATH=$PWD/build/bin:$PATH
	pd-record ./stl 60 | pd-symbolize | pd-fold >stl.folded
	between "$(share '^[^;]*;(_start;.*main|_*clone3?);.*std::.*_\[i\]' stl.folded)" 70 100
	contains "$(pd-flame stl.folded)" 'std::'
}

@test "gcc 8 with glibc 2.28, the headers of Linux 4.18, and demangle.h where Fedora has it" {
	local gcc=$TOOLS/gcc8/bin/x86_64-conda-linux-gnu-gcc
	[ -x "$gcc" ] || lacking "gcc 8 is not at $gcc; run t/tools/gcc8"
	ln -s /usr/include/libiberty/*.h include
	link_libraries so
	ln -s "$(cc -print-file-name=libiberty.a)" lib
	rm lib/libncursesw.so lib/libtinfo.so
	ln -s "$(cc -print-file-name=libncursesw.so.6)" lib/libncursesw.so
	ln -s "$(cc -print-file-name=libtinfo.so.6)" lib/libtinfo.so
	build CC="$gcc" AR=ar CPPFLAGS="-isystem $PWD/include" \
		LDFLAGS="-L$PWD/lib -Wl,--allow-shlib-undefined" 2>&1 | sed '/needed by .* not found/d'
	gives_whole_named_stacks
}

@test "musl" {
	need_program musl-gcc
	ln -s /usr/include/{libiberty,linux,asm-generic,x86_64-linux-gnu/asm} include
	link_libraries a
	musl-gcc -c "$WORKLOADS/shims/glibc-calls.c"
	build CC=musl-gcc CPPFLAGS="-isystem $PWD/include -DPD_STATIC" LDFLAGS="-static -L$PWD/lib" \
		LDLIBS="-lzstd -llzma -lz -lbz2 $PWD/glibc-calls.o"
	gives_whole_named_stacks
}
