#!/usr/bin/env bats
# pd built for aarch64 and run in an emulated machine, and that machine's recordings read here.
# bats file_tags=full

load ../lib/helpers
load ../lib/guest
load ../lib/stacks

SHARED=$BATS_FILE_TMPDIR/root
OBSTACLES=(libc signal vdso thread)

# One boot makes the recordings for all the tests.
record_in_guest() {
	build_arm64
	# Return addresses are signed, on the CPU chosen below.
	CC=aarch64-linux-gnu-gcc nested -mbranch-protection=standard
	guest_install_arm64 "$SHARED" app "$ARM64_BIN"/pd-{record,symbolize,fold} "$ARM64/usr/bin/perf"
	CC=aarch64-linux-gnu-gcc nested -fno-omit-frame-pointer
	mv app "$SHARED/bin/framed"
	GOARCH=arm64 GOCACHE=$PWD/go-cache go build -ldflags='-s -w' -o "$SHARED/bin/calls" \
		"$WORKLOADS/languages/calls.go"
	guest_install_arm64 "$SHARED" "$ARM64/usr/bin/python3"
	cp -r "$ARM64"/usr/lib/python3.* "$WORKLOADS/languages/calls.py" "$SHARED/lib"
	guest_run aarch64 "$SHARED" -cpu max,pauth-impdef=on,sve=off <<-SCRIPT
		record() { pd-record -e cpu-clock -F 200 "\$@"; }
		for obstacle in ${OBSTACLES[*]}; do
			record --call-graph dwarf -z -o \$obstacle.data app \$obstacle 500
		done
		record app signal 500 | pd-symbolize | pd-fold >signal.folded
		record framed buffer 500 | pd-symbolize | pd-fold >buffer.folded
		record framed recursion 500 | pd-symbolize | pd-fold >recursion.folded
		record -g framed none 500 | pd-symbolize | pd-fold >chain.folded
		perf record -q -N -e cpu-clock -F 200 -g -o chain.data framed none 500
		record env PYTHONHOME=/ python3 -S /lib/calls.py 300000 | pd-symbolize | pd-fold >python.folded
		record calls | pd-symbolize | pd-fold >go.folded
		perf record -q -N -e cpu-clock -F 200 --call-graph dwarf -o perf.data app libc 500
	SCRIPT
}

setup() {
	enter_scratch
	need_arm64
	need_program go
	[ -d "$SHARED" ] || record_in_guest
}

# Starting a program is slow in the emulator, so only the samples in the workload proper count.
all_in_workload() {
	grep -E "[ ;](${3:-inner|in_vdso|middle})[ ;]" "$1" >app.folded
	at_least 95 "$2"
}

MAIN=';_start;.*;main;outer;middle;'

@test "pd builds for aarch64, and records and unwinds there" {
	all_in_workload "$SHARED/out/signal.folded" "^app${MAIN}through_signal;.*;on_signal;inner" inner
}

@test "on aarch64 a stack goes on along the kernel's chain, or is [truncated]" {
	all_in_workload "$SHARED/out/buffer.folded" \
		'^framed;([^;[]*;|\[libc[^;]*;)+main;outer;middle;through_buffer;inner' inner
	all_in_workload "$SHARED/out/recursion.folded" '^framed;\[truncated\];recurse;' inner
}

@test "on aarch64 the link register gives a chain the caller of a frameless leaf" {
	all_in_workload "$SHARED/out/chain.folded" ';main;outer;middle;inner' inner
	cp "$SHARED/out/chain.data" perf.data
	decoded --symfs "$SHARED"
	mv app.folded whole.folded
	all_in_workload whole.folded ';main;outer;middle;inner' inner
}

@test "Python's frames are read on aarch64" {
	grep 'py::inner' "$SHARED/out/python.folded" >app.folded
	at_least 95 '^python3;.*;py::<module>:[^;]*;py::outer:[^;]*;py::middle:[^;]*;py::inner:[^;]*;_PyEval_EvalFrameDefault'
}

@test "stripped Go has whole stacks on aarch64" {
	all_in_workload "$SHARED/out/go.folded" \
		'^calls;runtime\.goexit;([^;]*;)?main\.outer;main\.middle;main\.inner' 'main\.inner'
}

@test "stack copies from aarch64, by pd or by perf, are unwound here" {
	for recording in "${OBSTACLES[@]}" perf; do
		cp "$SHARED/out/$recording.data" perf.data
		decoded --symfs "$SHARED"
		mv app.folded whole.folded
		case $recording in
		thread) all_in_workload whole.folded '^app;\[libc[^;]*;[^;]*;outer;middle' ;;
		signal) all_in_workload whole.folded "^app${MAIN}through_signal;.*;on_signal" inner ;;
		*) all_in_workload whole.folded "^app$MAIN" ;;
		esac
	done
}

@test "an archive of an aarch64 recording is named and annotated here" {
	need_program aarch64-linux-gnu-objdump
	cp "$SHARED/out/libc.data" perf.data
	decoded --no-cache --symfs "$SHARED"
	pd-archive --no-cache --symfs "$SHARED" "$SHARED/out/libc.data" >run.tar.zst
	pd-archive --unpack run.tar.zst
	same "$(pd-fold libc.data)" "$(<app.folded)"
	pd-annotate inner libc.data | grep -E '\s[xw][0-9]+, '
}
