# pd-decode on recordings that are cut, damaged, hostile or large.

load ../lib/helpers
load ../lib/decode

# bats test_tags=full
@test "a file cut at any offset yields exactly the whole samples before it" {
	need_program python3
	python3 "$ROOT/t/lib/cuts.py" file
}

# bats test_tags=full
@test "so does a pipe" {
	need_program python3
	python3 "$ROOT/t/lib/cuts.py" pipe
}

# bats test_tags=full
@test "so does a compressed file" {
	need_program python3
	python3 "$ROOT/t/lib/cuts.py" zstd
}

# bats test_tags=full
@test "so does a recording of perf's" {
	need_program python3
	build_shares -fno-omit-frame-pointer
	perf_record -g -F 5000 -o whole.data ./shares 40
	python3 "$ROOT/t/lib/cuts.py" whole.data
}

@test "a file whose recorder was killed yields its samples, then a message and status 2" {
	write <<-'EOF'
		start = r.file_start()
		r.sample(1, 7, 0x10)
		save("killed.data", start + r.records[0])
	EOF
	run -2 --separate-stderr pd-decode killed.data
	same "${lines[-1]}" "$(sample 0.000000001 cpu-clock 1 - 7 7 - '[unknown]+10')"
	same "$stderr" "pd-decode: killed.data: ends at offset 296, unfinished: its recorder was killed or is still running; the samples before that are whole"
}

@test "a damaged optional section costs a warning, not the samples" {
	write <<-'EOF'
		r.features[BUILD_ID] = b"\xff" * 50
		r.features[EVENT_DESC] = r.pack("II", 2**32 - 1, 2**32 - 1)
		r.features[HOSTNAME] = r.pack("I", 999)
		r.sample(1, 7, 0x10)
		data = bytearray(r.file())
		arch = len(r.file_start()) + len(r.records[0]) + 2 * 16
		data[arch : arch + 8] = r.words([2**60])
		save("bad.data", data)
	EOF
	run -0 --separate-stderr pd-decode bad.data
	same "${lines[-2]}" "$(sample 0.000000001 cpu-clock 1 - 7 7 - '[unknown]+10')"
	same "$stderr" "$(printf 'pd-decode: bad.data: its %s section is damaged; going on without it\n' \
		ARCH BUILD_ID HOSTNAME EVENT_DESC)"
}

@test "a record too short for its fields, or of no event, is left out and counted" {
	write <<-'EOF'
		r = Recording(*(Event(fields=USUAL + " id", ids=[n]) for n in (1, 2)))
		r.sample(1, 7, 0x10, id=3)
		r.add(9, r.words([0x10, 7, 2, 1, 1, 2**61]))
		r.add(1, b"short")
		r.sample(3, 7, 0x30)
	EOF
	run -2 --separate-stderr pd-decode made.data
	same "$(grep -v '^#' <<<"$output" | cut -f 8)" "[unknown]+30"
	same "$stderr" "pd-decode: made.data: left out 3 damaged records; see --records"
	same "$(pd-decode --records made.data | grep -c damaged=1)" 3
}

@test "a record of size 0, or damaged compressed data, ends the reading with its offset" {
	write <<-'EOF'
		r.sample(1, 7, 0x10)
		r.records.append(bytes(16))
		save("zero.data", r.file())
		r.records.pop()
		r.add(81, b"not zstd")
	EOF
	run -2 --separate-stderr pd-decode zero.data
	contains "$output" "[unknown]+10"
	same "$stderr" "pd-decode: zero.data: record at offset 296 has an impossible size; the samples before it are whole"
	run -2 --separate-stderr pd-decode made.data
	contains "$output" "[unknown]+10"
	contains "$stderr" "pd-decode: made.data: record at offset 296 cannot be decompressed: "
}

@test "what is no perf.data is refused with the reason" {
	: >empty
	echo 'main;work 1' >folded
	echo '#pd 1' >stream
	gzip <folded >packed
	mkdir folder
	for case in "empty: is empty" "folded: is not a perf.data file" "missing: No such file or directory" \
		"stream: is a sample stream already; give it to pd-symbolize" \
		"packed: is compressed as a whole; pipe it through gzip -dc"; do
		run -2 --separate-stderr pd-decode "${case%%:*}"
		same "$output$stderr" "pd-decode: $case"
	done
	run -2 pd-decode folder
	same "$output" "pd-decode: folder/data: No such file or directory"
}

@test "compressed data that expands past the limit is refused quickly" {
	write <<-'EOF'
		run_of_eights = (131072 << 3 | 2).to_bytes(3, "little") + b"\x08"
		r.add(81, ZSTD_FRAME_START)
		for _ in range(100):
		  r.add(81, run_of_eights * 16000)
	EOF
	run -2 --separate-stderr confined pd-decode made.data
	contains "$stderr" "expands more than 10000 times, which is the limit"
}

# bats test_tags=full
@test "so is compressed data with more records than bytes" {
	need_program zstd
	write <<-'EOF'
		import subprocess
		r = Recording(Event(fields="time"))
		r.sample(1, 7, 0x10)
		packed = subprocess.run(["zstd", "-c"], input=r.records.pop() * 2200000, capture_output=True, check=True)
		r.add(81, packed.stdout)
	EOF
	run -2 confined sh -c 'pd-decode made.data >/dev/null'
	same "$output" "pd-decode: made.data: by offset 248 it has expanded to more records than it has bytes, which is the limit"
}

@test "counts in headers that pass the limits are refused quickly" {
	write <<-'EOF'
		data = bytearray(r.file())
		data[32:40] = r.words([144 * 2**40])
		save("events.data", data)
		save("events.pipe", r.pipe() + r.record(64, r.attr(r.events[0])) * 65536)
		save("tracing.pipe", r.pipe() + r.record(66, r.pack("I", 2**32 - 8)))
		entry = r.attr(r.events[0]) + r.words([0, 2**20])
		save("ids.data", r.magic() + r.words([104, 144, 104, 144 * 60000, 104, 8] + [0] * 6) + entry * 60000)
	EOF
	run -2 confined pd-decode events.data
	same "$output" "pd-decode: events.data: its header lists more than 65536 events, which is the limit"
	run -2 confined pd-decode ids.data
	same "$output" "pd-decode: ids.data: its header has more than 4194304 event ids, which is the limit"
	run -2 --separate-stderr confined pd-decode events.pipe
	contains "$stderr" "brings more than 65536 events, which is the limit"
	run -2 --separate-stderr confined pd-decode tracing.pipe
	contains "$stderr" "has more than 256 MiB of tracing data, which is the limit"
}

@test "a path that names a FIFO, a device, a program or a huge file is neither awaited nor run" {
	mkfifo fifo jit-7.dump
	truncate -s 1T huge
	printf '#!/bin/sh\ntouch ran\n' >program
	chmod +x program
	write <<-'EOF'
		r = Recording(Event(fields=USUAL + " regs_user stack_user", regs_user=0xff0fff))
		r.mmap(1, 7, 2**30, 0x1000, os.path.abspath("jit-7.dump"))
		for n, path in enumerate(["fifo", "huge", "program", "/dev/null", "/dev/stdin", "/", "//anon"], 1):
		  r.mmap(1, 7, n << 12, 0x1000, os.path.abspath(path))
		  registers = [0] * 7 + [0x7000000, n << 12] + [0] * 11
		  r.sample(n + 1, 7, n << 12, regs_user=r.words([2, *registers]), stack_user=r.words([8, 0, 8]))
	EOF
	run -0 --separate-stderr confined pd-decode made.data
	same "$(grep -vc '^#' <<<"$output")" 7
	[ ! -e ran ]
}

@test "a FIFO among the files of a directory is reported, and the others are read" {
	write <<-'EOF'
		r.features[DIR_FORMAT] = r.words([1])
		save("threads/data", r.file())
		r.sample(1, 7, 0x10)
		save("threads/data.1", r.records[0])
	EOF
	mkfifo threads/data.0
	run -2 --separate-stderr confined pd-decode threads
	contains "$output" "[unknown]+10"
	same "$stderr" "pd-decode: threads/data.0: is not a regular file"
}

@test "the file form on a pipe needs a temporary folder, and leaves nothing in it" {
	write <<<'r.sample(1, 7, 0x10)'
	mkdir spool
	same "$(TMPDIR=spool pd-decode <(cat made.data))" "$(pd-decode made.data)"
	same "$(ls -A spool)" ""
	TMPDIR=none run -2 pd-decode <(cat made.data)
	same "$output" "pd-decode: cannot write a temporary file in none: No such file or directory; set TMPDIR to another folder"
}

@test "a full disk fails the command" {
	write <<<'r.sample(1, 7, 0x10)'
	run -2 sh -c 'pd-decode made.data >/dev/full'
	same "$output" "pd-decode: cannot write the output: No space left on device"
}

# peak_megabytes COMMAND...: its sample lines must number $SAMPLES.
peak_megabytes() {
	need_program /usr/bin/time
	same "$(/usr/bin/time -f %M -o peak "$@" | grep -vc '^#')" "$SAMPLES" >&2 || return
	[ -z "${PD_SANITIZED:-}" ] || echo 0 >peak
	echo $(($(<peak) / 1024))
}

# bats test_tags=full
@test "memory follows the live processes, not those that have been" {
	write pipe <<-'EOF'
		for n in range(3000):
		  r.mmap(1, 1, n << 12, 0x1000, "/lib")
		for pid in range(2, 60002):
		  r.fork(pid, pid, 1)
		  r.mmap(pid, pid, pid % 3000 << 12, 0x1000, "/app")
		  r.sample(pid, pid, 0x10)
		  r.exit(pid, pid)
		  if pid % 100 == 0:
		    r.round()
	EOF
	between "$(SAMPLES=60000 peak_megabytes pd-decode <(cat made.data))" 0 15
}

@test "memory does not follow a large file, with rounds or without, compressed or not" {
	local variant
	for variant in 'r.round()' pass compress; do
		write <<-EOF
			r = Recording(Event(fields=USUAL + " raw"))
			compress = None
			for n in range(4000):
			  r.sample(n % 2 * 20 + n + 1, 7, 0x10, raw=r.pack("I", 32004) + bytes(32004))
			  if n % 50 == 49:
			    $variant
			if "$variant" == "compress":
			  r.compress(60000)
		EOF
		between "$(SAMPLES=4000 peak_megabytes pd-decode made.data)" 0 90
		columns 1 | sort -c
	done
}

@test "a deferred chain that never comes does not hold the samples back without bound" {
	write pipe <<-'EOF'
		r = Recording(Event(fields=USUAL + " raw", flags="defer_callchain"))
		for n in range(1, 4001):
		  r.sample(n, 7, TEXT, [KERNEL, TEXT, DEFERRED, n], mode=KERNEL_MODE, raw=r.pack("I", 32004) + bytes(32004))
		  r.round()
	EOF
	between "$(SAMPLES=4000 peak_megabytes pd-decode <(cat made.data))" 0 90
}

@test "a long run shows its progress on a terminal, and clears it" {
	need_program script
	write <<-'EOF'
		for n in range(1, 100000):
		  r.sample(n, 7, 0x10)
		  r.round()
	EOF
	run -0 script -qec 'pd-decode made.data | { head -n 30000; sleep 1.2; cat; } >/dev/null' /dev/null
	[[ $output == *'pd-decode: reading '*%$'\e[K\r\e[K' ]]
}
