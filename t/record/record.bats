#!/usr/bin/env bats
# pd-record: what it samples, how often, and the stream that it writes.

load ../lib/helpers
load ../lib/record

setup_file() {
	build shares crowd bpf-loop
}

@test "with no flags, a plain -O2 program has its true shares, under main" {
	pd-record ./shares 1000 >stream
	fold stream
	between "$(share ';main;alpha;' folded)" 56 64
	between "$(share ';main;beta;' folded)" 26 34
	between "$(share ';main;gamma_;' folded)" 6 14
	between "$(share '^shares;_start;.*;main[; ]' folded)" 97 100
}

@test "the stream names the machine and the event, is in time order, and ends" {
	run -0 --separate-stderr pd-record ./crowd 4 30
	same "$(messages)" ""
	same "$(head -n 5 <<<"$output")" "#pd 1
#host $(uname -n)
#arch $(uname -m)
#kernel $(uname -r)
#command pd-record ./crowd 4 30"
	[[ ${lines[5]} =~ ^#event\ (cpu-clock(:u)?\ nanoseconds|.*cycles.*\ cycles)$ ]]
	same "${lines[-1]}" "#end"
	has_samples 60 <(echo "$output")
	grep -v '^#' <<<"$output" | cut -f 1 | sort -c -g
}

@test "a machine without counters gets cpu-clock by default, and an error for -e cycles" {
	! has_counters || skip "this machine has hardware counters"
	run -0 --separate-stderr pd-record true
	contains "$output" "#event cpu-clock"
	run -2 --separate-stderr pd-record -e cycles touch ran
	same "$stderr" "pd-record: this machine cannot sample cycles; pd-list shows its events; virtual machines often have no counters"
	same "$output" ""
	[ ! -e ran ]
}

@test "-F and -c set the rate and the weights, and 999 Hz is the default" {
	pd-record -e cpu-clock ./crowd 1 200 >default
	same "$(values 3 default)" 1001001
	between "$(samples default)" 150 260
	pd-record -e cpu-clock -F 250 ./crowd 1 200 >slow
	same "$(values 3 slow)" 4000000
	between "$(samples slow)" 37 65
	pd-record -e page-faults -c 1 ./shares 0 >every
	pd-record -e page-faults -c 10 ./shares 0 >tenth
	same "$(values 3 every) $(values 3 tenth)" "1 10"
	between "$(samples tenth)" 1 $(($(samples every) / 8))
}

@test "a command's threads and children are followed, unless --no-inherit" {
	pd-record sh -c './crowd 3 30; ./shares 20; true' >stream
	fold stream --tid
	same "$(grep ';toil' folded | cut -d ';' -f 1 | sort -u | wc -l)" 3
	grep -q '^shares-.*;main;alpha;burn' folded
	pd-record --no-inherit sh -c './crowd 3 30; true' >alone
	run -1 grep -q $'\tcrowd\t' alone
}

@test "the command's output goes to standard error, unless the recording goes to a file" {
	run -0 --separate-stderr pd-record echo hello
	same "$(messages) $(grep -cx hello <<<"$output")" "hello 0"
	run -0 --separate-stderr pd-record -o perf.data cat <<<"from the input"
	same "$output" "from the input"
}

@test "the command inherits no descriptor, blocked signal or raised limit" {
	local probe='ls /proc/self/fd; grep "^Sig[BI]" /proc/self/status; ulimit -Sn'
	ulimit -Sn 256
	pd-record -o perf.data sh -c "$probe" >inside
	sh -c "$probe" >outside
	diff outside inside
}

@test "samples are streamed while the command still runs" {
	background pd-record sh -c './shares 30; exec sleep 60' >stream
	eventually has_samples 20 stream
	run -1 grep -q '^#end' stream
}

@test "-p records a running process, and stops when that ends" {
	background ./shares 100000
	local pid=$job
	eventually runs "$pid" shares
	background pd-record -p "$pid" >stream
	eventually has_samples 200 stream
	kill "$pid"
	wait "$job"
	same "$(values 5 stream) $(tail -n 1 stream)" "$pid #end"
	fold stream
	between "$(share '^shares;_start;.*;main;' folded)" 95 100
}

@test "with -p a command only sets the time, and the process is left running" {
	background ./shares 100000
	pd-record -p "$job" ./crowd 1 200 >stream
	same "$(values 5 stream)" "$job"
	kill -0 "$job"
}

@test "-t records one thread of a process" {
	local tids
	background ./crowd 2 60000
	eventually grep -q '^Threads:.3$' "/proc/$job/status"
	tids=("/proc/$job/task/"*)
	[ "${tids[1]##*/}" != "$job" ] || tids[1]=${tids[0]}
	pd-record -t "${tids[1]##*/}" sleep 0.3 >stream
	same "$(values 6 stream)" "${tids[1]##*/}"
	fold stream
	between "$(share ';member;toil' folded)" 95 100
}

@test "-a names programs that were running before, and the kernel" {
	need_root
	background ./shares 100000
	local pid=$job
	pd-record -a dd if=/dev/zero of=/dev/null count=1000000 status=none >stream
	pd-symbolize stream | pd-fold --pid >folded
	grep -q "^shares-$pid;_start;.*;main;alpha;burn" folded
	grep -q '^dd-.*;.*sys_read_\[k\]' folded
}

@test "-C samples only those CPUs, yet knows what was mapped on the others" {
	need_root
	need_two_cpus
	pd-record -C 1 taskset -c 0 sh -c \
		'./shares 150 & sleep 0.05; taskset -cp 1 $! >/dev/null; wait' >stream
	same "$(values 7 stream)" 1
	fold stream
	grep -q '^shares;_start;.*;main;alpha;burn' folded
}

@test "-g follows frame pointers, dwarf needs none, and none gives one frame" {
	"${CC:-cc}" -O0 -o shares-fp "$WORKLOADS/shares.c"
	pd-record -g ./shares-fp 40 >stream
	fold stream
	between "$(share ';main;(alpha|beta|gamma_);burn' folded)" 90 100
	pd-record --call-graph dwarf ./shares 80 >stream
	fold stream
	between "$(share '^shares;_start;.*;main;' folded)" 90 100
	pd-record --call-graph none ./shares 40 >stream
	has_samples 20 stream
	run -1 grep -q '^[^#].*;' stream
}

@test "a stack that the copy or the depth cuts short is marked" {
	pd-record --call-graph dwarf,8 ./shares 40 >stream
	fold stream
	between "$(share '^shares;\[truncated\];' folded)" 90 100
	"${CC:-cc}" -O0 -o shares-fp "$WORKLOADS/shares.c"
	pd-record --call-graph fp,2 ./shares-fp 20 >stream
	fold stream
	between "$(share '^shares-fp;\[truncated\];(alpha|beta|gamma_);burn ' folded)" 80 100
}

@test "an ordinary user gets right stacks, and is told that kernel time is hidden" {
	become_a_stranger
	run -0 --separate-stderr "${stranger[@]}" ./pd-record -e cpu-clock ./shares 100
	same "$stderr" "pd-record: kernel time is hidden: kernel.perf_event_paranoid is 2; set it to 1, or run as root"
	contains "$output" "#event cpu-clock:u nanoseconds"
	fold <(echo "$output")
	between "$(share '^shares;_start;.*;main;' folded)" 95 100
	run -0 --separate-stderr "${stranger[@]}" ./pd-record -e cpu-clock:u -g true
	same "$stderr" ""
	run -0 --separate-stderr "${stranger[@]}" ./pd-record -q true
	same "$stderr" ""
}

@test "a running program that was replaced keeps its names, live and in a file" {
	background ./shares 100000
	local pid=$job
	eventually runs "$pid" shares
	cp crowd next
	mv next shares
	pd-record -p "$pid" sleep 0.2 >stream
	kill "$pid"
	fold stream
	between "$(share ';main;(alpha|beta|gamma_);burn' folded)" 90 100

	rm -r "$XDG_CACHE_HOME"
	cp "$BATS_FILE_TMPDIR/shares" gone
	background ./gone 100000
	eventually runs "$job" gone
	rm gone
	pd-record -p "$job" --no-cache -o perf.data sleep 0.1
	[ ! -e "$XDG_CACHE_HOME/pd" ]
	pd-record -p "$job" -o perf.data sleep 0.2
	kill "$job"
	fold <(pd-decode perf.data)
	between "$(share ';main;(alpha|beta|gamma_);burn' folded)" 90 100
}

@test "a running program with blanks and a newline in its path is named" {
	cp shares $'odd name\nhere'
	background $'./odd name\nhere' 100000
	eventually runs "$job" $'odd name\nhere'
	pd-record --no-cache -p "$job" sleep 0.2 >stream
	same "$(values 4 stream)" 'odd name\nhere'
	fold stream
	between "$(share ';main;' folded)" 90 100
}

@test "a BPF program is named as the kernel names it, whenever it was loaded" {
	need_root
	local name
	background ./bpf-loop 60 >ready
	eventually test -s ready
	name=$(grep -om 1 'bpf_prog_.*_count_down_from_a_large_number' /proc/kallsyms) ||
		lacking "the kernel does not list compiled BPF programs"
	pd-record -p "$job" sleep 0.3 >stream
	kill "$job"
	grep -qF "[bpf:$name]+" stream
	pd-record ./bpf-loop 0 >stream
	grep -qF "[bpf:$name]+" stream
}

@test "an address in a module is an offset from the module's start" {
	need_root
	local text
	text=$(awk '$3 == "_stext" { print $1; exit }' /proc/kallsyms)
	# A /proc whose list of modules claims all of the kernel's text but its first byte.
	mkdir proc real
	ln -s "$PWD"/real/{self,sys,kallsyms} proc
	printf 'snd_made_up 100000000 1 a,b, Live 0x%x (OE)\n' $((0x$text + 1)) >proc/modules
	ASAN_OPTIONS=detect_leaks=0 unshare -m sh -c 'mount --bind /proc real && mount --bind proc /proc &&
		pd-record -e cpu-clock:k -o perf.data dd if=/dev/zero of=/dev/null count=100000 status=none'
	pd-decode perf.data >stream
	has_samples 5 stream
	grep -qE '\[module:snd_made_up\]\+[0-9a-f]{1,7}[;[:space:]]' stream
}

@test "a mistake on the command line is named, and nothing runs" {
	refused() {
		run -2 --separate-stderr pd-record "${@:2}"
		same "$output" ""
		same "${stderr%"; see 'pd-record --help'"}" "pd-record: $1"
	}
	refused "nothing to measure; give a command, -a, -C, -p or -t"
	refused "-a means every task, so it cannot go with -p or -t" -a -p 1
	refused "-p takes a list of ids such as 812,813, not '1,x'" -p 1,x
	refused "there is no process 2147483647" -p 2147483647
	refused "there is no thread 2147483647" -t 2147483647
	refused "-C takes a list of CPUs such as 0-3,8, not '3-1'" -C 3-1
	refused "CPU 8000 is offline or absent; lscpu lists those online" -C 8000
	refused "-F and -c both set the rate; give one of them" -F 9 -c 9 touch ran
	refused "--call-graph takes auto[,SIZE], fp[,DEPTH], dwarf[,SIZE], lbr or none, not 'orc'" \
		--call-graph orc touch ran
	refused "--call-graph takes at most 65536 bytes, not '1M'" --call-graph dwarf,1M touch ran
	refused "--backlog takes a size such as 4096, 16K or 8M, not '-1'" --backlog -1 touch ran
	refused "-z needs -o; to compress the sample stream, pipe it through zstd" -z touch ran
	refused "--wall includes what --off-cpu records; give one of them" --wall --off-cpu touch ran
	refused "missing/perf.data: No such file or directory" -q -o missing/perf.data touch ran
	[ ! -e ran ]
}

@test "a program of under 50 lines samples a child through libpd" {
	with_libpd sample-child
	./sample-child sh -c 'echo $$ >pid; exec ./shares 100' >addresses
	between "$(grep -c "^$(<pid) [0-9a-f]*$" addresses)" 50 1000
}
