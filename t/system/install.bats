#!/usr/bin/env bats
# make install, uninstall, dist and deb.
# bats file_tags=full

load ../lib/helpers

# One build from the tarball serves the whole file.
setup_file() {
	[ -z "${PD_SANITIZED:-}" ] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	make -s -C "$ROOT" dist BUILD="$PWD/dist"
	mkdir source
	tar -xzf dist/pd-*.tar.gz -C source --strip-components=1
	make -C source -j"$(nproc)" CC='cc -DFROM_CC' CFLAGS='-O0 -DFROM_CFLAGS' LDFLAGS=-Wl,-z,now >make.log
}

setup() {
	[ -z "${PD_SANITIZED:-}" ] || skip "builds its own commands"
	enter_scratch
	SOURCE=$BATS_FILE_TMPDIR/source
}

# draws_a_graph BINDIR
draws_a_graph() {
	cc -O2 "$WORKLOADS/shares.c" -o shares
	PATH=$1:/usr/bin:/bin bash -o pipefail -c \
		'pd-record ./shares 30 | pd-symbolize | pd-fold | pd-flame' >out.svg
	contains "$(<out.svg)" alpha
}

@test "the tarball builds without git, and the build honours CC, CFLAGS and LDFLAGS" {
	[ ! -e "$SOURCE/.git" ]
	run -1 grep node_modules < <(tar -tzf "$BATS_FILE_TMPDIR"/dist/*.tar.gz)
	run -1 grep -v -e '^cc -DFROM_CC .*-DFROM_CFLAGS' -e '^ar ' -e '^rm ' -e '^make' "$BATS_FILE_TMPDIR/make.log"
	contains "$(readelf -d "$SOURCE/build/bin/pd-fold")" NOW
}

@test "make install places commands, manuals, completions and recipes; uninstall removes them all" {
	local staged="$PWD/staged root" command
	make -s -C "$SOURCE" install DESTDIR="$staged" PREFIX=/opt/pd
	for command in $(commands); do
		[ -x "$staged/opt/pd/bin/$command" ]
		[ -s "$staged/opt/pd/share/man/man1/$command.1" ]
		[ -s "$staged/opt/pd/share/bash-completion/completions/$command" ]
		[ -s "$staged/opt/pd/share/fish/vendor_completions.d/$command.fish" ]
	done
	ls "$staged"/opt/pd/share/{man/man5/pd-stream.5,man/man7/pd.7,zsh/site-functions/_pd,doc/pd/README.md}
	same "$(ls "$staged/opt/pd/share/pd/recipes")" "$(ls "$ROOT/share/recipes")"
	make -s -C "$SOURCE" uninstall DESTDIR="$staged" PREFIX=/opt/pd
	same "$(find "$staged" ! -type d)" ""
}

@test "installed commands work with the checkout gone" {
	need_sampling
	cp -a "$SOURCE" checkout
	make -s -C checkout install PREFIX="$PWD/prefix"
	rm -r checkout
	draws_a_graph "$PWD/prefix/bin"
}

@test "make deb gives a package that depends on the libraries it links, and works" {
	need_program dpkg-shlibdeps
	need_sampling
	make -s -C "$SOURCE" deb
	run -0 dpkg-deb --field "$SOURCE"/build/pd_*.deb Depends
	for library in libdw libelf libzstd libtraceevent libncursesw binutils; do
		contains "$output" "$library"
	done
	dpkg-deb --extract "$SOURCE"/build/pd_*.deb unpacked
	draws_a_graph "$PWD/unpacked/usr/bin"
}

@test "make deps gives dnf the names of Fedora's packages" {
	mkdir bin
	printf '#!/bin/sh\necho "dnf $*"\n' >bin/dnf
	printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
	chmod +x bin/*
	PATH=$PWD/bin:$PATH run -0 make -s -C "$SOURCE" deps
	contains "$output" "dnf install -y gcc"
	contains "$output" elfutils-devel
}
