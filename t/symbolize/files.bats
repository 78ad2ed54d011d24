#!/usr/bin/env bats
# Finding binaries and debug files, and never taking names from the wrong one.

load ../lib/helpers
load ../lib/stacks

NAMED='main;outer;middle;inner'
INSIDE=()
OTHER_BUILD=(-Dinner=wrong_a -Dmiddle=wrong_b -Douter=wrong_c)

setup() {
	enter_scratch
	export HOME=$PWD/home
}

teardown() {
	[ -z "${server:-}" ] || kill "$server"
}

id_of() {
	readelf -n "$1" 2>/dev/null | awk '/Build ID/ { print $3 }'
}

# A raw sample in ./app's inner(), in app.stream.
sample_inner() {
	local address base offset
	address=0x$(nm app | awk '$3 == "inner" { print $1 }')
	read -r offset base < <(readelf -lW app | awk '/LOAD.* R E/ { print $2, $3 }')
	id=$(id_of app)
	sample 1.0 cpu-clock 1 app 1 1 0 \
		"$PWD/app${id:+@$id}+$(printf %x $((address - base + offset + 4)))" >app.stream
}

# The sample's frame, as pd-symbolize --lines gives it, with folders taken off.
frame() {
	timeout 20 "${INSIDE[@]}" pd-symbolize --lines "$@" app.stream 2>app.log | cut -f 8 |
		sed 's|`[^`]*/|`|; s/:[0-9]*$//; s|^/.*|raw|'
}

WITH_LINES='app`inner`nested.c'

split_app() {
	nested -g "$@"
	sample_inner
	cp app whole
	objcopy --only-keep-debug app split.dbg
	strip app
	same "$(frame)" raw
}

in_tree() {
	mkdir -p "$1/.build-id/${id:0:2}"
	echo "$1/.build-id/${id:0:2}/${id:2}"
}

explained() {
	contains "$(pd-symbolize --explain "${@:2}" app.stream 2>&1)" "$1"
}

@test "a debug file is found in a build-id tree, by its name, and in perf's ~/.debug" {
	split_app
	cp split.dbg "$(in_tree tree).debug"
	same "$(frame --debug-dir tree)" "$WITH_LINES"
	mkdir flat
	cp whole flat/app
	same "$(frame --debug-dir flat)" "$WITH_LINES"
	mkdir "$(in_tree "$HOME/.debug")"
	cp whole "$(in_tree "$HOME/.debug")/elf"
	rm app
	same "$(frame)" "$WITH_LINES"
}

@test "a debuglink is followed, and checked by its checksum when there is no build id" {
	split_app -Wl,--build-id=none
	frame() { pd-symbolize --lines --force app.stream 2>app.log | cut -f 8 | sed 's/:[0-9]*$//; s|^/.*|raw|'; }
	objcopy --add-gnu-debuglink=split.dbg app
	same "$(frame)" "$WITH_LINES"
	mkdir .debug
	mv split.dbg .debug
	same "$(frame)" "$WITH_LINES"
	echo >>.debug/split.dbg
	same "$(frame)" raw
}

@test "the richest matching file is taken, and another build's never" {
	split_app
	cp app "$(in_tree first).debug"
	objcopy --strip-debug whole "$(in_tree second).debug"
	cp split.dbg "$(in_tree fourth).debug"
	mv app kept
	nested -g "${OTHER_BUILD[@]}"
	mv app "$(in_tree third).debug"
	mv kept app
	same "$(frame --debug-dir={first,second,third})" 'app`inner'
	same "$(frame --debug-dir={first,second,third,fourth})" "$WITH_LINES"
}

@test "debug sections compressed with zlib or zstd are read" {
	split_app
	for method in zlib zlib-gnu zstd; do
		objcopy --compress-debug-sections="$method" split.dbg app.debug ||
			lacking "objcopy cannot compress with $method"
		same "$(frame)" "$WITH_LINES"
	done
}

@test "MiniDebugInfo names a stripped program" {
	need_program xz
	split_app
	objcopy --strip-debug split.dbg mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz app
	same "$(frame)" 'app`inner'
}

# bats test_tags=full
@test "dwz's alternate file is found by its path or its id, and is missed aloud" {
	need_program dwz
	printf '%s\n' 'volatile int n;' 'static inline __attribute__((always_inline))' \
		'void shared_helper(void) { n++; n++; }' 'void inner(void) { shared_helper(); }' \
		'int main(void) { return 0; }' >app.c
	cc -O2 -g -fcf-protection=none -o app app.c
	cp app twin
	dwz -m common.debug -M common.debug app twin
	sample_inner
	same "$(pd-symbolize app.stream | cut -f 8)" 'app`inner;app`shared_helper_[i]'
	mv common.debug "$(id=$(id_of common.debug) in_tree tree).debug"
	same "$(pd-symbolize --debug-dir tree app.stream | cut -f 8)" 'app`inner;app`shared_helper_[i]'
	mkfifo common.debug
	contains "$(timeout 20 pd-symbolize app.stream 2>&1)" common.debug
}

# bats test_tags=full
@test "a debug file alone is enough, whichever linker laid the program out" {
	for linker in bfd gold lld mold; do
		need_program "ld.$linker"
		for kind in -pie -no-pie; do
			split_app -fuse-ld="$linker" "$kind" -fPIE
			cp split.dbg "$(in_tree tree).debug"
			rm app
			same "$(frame --debug-dir tree)" "$WITH_LINES"
		done
	done
}

@test "--symfs serves the unwinder and the names" {
	need_sampling
	nested
	perf_record --buildid-mmap ./app libc
	mkdir -p "root$PWD"
	mv app "root$PWD"
	decoded
	contains "$(<app.stream)" $'\tcut=file'
	decoded --symfs root
	at_least 60 '^app;_start;.*;main;outer;middle;through_libc;.*;compare;inner'
	run -2 pd-symbolize --symfs nowhere app.stream
	same "$output" 'pd-symbolize: --symfs nowhere: No such file or directory'
}

# It listens on every interface, so it gets a network with only a loopback, and pd-symbolize joins it.
start_debuginfod() {
	need_root
	need_program debuginfod busybox
	unshare --net sh -c 'busybox ip link set lo up && exec debuginfod -v -d :memory: -F "$0"' "$1" \
		>server.log 2>&1 3>&- &
	server=$!
	export DEBUGINFOD_URLS=http://127.0.0.1:8002 no_proxy=127.0.0.1 TMPDIR=$PWD/tmp
	mkdir tmp
	INSIDE=(nsenter --target "$server" --net)
	for _ in {1..200}; do
		sleep 0.1
		grep -q 'started http server' server.log || continue
		DEBUGINFOD_CACHE_PATH=$(mktemp -d probe.XXXXXX) "${INSIDE[@]}" \
			debuginfod-find debuginfo "$id" &>/dev/null && return
	done
	return 1
}

# bats test_tags=full
@test "--debuginfod fetches what was sampled, only when asked, into the store" {
	split_app
	mkdir served
	mv split.dbg app served
	start_debuginfod served
	before=$(grep -c /buildid/ server.log)
	same "$(frame)" raw
	same "$(grep -c /buildid/ server.log)" "$before"
	rm -rf "$XDG_CACHE_HOME"
	same "$(frame --debuginfod --no-cache)" "$WITH_LINES"
	[ ! -e "$XDG_CACHE_HOME" ]
	same "$(frame --debuginfod)" "$WITH_LINES"
	same "$(grep -o '/buildid/[0-9a-f]*' server.log | sort -u)" "/buildid/$id"
	same "$(ls "$XDG_CACHE_HOME")$(ls tmp)" pd
	same "$(frame)" "$WITH_LINES"
	DEBUGINFOD_URLS='' run -2 pd-symbolize --debuginfod app.stream
	same "$output" 'pd-symbolize: --debuginfod: no server is named; set DEBUGINFOD_URLS'
}

@test "a rebuilt or missing binary gives no names, and --explain says why" {
	nested
	sample_inner
	nested "${OTHER_BUILD[@]}"
	same "$(frame)" raw
	explained 'build id differs'
	rm app
	same "$(frame)" raw
	explained 'file missing'
}

@test "a binary rebuilt after perf recorded it gives no names" {
	need_sampling
	nested
	perf_record ./app none
	nested "${OTHER_BUILD[@]}"
	decoded
	never 'wrong_|inner'
	explained 'build id differs'
}

@test "a large binary that is cut short under a running pd-symbolize gives no names" {
	nested
	sample_inner
	size=$(stat -c %s app)
	truncate -s 20M app
	coproc pd-symbolize 2>log
	symbolizer=$!
	cat app.stream >&"${COPROC[1]}"
	read -r -t 20 first <&"${COPROC[0]}"
	truncate -s $((size / 3)) app
	sed 's/.$/9/' app.stream >&"${COPROC[1]}"
	read -r -t 20 second <&"${COPROC[0]}"
	eval "exec ${COPROC[1]}>&-"
	wait "$symbolizer"
	contains "$first" 'app`inner'
	[[ $second != *'app`'* ]]
	contains "$(<log)" unnamed
}

@test "a FIFO, a device, a folder or a huge file in a binary's place is refused at once" {
	nested
	sample_inner
	mv app real
	for make in 'mkfifo app' 'ln -s /dev/zero app' 'mkdir app' 'truncate -s 500G app' \
		'touch app'; do
		$make
		same "$(frame)" raw
		rm -r app
	done
	head -c 64 real >app
	truncate -s 500G app
	same "$(frame)" raw
}

# The stream is symbolized only after the recording, and the process, have ended.
recorded() {
	need_sampling
	pd-record "$@" >app.stream
	pd-symbolize app.stream | pd-fold >app.folded
}

@test "a binary that is deleted while it runs keeps its names" {
	for id in sha1 none; do
		nested -Wl,--build-id="$id"
		recorded sh -c 'exec 9<app; rm app; exec /dev/fd/9 none 300'
		at_least 60 "$NAMED"
	done
}

# bats test_tags=full
@test "both builds keep their names when a binary is replaced during the recording" {
	for replace in mv cp; do
		nested -Dinner="new_$replace" -Wl,--build-id=uuid
		mv app new
		nested -Wl,--build-id=uuid
		recorded sh -c "./app none 400; $replace new app; ./app none 400"
		holds "$NAMED" 35 65
		holds "middle;new_$replace" 35 65
	done
}

@test "a binary that is overwritten under a running pd-symbolize lends no wrong name" {
	nested "${OTHER_BUILD[@]}"
	mv app other
	nested
	sample_inner
	for replacement in other /dev/null; do
		nested
		coproc pd-symbolize 2>/dev/null
		symbolizer=$!
		cat app.stream >&"${COPROC[1]}"
		read -r -t 20 first <&"${COPROC[0]}"
		cp "$replacement" app
		sed 's/.$/9/' app.stream >&"${COPROC[1]}"
		read -r -t 20 second <&"${COPROC[0]}"
		eval "exec ${COPROC[1]}>&-"
		wait "$symbolizer"
		contains "$first" 'app`inner'
		[[ $second != *wrong_* ]]
	done
}
