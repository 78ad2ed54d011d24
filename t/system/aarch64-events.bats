#!/usr/bin/env bats
# Probes on aarch64, and the kernel's counter driver on the emulator's PMU, which counts cycles. One
# guest runs everything, and the tests read what it left.
# bats file_tags=full

load ../lib/helpers
load ../lib/tracing
load ../lib/guest

setup_file() {
	met need_arm64 || return 0
	cd "$BATS_FILE_TMPDIR" || return
	build_arm64 pd-list pd-record pd-stat
	# sys/sdt.h is the same for every machine, but is installed for this one.
	for level in 0 2; do
		CC=aarch64-linux-gnu-gcc build_probed "probed$level" -g "-O$level" \
			-idirafter "/usr/include/$(cc -dumpmachine)"
	done
	guest_install_arm64 root probed0 probed2 "$ARM64_BIN"/pd-{list,record,stat}
	guest_run aarch64 root <<-'EOF'
		busy="timeout 2 sh -c 'while :; do :; done'"
		pd-list hardware >hardware
		pd-record -e uprobe:probed2:mixed,uretprobe:probed2:add probed2 >functions
		pd-record -e usdt:probed0:shop:sale,usdt:probed2:shop:sale sh -c 'probed0; probed2' >usdt
		pd-stat -a --tsv -e cpu-clock,cycles sh -c "$busy || true" >alone
		pd-stat -a --tsv -e cpu-clock$(printf ',cycles%.0s' $(seq 14)) sh -c "$busy || true" >crowded
		pd-record --call-graph none sh -c "$busy || true" >sampled
		pd-stat -e "{cycles$(printf ',cycles%.0s' $(seq 13))}" true 2>too-many || echo $? >>too-many
		pd-stat --tsv -e "{cycles$(printf ',cycles%.0s' $(seq 13))}:W" true >weak
	EOF
}

setup() {
	need_arm64
	enter_scratch
	cd "$BATS_FILE_TMPDIR/root/out" || return
}

@test "a function's arguments and result are read on aarch64" {
	[[ $(fields_of uprobe:probed2:mixed functions) == "arg1=-3 arg3=18446744073709551000 arg4=0x"* ]]
	same "$(values_of retval functions)" "$(printf '%d\n' {-5..4})"
}

@test "USDT arguments are read on aarch64" {
	same "$(fields_of usdt:probed0:shop:sale usdt)" "arg1=7 arg2=-1234567890123 arg3=42 arg4=-77"
	# The variable is then addressed by a label that the linker drops.
	[[ $(fields_of usdt:probed2:shop:sale usdt) == "arg1=7 arg2=-1234567890123 arg3=42"?( arg4=-77) ]]
}

@test "an emulated PMU's cycles are listed, counted and sampled" {
	same "$(cut -d ' ' -f 1 hardware)" $'cycles\ncpu-cycles'
	same "$(tail -n 1 alone | cut -f 1,6,9)" $'cycles\t100.00\tGHz'
	between "$(tail -n 1 alone | cut -f 8)" 0.9 1.1
	grep -x '#event cycles cycles' sampled
	[ "$(grep -c $'\tcycles\t' sampled)" -gt 10 ]
}

@test "counts that the kernel multiplexes are marked, and scaled to the true rate" {
	[ "$(grep -c ^cycles crowded)" -eq 14 ]
	while IFS=$'\t' read -r running gigahertz; do
		between "$running" 10 90
		between "$gigahertz" 0.7 1.3
	done < <(grep ^cycles crowded | cut -f 6,8)
}

@test "a group that does not fit the PMU is refused, unless it is weak" {
	contains "$(<too-many)" "pd-stat: the kernel refused cycles"
	same "$(tail -n 1 too-many)" 2
	[ "$(grep -c ^cycles weak)" -eq 14 ]
}
