#!/usr/bin/env bats
# The recipes of share/doc/languages.md on the real runtimes, live and from perf's files.
# bats file_tags=full

load ../lib/helpers
load ../lib/stacks

setup() {
	enter_scratch
	need_sampling
	touch started
}

teardown() {
	remove_jit_files || true
}

use_python() {
	[ -x "$TOOLS/python$1/bin/python3" ] || lacking "t/tools/python has not fetched Python $1"
	PATH=$TOOLS/python$1/bin:$PATH
	cp "$WORKLOADS/languages/calls.py" app.py
}

PYTHON='^python3;_start;.*;py::outer:[^;]*_\[j\];(.*;)?py::middle:[^;]*_\[j\];(.*;)?py::inner:[^;]*_\[j\]'

python_with_a_map() {
	use_python "$1"
	recipe Python
	at_least 90 "$PYTHON"
	between "$(share '^py::<module>[^;]*;py::outer[^;]*;py::middle[^;]*;py::inner[^;]* ' \
		python.folded)" 90 100
	PYTHONPERFSUPPORT=1 live --no-runtimes python3 app.py
	at_least 90 "$PYTHON"
	PYTHONPERFSUPPORT=1 from_perf python3 app.py
	at_least 90 "$PYTHON"
}

@test "Python 3.12 without frame pointers shows its call chain" {
	python_with_a_map 3.12
}

@test "Python 3.13 without frame pointers shows its call chain" {
	python_with_a_map 3.13
}

@test "a forked Python 3.12 has whole stacks, though its map lacks the parent's functions" {
	use_python 3.12
	printf '%s\n' 'import os, runpy' 'os.wait() if os.fork() else runpy.run_path("app.py")' >fork.py
	PYTHONPERFSUPPORT=1 live --no-runtimes python3 "$PWD/fork.py"
	at_least 60 "$PYTHON"
}

@test "Python's -X perf_jit is named from its dump, and pd leaves no files" {
	use_python 3.13
	recipe Jitdump
	at_least 90 "$PYTHON"
	live --no-runtimes python3 -X perf_jit app.py
	at_least 90 "$PYTHON"
	from_perf -k mono python3 -X perf_jit app.py
	at_least 90 "$PYTHON"
	same "$(find . /tmp -maxdepth 1 -name 'jitted-*' -newer started)" ''
}

rust_is_whole_and_clean() {
	at_least 90 '^app;([^;[]*|\[libc[^;]*);.*::thread_start;.*;app::serve'
	at_least 10 ';app::serve;(.*;)?app::decode;(.*;)?app::mix_\[i\]'
	at_least 5 ';<[^;<>]+ as [^;<>]+>::[a-z_]+'
	never '::h[0-9a-f]{16}|;_R[A-Z]|;_ZN|\$(LT|u20)\$'
}

rust_both_ways() {
	live ./app 400000
	rust_is_whole_and_clean
	same "$(pd-symbolize app.stream | awk -F '\t' '/app::serve/ { print $6 }' | sort -u | wc -l)" 2
	from_perf ./app 400000
	rust_is_whole_and_clean
}

@test "Rust has both threads whole, with inlined frames and clean names" {
	need_program rustc
	sed 's/2_000_000/100_000/' "$WORKLOADS/languages/queue.rs" >app.rs
	recipe Rust
	at_least 50 ';app::serve'
	rust_both_ways
}

@test "so has Rust with v0 names" {
	need_program rustc
	rustc -O -g -C symbol-mangling-version=v0 --crate-name app -o app "$WORKLOADS/languages/queue.rs"
	rust_both_ways
}

GO='^app;runtime\.goexit[^;]*;([^;]*;)?main\.outer;main\.middle;main\.inner'

use_go() {
	need_program go
	export GOCACHE=$BATS_FILE_TMPDIR/go-cache GOPATH=$BATS_FILE_TMPDIR/go
	cp "$WORKLOADS/languages/calls.go" app.go
}

@test "Go has whole stacks, even from a leaf without a frame" {
	use_go
	recipe Go
	whenever 'main\.inner [0-9]+$' "$GO [0-9]+$"
	from_perf ./app
	whenever 'main\.inner [0-9]+$' "$GO [0-9]+$"
}

@test "stripped Go has whole stacks and names" {
	use_go
	go build -ldflags='-s -w' -o app app.go
	live ./app
	whenever 'main\.inner [0-9]+$' "$GO [0-9]+$"
	from_perf ./app
	whenever 'main\.inner [0-9]+$' "$GO [0-9]+$"
}

@test "a rebuilt Go program lends no names, and perf can read what pd recorded of it" {
	use_go
	need_program perf
	go build -o app app.go
	pd-record -o perf.data ./app
	contains "$(perf report --stdio --no-children -g none -s sym)" main.inner
	live ./app
	sed -i 's/inner/other/g' app.go
	go build -o app app.go
	pd-symbolize app.stream | pd-fold >app.folded
	at_least 50 'main\.inner'
	pd-symbolize --no-cache app.stream | pd-fold >app.folded
	never 'main\.'
}

@test "Node's JIT frames lie between its native ones" {
	need_program node
	pattern='^[^;]*;(_start|[^;[]*);.*node::Start.*;v8::[^;]*;.*[:*~^](outer|middle|inner) [^;]*_\[j\]'
	cp "$WORKLOADS/languages/calls.js" app.js
	recipe Node
	at_least 30 "$pattern"
	from_perf node --perf-basic-prof app.js
	at_least 30 "$pattern"
}

@test "Java's JIT frames lie between its native ones" {
	need_program java javac
	pattern='^[^;]*;[^;]*;.*JavaCalls::call_helper;.*App\.(outer|middle|inner|main)[^;]*_\[j\]'
	sed 's/class Calls/class App/' "$WORKLOADS/languages/Calls.java" >App.java
	javac App.java
	recipe Java
	at_least 30 "$pattern"
	from_perf -g java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions \
		-XX:+DumpPerfMapAtExit App
	rm "/tmp/perf-$(awk -F '\t' '!/^#/ { print $5; exit }' app.stream).map"
	at_least 30 "$pattern"
}
