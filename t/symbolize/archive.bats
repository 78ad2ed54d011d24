#!/usr/bin/env bats
# pd-archive: a recording travels to a machine that has none of its files, and the store is kept small.

load ../lib/helpers
load ../lib/stacks
load ../lib/symbolize

setup() {
	enter_scratch
	export HOME=$PWD/home
	STORE=$XDG_CACHE_HOME/pd
	mkdir server laptop
	cd server || return
}

build_app() {
	printf '%s\n' 'volatile long n;' 'static inline void step(void) { for (int i = 0; i < 99; i++) n++; }' \
		'int main(void) { for (int i = 0; i < 1000000; i++) step(); }' >app.c
	cc -O2 -g "$@" app.c -o app
}

# Leave the server's files and store behind.
travel() {
	cd ../laptop || return
	rm -rf ../server "$STORE" "$HOME"
	mkdir ../server
}

named() {
	if [[ $1 == *.data ]]; then pd-decode "$1"; else cat "$1"; fi | pd-symbolize --lines
}

# tar_of NAME=FILE...: with those names for its members, into standard output.
tar_of() {
	python3 - "$@" <<-'END'
		import sys, tarfile
		with tarfile.open(fileobj=sys.stdout.buffer, mode='w|') as tar:
		    for name, path in (word.split('=') for word in sys.argv[1:]):
		        info = tar.gettarinfo(path)
		        info.name = name
		        tar.addfile(info, open(path, 'rb') if info.isreg() else None)
	END
}

@test "a perf.data or a stream has the same names, lines, listing and source on another machine" {
	need_sampling
	for recipe in 'perf.data' 'raw.txt -Wl,--build-id=none' 'split.data -gsplit-dwarf'; do
		read -r recording flag <<<"$recipe"
		cd ../server
		build_app ${flag:+"$flag"}
		if [[ $recording == *.data ]]; then pd-record -o "$recording" ./app; else pd-record ./app >"$recording"; fi
		named "$recording" >../names
		pd-annotate --source main ../names >../listing
		contains "$(<../listing)" 'static inline void step'
		pd-archive --sources "$recording" >../run.tar.zst 2>log
		contains "$(<log)" "pd-archive: packed $recording, "
		contains "$(<log)" ' source file'
		cp "$recording" ../original
		travel
		run -0 pd-archive --unpack ../run.tar.zst
		contains "$output" "pd-archive: unpacked $recording, "
		cmp "$recording" ../original
		same "$(named "$recording")" "$(<../names)"
		same "$(pd-annotate --source main ../names)" "$(<../listing)"
	done
}

# bats test_tags=full
@test "perf's file keeps the ids that only its own machine could prove, and earns a warning for its stack copies" {
	need_root
	build_app
	perf_record -z sh -c './app; dd if=/dev/zero of=/dev/null bs=1M count=1000 status=none'
	named perf.data >../names
	contains "$(<../names)" 'app`step`app.c:2_[i]'
	contains "$(<../names)" '[kernel]`'
	pd-archive perf.data >../run.tar.zst 2>log
	contains "$(<log)" 'perf.data holds copies of stack memory, which may hold secrets'
	travel
	# shellcheck disable=SC2016
	same "$(unshare --mount --uts sh -c 'hostname laptop && mount --bind /dev/null /sys/kernel/notes &&
		pd-archive --unpack <../run.tar.zst 2>/dev/null && pd-decode perf.data | pd-symbolize --lines')" "$(<../names)"
}

# bats test_tags=full
@test "a directory and a pipe are packed too, as ordinary tar files" {
	need_sampling
	need_program zstd
	build_app
	perf_record -g --threads ./app
	named perf.data >../names
	pd-archive perf.data/ >../folder.tar.zst
	pd-decode perf.data | pd-archive >../pipe.tar.zst
	contains "$(tar -tf ../folder.tar.zst)" $'perf.data/data\nperf.data/data.0'
	contains "$(tar -tf ../pipe.tar.zst)" "pd-store/$(build_id app)/app"
	travel
	pd-archive --unpack ../folder.tar.zst
	pd-archive --unpack ../pipe.tar.zst
	same "$(named perf.data)" "$(<../names)"
	same "$(named samples.txt)" "$(<../names)"
}

@test "JIT maps travel, and two recordings with one pid keep theirs apart" {
	for name in first second; do
		echo "1000 10 $name" >jit.map
		WEIGHT=${#name} line '[jit]+1004' "jitmap=$PWD/jit.map" >"$name"
		pd-archive "$name" >"../$name.tar.zst"
	done
	travel
	for name in first second; do
		pd-archive --unpack "../$name.tar.zst"
	done
	same "$(pd-symbolize first second | cut -f 8 | xargs)" '[jit]`first_[j] [jit]`second_[j]'
}

# bats test_tags=full
@test "the JIT map of perf's recording travels" {
	need_sampling
	need_program node
	perf_record -g node --perf-basic-prof --no-logfile-per-isolate \
		-e 'function hot() { let s = 0; for (let i = 0; i < 3e8; i++) s ^= i; return s } hot(); console.log(process.pid)' >pid
	pd-fold perf.data >../folded
	contains "$(<../folded)" 'hot'
	pd-archive perf.data >../run.tar.zst
	rm "/tmp/perf-$(<pid).map"
	travel
	pd-archive --unpack ../run.tar.zst
	same "$(pd-fold perf.data)" "$(<../folded)"
}

@test "it says what it could not find, and packs the rest" {
	build_app
	main=$(raw app main)
	{ line "$main" && line '/gone@abababababababab+1' && line '/unproven+1' && line '[kernel]@abababababababab+1'; } >raw
	touch -d 'next hour' app.c
	pd-archive --sources raw >run.tar.zst 2>log
	contains "$(<log)" '/gone: not packed: /gone is not here'
	contains "$(<log)" '/unproven: not packed, as nothing proves which build of it ran'
	contains "$(<log)" '[kernel]: its symbols are not here'
	contains "$(<log)" "$PWD/app.c: not packed, as it has changed since"
	contains "$(<log)" 'packed raw, 1 binary'
	echo 'a;b 1' >folded
	run -2 pd-archive folded
	contains "$output" 'it has its names and needs no other file'
	run -2 sh -c 'pd-archive raw >/dev/full'
	contains "$output" 'cannot write the archive: No space left on device'
}

# bats test_tags=full
@test "what perf archive wrote is unpacked, alone or inside the archive of --all" {
	need_sampling
	need_program perf bzip2
	build_app
	mkdir "$HOME"
	perf record -q -e cpu-clock:u ./app
	named perf.data >../names
	perf archive >/dev/null
	mv perf.data.tar.bz2 perf.symbols.tar.bz2
	tar -cjf ../all.tar.bz2 perf.data perf.symbols.tar.bz2
	mv perf.symbols.tar.bz2 ..
	travel
	pd-archive --unpack ../all.tar.bz2
	same "$(ls)" perf.data
	same "$(named perf.data)" "$(<../names)"
	rm -r "$STORE"
	pd-archive --unpack ../perf.symbols.tar.bz2
	same "$(named perf.data)" "$(<../names)"
}

@test "an archive writes nothing outside the folder and the store, and replaces nothing" {
	need_program python3
	build_app
	id=$(build_id app)
	echo theirs >text
	ln -s ../server link
	tar_of ../escaped=text "$PWD/absolute=text" .hidden=text ./-rf=text a/b=text link=link link/data=text \
		taken=text dangling=text folder/data=text pd-store/../x=text pd-store/../../escaped/x=text \
		"pd-store/$id.names/x=text" pd-store/abababababababab/app=app "pd-store/$id/app=app" good=text >../bad.tar
	cd ../laptop
	echo mine >taken
	ln -s ../escaped dangling
	ln -s ../server folder
	run -2 pd-archive --unpack ../bad.tar
	contains "$output" 'taken is left out: that name is taken'
	contains "$output" 'pd-store/abababababababab/app is left out: it does not have the build id'
	same "$(cd .. && find . ! -type d ! -name '*.tar' ! -name '*.from' ! -name '*stderr*' | LC_ALL=C sort | xargs)" \
		"./cache/pd/$id ./laptop/dangling ./laptop/folder ./laptop/good ./laptop/link/data ./laptop/taken ./server/app ./server/app.c ./server/link ./server/text"
	same "$(<taken)" mine
	inode=$(stat -c %i "$STORE/$id")
	run -2 pd-archive --unpack ../bad.tar
	same "$(stat -c %i "$STORE/$id")" "$inode"
}

@test "an archive that expands past a limit is refused, and one that is cut keeps what is whole" {
	need_program zstd
	truncate -s 100G huge.data
	{ tar -c huge.data || :; } | head -c 1M | zstd -q >bomb.tar.zst
	rm huge.data
	run -2 pd-archive --unpack bomb.tar.zst
	contains "$output" 'it expands more than 2000 times'
	[ ! -e huge.data ]
	build_app
	main=$(raw app main)
	line "$main" >raw
	truncate -s 2M app
	pd-archive raw >../run.tar.zst
	travel
	PD_STORE_SIZE=1M run -2 pd-archive --unpack ../run.tar.zst
	contains "$output" 'larger than the 1 MiB'
	rm raw
	zstd -dc ../run.tar.zst >../run.tar
	truncate -s 1M ../run.tar
	run -2 pd-archive --unpack ../run.tar
	contains "$output" 'this is not a whole archive'
	same "$(ls . "$STORE")" ".:"$'\nraw\n\n'"$STORE:"
}

@test "--list shows what would be dropped first, and --prune drops it" {
	need_sampling
	same "$(pd-archive --list)" $'bytes\tused\tunique\tentry\torigin'
	pd-archive --prune
	build_app
	cc -O1 app.c -o gone
	pd-record -e cpu-clock:u sh -c './app; ./gone' >/dev/null
	gone=$(build_id gone)
	size=$(stat -c %s gone)
	rm gone
	same "$(pd-archive --list | tail -n 1 | cut -f 1,3-)" "$(sample "$size" yes "$gone" "$PWD/gone")"
	contains "$(pd-archive --list)" "$(sample no "$(build_id app)" "$PWD/app")"
	run -0 pd-archive --prune
	contains "$output" '1 files and 0.0 MiB are left'
	same "$(pd-archive --list | cut -f 4 | xargs)" "entry $gone"
	run -2 pd-archive --prune lots
	pd-archive --prune 0
	same "$(ls "$STORE")" ''
}
