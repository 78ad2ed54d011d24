# Runs a script in an emulated machine, for what the host's kernel or CPU lacks. Load it after
# helpers. ARCH is x86_64 or aarch64, and a guest's files are gathered in a folder, its ROOT.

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

# guest_run ARCH ROOT [QEMU_OPTION]... <SCRIPT: run the script with busybox's sh -e, as root, in an
# empty /out. What it leaves there comes back in ROOT/out, with its messages in ROOT/out/log.
guest_run() {
	local arch=$1 root=$2 console=ttyS0 machine=(-cpu max)
	shift 2
	if [ "$arch" = aarch64 ]; then
		console=ttyAMA0 machine=(-machine virt -cpu cortex-a57)
	fi
	mkdir -p "$root"/{bin,dev,proc,sys,tmp,out}
	cp "$TOOLS/guest-$arch/busybox" "$root/bin"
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
		-kernel "$TOOLS/guest-$arch/vmlinuz" -initrd "$root.cpio" \
		-append "console=$console quiet panic=-1 cryptomgr.notests" "$@" </dev/null
	if ! sed -n 's/\r$//; s/^out://p' "$root.console" | base64 -d | tar -xzm -C "$root/out"; then
		tail -n 40 "$root.console" >&2
		return 1
	fi
	[ "$(<"$root/out/status")" -eq 0 ] || {
		cat "$root/out/log" >&2
		return 1
	}
}
