#!/usr/bin/env bats
# Names for the kernel, its modules and BPF programs.

load ../lib/helpers
load ../lib/symbolize
load ../lib/guest

setup() {
	enter_scratch
	export HOME=$PWD
	foreign='[kernel]@0123456789abcdef0123456789abcdef01234567'
	cp "$FIXTURES/kallsyms/small.txt" kallsyms
}

need_kernel_names() {
	need_root
	grep -qv '^0* ' /proc/kallsyms || lacking 'the kernel hides its addresses even from root'
}

record_kernel_work() {
	"$@" dd if=/dev/zero of=/dev/null bs=64k count=100000 status=none
}

# A stand-in for a kernel image: _text, then a function with another inlined into it.
build_vmlinux() {
	echo 'volatile int sink;
		static inline __attribute__((always_inline)) void lock(void) { sink = 1; }
		void schedule(void) { lock(); }' >kernel.c
	cc -O2 -g -fno-pic -fcf-protection=none -nostdlib -static kernel.c -o vmlinux \
		-Wl,--build-id,-e,schedule,--defsym,_text=schedule-0x40
}

@test "the running kernel's functions are those that perf names" {
	need_kernel_names
	need_program perf
	record_kernel_work perf record -q -N -e cpu-clock -F 5000 -o perf.data
	perf script -i perf.data -F ip,sym,dso | awk '/kernel.kallsyms/ { print $2 }' >theirs
	pd-decode perf.data | pd-symbolize --no-inline | cut -s -f 8 |
		sed -n 's/^\[kernel\]`\(.*\)_\[k\]$/\1/p' >ours
	between "$(wc -l <ours)" 50 1000000
	# They may choose differently among the names for one address.
	for list in ours theirs; do
		awk 'FNR == NR { at[$3] = $1; next } { print at[$1] }' /proc/kallsyms "$list" >"$list.at"
	done
	cmp ours.at theirs.at
}

@test "another machine's kernel is never named from this one's" {
	for kernel in "$foreign" '[kernel]'; do
		line "$kernel+1400;[module:ram_disk]+100" >input
		run -0 --separate-stderr pd-symbolize input
		same "$(cut -f 8 <<<"$output")" "$kernel+1400;[module:ram_disk]+100"
		contains "$stderr" '100.0% of the weight is unnamed, most of all in [kernel] (another kernel)'
	done
	need_kernel_names
	same "$(named "$foreign+1400" --kallsyms /proc/kallsyms 2>/dev/null)" "$foreign+1400"
}

@test "a user from whom the kernel hides its addresses is told so, and can use root's copy" {
	need_kernel_names
	need_program setpriv
	as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	"${as_nobody[@]}" grep -qv '^0* ' /proc/kallsyms && skip 'this kernel shows its addresses to all'
	record_kernel_work pd-record >recorded
	cat /proc/kallsyms >copy
	# By descriptors, since that user can reach none of the test's folders.
	run -0 "${as_nobody[@]}" /proc/self/fd/8 --explain <recorded 8<"$PD_BIN/pd-symbolize"
	[[ $output =~ 'kernel addresses hidden'\ +'[kernel]' ]]
	"${as_nobody[@]}" /proc/self/fd/8 --kallsyms /proc/self/fd/9 <recorded >output \
		8<"$PD_BIN/pd-symbolize" 9<copy
	grep -q '\[kernel\]`vfs_read_\[k\]' output
}

@test "--kallsyms names a kernel and its modules wherever they were loaded" {
	same "$(named "$foreign+0;+13ff;+1400;[module:ram_disk]+10;+180" --kallsyms kallsyms)" \
		'[kernel]`startup_64_[k];[kernel]`__schedule_[k];[kernel]`schedule_[k];[module:ram_disk]`ram_open_[k];[module:ram_disk]`ram_write_[k]'
	same "$(named "$foreign+3000;[module:other]+10" --kallsyms kallsyms 2>/dev/null)" \
		"$foreign+3000;[module:other]+10"
}

@test "offsets count from the symbol that kernelbase= names" {
	{
		line "$foreign+400"
		line "$foreign+400" kernelbase=_stext
		line "$foreign+ffffffff9a001010" kernelbase=none
	} >input
	same "$(pd-symbolize --kallsyms kallsyms input | cut -f 8)" \
		$'[kernel]`startup_64_[k]\n[kernel]`schedule_[k]\n[kernel]`__schedule_[k]'
}

@test "one list does not name two different kernels" {
	{ line "$foreign+1400" && line "${foreign/0123/ffff}+1400"; } >input
	same "$(pd-symbolize --kallsyms kallsyms input 2>/dev/null | cut -f 8)" \
		$'[kernel]`schedule_[k]\n'"${foreign/0123/ffff}+1400"
}

@test "a list as an editor saves it reads as a clean one" {
	stack="$foreign+1400;[module:ram_disk]+180"
	{ printf '\xef\xbb\xbf# saved\r\n\r\n' && sort -k 3 kallsyms | sed 's/ /\t /; s/$/ \r/'; } |
		head -c -1 >edited
	same "$(named "$stack" --kallsyms edited)" "$(named "$stack" --kallsyms kallsyms)"
}

@test "a list that is hidden, partial or not a list is refused with the reason" {
	sed 's/^[0-9a-f]*/0000000000000000/' kallsyms >hidden
	run -2 pd-symbolize --kallsyms hidden /dev/null
	same "$output" 'pd-symbolize: hidden: its addresses are all zero; copy /proc/kallsyms as root'
	grep -v text kallsyms >partial
	run -2 pd-symbolize --kallsyms partial /dev/null
	contains "$output" 'partial: it lists neither _text nor _stext'
	sed '3s/ T / /' kallsyms >damaged
	run -2 pd-symbolize --kallsyms damaged /dev/null
	contains "$output" 'damaged:3: this is not "ADDRESS TYPE NAME"'
	run -2 pd-symbolize --kallsyms missing /dev/null
	same "$output" 'pd-symbolize: missing: No such file or directory'
}

@test "the list that perf saved in ~/.debug names the kernel that it belongs to" {
	id=${foreign#*@}
	mkdir -p ".debug/.build-id/${id:0:2}/${id:2}"
	cp kallsyms ".debug/.build-id/${id:0:2}/${id:2}"
	same "$(named "$foreign+1400")" '[kernel]`schedule_[k]'
}

@test "--vmlinux adds inlined frames and lines, as does an image in a build-id tree" {
	build_vmlinux
	id=$(build_id vmlinux)
	expected='[kernel]`schedule`kernel.c:3_[k];[kernel]`lock`kernel.c:2_[i]'
	same "$(named "[kernel]@$id+40" --vmlinux vmlinux --lines)" "$expected"
	mkdir -p "tree/.build-id/${id:0:2}"
	cp vmlinux "tree/.build-id/${id:0:2}/${id:2}.debug"
	same "$(named "[kernel]@$id+40" --debug-dir tree --lines)" "$expected"
}

@test "the image of another kernel is not used" {
	build_vmlinux
	line "$foreign+40" >input
	run -0 --separate-stderr pd-symbolize --vmlinux vmlinux input
	same "$(cut -f 8 <<<"$output")" "$foreign+40"
	contains "$stderr" "vmlinux: its build id is $(build_id vmlinux), but the recorded kernel's is ${foreign#*@}"
	run -2 pd-symbolize --vmlinux kallsyms input
	contains "$output" 'kallsyms: this is not a kernel with its symbols'
}

@test "a BPF program is named by the recording itself" {
	same "$(named '[bpf:bpf_prog_6deef7357e7b4530_filter]+1c')" \
		'[bpf:bpf_prog_6deef7357e7b4530_filter]`bpf_prog_6deef7357e7b4530_filter_[k]'
}

# bats test_tags=full
@test "a real module has the same names where it runs, from a copy of kallsyms and from its file" {
	[ "$(uname -m)" = x86_64 ] || skip "the guest runs this machine's programs"
	need_guest x86_64
	guest_install root "$PD_BIN"/pd-{record,symbolize}
	cp "$TOOLS/guest-x86_64/module.ko" root
	guest_run x86_64 root <<-'SCRIPT'
		insmod /module.ko
		pd-record -e cpu-clock -g sh -c 'for i in $(seq 6); do
			dd if=/dev/zero of=/dev/ram0 bs=64k count=200 conv=fsync; done' >recorded
		pd-symbolize recorded >named
		grep -e '_text$' -e '\[brd\]' /proc/kallsyms >kallsyms
	SCRIPT
	in_module() { cut -s -f 8 | grep -o '\[module:brd\][^;]*' | sort | uniq -c; }
	in_module <root/out/named >expected
	grep -F '[module:brd]`brd_submit_bio_[k]' expected
	run -1 grep -F + expected
	same "$(pd-symbolize --kallsyms root/out/kallsyms root/out/recorded 2>/dev/null | in_module)" "$(<expected)"

	id=$(build_id root/module.ko)
	mkdir -p "tree/.build-id/${id:0:2}"
	cp root/module.ko "tree/.build-id/${id:0:2}/${id:2}"
	same "$(pd-symbolize --debug-dir tree root/out/recorded 2>/dev/null | in_module)" "$(<expected)"
}
