#!/usr/bin/env bats
# Tracepoints through pd-record and pd-decode.

load ../lib/helpers
load ../lib/tracing

teardown() {
	[ -z "${background:-}" ] || kill "$background" 2>/dev/null || true
}

WRITE=syscalls:sys_enter_write
COPY=(dd if=/dev/zero of=/dev/null bs=512 count=1000 status=none)

# edit FILE FROM TO: change bytes in place, by a sed pattern and a text of the same length.
edit() {
	LC_ALL=C sed -i "s/$2/$3/" "$1"
}

@test "every hit is a sample, with its arguments and with no stack unless asked" {
	need_tracefs
	with_tracefs pd-record -e $WRITE "${COPY[@]}" >stream
	same "$(grep -v '^#' stream | cut -f 2,3 | uniq -c | tr -s ' \t' ' ')" " 1000 $WRITE 1"
	[[ $(fields_of $WRITE stream | tail -n 1) =~ \ fd=1\ buf=0x[0-9a-f]+\ count=512( |$) ]]
	run -1 grep ';' stream
	with_tracefs pd-record -e $WRITE --call-graph dwarf "${COPY[@]}" | pd-symbolize | pd-fold >folded
	[[ $(<folded) == *";__libc_start"*write*" 1000" ]]
}

@test "numbers keep their declared sign" {
	need_tracefs
	run -1 --separate-stderr with_tracefs pd-record -e 'syscalls:sys_*_openat' cat absent
	same "$(values_of dfd <<<"$output" | sort -u)" -100
	values_of ret <<<"$output" | grep -x -e -2
}

@test "a string comes whole, whatever bytes it holds" {
	need_tracefs
	long=$(printf 'long%.0s' {1..60})
	mkdir -p "$long/$long"
	cp /bin/true "$long/$long/"$'a b=c\t\n\\;\xff'
	with_tracefs pd-record -e sched:sched_process_exec "./$long/$long/"a* >stream
	same "$(LC_ALL=C values_of filename stream)" "./$long/$long/"'a b=c\t\n\\;'$'\xff'
}

@test "an argument cannot pass for a field that pd-symbolize trusts" {
	need_tracefs
	with_tracefs pd-record -e syscalls:sys_enter_setuid chroot --userspec 1234:1234 / true >stream
	same "$(values_of uid_ stream)" 1234
	same "$(values_of uid stream)" ""
}

@test "--filter applies to the -e before it" {
	need_tracefs
	with_tracefs pd-record -e $WRITE --filter 'count > 512' -e syscalls:sys_exit_write \
		sh -c "${COPY[*]}; dd if=/dev/zero of=/dev/null bs=513 count=3 status=none" >stream
	same "$(values_of count stream)" $'513\n513\n513'
	[ "$(values_of ret stream | wc -l)" -eq 1003 ]
}

@test "events show while the recording runs" {
	need_tracefs
	own=$BASHPID
	exec {stream}< <(with_tracefs timeout 60 pd-record -a -e syscalls:sys_enter_chdir \
		--filter "common_pid == $own" sh -c 'until [ -e stop ]; do sleep 0.05; done' 3>&-)
	seen=
	for _ in {1..200}; do
		cd .
		while read -r -t 0.1 line <&"$stream"; do
			[[ $line != *$'\tsyscalls:'* ]] || seen=$line
		done
		[ -z "$seen" ] || break
	done
	touch stop
	cat <&"$stream" >/dev/null
	contains "$seen" syscalls:sys_enter_chdir
}

@test "perf opens a file of pd-record's, and shows the arguments that pd-decode does" {
	need_tracefs
	need_program perf
	with_tracefs pd-record -o perf.data -e sched:sched_process_exec,sched:sched_process_fork \
		sh -c '/bin/true; /bin/sleep 0; :'
	same "$(without_tracefs pd-decode perf.data | grep -v '^#' | cut -f 9- | tr '\t' ' ' | sed 's/parent_//g')" \
		"$(without_tracefs perf script -i perf.data -F trace | sed 's/^ *//; s/ *$//')"
}

@test "pd-decode reads the arguments in perf's files and pipes, with no tracefs" {
	need_tracefs
	need_program perf
	with_tracefs perf record -q -o file.data -e $WRITE "${COPY[@]}"
	with_tracefs perf record -q -o - -e $WRITE "${COPY[@]}" >pipe.data
	for data in file.data pipe.data; do
		without_tracefs pd-decode $data >stream
		same "$(values_of count stream | uniq -c | tr -s ' ')" " 1000 512"
	done
}

@test "without tracefs, pd-record and pd-stat say how to mount it" {
	need_tracefs
	for command in pd-record pd-stat; do
		run -2 --separate-stderr without_tracefs $command -e $WRITE true
		contains "$stderr" "$command: $WRITE: tracepoints need tracefs, which is not mounted; as root: mount -t tracefs nodev /sys/kernel/tracing"
	done
}

@test "a hostile print format is never run" {
	need_tracefs
	with_tracefs pd-record -o perf.data -e syscalls:sys_exit_write "${COPY[@]}"
	edit perf.data '"0x%lx", REC->ret' '"0x%lx", (1 % 0) '
	grep -qF '(1 % 0)' perf.data
	same "$(pd-decode perf.data | values_of ret | uniq)" 512
}

@test "a damaged format costs the fields, not the samples" {
	need_tracefs
	with_tracefs pd-record -o perf.data -e syscalls:sys_exit_write "${COPY[@]}"
	cp perf.data outside.data
	edit outside.data 'ret;\toffset:16' 'ret;\toffset:99'
	pd-decode outside.data >stream
	same "$(values_of ret stream)" ""
	[ "$(values_of __syscall_nr stream | wc -l)" -eq 1000 ]
	edit perf.data 'ret;\toffset:16' 'ret;\toffset:-1'
	run --separate-stderr pd-decode perf.data
	[ "$status" -le 2 ]
	contains "$stderr" "1 of the tracepoint formats cannot be read"
	[ "$(grep -cv '^#' <<<"$output")" -eq 1000 ]
}

@test "the tracepoints of other machines' files have the arguments that perf shows" {
	need_corpus
	need_program perf
	data=$CORPUS/perfdata/zstd-threads-switch-5.18.data
	pd-decode "$data" >stream 2>/dev/null
	[ "$(values_of next_pid stream | wc -l)" -eq 9 ]
	same "$(paste -d : <(values_of next_comm stream) <(values_of next_pid stream) | sort)" \
		"$(perf script -f -i "$data" -G 2>/dev/null |
			sed -nE 's/.*==> next_comm=(.*) next_pid=([0-9]+).*/\1:\2/p; s/.*==> (.*) \[.*/\1/p' | sort)"
}

@test "a number's meaning stands beside it, and is the one that perf prints" {
	need_tracefs
	need_program perf
	with_tracefs pd-record -o perf.data -e kmem:kmalloc,sched:sched_switch,raw_syscalls:sys_enter \
		sh -c "sleep 0.01; ${COPY[*]}"
	pd-decode perf.data | pd-symbolize >stream
	HOME=$PWD perf script -F trace >theirs
	same "$(values_of call_site_name stream)" "$(sed -nE 's/.*call_site=([^ ]*).*/\1/p' theirs)"
	same "$(values_of gfp_flags_name stream)" "$(sed -nE 's/.*gfp_flags=([^ ]*).*/\1/p' theirs)"
	contains "$(values_of gfp_flags_name stream)" GFP_KERNEL
	contains "$(fields_of sched:sched_switch stream)" 'prev_state=1 prev_state_name=S '
	between "$(values_of id_name stream | grep -cx write)" 1000 1010
}

# bats test_tags=full
@test "a 32-bit process's system calls do not get the names of other numbers" {
	need_tracefs
	echo 'int main(void) { return 0; }' | cc -m32 -x c - -o small || lacking 'cc cannot build 32-bit programs'
	./small || skip 'the kernel runs no 32-bit programs'
	with_tracefs pd-record -e raw_syscalls:sys_enter ./small >stream
	contains "$(values_of id stream)" 252
	same "$(values_of id_name stream | grep -vx execve)" ''
}
