# Runs a script in an emulated machine, for what the host's kernel or CPU lacks. Load it after
# helpers. ARCH is x86_64 or aarch64, and a guest's files are gathered in a folder, its ROOT.
# shellcheck disable=SC2034,SC2153 # the test files use these variables, and helpers sets ROOT

# need_guest ARCH
need_guest() {
	need_program "qemu-system-$1" cpio
	[ -d "$TOOLS/guest-$1" ] || lacking "no guest kernel; run t/tools/guests"
}

# guest_install ROOT PROGRAM...: put programs of this machine in the guest's PATH, with the
# libraries that they need.
guest_install() {
	local root=$1 program
	shift
	mkdir -p "$root/bin"
	cp "$@" "$root/bin"
	for program; do
		ldd "$program" || true
	done | grep -o '/[^ ]*' | sort -u | xargs -r cp -L --parents -t "$root"
}

ARM64=$TOOLS/arm64-root
ARM64_LIBRARIES=("$ARM64"/{usr/,}lib/aarch64-linux-gnu)
ARM64_BIN=$ROOT/build/arm64/bin

need_arm64() {
	need_guest aarch64
	need_program aarch64-linux-gnu-gcc
	[ -d "$ARM64" ] || lacking "no arm64 libraries; run t/tools/arm64-root"
}

# build_arm64 [TARGET]...: cross-build pd into $ARM64_BIN.
build_arm64() {
	make -s -j2 -C "$ROOT" BUILD=build/arm64 CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar \
		CFLAGS='-O2 -Werror' CPPFLAGS="--sysroot=$ARM64" \
		LDFLAGS="--sysroot=$ARM64 ${ARM64_LIBRARIES[*]/#/-L} ${ARM64_LIBRARIES[*]/#/-Wl,-rpath-link,}" "$@"
}

# guest_install_arm64 ROOT PROGRAM...: as guest_install, for cross-built programs.
guest_install_arm64() {
	local root=$1 name queue=("${@:2}")
	mkdir -p "$root"/{bin,lib}
	cp "${queue[@]}" "$root/bin"
	while [ "${#queue[@]}" -gt 0 ]; do
		for name in $(readelf -d "${queue[0]}" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'); do
			[ ! -e "$root/lib/$name" ] || continue
			cp -L "$(find "${ARM64_LIBRARIES[@]}" -name "$name" -print -quit)" "$root/lib"
			queue+=("$root/lib/$name")
		done
		queue=("${queue[@]:1}")
	done
}

# guest_run ARCH ROOT [QEMU_OPTION]... <SCRIPT: run the script with busybox's sh -e, as root, in an
# empty /out. What it leaves there comes back in ROOT/out, with its messages in ROOT/out/log.
# $GUEST chooses another kernel of t/tools/guests.
guest_run() {
	local arch=$1 root=$2 guest=$TOOLS/guest-${GUEST:-$1} console=ttyS0 machine=(-cpu max)
	shift 2
	if [ "$arch" = aarch64 ]; then
		console=ttyAMA0 machine=(-machine virt -cpu cortex-a57)
	fi
	mkdir -p "$root"/{bin,dev,proc,sys,tmp,out}
	cp "$TOOLS/guest-$arch/busybox" "$root/bin" # Debian 11's lacks base64
	cat >"$root/script"
	cat >"$root/init" <<-'INIT'
		#!/bin/busybox sh
		/bin/busybox --install -s /bin
		export PATH=/bin HOME=/tmp ASAN_OPTIONS=detect_leaks=0:exitcode=99
		mount -t proc proc /proc
		mount -t sysfs sysfs /sys
		mount -t devtmpfs dev /dev
		hostname example
		cd /out
		sh -e /script >log 2>&1
		echo $? >status
		dmesg -n 1
		echo && tar -cz . | base64 | sed 's/^/out:/'
		stty sane # waits until the console has sent it all
		poweroff -f
	INIT
	chmod +x "$root/init"
	(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$root.cpio"
	timeout 500 "qemu-system-$arch" "${machine[@]}" -accel tcg -m 1024 -nic none -no-reboot \
		-display none -monitor none -serial "file:$root.console" \
		-kernel "$guest/vmlinuz" -initrd "$root.cpio" \
		-append "console=$console quiet panic=-1 cryptomgr.notests" "$@" </dev/null
	if ! sed -n 's/\r$//; s/^out://p' "$root.console" | base64 -d | tar -xzm -C "$root/out"; then
		tail -n 40 "$root.console" >&2
		return 1
	fi
	[ "$(<"$root/out/status")" -eq 0 ] || {
		tail -n 20 "$root"/out/*log >&2
		return 1
	}
}
