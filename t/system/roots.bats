#!/usr/bin/env bats
# In bare roots, where no package is there by luck: the README's first command from the tarball, the
# Debian package, and the static commands.
# bats file_tags=full

load ../lib/helpers

# bootstrap SUITE FOLDER: it reaches the archive as this system does.
bootstrap() {
	local mirror
	# shellcheck disable=SC2016 # apt expands this
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	debootstrap --variant=minbase "$1" "$2" "${mirror:-http://deb.debian.org/debian}" >bootstrap.log ||
		debootstrap --variant=minbase "$1" "$2" http://archive.debian.org/debian >bootstrap.log
	apt-config dump | sed -nE '/^Acquire::https?::/p' >"$2/etc/apt/apt.conf.d/network"
	echo force-unsafe-io >"$2/etc/dpkg/dpkg.cfg.d/unsafe-io"
}

# enter ROOT COMMAND...: the mounts vanish with their private namespace.
enter() {
	mkdir -p "$1"/{proc,sys,dev}
	# shellcheck disable=SC2016
	env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root DEBIAN_FRONTEND=noninteractive \
		unshare --mount sh -ec '
		mount --bind "$0" "$0"
		mount -t proc proc "$0/proc"
		mount -t sysfs sysfs "$0/sys"
		mount --rbind /dev "$0/dev"
		exec chroot "$0" "$@"' "$@"
}

# inside ROOT SCRIPT
inside() {
	enter "$1" bash -eo pipefail -c "$2"
}

setup() {
	[ -z "${PD_SANITIZED:-}" ] || skip "builds its own commands"
	enter_scratch
	need_root
}

# first_command ROOT [VARIABLE=VALUE]...
first_command() {
	make -s -C "$ROOT" dist BUILD="$PWD/dist"
	mkdir "$1/src"
	tar -xzf dist/pd-*.tar.gz -C "$1/src" --strip-components=1
	inside "$1" "apt-get install -qy --no-install-recommends make; cd /src; make deps demo ${*:2}" >demo.log 2>&1 || {
		grep -v '^cc ' demo.log | tail -n 30
		return 1
	}
	same "$(grep -E '\.[ch]:[0-9:]+ warning|^pd-[a-z]*: .*damaged' demo.log)" ''
	contains "$(<"$1/src/build/demo.svg")" 'std::'
	pd-fold "$1/src/build/demo.named.txt" >demo.folded
	between "$(share 'std::.*_\[i\]' demo.folded)" 70 100
	between "$(share '\[truncated\]|\[gap\]' demo.folded)" 0 2
}

# shellcheck disable=SC2016
PIPELINE='
	pd-record sh -c "i=0; while [ \$i -lt 200000 ]; do i=\$((i + 1)); done" |
		pd-symbolize | pd-fold | pd-flame >/tmp/out.svg
	grep -q __libc_start_main /tmp/out.svg'

@test "Debian 11: the first command, make install, and the package in a root of its own" {
	need_program debootstrap
	bootstrap bullseye source
	cp -a source package
	first_command source
	inside source "cd /src; make -s install deb; mv build/pd_*.deb /pd.deb; cd /; rm -r /src; $PIPELINE"
	cp source/pd.deb package
	# shellcheck disable=SC2016
	inside package 'apt-get install -qy --no-install-recommends /pd.deb
		for command in /usr/bin/pd-*; do $command --version; done'"$PIPELINE"
}

@test "Debian 13: the first command, and the tests of naming and unwinding" {
	need_program debootstrap
	bootstrap trixie root
	first_command root CFLAGS=-O1
	inside root 'apt-get install -qy --no-install-recommends linux-perf libc6-dbg dwz binutils-gold xz-utils' >/dev/null
	run -0 inside root 'cd /src; t/run t/symbolize/{symbolize,symbolize-dwarf,files,identity,store}.bats t/*/unwind.bats'
	[[ ${lines[-1]} =~ ^([0-9]+)\ passed,\ 0\ failed ]]
	between "${BASH_REMATCH[1]}" 60 1000
}

@test "make static gives commands that work in an empty root, and take a recording to another" {
	local command
	make -s -C "$ROOT" static BUILD="$PWD/build" CFLAGS=-O0 2>make.log
	same "$(<make.log)" ''
	mkdir root
	cp -r build/static/bin root
	c++ -O2 -g -static -pthread "$WORKLOADS/stl.cpp" -o root/stl
	for command in $(commands); do
		contains "$(enter root "/bin/$command" --version)" "$command"
	done
	enter root /bin/pd-record -o /perf.data /stl 60
	enter root /bin/pd-decode /perf.data | enter root /bin/pd-symbolize | enter root /bin/pd-fold >stl.folded
	between "$(share '^[^;]*;(_start;.*main|_*clone3?);.*std::.*_\[i\]' stl.folded)" 70 100
	contains "$(enter root /bin/pd-flame <stl.folded)" 'std::'
	enter root /bin/pd-archive /perf.data >run.tar.zst
	mkdir elsewhere
	cp -r build/static/bin elsewhere
	mkdir elsewhere/{root,tmp}
	enter elsewhere /bin/pd-archive --unpack <run.tar.zst
	same "$(enter elsewhere /bin/pd-fold /perf.data)" "$(<stl.folded)"
	run -2 enter root /bin/pd-symbolize --debuginfod
	contains "$output" 'a static build cannot load'
}
