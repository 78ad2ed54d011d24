#!/usr/bin/env bats
# Only the file or kernel that ran gives names, whether or not a build id was recorded.

load ../lib/helpers
load ../lib/stacks

NAMED='main;outer;middle;inner'
OTHER_BUILD=(-Dinner=wrong_a -Dmiddle=wrong_b -Douter=wrong_c)
NO_ID=('-Wl,--build-id=none')

setup() {
	enter_scratch
	export HOME=$PWD/home
	need_sampling
}

# fold_stream [OPTION]...: app.stream into app.folded.
fold_stream() {
	pd-symbolize "$@" app.stream 2>app.log | pd-fold >app.folded
}

# replace_app HOW: put ./other in its place, under a new inode or in the old one.
replace_app() {
	case $1 in
	rename) cp other new && mv new app ;;
	overwrite) cp other app ;;
	backdate) touch -r app other && cp -p other app ;;
	esac
}

two_builds() {
	nested "$@" "${OTHER_BUILD[@]}"
	mv app other
	nested "$@"
}

# bats test_tags=full
@test "pd-record identifies a file without a build id, so that a rebuild lends no names" {
	for how in rename overwrite backdate; do
		two_builds "${NO_ID[@]}"
		pd-record --no-cache ./app none >app.stream
		pd-record --no-cache -o perf.data ./app none
		fold_stream
		at_least 60 "$NAMED"
		replace_app "$how"
		fold_stream
		never 'wrong_|inner'
		decoded
		never 'wrong_|inner'
	done
}

# bats test_tags=full
@test "each run of a file without a build id has its own names, in a stream and in perf.data" {
	for output in '' '-o perf.data'; do
		two_builds "${NO_ID[@]}"
		# shellcheck disable=SC2086 # the option is words
		pd-record $output sh -c './app none 300; cp other app; ./app none 300; rm app' >app.stream
		[ -z "$output" ] || pd-decode perf.data >app.stream
		fold_stream
		holds "$NAMED" 25 75
		holds 'wrong_c;wrong_b;wrong_a' 25 75
	done
}

@test "perf names a file without a build id from pd-record's perf.data" {
	need_program perf
	nested "${NO_ID[@]}"
	pd-record -o perf.data ./app none
	contains "$(perf report --stdio --no-children -g none --sort sym 2>/dev/null)" inner
}

# bats test_tags=full
@test "a perf.data without build ids is named only while its files are unchanged, even from a copy" {
	for how in rename overwrite backdate; do
		two_builds
		perf_record -z ./app none
		decoded
		at_least 60 "$NAMED"
		sleep 0.1
		replace_app "$how"
		decoded
		never 'wrong_|inner'
		# These have lost the time of the recording.
		cp perf.data copy.data
		pd-decode copy.data >app.stream
		fold_stream
		never 'wrong_|inner'
		contains "$(pd-symbolize --explain app.stream)" 'no build id recorded'
	done
}

# bats test_tags=full
@test "the build id that perf reads at its end is not given to the build that ran before" {
	two_builds
	perf_record sh -c './app none 300; mv other app; ./app none 300'
	decoded
	holds 'wrong_a' 25 75
	never inner
	# Replaced once more, the file no longer shows when it came.
	mkdir kept
	cp app kept/second
	cp /bin/true new
	mv new app
	decoded --debug-dir kept
	holds 'wrong_a' 25 75
}

@test "a frame that nothing can verify is named only from a folder that is given, or with --force" {
	nested -g
	pd-record ./app none | sed -E 's|/app@[0-9a-f]*|/app|g' >app.stream
	fold_stream
	never inner
	contains "$(<app.log)" 'no build id recorded'
	for option in --force --debug-dir=. --symfs=/; do
		fold_stream "$option"
		at_least 60 "$NAMED"
	done
	pd-symbolize --force app.stream >named
	run -2 pd-annotate inner named
	contains "$output" 'nothing proves which file ran'
	contains "$(pd-annotate --debug-dir . inner named)" inner
}

# move_kernel START LENGTH: add to those of the kernel's mapping in perf.data, giving moved.data.
move_kernel() {
	python3 - "$(pd-decode --records perf.data | awk '/kernel.kallsyms/ && !seen++ { print $1 }')" "$@" <<-'END'
		import struct, sys
		at, start, length = (int(word, 0) for word in sys.argv[1:])
		data = bytearray(open('perf.data', 'rb').read())
		old = struct.unpack_from('<QQQ', data, at + 16)
		struct.pack_into('<QQQ', data, at + 16, old[0] + start, old[1] + length, old[2] + start)
		open('moved.data', 'wb').write(data)
	END
}

kernel_names() {
	pd-decode "$1" | pd-symbolize 2>/dev/null | awk '/\[kernel\]`/ { n++ } END { print n + 0 }'
}

# bats test_tags=full
@test "a kernel with this one's release and no build id is named only if it is this boot's" {
	need_root
	need_program python3
	perf_record -z -g dd if=/dev/zero of=/dev/null bs=1M count=3000 status=none
	between "$(kernel_names perf.data)" 5 100000
	for change in '-0x200000 0' '0 0x5000'; do
		# shellcheck disable=SC2086 # two numbers
		move_kernel $change
		same "$(kernel_names moved.data)" 0
	done
	touch -d "$(($(cut -d . -f 1 /proc/uptime) + 600)) seconds ago" perf.data
	same "$(kernel_names perf.data)" 0
}

# bats test_tags=full
@test "a kernel with this one's bounds is not this one on another host" {
	need_root
	perf_record -z -g dd if=/dev/zero of=/dev/null bs=1M count=1000 status=none
	# shellcheck disable=SC2016
	same "$(unshare --uts sh -c 'hostname elsewhere && pd-decode perf.data' | grep -c '\[kernel\]@')" 0
}

# bats test_tags=full
@test "code that a program moves to anonymous pages keeps its names, also after an attach" {
	cc -O2 -g "$WORKLOADS/moved-text.c" -o app
	for output in '' '-o perf.data'; do
		# shellcheck disable=SC2086 # the option is words
		pd-record $output ./app 300 >app.stream
		[ -z "$output" ] || pd-decode perf.data >app.stream
		fold_stream
		at_least 60 'main;spin'
	done
	mkfifo ready
	./app 60000 >ready 3>&- &
	read -r <ready
	pd-record -p $! sleep 0.3 >app.stream
	kill $!
	fold_stream
	at_least 60 'main;spin'
}
