#!/usr/bin/env bats
# What needs another kernel: kprobes. One guest runs everything, and the tests read what it left.
# bats file_tags=full

load ../lib/helpers
load ../lib/tracing
load ../lib/guest

need_own_guest() {
	[ "$(uname -m)" = x86_64 ] || skip "the guest runs this machine's build, which must be for x86-64"
	need_guest x86_64
}

setup_file() {
	met need_own_guest || return 0
	cd "$BATS_FILE_TMPDIR" || return
	guest_install root "$PD_BIN"/pd-{record,stat,symbolize}
	guest_run x86_64 root <<-'EOF'
		copy="dd if=/dev/zero of=/dev/null bs=123 count=10"
		pd-record -e kprobe:ksys_write,kretprobe:ksys_write $copy >stream
		pd-stat --tsv -e kprobe:vfs_read sh -c "$copy; $copy; :" >counts
		pd-record -g -e kprobe:vfs_write --filter 'arg3 == 123' $copy | pd-symbolize >named
		pd-record -o perf.data -e 'kprobe:do_sys_openat2(s32,string),kretprobe:do_sys_openat2(s32)' \
			cat /absent || true
		pd-stat -e kprobe:vfs_raed true 2>mistyped || echo $? >>mistyped

		mount -t tracefs nodev /sys/kernel/tracing
		cat /sys/kernel/tracing/kprobe_events >after-exit
		pd-record -e kprobe:vfs_write sh -c 'echo >ready; exec sleep 100' >/dev/null &
		until [ -e ready ]; do sleep 0.1; done
		cat /sys/kernel/tracing/kprobe_events >during
		kill -KILL $!
		for i in $(seq 300); do
			cat /sys/kernel/tracing/kprobe_events >after-kill
			[ -s after-kill ] || break
			sleep 0.1
		done
	EOF
}

setup() {
	need_own_guest
	enter_scratch
	cd "$BATS_FILE_TMPDIR/root/out" || return
}

@test "a kprobe gives each call's arguments, and a kretprobe its result" {
	[ "$(fields_of kprobe:ksys_write stream | grep -cE '^arg1=1 arg2=[0-9]+ arg3=123 ')" -eq 10 ]
	[ "$(fields_of kretprobe:ksys_write stream | grep -cx retval=123)" -eq 10 ]
}

@test "pd-stat counts a kprobe's hits in a command's children" {
	same "$(count_of kprobe:vfs_read counts)" 20
}

@test "a kprobe takes a filter, and has a kernel stack" {
	[[ $(pd-fold named) == "dd;"*";ksys_write_[k];vfs_write_[k] 10" ]]
}

@test "a kprobe's typed fields survive a perf.data, read on another machine" {
	same "$(pd-decode perf.data | grep -A 1 arg2=/absent | cut -f 9-)" \
		$'arg1=-100\targ2=/absent\nretval=-2'
}

@test "a mistyped kernel function gets the nearest name" {
	same "$(<mistyped)" \
		$'pd-stat: kprobe:vfs_raed: the kernel has no such function; did you mean vfs_read?\n2'
}

@test "no kprobe is left after an exit, nor after SIGKILL" {
	contains "$(<during)" vfs_write
	same "$(cat after-exit after-kill)" ""
}
