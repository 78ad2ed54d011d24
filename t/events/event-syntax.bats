#!/usr/bin/env bats
# What each way of naming an event asks of the kernel.

load ../lib/helpers
load ../lib/tracing

HYBRID=$FIXTURES/sysfs

# pmu NAME TYPE [FILE=TEXT]...: add a PMU to the sysfs tree in ./sys.
pmu() {
	local folder=sys/bus/event_source/devices/$1 file
	mkdir -p "$folder"/{format,events}
	echo "$2" >"$folder/type"
	for file in "${@:3}"; do
		echo "${file#*=}" >"$folder/${file%%=*}"
	done
	export SYSFS_PATH=$PWD/sys
}

intel() {
	pmu cpu 4 format/event=config:0-7 format/umask=config:8-15 format/edge=config:18 \
		format/cmask=config:24-31 format/ldlat=config1:0-15 format/offcore=config2:0-63 \
		events/mem-loads=event=0xcd,umask=0x1,ldlat=3 events/mem-stores=event=0xd0,umask=0x82 \
		events/slots=event=0xa4,umask=0x1 'events/needy=event=0x1,cmask=?'
}

attributes() {
	pd-list "$@" | tr '\t' ' '
}

# The members that an event's name decides, a line for each attr that perf tries. perf 6.1 sets
# exclude_guest unasked, so that is compared only where G or H is given.
KEYS='type config config1 config2 bp_type pinned exclusive exclude_user exclude_kernel exclude_hv
	exclude_idle exclude_host precise_ip'

perf_attributes() {
	{ ${traced:-} perf stat -vv -e "$1" true 2>&1 || true; } | KEYS="$KEYS ${2:-}" awk '
		/^perf_event_attr:/ { split("", value); value["type"] = 0; inside = 1; next }
		inside && /^---/ {
			count = split(ENVIRON["KEYS"], keys); line = ""
			for (i = 1; i <= count; i++)
				if (keys[i] in value && (i == 1 || value[keys[i]] != "0"))
					line = line " " keys[i] "=" value[keys[i]]
			print substr(line, 2); inside = 0
		}
		inside { sub(/^ *\{ [a-z_]*, /, ""); sub(/ \}/, ""); value[$1] = $2 }' | sort -u
}

pd_attributes() {
	${traced:-} pd-list --attr "$1" | KEYS="$KEYS ${2:-}" awk -F '\t' '{
		count = split(ENVIRON["KEYS"], keys, " "); line = ""
		for (i = 1; i <= count; i++)
			for (j = 2; j <= NF; j++)
				if (index($j, keys[i] "=") == 1)
					line = line " " $j
		print substr(line, 2) }' | sort -u
}

# agrees_with_perf EVENTS [KEY]: perf may go on to try weaker attrs, so it must have at least pd's.
agrees_with_perf() {
	local own theirs
	own=$(pd_attributes "$@")
	theirs=$(perf_attributes "$@")
	[ -n "$own" ]
	same "$(comm -12 <(echo "$theirs") <(echo "$own"))" "$own"
}

need_perf() {
	need_program perf
	need_root
}

refuses() {
	run -2 --separate-stderr pd-list --attr "$1"
	same "$stderr" "pd-list: $2"
}

@test "hardware, software and raw events have perf's attributes" {
	need_perf
	intel
	agrees_with_perf cycles,instructions,cache-references,cache-misses,branches,branch-misses
	agrees_with_perf bus-cycles,stalled-cycles-frontend,idle-cycles-backend,ref-cycles,r1a8,rFF00ff
	agrees_with_perf cpu-clock,task-clock,faults,cs,migrations,minor-faults,major-faults
	agrees_with_perf alignment-faults,emulation-faults,dummy,cgroup-switches
}

@test "every cache event has perf's attributes, under each spelling" {
	need_perf
	intel
	agrees_with_perf "$(pd-list --attr '*-load*,*-store*,*-prefetch*' | cut -f 1 | paste -sd ,)"
	agrees_with_perf l1d-miss,LLC,Data-TLB-write-refs,bpu-read-miss,l1i-speculative-read
	[ "$(pd-list --attr '*-load*,*-store*,*-prefetch*' | wc -l)" -eq 32 ]
	refuses iTLB-stores "iTLB-stores: this machine has no such event; did you mean dTLB-stores?"
}

@test "modifiers mean what they do in perf" {
	need_perf
	intel
	for events in cycles:u cycles:k cycles:h cycles:uk cycles:p cycles:kpp r1a8:uppp cs:I cs:D cs:e \
		'{cs,faults}:u' '{cs:k,faults}:u' '{cs,faults}:D' cpu/event=1/k; do
		agrees_with_perf "$events"
	done
	agrees_with_perf cs:G,faults:H exclude_guest
}

@test "PMU terms and named events from sysfs have perf's attributes" {
	need_perf
	intel
	pmu wide 11 format/event=config:0-7,32-35
	agrees_with_perf cpu/event=0xa8,umask=1,edge,cmask=0xff/,cpu/offcore=0xffffffffffffffff/
	# perf ORs a term into that of the named event, where pd replaces it; 67 has both bits of 3.
	agrees_with_perf cpu/mem-loads/,cpu/mem-loads,ldlat=67/,cpu/config=0x1234,config1=5/,cpu/r1a8/
	agrees_with_perf wide/event=0xabc/,slots
}

@test "breakpoints have perf's attributes" {
	need_perf
	for event in mem:0x1000 mem:0x1000:w mem:0x1000/8:rw:u mem:4096:x; do
		agrees_with_perf "$event"
	done
}

@test "tracepoints and their globs have perf's attributes" {
	need_perf
	need_tracefs
	traced=with_tracefs
	agrees_with_perf 'sched:sched_wak*,kmem:kmalloc'
	agrees_with_perf 'sys*:sys_enter_clon?'
}

@test "a hybrid CPU's twins have perf's attributes" {
	need_perf
	[ "$(uname -m)" = x86_64 ] || skip "perf knows hybrid CPUs only on x86"
	export SYSFS_PATH=$HYBRID
	agrees_with_perf cycles:u,LLC-load-misses,r3c,cpu_atom/instructions/,imc/reads/
}

@test "a hybrid CPU gets an event and a group for each kind of core, on its own CPUs" {
	export SYSFS_PATH=$HYBRID
	same "$(attributes --attr 'cycles:p,{r3c,cs}')" \
		"cpu_core/cycles/p type=0 config=0x400000000 precise_ip=1 cpus=0
cpu_atom/cycles/p type=0 config=0xa00000000 precise_ip=1 cpus=1
cpu_core/r3c/ type=4 config=0x3c cpus=0
cs type=1 config=0x3 leader=cpu_core/r3c/ cpus=0
cpu_atom/r3c/ type=10 config=0x3c cpus=1
cs type=1 config=0x3 leader=cpu_atom/r3c/ cpus=1"
}

@test "a kind of core whose CPUs are all offline gets no event" {
	pmu cpu_core 4 cpus=0-1
	pmu cpu_atom 10 cpus=
	same "$(attributes --attr cycles)" "cycles type=0"
}

@test "a device's event covers each of its PMUs, with the scale and unit from sysfs" {
	export SYSFS_PATH=$HYBRID
	same "$(attributes --attr imc/reads/)" \
		"uncore_imc_0/reads/ type=20 config=0x100000004 cpus=0 scale=6.10352e-05 unit=MiB
uncore_imc_1/reads/ type=21 config=0x100000004 cpus=0 scale=6.10352e-05 unit=MiB"
}

@test "terms set a period, a frequency or a name, and blanks between events do not matter" {
	same "$(attributes --attr ' faults/period=10/ , { cpu-clock/freq=99,name=tick/ , cs } ')" \
		"faults/period=10/ type=1 config=0x2 period=10
tick type=1 freq=99
cs type=1 config=0x3 leader=tick"
}

@test "--mem chooses Intel's loads and stores" {
	intel
	same "$(attributes --mem)" "cpu/mem-loads,ldlat=30/P type=4 config=0x1cd config1=0x1e precise_ip=3
cpu/mem-stores/P type=4 config=0x82d0 precise_ip=3"
}

@test "--mem leads the loads with the auxiliary event where the CPU needs it" {
	same "$(SYSFS_PATH=$HYBRID pd-list --mem | sed 's/\tconfig.*\t\(leader\)/ \1/; s/\t.*//')" \
		"cpu_core/mem-loads-aux/P
cpu_core/mem-loads,ldlat=30/P
cpu_core/mem-stores/P
cpu_atom/mem-loads,ldlat=30/P
cpu_atom/mem-stores/P"
	contains "$(SYSFS_PATH=$HYBRID attributes --mem)" "0x1e precise_ip=3 leader=cpu_core/mem-loads-aux/P"
}

@test "--mem chooses AMD's instruction sampling, and says when there is nothing to choose" {
	pmu cpu 4
	run -2 --separate-stderr pd-list --mem
	contains "$stderr" "this machine has no events that sample loads and stores"
	pmu ibs_op 11
	same "$(attributes --mem)" "ibs_op// type=11"
}

@test "a mistyped event gets the nearest names" {
	export SYSFS_PATH=$HYBRID
	none="this machine has no such event; did you mean"
	refuses cyclse "cyclse: $none cycles?"
	refuses cs,pagefaults:u "pagefaults:u: $none page-faults?"
	refuses sched_switch "sched_switch: $none sched:sched_switch?"
	refuses shed:sched_wakeup "shed:sched_wakeup: $none sched:sched_wakeup?"
	refuses clock "clock: $none cpu-clock?"
	refuses cpu_cor/event=1/ "cpu_cor/event=1/: this machine has no such PMU or event; did you mean cpu_core?"
	refuses cpu_core/umaks=1/ "cpu_core/umaks=1/: no term or event called 'umaks'; did you mean umask?"
	refuses 'zzz:*' "zzz:*: this machine has no such event; see pd-list"
}

@test "a malformed list is refused with its cause" {
	intel
	refuses '' "an event's name is missing; see pd-list"
	refuses cs,,faults "an event's name is missing; see pd-list"
	refuses '{cs,faults' "a group lacks its closing brace"
	refuses '{cs,{faults}}' "a group cannot hold a group"
	refuses 'cs}' "expected a comma before '}'"
	refuses cpu/event=1 "cpu/event=1: the terms lack their closing slash"
	refuses cpu/event=256/ "cpu/event=256/: event is at most 0xff"
	refuses cpu/event=x/ "cpu/event=x/: event takes a number, not 'x'"
	refuses cpu/needy/ "cpu/needy/: needy needs a value for the term cmask"
	refuses cpu/slots,mem-loads/ "cpu/slots,mem-loads/: one pair of slashes takes one event"
	refuses cs/period=0/ "cs/period=0/: period takes a number from 1 to 2^63 - 1"
	refuses cycles:z "cycles:z: 'z' is not made of the modifiers ukhIGHpPSDWe"
	refuses cycles:pppp "cycles:pppp: the most precise that an event can be is ppp"
	refuses mem:here "mem:here: expected mem:ADDRESS[/LENGTH][:r|w|rw|x]"
}

@test "more events than the limit are refused quickly" {
	[ -n "${PD_SANITIZED:-}" ] || ulimit -v 200000
	run -2 --separate-stderr timeout 20 pd-list --attr "$(printf '*,%.0s' {1..50000})cs"
	same "$stderr" "pd-list: more than 16384 events, which is the limit"
}
