# pd-decode on recordings made by hand, each for one part of the format.

load ../lib/helpers
load ../lib/decode

@test "pd-decode writes the header, a line a sample, and the end mark" {
	write <<-'EOF'
		r.features[OSRELEASE] = r.string("6.1.0")
		r.features[CMDLINE] = r.pack("I", 2) + r.string("perf") + r.string("a\tb")
		r.comm(1, 7, "my\tapp ")
		r.mmap(2, 7, 0x1000, 0x1000, "/a;b", 0x5000, build_id="c0ffee")
		r.sample(3_000_000_004, 7, 0x1010, [USER, 0x1010, 0x1020], period=2**64 - 1)
	EOF
	run -0 --separate-stderr pd-decode made.data
	same "$stderr" ""
	same "$output" "#pd 1
#host example
#arch x86_64
#kernel 6.1.0
#command perf a\\tb
#event cpu-clock nanoseconds
$(sample 3.000000004 cpu-clock 18446744073709551615 'my\tapp\x20' 7 7 - '/a\x3bb@c0ffee+501f;+5010')
#end"
}

@test "numbers of every length are spelled right" {
	write <<-'EOF'
		numbers = [0] + [10**n + d for n in range(1, 20) for d in (-1, 0)] + [16**n + d for n in range(1, 16) for d in (-1, 0)]
		numbers += [0xFEDCBA9876543210 // 7**n for n in range(22)]
		for n in sorted(numbers):
		  r.sample(n, 7, n, period=n)
		save("expected", "".join(f"{n // 10**9}.{n % 10**9:09} {n} [unknown]+{n:x}\n" for n in sorted(numbers)).encode())
	EOF
	same "$(columns 1,3,8)" "$(<expected)"
}

@test "what a recording lacks is a dash, and a fixed period comes from the event" {
	write <<-'EOF'
		r = Recording(Event(fields="ip", period=500))
		r.sample(0, 0, 0x10)
	EOF
	same "$(columns 1-)" "- cpu-clock 500 - - - - [unknown]+10"
}

@test "every sample field is read, in either byte order and either form" {
	local order form
	for order in '<' '>'; do
		for form in file pipe; do
			write "$form" <<-EOF
				fields = " ".join(set(SAMPLE_BITS) - {"weight"})
				event = Event(fields=fields, ids=[5], read_format=1 | 2 | 4 | 16, branch_type=1 << 17 | 1 << 19, regs_user=7, regs_intr=3)
				r = Recording(event, order="$order")
				r.comm(1, 7, "app", tid=8)
				r.mmap(1, 7, 0x1000, 0x1000, "/app")
				r.mmap(1, 7, 0x8000, 0x1000, "[heap]", code=False)
				r.side(19, r.words([77]) + padded("/slice"), 1)
				mispredicted = 1 if r.order == "<" else 1 << 63
				r.sample(2, 7, 0x1010, [USER, 0x1010, 0x1021], tid=8, cpu=3, addr=0x8008,
				  read=r.words([900, 1, 2, 5, 0]), raw=r.pack("I", 4) + b"abcd",
				  branch_stack=r.words([1, 9, 0x1001, 0x1002, mispredicted, 9]),
				  regs_user=r.words([1, 1, 2, 3]), stack_user=r.words([8, 0, 8]),
				  weight_struct=3 << 32 | 40, data_src=0x142, transaction=6, regs_intr=r.words([2, 1, 2]),
				  phys_addr=0xabc, cgroup=77, data_page_size=4096, code_page_size=2097152, aux=r.words([8, 0]))
			EOF
			same "$(columns 1-)" "0.000000002 cpu-clock 900 app 7 8 3 [truncated];/app+10 addr=0x8008 map=[heap] \
phys_addr=0xabc data_page_size=4096 code_page_size=2097152 latency=40 instruction_latency=3 access=load \
level=L1 transaction=0x6 branches=0x1001/0x1002/M/0 cgroup=/slice cut=unwind"
		done
	done
}

@test "attributes of every size are read, and unknown records and features passed over" {
	local size form
	for size in 64 72 136 144 512; do
		for form in file pipe; do
			write "$form" <<-EOF
				r = Recording(attr_size=$size)
				r.features[200] = b"newer"
				r.add(60, b"odd")
				r.add(9999, b"odd size")
				r.add(71, r.words([16, 0, 0, 0, 0]))
				r.records.append(r.record(9) * 2)
				r.sample(1, 7, 0x10)
			EOF
			same "$(columns 8 2>errors)" "[unknown]+10"
			contains "$(<errors)" "made.data: holds a hardware trace, which pd does not decode"
		done
	done
}

@test "each event keeps its own layout and name, and a dummy is not announced" {
	write <<-'EOF'
		r = Recording(Event("dummy:u", "identifier tid time", config=9, ids=[1]),
		  Event("cycles", "identifier ip tid time period", kind=0, ids=[2, 3]),
		  Event("faults", "identifier ip tid time cpu", config=2, ids=[4], period=10))
		r.comm(1, 7, "app")
		r.sample(3, 7, 0x10, event=1, identifier=3, period=5)
		r.sample(2, 7, 0x20, event=2, cpu=1)
	EOF
	same "$(columns 2-4,7)" "faults 10 app 1
cycles 5 app -"
	same "$(grep '^#event' stream.txt)" "#event cycles cycles
#event faults events"
}

@test "a group read gives a sample for each counter that has grown, by thread if inherited" {
	local flags
	for flags in '' inherit; do
		write <<-EOF
			r = Recording(*(Event(name, "ip tid time id period read", ids=[n], read_format=4 | 8 | 1, flags="$flags") for n, name in ((1, "a"), (2, "b"))))
			for time, tid, a, b in ((1, 7, 10, 5), (2, 7, 30, 5), (3, 8, 70, 6)):
			  r.sample(time, 7, 0x10, tid=tid, period=999, read=r.words([2, 0, a, 1, b, 2]))
		EOF
		columns 2,3 | paste -sd , >>weights
	done
	same "$(<weights)" "a 10,b 5,a 20,a 40,b 1
a 10,b 5,a 20,a 70,b 6"
}

@test "perf's off-CPU samples are those of the blocked task, in nanoseconds" {
	write <<-'EOF'
		r = Recording(Event("offcpu-time", "ip tid time period raw", config=10))
		r.mmap(1, 7, 0x1000, 0x1000, "/app")
		blocked = r.pack("II", 7, 8) + r.words([5000, 3, USER, 0x1010, 0x1021, 0]) + bytes(4)
		r.sample(2, 0, TEXT, mode=KERNEL_MODE, raw=r.pack("I", len(blocked)) + blocked)
	EOF
	same "$(columns 3,5,6,8-)" "5000 7 8 /app+20;+10"
	contains "$(<stream.txt)" "#event offcpu-time nanoseconds"
}

@test "both compressed records are read, with inner records split between them" {
	local kind
	for kind in 81 83; do
		write <<-EOF
			for time in range(1, 10001):
			  r.sample(time, 7, time, period=time)
			r.compress(1001, $kind)
		EOF
		same "$(columns 3 | cksum)" "$(seq 10000 | cksum)"
	done
}

@test "a round is no barrier: samples come in time order, and ties in file order" {
	write pipe <<-'EOF'
		for times in ((10, 30), (20, 50, 40), (35, 50, 60)):
		  for time in times:
		    r.sample(time, 7, 0x10, period=len(r.records))
		  r.round()
	EOF
	same "$(columns 3 | paste -sd ' ')" "0 3 1 7 5 4 8 9"
}

@test "the files of a directory are merged by time, each with its own zstd stream" {
	write <<-'EOF'
		for n in range(12):
		  part = Recording()
		  for time in range(n + 1, 121, 12):
		    part.sample(time, 7, 0x1010, period=time)
		  part.compress(100)
		  save(f"threads/data.{n}", b"".join(part.records))
		r.features[DIR_FORMAT] = r.words([1])
		r.mmap(0, 7, 0x1000, 0x1000, "/app")
		save("threads/data", r.file())
	EOF
	same "$(columns 3,8 threads)" "$(seq -f '%g /app+10' 120)"
	same "$(columns 3 threads/data)" "$(seq 120)"
	run -2 --separate-stderr pd-decode <threads/data
	same "$stderr" "pd-decode: standard input: its samples are in files named data.0 and so on; name the directory that has them all"
}

@test "a deferred call chain joins its samples, however late it comes" {
	write pipe <<-'EOF'
		r = Recording(Event(flags="defer_callchain"))
		r.kernel()
		r.mmap(1, 7, 0x1000, 0x1000, "/app")
		for time, pid in ((10, 7), (11, 7), (12, 8)):
		  r.sample(time, pid, TEXT + time, [KERNEL, TEXT + time, DEFERRED, 99], mode=KERNEL_MODE)
		for time in range(20, 24):
		  r.sample(time, 9, time)
		  r.round()
		r.deferred(30, 7, 99, [0x1010, 0x1021])
	EOF
	same "$(columns 8-)" "/app+20;+10;[kernel]+a
/app+20;+10;[kernel]+b
[truncated];[kernel]+c cut=deferred
[unknown]+14
[unknown]+15
[unknown]+16
[unknown]+17"
}

@test "an LBR call stack gives the user's callers, and is truncated when it is full" {
	write <<-'EOF'
		r = Recording(Event(fields=USUAL + " branch_stack", branch_type=1 << 11))
		r.features[28] = r.pack("I", 1) + r.string("branches") + r.string("3")
		r.kernel()
		r.mmap(1, 7, 0x1000, 0x1000, "/app")
		calls = [0x1020, 0x1100, 0, 0x1030, 0x1200, 0]
		r.sample(2, 7, TEXT, [KERNEL, TEXT, USER, 0x1110], mode=KERNEL_MODE, branch_stack=r.words([2, *calls]))
		r.sample(3, 7, 0x1110, [USER, 0x1110], branch_stack=r.words([3, *calls, 0x1040, 0, 0]))
	EOF
	same "$(columns 8-)" "/app+30;+20;+110;[kernel]+0
[truncated];/app+40;+30;+20;+110 cut=lbr"
}

@test "a chain as long as the kernel's limit is truncated, and a shorter one is not" {
	local limit
	for limit in 0 10; do
		write <<-EOF
			r = Recording(Event(max_stack=$limit))
			for depth in (9, 10, 126, 127)[2 * (not $limit):][:2]:
			  r.sample(depth, 7, 0x10, [USER] + [0x10] * depth)
		EOF
		same "$(columns 8- | sed 's/;*+[0-9a-f]*//g')" "[unknown]
[truncated];[unknown] cut=depth"
	done
}

@test "a stack copy that cannot be unwound gives no false root" {
	write <<-'EOF'
		r = Recording(Event(fields=USUAL + " regs_user stack_user", regs_user=1))
		r.features[ARCH] = r.string("riscv64")
		r.sample(1, 7, 0x10, regs_user=r.words([2, 0x10]), stack_user=r.words([8, 0, 8]))
	EOF
	same "$(columns 8-)" "[truncated];[unknown]+10 cut=unwind"
}

@test "a mapping replaces what it overlaps, from its moment on" {
	write <<-'EOF'
		for time in (2, 4):
		  r.sample(time, 7, 0x1010, [USER, 0x1010, 0x2011, 0x3011])
		r.mmap(3, 7, 0x2000, 0x1000, "/new")
		r.mmap(1, 7, 0x1000, 0x3000, "/old", 0x10000)
	EOF
	same "$(columns 8)" "/old+12010;+11010;+10010
/old+12010;/new+10;/old+10010"
}

@test "random mappings and forks agree with a page-by-page model" {
	write <<-'EOF'
		import random
		random.seed(1)
		pages, expected = {1: {}}, ""
		for time in range(1, 6000):
		  pid, page, action = random.choice(list(pages)), random.randrange(1, 200), random.random()
		  if action < 0.02:
		    child = random.randrange(2, 30)
		    if child != pid:
		      r.fork(time, child, pid)
		      pages[child] = dict(pages[pid])
		  elif action < 0.4:
		    length = random.randrange(1, 12)
		    r.mmap(time, pid, page << 12, length << 12, f"/{time}", time << 12)
		    pages[pid].update({page + n: f"/{time}+{time + n << 12:x}" for n in range(length)})
		  else:
		    r.sample(time, pid, page << 12)
		    expected += pages[pid].get(page, f"[unknown]+{page << 12:x}") + "\n"
		save("expected", expected.encode())
	EOF
	same "$(columns 8)" "$(<expected)"
}

@test "fork, exec, threads and reused pids each get the name and mappings of their moment" {
	write <<-'EOF'
		r.comm(1, 7, "parent")
		r.mmap(2, 7, 0x1000, 0x1000, "/first")
		r.fork(3, 8, 7)
		r.fork(3, 7, 7, tid=9)
		r.fork(3, 10, 7, made_up=True)
		r.mmap(4, 7, 0x1000, 0x1000, "/second")
		r.sample(5, 8, 0x1010)
		r.sample(6, 7, 0x1010, tid=9)
		r.sample(7, 10, 0x1010)
		r.comm(8, 8, "child", execs=True)
		r.sample(9, 8, 0x1010)
		r.mmap(10, 8, 0x1000, 0x1000, "/third")
		r.exit(11, 8)
		r.sample(12, 8, 0x1010)
		r.fork(13, 8, 7)
		r.sample(14, 8, 0x1010)
		r.sample(15, 0, 0x1010)
		r.sample(16, 7, 0x1010, tid=11)
		r.sample(17, 12, 0x1010)
	EOF
	same "$(columns 4-6,8)" "parent 8 8 /first+10
parent 7 9 /second+10
parent 10 10 [unknown]+1010
child 8 8 [unknown]+1010
child 8 8 /third+10
parent 8 8 /second+10
swapper 0 0 [unknown]+1010
parent 7 11 /second+10
- 12 12 [unknown]+1010"
}

@test "a process keeps its mappings while any thread lives, however many others exit" {
	write <<-'EOF'
		r.mmap(1, 7, 0x1000, 0x1000, "/app")
		r.fork(2, 7, 7, tid=8)
		r.exit(3, 7)
		for pid in range(100, 3000):
		  r.fork(pid, pid, 1)
		  r.exit(pid, pid)
		r.sample(5000, 7, 0x1010, tid=8)
	EOF
	same "$(columns 8)" "/app+10"
}

@test "kernel, module, BPF, vDSO and guest frames do not depend on where they were loaded" {
	write <<-'EOF'
		MODULE, BPF = TEXT + 2**30, TEXT + 2**30 + 2**20
		r.features[BUILD_ID] = r.build_id("/boot/vmlinux", "aa", KERNEL_MODE) + r.build_id("[vdso]", "bb")
		r.features[BUILD_ID] += r.build_id("/lib/my-fs.ko.xz", "cc", KERNEL_MODE)
		r.kernel(TEXT + 0x5000)
		r.mmap(0, -1, MODULE, 0x1000, "/lib/my-fs.ko.xz", mode=KERNEL_MODE)
		r.mmap(0, -1, MODULE + 0x1000, 0x1000, "[net]", mode=KERNEL_MODE)
		r.mmap(1, 7, 2**40, 0x1000, "[vdso]", 0x999000)
		r.bpf(1, BPF, 0x100, "bpf_prog_12_x")
		r.sample(2, 7, BPF + 4, [KERNEL, BPF + 4, MODULE + 0x1009, MODULE + 9, TEXT + 0x5011, USER, 2**40 + 5], mode=KERNEL_MODE)
		r.bpf(3, BPF, 0x100, "bpf_prog_12_x", removed=True)
		r.bpf(4, BPF, 0x100, "bpf_prog_34_y")
		r.sample(5, 7, BPF + 4, mode=KERNEL_MODE)
		r.sample(6, 7, TEXT + 0x5000, mode=GUEST_MODE)
	EOF
	same "$(columns 8-)" "[vdso]@bb+5;[kernel]@aa+10;[module:my_fs]@cc+8;[module:net]+8;[bpf:bpf_prog_12_x]+4
[bpf:bpf_prog_34_y]+4
[guest]+ffffffff81005000"
}

@test "a kernel that is based on _stext, or hidden, is marked so" {
	write <<-'EOF'
		r.kernel(symbol="_stext")
		r.sample(1, 7, TEXT + 16, mode=KERNEL_MODE)
	EOF
	same "$(columns 8-)" "[kernel]+10 kernelbase=_stext"
	write <<-'EOF'
		r.kernel(0)
		r.sample(1, 7, TEXT + 16, mode=KERNEL_MODE)
	EOF
	same "$(columns 8-)" "[kernel]+ffffffff81000010 kernelbase=none"
}

@test "a build id that a pipe sends after its mapping still applies" {
	write pipe <<-'EOF'
		r.mmap(0, 7, 0x1000, 0x1000, "/app")
		r.mmap(0, 7, 0x2000, 0x1000, "/app@12")
		r.records.append(r.build_id("/app", "abcd"))
		r.sample(1, 7, 0x1010, [USER, 0x1010, 0x2001])
	EOF
	same "$(columns 8)" '/app\x4012+0;/app@abcd+10'
}

@test "anonymous code is [jit], and its samples say where the jitdump is" {
	local flags
	for flags in use_clockid ''; do
		write <<-EOF
			r = Recording(Event(flags="$flags", clockid=1))
			r.mmap(1, 99999999, 0x1000, 0x1000, "//anon", 0x777)
			r.mmap(1, 99999999, 0x2000, 0x1000, "/dumps/jit-99999999.dump")
			r.mmap(1, 99999999, 0x3000, 0x1000, "/app")
			r.sample(2, 99999999, 0x1010)
			r.sample(3, 99999999, 0x3010)
		EOF
		columns 8- >>frames
	done
	same "$(<frames)" "[jit]+1010 jitdump=/dumps/jit-99999999.dump
/app+10
[jit]+1010 jitdump=/dumps/jit-99999999.dump clock=other
/app+10"
}

@test "lost and throttled samples show where they happen, and perf's closing tally is not added" {
	write <<-'EOF'
		r = Recording(Event(read_format=16))
		r.sample(1, 7, 0x10)
		r.side(2, r.words([0, 40]), 2)
		r.side(5, r.words([3, 0, 0]), 3)
		r.sample(4, 7, 0x10)
		r.side(13, r.words([42]), 0)
	EOF
	run -0 --separate-stderr pd-decode made.data
	same "$(cut -f 1 <<<"$output" | tail -n 6 | paste -sd ,)" \
		"0.000000001,#lost 40,#throttled 1,0.000000004,#lost 2,#end"
	same "$stderr" "pd-decode: made.data: 42 of 44 samples were lost while recording; use a larger buffer (-m) or a lower rate
pd-decode: made.data: the kernel throttled sampling 1 time; use a lower rate"
}

@test "chains of junk earn the advice to copy stacks" {
	write <<-'EOF'
		r.mmap(1, 7, 0x1000, 0x1000, "/app")
		for time in range(2, 100):
		  r.sample(time, 7, 0x1010, [USER, 0x1010, 0x4141414141])
	EOF
	run -0 --separate-stderr pd-decode made.data
	contains "$stderr" "most call chains are junk, as of code without frame pointers"
}

@test "--records lists each record, and --stats counts them" {
	write <<-'EOF'
		r.comm(1, 7, "a\nb", execs=True)
		r.sample(2_000_000_000, 7, 0x10, [USER, 0x10], period=5)
		r.add(9999)
	EOF
	run -0 pd-decode --records made.data
	same "$output" "$(
		sample 248 COMM 40 0.000000001 misc=0x2000 pid=7 tid=7 exec=1 'comm=a\nb'
		sample 288 SAMPLE 64 2.000000000 misc=0x2 event=0 pid=7 tid=7 cpu=-1 ip=0x10 period=5 chain=2
		sample 352 UNKNOWN_9999 8 - misc=0x0
	)"
	run -0 pd-decode --stats made.data
	same "$output" "$(sample TOTAL 3 && sample COMM 1 && sample SAMPLE 1 && sample UNKNOWN 1 && sample event 1 cpu-clock)"
}

@test "--header shows names from a recording harmlessly" {
	write pipe <<-'EOF'
		r.features[HOSTNAME] = r.string("evil\x1b[2J")
	EOF
	run -0 pd-decode --header made.data
	contains "$output" 'hostname: evil\x1b[2J'
	contains "$output" "form: pipe"
}

@test "samples flow on while the pipe is still open" {
	local line
	write pipe <<-'EOF'
		r.sample(1, 7, 0x10)
		r.round()
		r.round()
	EOF
	mkfifo in out
	pd-decode <in >out 3>&- &
	exec 5>in 6<out
	cat made.data >&5
	while read -r -t 20 line <&6 && [[ $line == '#'* ]]; do :; done
	exec 5>&-
	wait $!
	contains "$line" "[unknown]+10"
}

@test "the fuzzer's seeds are whole recordings" {
	local file
	for file in "$FIXTURES"/perfdata/*; do
		echo "$file"
		[ -n "$(columns 8 "$file")" ]
		same "$(tail -n 1 stream.txt)" "#end"
	done
}

@test "a program of under 50 lines prints a file's samples through libpd, as the guide shows" {
	with_libpd print-samples
	same "$(./print-samples "$FIXTURES/released/0.1.0/file.data" | sed 's/ .*+/ /')" \
		"$(awk -F '\t' '!/^#/ { sub(/.*\+/, "", $8); print $4, $8 }' "$FIXTURES/released/0.1.0/file.samples")"
}

@test "--merge writes each stack of a thread once, with its weight and count" {
	write <<-'EOF'
		r.mmap(0, 7, 0x1000, 0x1000, "/app")
		r.mmap(0, 7, 0x8000, 0x1000, "//anon")
		for time, ip in enumerate([0x1010, 0x1020, 0x1010, 0x8000, 0x8000, 0x1010], 1):
		    r.sample(time, 7, ip)
		r.sample(9, 8, 0x1010)
	EOF
	same "$(pd-decode --merge made.data | grep -v '^#' | cut -f 1,3,6,8- | tr '\t' ' ')" "0.000000004 1 7 [jit]+8000
0.000000005 1 7 [jit]+8000
- 3 7 /app+10 merged_samples=3
- 1 7 /app+20 merged_samples=1
- 1 8 [unknown]+1010 merged_samples=1"
	same "$(pd-decode --merge --early made.data | grep -v '^#' | cut -f 3,8- | grep -v jit | xargs)" \
		'1 /app+10 merged_samples=1 1 /app+20 merged_samples=1 1 [unknown]+1010 merged_samples=1 2 /app+10 merged_samples=2'
}
