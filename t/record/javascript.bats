#!/usr/bin/env bats
# bats file_tags=full
# JavaScript's frames, read from unmodified Node processes.

load ../lib/helpers
load ../lib/record

VERSIONS=(18 20 22 24)

# use VERSION: $node runs it.
use() {
	node=$TOOLS/node$1/bin/node
	[ -x "$node" ] || lacking "t/tools/node has not fetched Node $1"
	[ "$(uname -m)" = x86_64 ] || skip "pd reads V8 on x86-64 only"
	cp "$WORKLOADS/languages/scenes.js" .
	export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache # each build is large
	echo "Node $1"
}

# Of "stream", the functions of scenes.js and two of V8's own, into "short".
shorten() {
	fold stream --samples 2>/dev/null
	awk '{
		count = $NF; sub(/ [0-9]+$/, ""); stack = ""
		for (i = split($0, frame, ";"); i > 0; i--)
			if (frame[i] ~ /^JS:[^ ]+ .*scenes\.js|^\[unread|::Builtin_(JsonParse|GlobalEncodeURIComponent)$/) {
				sub(/^JS:| .*|.*::Builtin_|_\[j\]$/, "", frame[i]); sub(/ .*/, "", frame[i])
				stack = ";" frame[i] stack
			}
		if (stack)
			print stack, count
	}' folded >short
}

# profile [OPTION]... COMMAND...
profile() {
	pd-record -q "$@" >stream
	shorten
}

# only PART STACK: there are stacks with that part, and each is that stack or unread.
only() {
	grep -E "^$2 " short >/dev/null || { echo "no $2 in: $(<short)" && return 1; }
	same "$(grep -E "$1" short | grep -vE "^$2 |unread" || true)" ''
}

@test "every tier has the true callers, under one name" {
	for version in "${VERSIONS[@]}"; do
		use "$version"
		for tier in --jitless --always-sparkplug --no-turbo-inlining; do
			profile "$node" "$tier" scenes.js shares 0.15 2>/dev/null
			only ';spin' ';shares;repeat;(round;)?[abc];spin'
			same "$(grep -o 'JS:spin [^;]*_\[j\]' folded | sort -u | wc -l)" 1
		done
	done
}

# bats test_tags=alone
@test "inlined functions of a few microseconds have their true shares" {
	for version in 18 20 22; do
		use "$version"
		profile -F 2999 "$node" scenes.js shares 1
		between "$(share unread short)" 0 20
		grep ';round;[abc]' short >named
		between "$(share ';a[; ]' named)" 54 66
		between "$(share ';c[; ]' named)" 6 14
	done
}

@test "short-lived closures keep their own names" {
	for version in "${VERSIONS[@]}"; do
		use "$version"
		profile "$node" scenes.js closures 0.4
		only 'closures.*;JsonParse' ';closures;repeat;(useClosures;)?(parser;)?JsonParse'
		only 'parser.*Encode|encoder' ';closures;repeat;(useClosures;)?encoder(;GlobalEncodeURIComponent)?'
		between "$(share ';parser' short)" 10 100
	done
}

@test "deep stacks and calls through V8's own functions are whole, in a perf.data too" {
	for version in "${VERSIONS[@]}"; do
		use "$version"
		profile "$node" scenes.js deep 0.15
		same "$(grep ';spin' short | awk -F ';descend' '{ print NF - 1 }' | sort -u)" 900
		pd-record -q -o perf.data "$node" --jitless scenes.js callbacks 0.15 2>/dev/null
		pd-decode perf.data >stream
		shorten
		only ';spin' ';callbacks;repeat;größe_日本;round;[abc];spin'
	done
}

@test "--lines gives the line of a call" {
	use 22
	line=$(grep -n '// in a' scenes.js | cut -d : -f 1)
	profile "$node" scenes.js shares 0.4
	contains "$(pd-symbolize --lines stream 2>/dev/null | grep -o '`JS:a [^;]*' | sort -u)" "\`scenes.js:${line}_[j]"
}

@test "the TypeScript compiler's functions are spelled as in V8's own perf map" {
	tsc=$ROOT/t/node_modules/typescript/lib/tsc.js
	[ -f "$tsc" ] || lacking "t/tools/npm has not fetched TypeScript"
	echo 'export const first: number = [1].map((one) => one + 1)[0];' >small.ts
	for version in "${VERSIONS[@]}"; do
		use "$version"
		pd-record -q sh -c 'echo $$ >pid; exec "$@"' sh "$node" --perf-basic-prof \
			--interpreted-frames-native-stack "$tsc" --noEmit --lib es5 small.ts >stream
		sed -E "s/^[^ ]* [^ ]* [A-Za-z]*:[*~^+]?'?/JS:/" "/tmp/perf-$(<pid).map" | sort -u >theirs
		rm "/tmp/perf-$(<pid).map"
		grep -o '\[js:JS[^|]*' stream | cut -c 5- | sort -u >ours
		between "$(grep -c tsc.js ours)" 50 100000
		same "$(comm -23 ours theirs)" ''
	done
}

@test "a running process needs no flag, and --off-cpu says where it waits" {
	use 20
	echo 'function wait() { console.log(); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5); }
		function serve() { for (;;) wait(); }
		serve();' >scenes.js
	background "$node" --no-turbo-inlining scenes.js >ready
	eventually test -s ready
	profile --off-cpu -p "$job" sleep 0.5
	contains "$(<short)" ';serve;wait '
}

@test "without them, --explain advises Node's own flags" {
	use 20
	profile --no-runtimes "$node" scenes.js shares 0.2
	contains "$(pd-symbolize --explain stream)" 'no JavaScript names: record with pd-record'
}
