# pd-decode against perf, on fresh recordings and on the public corpus.

load ../lib/helpers
load ../lib/decode

# agrees_with_perf FILE: the samples have the threads, times, weights and commands that perf shows.
agrees_with_perf() {
	perf script -f -i "$1" --ns --no-itrace -G -F comm,pid,tid,time,period 2>/dev/null |
		sed -E 's|^ *(.*[^ ]) +(-?[0-9]+)/(-?[0-9]+) +([0-9.]+): +([0-9]+) *$|\4 \5 \1 \2 \3|' |
		sed -E 's/ :-?[0-9]+ / - /' | sort >expected
	[ -s expected ]
	# perf takes a thread that has given up its tid for the idle task.
	columns 1,3-6 "$1" | sed -E 's/^([^ ]+ [^ ]+) .* ([0-9]+ 0)$/\1 swapper \2/' | sort >actual
	diff expected actual
}

# bats test_tags=full
@test "every file of the corpus has its lines and weight, in time order, from a path or a pipe" {
	local file lines weight
	need_corpus
	while IFS=$'\t' read -r file _ _ _ _ lines weight _; do
		echo "$file"
		pd-decode "$CORPUS/perfdata/$file" >stream.txt
		same "$(awk -F '\t' '!/^#/ { n++; sum += $3 } END { printf "%d %.0f", n, sum }' stream.txt)" "$lines $weight"
		sed '/^#/d' stream.txt | cut -f 1 | sort -cn
		pd-decode < <(cat "$CORPUS/perfdata/$file") | cmp - stream.txt
	done < <(tail -n +2 "$CORPUS/perfdata/expected.tsv")
}

# bats test_tags=full
@test "every file of the corpus has its arch, events and count of samples in the other modes" {
	local file arch samples events path
	need_corpus
	while IFS=$'\t' read -r file _ arch samples _ _ _ events _; do
		echo "$file"
		path=$CORPUS/perfdata/$file
		pd-decode --stats "$path" >stats
		same "$(awk '$1 == "SAMPLE" { print $2 }' stats)" "$samples"
		same "$(pd-decode --records "$path" | wc -l)" "$(awk '$1 == "TOTAL" { print $2 }' stats)"
		pd-decode --header "$path" >header 2>errors
		same "$(<errors)" ""
		[ "$arch" = - ] || contains "$(<header)" "arch: $arch"
		# Names that are made up from the attributes have their modifiers.
		[ "$file" != pipe-lost-samples-4.4.data ] || events=${events//,/:pp,}:pp
		same "$(sed -n 's/^event: name = \(.*\), type = .*/\1/p' header | paste -sd ,)" "$events"
	done < <(tail -n +2 "$CORPUS/perfdata/expected.tsv")
}

@test "the corpus has the commands that perf shows" {
	local file
	need_corpus
	need_program perf
	for file in fork-exit-3.8 callgraph-3.8 remmap-3.2 i686-multievent-3.4 armv7-3.14 zstd-dwarf-fork; do
		agrees_with_perf "$CORPUS/perfdata/$file.data"
	done
}

@test "the corpus has its samples in the files that perf shows" {
	local file
	need_corpus
	need_program perf
	for file in fork-exit-3.8 remmap-3.2 i686-multievent-3.4 armv7-3.14 mem-weight-struct-5.17; do
		file=$CORPUS/perfdata/$file.data
		perf script -f -i "$file" --ns -G -F time,ip,dso 2>/dev/null |
			sed -E 's|^ *([0-9.]+): +[0-9a-f]+ \((.*)\)$|\1 \2|' | grep -Ev ' (\[|/tmp/perf-)|\.ko$' | sort >expected
		columns 1,8 "$file" | sed -E 's/ .*;/ /; s/(@[0-9a-f]+)?\+[0-9a-f]+$//' | grep -v ' \[' | sort >actual
		diff expected actual
	done
}

@test "a big-endian file gives the samples of its little-endian twin" {
	need_corpus
	same "$(columns 1- "$CORPUS/perfdata/derived-big-endian-callgraph.data" | cksum)" \
		"$(columns 1- "$CORPUS/perfdata/callgraph-3.8.data" | sed -E 's/@[0-9a-f]{40}//g' | cksum)"
}

@test "the corpus gives tracepoint, memory and branch fields, and LBR stacks" {
	need_corpus
	cd "$CORPUS/perfdata"
	contains "$(pd-decode pipe-tracepoints-6.6.data)" $'\tprev_comm='
	contains "$(pd-decode simpleperf-tracepoint.data)" $'\tname=/'
	same "$(pd-decode mem-weight-struct-5.17.data | grep -c $'\taddr=0x.*\tmap=.*\tlatency=.*\tlevel=')" 14
	same "$(pd-decode branch-4.14.data | grep -c $'\tbranches=0x')" 13
	between "$(pd-decode lbr-callstack-5.4.data | grep -c ';+.*;+')" 15 29
}

# bats test_tags=full
@test "a recording has perf's samples, with any call graph, compressed, piped or by threads" {
	local options
	build_shares -fno-omit-frame-pointer
	for options in '' -g '--call-graph dwarf' '-g -z' '--call-graph dwarf -z' '-g --threads' \
		'-g --buildid-mmap -d --sample-cpu -e page-faults'; do
		echo "$options"
		rm -rf perf.data
		# shellcheck disable=SC2086 # the options are several words
		perf_record $options -F 2000 -o perf.data -- sh -c './shares 20 & ./shares 20; wait'
		agrees_with_perf perf.data
	done
	perf_record -g -o - ./shares 20 >piped.data
	agrees_with_perf piped.data
}

@test "frame-pointer chains have the file offsets that perf shows" {
	build_shares -fno-omit-frame-pointer
	perf_record -g -o perf.data ./shares 40
	perf script -i perf.data -F ip,dso | awk -v file="($PWD/shares)" '$2 == file { print $1 }' |
		sort | uniq -c >expected
	[ -s expected ]
	columns 8 perf.data | python3 -c '
import sys
for line in sys.stdin:
    frames, name = line.strip().split(";"), None
    for n, frame in enumerate(frames):
        name = frame.rsplit("+")[0] or name
        is_exact = n + 1 == len(frames) or frames[n + 1].startswith("[kernel]")
        if "/shares@" in name:
            print("%x" % (int(frame.rsplit("+")[-1], 16) + (not is_exact)))' | sort | uniq -c >actual
	diff expected actual
}

# bats test_tags=full
@test "stack copies unwind to the root, also from a pipe, and from a file that has lost its features" {
	local file
	build_shares
	perf_record --call-graph dwarf -o perf.data ./shares 200
	perf_record --call-graph dwarf -z -o - ./shares 200 >piped.data
	head -c $(($(stat -c %s perf.data) * 9 / 10)) perf.data >cut.data
	pd-decode perf.data >perf.txt
	pd-decode <piped.data >piped.txt
	run -2 sh -c 'pd-decode cut.data >cut.txt'
	for file in perf piped cut; do
		grep -v '^#' $file.txt | pd-symbolize | pd-fold >folded
		between "$(share '^shares;_start;.*;main;(alpha|beta|gamma_);burn' folded)" 90 100
	done
}

@test "a binary that has moved is unwound through --symfs or --debug-dir" {
	build_shares
	perf_record --call-graph dwarf -o perf.data ./shares 50
	columns 8 perf.data >expected
	mkdir -p "root$PWD" moved
	cp shares moved
	mv shares "root$PWD"
	ln -s /usr /lib /lib64 root
	contains "$(columns 8- perf.data)" "cut=file"
	same "$(columns 8 --symfs root perf.data)" "$(<expected)"
	same "$(columns 8 --debug-dir moved perf.data)" "$(<expected)"
}

@test "the samples of a killed perf are recovered" {
	local recorder
	need_program perf
	need_sampling
	build_shares -fno-omit-frame-pointer
	perf record -q -N -e cpu-clock -g -m 8 -F 4000 -o killed.data ./shares 1500 3>&- &
	recorder=$!
	timeout 30 sh -c 'until [ "$(stat -c %s killed.data)" -gt 60000 ]; do sleep 0.05; done' 2>/dev/null
	# shellcheck disable=SC2046 # the workload's pid
	kill -KILL $recorder $(<"/proc/$recorder/task/$recorder/children")
	wait $recorder || true
	run -2 --separate-stderr pd-decode killed.data
	contains "$stderr" " at offset $(stat -c %s killed.data)"
	between "$(grep -c "/shares@" <<<"$output")" 300 100000
}

@test "a cut file of this kernel's keeps the kernel's build id" {
	need_root
	perf_record -c 20000 -o whole.data -- dd if=/dev/zero of=/dev/null bs=1M count=200 status=none
	pd-decode --records whole.data >records
	if grep -q $'length=0x[0-9a-f]*000\t.*kallsyms' records; then
		skip "this kernel's bounds are rounded, and so do not identify it"
	fi
	head -c $(($(tail -n 1 records | cut -f 1) + 1)) whole.data >cut.data
	run -2 --separate-stderr pd-decode cut.data
	same "$(grep -o '.kernel.@[0-9a-f]*' <<<"$output" | uniq)" \
		"[kernel]@$(perf buildid-list -i whole.data | awk '/kallsyms/ { print $1 }')"
}

@test "--header has what perf knows of the machine and the command" {
	local key
	perf_record -o perf.data true
	perf script --header-only -i perf.data | sed -E 's/^# ([^:]*[^ :]) +: (.*[^ ]) *$/\1: \2/' >expected
	pd-decode --header perf.data >actual
	for key in hostname 'os release' 'perf version' arch 'nrcpus online' 'nrcpus avail' cpudesc \
		'total memory' cmdline 'data offset' 'data size'; do
		same "$(grep "^$key: " actual)" "$(grep "^$key: " expected)"
	done
	contains "$(<actual)" "sample_type = IP|TID|TIME|PERIOD"
}

@test "with no file and a terminal for input, pd-decode reads perf.data" {
	need_program script
	perf_record -o perf.data true
	run -0 script -qec 'pd-decode --stats' /dev/null
	contains "$output" "TOTAL"
}
