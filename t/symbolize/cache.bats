#!/usr/bin/env bats
# What pd works out is kept in the store, and never changes a result.

load ../lib/helpers
load ../lib/stacks
load ../lib/symbolize

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	c++ -O1 -g -gz -pthread "$WORKLOADS/stl.cpp" -o stl
}

setup() {
	enter_scratch
	export HOME=$PWD/home
	STORE=$XDG_CACHE_HOME/pd
	cp "$BATS_FILE_TMPDIR/stl" .
}

# addresses STEP: a line for every so many bytes of stl's code.
addresses() {
	read -r size offset < <(objdump -h stl | awk '$2 == ".text" { print $3, $6 }')
	awk -v object="$PWD/stl@$(build_id stl)" -v size=$((0x$size)) -v offset=$((0x$offset)) -v step="$1" \
		'BEGIN { for (at = 0; at < size; at += step) printf "1.0\tcpu-clock\t1\tstl\t1\t1\t0\t%s+%x\n", object, offset + at }'
}

entries() {
	stat -c '%i %n' "$STORE"/*.cache
}

@test "names are the same with the cache empty, warm, partly warm or off, in each form" {
	addresses 101 >some
	addresses 67 >others
	for options in '' --no-inline '--lines --full-names'; do
		for input in some some others; do
			# shellcheck disable=SC2086 # the options are words
			same "$(pd-symbolize $options $input 2>&1)" "$(pd-symbolize --no-cache $options $input 2>&1)"
		done
	done
	contains "$(entries)" "$(build_id stl).debug_info.cache"
	contains "$(entries)" "$(build_id stl).names.cache"
	before=$(entries)
	pd-symbolize some others >/dev/null
	same "$(entries)" "$before"
}

@test "an entry that is damaged, cut or empty is made again, even by several runs at once" {
	addresses 101 >raw
	pd-symbolize raw >expected
	mkdir whole
	cp "$STORE"/*.cache whole
	for damage in flip cut empty; do
		for entry in "$STORE"/*.cache; do
			half=$(($(stat -c %s "$entry") / 2))
			case $damage in
			flip) printf 'wrong name' | dd of="$entry" bs=1 seek=$half conv=notrunc status=none ;;
			cut) truncate -s $half "$entry" ;;
			empty) : >"$entry" ;;
			esac
		done
		printf '%s\n' 1 2 3 | xargs -P 3 -I N sh -c 'pd-symbolize raw >N.out'
		for run in 1 2 3; do
			cmp $run.out expected
		done
		for entry in whole/*; do
			cmp "$entry" "$STORE/${entry#*/}"
		done
	done
}

@test "a debug file that comes or goes is noticed, and so is another name for the same build" {
	addresses 501 >raw
	pd-symbolize --no-cache raw >rich
	objcopy --only-keep-debug stl later
	strip stl
	pd-symbolize raw >poor
	run -1 cmp -s rich poor
	mv later stl.debug
	same "$(pd-symbolize raw)" "$(<rich)"
	rm stl.debug
	same "$(pd-symbolize raw)" "$(<poor)"
	cp "$BATS_FILE_TMPDIR/stl" .
	pd-symbolize raw >/dev/null
	cp -p stl twin
	same "$(sed 's|/stl@|/twin@|' raw | pd-symbolize | grep -c 'stl`')" 0
}

@test "the cache pushes no kept file out of a full store" {
	addresses 101 >raw
	mkdir -p "$STORE"
	chmod 700 "$STORE"
	truncate -s 1020K "$STORE/abababababababab"
	same "$(PD_STORE_SIZE=1M pd-symbolize raw)" "$(pd-symbolize --no-cache raw)"
	same "$(ls "$STORE")" abababababababab
}

# bats test_tags=full
@test "stacks are the same with the unwinding rules cached" {
	need_sampling
	for graph in '-g' '--call-graph=dwarf'; do
		perf_record $graph -e cpu-clock:u ./stl 30
		pd-decode --no-cache perf.data >expected
		same "$(pd-decode perf.data)" "$(<expected)"
		before=$(entries)
		contains "$before" "$(build_id stl).rules.cache"
		same "$(pd-decode perf.data)" "$(<expected)"
		same "$(entries)" "$before"
	done
}

@test "the kernel's names are the same from the cache, which hides what the kernel hides" {
	need_root
	pd-record --no-cache dd if=/dev/zero of=/dev/null bs=1M count=2000 status=none >raw
	pd-symbolize raw >expected
	contains "$(<expected)" '[kernel]`'
	contains "$(entries)" .symbols.cache
	same "$(pd-symbolize raw)" "$(<expected)"
	sed -E 's/^[0-9a-f]+/0000000000000000/' /proc/kallsyms >hidden
	same "$(unshare --mount sh -c 'mount --bind hidden /proc/kallsyms && pd-symbolize raw' | grep -c 'kernel]`')" 0
}
