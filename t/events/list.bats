#!/usr/bin/env bats

load ../lib/helpers
load ../lib/tracing

@test "pd-list gives one event a line, with its kind" {
	SYSFS_PATH=$FIXTURES/sysfs pd-list >list
	run -1 grep -vE '^[^ ]+ +(hardware|software|cache|PMU|tracepoint)$' list
	grep -qE '^page-faults +software$' list
	grep -qE '^uncore_imc_0/reads/ +PMU$' list
	grep -qE '^sched:sched_switch +tracepoint$' list
	run -1 grep -F .scale list
}

@test "a word selects by kind, by part of a name or by pattern" {
	export SYSFS_PATH=$FIXTURES/sysfs
	same "$(pd-list --tsv tracepoint)" $'event\tkind\tfields
sched:sched_switch\ttracepoint\t\nsched:sched_wakeup\ttracepoint\t'
	same "$(pd-list CLOCK | cut -d ' ' -f 1)" $'cpu-clock\ntask-clock'
	same "$(pd-list 'm??or-*' | cut -d ' ' -f 1)" $'minor-faults\nmajor-faults'
	same "$(pd-list imc_1/reads/ | cut -d ' ' -f 1)" uncore_imc_1/reads/
}

@test "a word that matches nothing gets the nearest names, and status 1" {
	SYSFS_PATH=$FIXTURES/sysfs run -1 --separate-stderr pd-list sched_swich
	same "$output" ""
	same "$stderr" "pd-list: no event matches 'sched_swich'; did you mean sched:sched_switch?"
}

@test "a hardware event is listed only if it can be counted" {
	need_sampling
	if pd-stat -e branch-misses true >/dev/null 2>&1; then
		pd-list branch-misses | grep -E '^branch-misses +hardware$'
	else
		run -1 --separate-stderr pd-list branch-misses
		same "$stderr" "pd-list: this machine has no hardware counter for 'branch-misses'"
	fi
}

@test "every tracepoint that the kernel offers is listed, with all of its fields" {
	need_tracefs
	with_tracefs pd-list --tsv --fields tracepoint >list
	same "$(comm -13 <(cut -f 1 list | sort) \
		<(with_tracefs sort -u /sys/kernel/tracing/available_events | grep -v ^pd_probes_))" ""
	with_tracefs awk -F '\t' 'NR > 1 && $1 !~ /probe/ {
		file = $1; sub(/:/, "/", file); file = "/sys/kernel/tracing/events/" file "/format"
		for (count = 0; (getline line <file) > 0;)
			count += line ~ /^\tfield:/ && line !~ / common_/
		close(file)
		if (count != split($3, fields, ",")) { print; failed = 1 } }
		END { exit failed }' list
}

@test "a tracepoint's whole name shows its fields" {
	need_tracefs
	same "$(with_tracefs pd-list syscalls:sys_enter_lseek | tr -s ' ')" \
		"syscalls:sys_enter_lseek tracepoint
 __syscall_nr int
 fd unsigned int
 offset off_t
 whence unsigned int"
}

@test "without tracefs, pd-list says how to mount it" {
	need_tracefs
	advice="pd-list: tracepoints need tracefs, which is not mounted; as root: mount -t tracefs nodev /sys/kernel/tracing"
	run -0 --separate-stderr without_tracefs pd-list
	contains "$output" page-faults
	same "$stderr" "$advice"
	run -2 --separate-stderr without_tracefs pd-list 'sched:*'
	same "$stderr" "$advice"
}

# bats test_tags=full
@test "a binary's functions and USDT probes are listed as events" {
	build_probed probed -O2 -g
	pd-list ./probed | tr -s ' ' >list
	grep -x 'uprobe:./probed:mixed uprobe' list
	same "$(grep usdt list)" "usdt:./probed:shop:audit usdt
usdt:./probed:shop:sale usdt
usdt:./probed:shop:twice usdt"
	run -1 grep -E 'plt|strlen' list
	same "$(pd-list --tsv --fields probed sale | tail -n +2)" \
		$'usdt:probed:shop:sale\tusdt\targ1:s32,arg2:s64,arg3:s32,arg4:s32'
	same "$(pd-list --tsv uprobe:probed:mixed | tail -n +2)" \
		$'uprobe:probed:mixed\tuprobe\targ1:s8,arg3:u64,arg4:x64'
}

@test "a binary that is missing, not ELF or without a match is reported" {
	run -2 --separate-stderr pd-list ./absent
	same "$stderr" "pd-list: cannot find ./absent: No such file or directory"
	mkfifo fifo
	run -2 --separate-stderr timeout 10 pd-list ./fifo
	same "$stderr" "pd-list: $(pwd -P)/fifo is not an ELF program or library"
	run -1 --separate-stderr pd-list pd-list zebra
	same "$stderr" "pd-list: no function or USDT probe of pd-list matches 'zebra'"
}
