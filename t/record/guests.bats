#!/usr/bin/env bats
# The README's pipeline on the kernels of Debian 11 and 13, in emulated machines with eight CPUs.
# bats file_tags=full

load ../lib/helpers
load ../lib/guest

# pipeline_in GUEST: as root, with a CPU going offline, and as a user with the old 64 KB of locked
# memory. The emulator is slow, hence the low rate.
pipeline_in() {
	[ "$(uname -m)" = x86_64 ] || skip "the guest runs this machine's build, which must be for x86-64"
	[ -z "${PD_SANITIZED:-}" ] || skip "the sanitizers are too slow in an emulator"
	need_guest x86_64
	[ -d "$TOOLS/guest-$1" ] || lacking "no $1 kernel; run t/tools/guests"
	"${CC:-cc}" -O2 -o shares "$WORKLOADS/shares.c"
	"${CC:-cc}" -O2 -o bpf-loop "$WORKLOADS/bpf-loop.c"
	guest_install root "$PD_BIN"/pd-{record,symbolize,fold,flame} shares bpf-loop "$(command -v setpriv)"
	need_program /usr/bin/python3
	guest_install root /usr/bin/python3
	encodings=$(/usr/bin/python3 -c 'import encodings; print(encodings.__path__[0])')
	cp -r --parents "$encodings" root
	cp "$WORKLOADS/languages/calls.py" root
	cat >root/crowd.py <<-'EOF'
		import _thread, time
		for _ in range(140): _thread.start_new_thread(time.sleep, (600,))
		def nap(): time.sleep(0.2)
		for _ in range(10): nap()
	EOF
	mv root/bin/{setpriv,become} # busybox has a lesser one of that name
	cat >root/bin/profile <<-'EOF'
		#!/bin/sh
		set -eo pipefail
		name=$1 && shift
		pd-record -F 199 "$@" 2>"$name.log" | pd-symbolize | pd-fold --samples | tee "$name" | pd-flame >"$name.svg"
	EOF
	chmod +x root/bin/profile
	GUEST=$1 guest_run x86_64 root -smp 8 <<-'EOF'
		uname -r >release
		chmod 777 /out /tmp
		profile root sh -c 'taskset -c 7 shares 20 & taskset -c 2 shares 20; wait'
		profile offline -a sh -c 'taskset -c 5 shares 20 & sleep 0.3
			echo 0 >/sys/devices/system/cpu/cpu5/online; wait; taskset -c 6 shares 20'
		profile python taskset -c 3 env PYTHONHOME=/usr python3 -S /calls.py 500000
		bpf-loop 600 traced >ready &
		until [ -s ready ]; do sleep 0.1; done
		profile bpf -g -p $! sleep 1
		kill $!
		ulimit -l 64
		stranger="env XDG_CACHE_HOME=/tmp/stranger become --reuid 1000 --regid 1000 --clear-groups"
		$stranger pd-record true >/dev/null 2>refused || true
		echo 2 >/proc/sys/kernel/perf_event_paranoid
		$stranger profile user sh -c 'taskset -c 7 shares 20 & taskset -c 2 shares 20; wait'
		echo 1 >/proc/sys/kernel/perf_event_paranoid
		echo 1 >/proc/sys/kernel/yama/ptrace_scope
		export PYTHONHOME=/usr
		$stranger profile crowd --off-cpu taskset -c 3 python3 -S /crowd.py
		$stranger python3 -S -c 'print(flush=True); exec("while True: pass")' >spinning &
		until [ -s spinning ]; do sleep 0.1; done
		$stranger profile yama -p $! sleep 1
		kill $!
	EOF
	cd root/out || return
	head -n 20 ./*.log
	for name in root offline user; do
		grep ';burn' $name >own # starting a program takes as long, in the emulator
		between "$(share '^shares;_start;.*;main;.*burn' own)" 80 100
		same "$(tail -n 1 $name.svg)" "</svg>"
	done
	grep -q ';py::outer:[^;]*;py::middle:[^;]*;py::inner:' python
	grep -q ';py::nap:' crowd
	contains "$(<yama.log)" 'whose memory may not be read: kernel.yama.ptrace_scope forbids it'
	grep -q '_\[k\] ' offline
	grep -q ';bpf_trampoline_[0-9_]*_\[k\];bpf_prog_' bpf
	contains "$(<refused)" "perf_event_paranoid is 3; run as root or with CAP_SYS_ADMIN"
	same "$(cat root.log offline.log user.log)" \
		"pd-record: kernel time is hidden: kernel.perf_event_paranoid is 2; set it to 1, or run as root"
}

@test "Debian 11's kernel gives whole, named stacks to root and to a user" {
	pipeline_in debian11
	[[ $(<release) == 5.10.* ]]
}

@test "Debian 13's kernel gives whole, named stacks to root and to a user" {
	pipeline_in debian13
	[[ $(<release) == 6.12.* ]]
}
