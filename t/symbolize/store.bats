#!/usr/bin/env bats
# A recording outlives its programs, through the store.

load ../lib/helpers
load ../lib/stacks
load ../lib/symbolize

NAMED='main;outer;middle;inner'

setup() {
	enter_scratch
	export HOME=$PWD/home
	STORE=$XDG_CACHE_HOME/pd
	need_sampling
}

# record_build NAME: a program of 2 MB with an id of its own.
record_build() {
	nested -Wl,--build-id=uuid
	truncate -s 2M app
	mv app "$1"
	build_id "$1" >"$1.id"
	pd-record -e cpu-clock:u --call-graph none "./$1" none 60 >/dev/null
}

is_stored() {
	[ -e "$STORE/$(<"$1.id")" ]
}

@test "names, inlined frames, lines and listings are the same after a rebuild in place" {
	for flags in -g '-g -Wl,--build-id=none' '-g -gsplit-dwarf'; do
		printf '%s\n' 'volatile long n;' 'static inline void step(void) { for (int i = 0; i < 99; i++) n++; }' \
			'int main(void) { for (int i = 0; i < 1000000; i++) step(); }' >app.c
		# shellcheck disable=SC2086 # the flags are words
		cc -O2 $flags app.c -o app
		pd-record ./app >raw
		pd-symbolize --lines raw >before
		contains "$(<before)" 'app`step`app.c:2_[i]'
		pd-annotate main before >listing
		# shellcheck disable=SC2086
		cc -O0 $flags -Dstep=other app.c -o new
		cp new app
		rm -f ./*.dwo
		same "$(pd-symbolize --lines raw)" "$(<before)"
		same "$(pd-annotate main before)" "$(<listing)"
	done
}

# bats test_tags=full
@test "the debug file and the dwz file are kept too" {
	need_program dwz
	nested -g
	cp app twin
	dwz -m common.debug -M "$PWD/common.debug" app twin
	objcopy --only-keep-debug app app.debug
	strip app
	pd-record ./app none >raw
	pd-symbolize --lines raw >before
	contains "$(<before)" 'app`inner`nested.c'
	rm app app.debug common.debug twin
	same "$(pd-symbolize --lines raw 2>&1)" "$(<before)"
}

@test "the kernel's symbols are kept, and name it where it no longer runs" {
	need_root
	pd-record dd if=/dev/zero of=/dev/null bs=1M count=3000 status=none >raw
	pd-symbolize raw >before
	contains "$(<before)" '[kernel]`'
	# shellcheck disable=SC2016
	same "$(unshare --mount sh -c 'mount --bind /dev/null /sys/kernel/notes && pd-symbolize raw')" "$(<before)"
}

@test "each build is saved once, privately, and nothing is with --no-cache" {
	nested
	pd-record --no-cache ./app none >/dev/null
	[ ! -e "$STORE" ]
	pd-record ./app none >/dev/null
	entry=$STORE/$(build_id app)
	cmp app "$entry"
	same "$(stat -c %a "$STORE" "$entry")" $'700\n600'
	inode=$(stat -c %i "$entry")
	pd-record ./app none >/dev/null
	same "$(stat -c %i "$entry")" "$inode"
}

# bats test_tags=full
@test "a full store drops first what is still at its path, then what was used longest ago" {
	record_build oldest
	record_build installed
	record_build newer
	rm oldest newer
	find "$STORE" -type f ! -size 2048k -delete
	export PD_STORE_SIZE=7M
	spin() {
		echo 'void _start(void) { for (volatile long i = 0; i < 200000000; i++); __builtin_trap(); }' |
			cc -x c - -static -nostdlib -Wl,--build-id=uuid -o "$1"
		truncate -s 2M "$1"
		build_id "$1" >"$1.id"
		(ulimit -c 0 && pd-record -e cpu-clock:u "./$1" >/dev/null 2>&1) || :
		rm "$1"
	}
	spin fourth
	is_stored oldest
	is_stored newer
	is_stored fourth
	run -1 is_stored installed
	spin fifth
	run -1 is_stored oldest
	is_stored newer
	is_stored fifth
}

@test "the recorder says which file it could not keep, and why" {
	nested
	truncate -s 2M app
	PD_STORE_SIZE=1M run -0 --separate-stderr pd-record ./app none
	contains "$stderr" "$PWD/app: cannot keep a copy, so its names last only as long as it does: it is larger than the 1 MiB"
	PD_STORE_SIZE=lots run -0 --separate-stderr pd-record ./app none
	contains "$stderr" 'PD_STORE_SIZE=lots: expected a size'
}

@test "a store that others can write to is not used, and that is said once" {
	mkdir -p "$STORE"
	chmod 777 "$STORE"
	nested
	run -0 --separate-stderr pd-record ./app libc
	same "$(grep -c "cannot keep a copy.*$STORE is not a private folder of this user" <<<"$stderr")" 1
	same "$(ls "$STORE")" ''
}

@test "root with another user's HOME keeps its files in its own" {
	need_root
	nested
	mkdir home roots
	chown 54321 home
	echo "root:x:0:0::$PWD/roots:/bin/sh" >passwd
	env -u XDG_CACHE_HOME unshare --mount sh -c 'mount --bind passwd /etc/passwd &&
		pd-record sh -c "./app none 300; rm app" >raw && pd-symbolize raw' | pd-fold >app.folded
	at_least 60 "$NAMED"
	same "$(ls -A home)" ''
	[ -d roots/.cache/pd ]
}

@test "--lines on a named stream says why it can add nothing" {
	nested -g
	pd-record ./app none >raw
	pd-symbolize raw >named
	run -0 --separate-stderr pd-symbolize --lines named
	same "$output" "$(<named)"
	contains "$stderr" 'pd-symbolize: --lines can add nothing to frames that are named already'
	pd-symbolize --lines raw >lined
	run -0 --separate-stderr pd-symbolize --lines lined
	[[ $stderr != *--lines* ]]
}

# bats test_tags=full
@test "--debug-dir finds a file by its id, whatever its name and depth" {
	for id in sha1 none; do
		nested -Wl,--build-id="$id"
		pd-record --no-cache ./app none >raw
		mkdir -p kept/a/b
		mv app "kept/a/b/$id.old"
		pd-symbolize --debug-dir kept raw | pd-fold >app.folded
		at_least 60 "$NAMED"
	done
}
