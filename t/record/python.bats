#!/usr/bin/env bats
# bats file_tags=full
# Python's frames, read from unmodified processes.

load ../lib/helpers
load ../lib/record

VERSIONS=(3.9 3.10 3.11 3.12 3.13 3.14)

need_pythons() {
	[ -x "$TOOLS/python3.9/bin/python3" ] || lacking "t/tools/python has not fetched Python"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	"${CC:-cc}" -O2 -shared -fPIC -o native.so "$WORKLOADS/python/native.c"
	install -m 755 "$WORKLOADS/python/scenes.py" .
}

# use VERSION: $python runs it.
use() {
	need_pythons
	python=$TOOLS/python$1/bin/python3
	export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache # each build is large
	echo "Python $1"
}

# Of "folded", Python's frames without their files and the extension's, into "short".
shorten() {
	awk '{
		count = $NF; sub(/ [0-9]+$/, ""); stack = ""
		for (i = split($0, frame, ";"); i > 0; i--)
			if (frame[i] ~ /_\[j\]$|^spin_[abc]$|^call_back$/) {
				sub(/^py::/, "", frame[i]); sub(/(:\/.*)?_\[j\]$/, "", frame[i]); sub(/.*\./, "", frame[i])
				stack = ";" frame[i] stack
			}
		print stack, count
	}' folded >short
}

# profile [OPTION]... COMMAND...
profile() {
	pd-record -q "$@" >stream
	fold stream --samples 2>/dev/null
	shorten
}

# always LEAF STACK: samples with that native function are unread or have that stack, and some have.
always() {
	grep -E "^$2;$1 " short >/dev/null || { echo "no $2;$1 in: $(<short)" && return 1; }
	same "$(grep ";$1 " short | grep -vE "^($2|;\[unread\](;call_back)?);$1 " || true)" ''
}

every_scene() {
	profile "$python" scenes.py threads 0.1
	always spin_a ';_bootstrap;_bootstrap_inner;run;first_thread;repeat;a'
	always spin_b ';_bootstrap;_bootstrap_inner;run;second_thread;repeat;b'
	profile "$python" scenes.py generators,coroutines,callbacks 0.1
	always spin_a ';<module>;generators;repeat;<lambda>;outer_generator;inner_generator;a'
	always spin_b ';<module>;coroutines;run;.*;_run_once;_run;task;step;b'
	always spin_c ';<module>;callbacks;repeat;<lambda>;call_back;called_back;c'
	profile "$python" scenes.py forks 0.15
	always spin_b ';<module>;forks;repeat;b'
	profile "$python" scenes.py deep 0.1
	same "$(grep ';spin_a ' short | grep -v unread | awk -F ';descend' '{ print NF - 1 }' | sort -u)" 900
	profile "$python" scenes.py churn 0.25 70
	for name in a b c; do
		always "spin_$name" ";<module>;churn;<module>:made_$name;$name:made_$name"
	done
}

@test "threads, generators, asyncio, callbacks, forks, deep and short-lived functions, in every version" {
	for version in "${VERSIONS[@]}"; do
		use "$version"
		every_scene
	done
}

@test "so too in the system's stripped Python" {
	use 3.9
	python=/usr/bin/python3
	"$python" -c 'import sys; sys.exit(not 9 <= sys.version_info.minor <= 14)' || lacking "$python is not 3.9 to 3.14"
	every_scene
}

true_shares() {
	for name in a b c; do
		always "spin_$name" ";<module>;shares;$name"
	done
	grep ';[abc];spin_' short >named
	between "$(share ';a;' named)" 55 65
	between "$(share ';c;' named)" 7 13
	between "$(share unread short)" 0 "$1"
}

# bats test_tags=alone
@test "calls of 5 microseconds have their true callers and shares" {
	use 3.12
	profile -F 3999 "$python" scenes.py shares 2 5
	true_shares 10
}

# bats test_tags=alone
@test "so they have without root" {
	use 3.9
	[ -x /usr/bin/python3 ] || lacking "the system has no Python"
	become_a_stranger
	"${stranger[@]}" ./pd-record -q -F 3999 /usr/bin/python3 scenes.py shares 2 5 >stream
	fold stream --samples 2>/dev/null
	shorten
	true_shares 50
}

@test "--lines gives the line of each call, and names are UTF-8" {
	line=$(grep -n '# in a' "$WORKLOADS/python/scenes.py" | cut -d : -f 1)
	for version in "${VERSIONS[@]}"; do
		use "$version"
		profile "$python" scenes.py größe_日本 0.1
		always spin_a ';<module>;größe_日本;repeat;a'
		same "$(pd-symbolize --lines stream 2>/dev/null | grep '`spin_a' | grep -o '`py::a:[^;]*' | sort -u)" \
			"\`py::a:$PWD/scenes.py\`scenes.py:${line}_[j]"
	done
}

@test "a perf.data has the frames, in every mode, and perf reads it" {
	use 3.11
	for options in -z -g '--call-graph dwarf,32768' ''; do
		# shellcheck disable=SC2086 # they are words
		pd-record -q $options -o perf.data "$python" scenes.py first_thread 0.1
		pd-decode perf.data >stream
		fold stream --samples 2>/dev/null
		contains "$(<folded)" "py::first_thread:$PWD/scenes.py_[j];py::repeat:$PWD/scenes.py_[j];py::a:"
	done
	need_program perf
	run -0 --separate-stderr perf script -F ip,sym
	contains "$output" spin_a
	same "$(perf script -G -F tid | wc -l)" "$(samples stream)"
}

@test "a perf map or a jitdump doubles no frame" {
	for option in perf perf_jit; do
		use 3.13
		profile sh -c 'echo $$ >pid; exec "$@"' sh "$python" -X "$option" scenes.py callbacks 0.2
		rm -f "/tmp/perf-$(<pid).map" "/tmp/jit-$(<pid).dump"
		always spin_c ';<module>;callbacks;repeat;<lambda>;call_back;called_back;c'
	done
}

@test "--off-cpu and --wall say where Python waits" {
	use 3.14
	for option in --off-cpu --wall; do
		profile "$option" "$python" scenes.py naps 0.4
		fold stream 2>/dev/null
		shorten
		between "$(share ';naps;nap ' short)" 10 100
		same "$(grep ';nap;spin_a' short || true)" ''
	done
}

@test "a running process needs no flag, even one that sleeps throughout" {
	use 3.10
	background "$python" scenes.py long_nap 60 >ready
	eventually test -s ready
	eventually grep -q '^State:.S' "/proc/$job/status"
	profile --off-cpu -p "$job" sleep 0.1
	contains "$(<short)" ';<module>;long_nap '
}

@test "-a sees a process that starts in a container during the recording" {
	use 3.9
	need_root
	unshare --pid --fork true || lacking "namespaces cannot be made here"
	profile -a unshare --pid --fork "$python" scenes.py threads 0.3
	contains "$(<short)" ';run;second_thread;repeat;b;spin_b '
}

@test "--no-runtimes gives native stacks, and --explain says what they lack" {
	use 3.12
	profile --no-runtimes "$python" scenes.py first_thread 0.1
	run -1 grep -F '_[j]' folded
	contains "$(pd-symbolize --explain stream)" 'no Python frames: record with pd-record'
}

@test "an unknown version gets native stacks and one message" {
	use 3.12
	printf '%s\n' 'char PyCode_Type[8], _PyRuntime[8]; const long Py_Version = 0x03630000;' \
		'int main(void) { for (volatile long i = 0; i < 100000000; i++); }' >future.c
	"${CC:-cc}" -rdynamic -o future future.c
	run -0 --separate-stderr pd-record sh -c './future; ./future'
	same "$(messages)" "pd-record: $PWD/future: no Python frames, as pd does not know version 3.99; use Python 3.9 to 3.14, or from 3.12 on set PYTHONPERFSUPPORT=1"
	contains "$output" "$PWD/future@"
}

@test "memory that may not be read gets native stacks and one message" {
	use 3.9
	[ -x /usr/bin/python3 ] || lacking "the system has no Python"
	become_a_stranger
	run -0 --separate-stderr setpriv --bounding-set -sys_ptrace ./pd-record sh -c \
		'setpriv --reuid 39999 --clear-groups /usr/bin/python3 scenes.py first_thread 0.5'
	same "$(grep -c 'no Python frames for process .*CAP_SYS_PTRACE' <<<"$stderr")" 1
}

@test "a web application's workers have whole stacks, and py-spy's functions" {
	web=$TOOLS/python-web/bin
	[ -x "$web/gunicorn" ] || lacking "t/tools/python has not fetched gunicorn"
	need_root
	cp "$WORKLOADS/python/web.py" .
	background "$web/gunicorn" --workers 2 --bind unix:socket web:app 2>log
	eventually test -S socket
	"$web/python3" web.py socket 20
	mapfile -t -O 1 started < <(pgrep -P "$job")
	profile -p "$(pgrep -d , -P "$job")" "$web/python3" web.py socket 300
	grep ';total' short >named
	same "$(grep -vE '^;<module>;run;.*;spawn_worker;init_process;.*;handle_request;.*;wsgi_app;.*;index;total' named || true)" ''
	between "$(share ';index;' short)" 40 100
	"$web/py-spy" dump --pid "${started[1]}" | awk '/^    / { print $1 }' | tac | head -n 8 | paste -sd ';' >theirs
	contains "$(head -n 1 named)" ";$(<theirs);"
}
