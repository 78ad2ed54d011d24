#!/usr/bin/env bats
# Programs in other mount and pid namespaces, and who may own a JIT map.
# bats file_tags=full

load ../lib/helpers
load ../lib/stacks

setup() {
	enter_scratch
	need_root
	export HOME=$PWD/home
}

teardown() {
	[ -z "${container:-}" ] || kill "$container"
}

# In the container ./mnt is a new file system, with the files of ./image. Here it has another build.
make_container() {
	unshare --mount --pid --fork true || lacking "namespaces cannot be made here"
	mkdir image mnt
	nested -Dinner=wrong_a -Dmiddle=wrong_b -Douter=wrong_c "$@"
	mv app mnt
	nested "$@"
	mv app image
	CONTAINER=(unshare --mount --pid --fork --kill-child sh -c
		'mount -t tmpfs none mnt && cp image/* mnt && cd mnt && exec "$@"' sh)
}

has_its_own_names() {
	pd-symbolize app.stream | pd-fold >app.folded
	at_least 60 '^app;_start;.*;main;outer;middle;inner'
	never wrong_
}

@test "a container's program has its own names after the container has gone" {
	make_container
	pd-record "${CONTAINER[@]}" ./app none 400 >app.stream
	has_its_own_names
	pd-record -o perf.data "${CONTAINER[@]}" ./app none 400
	decoded
	has_its_own_names
}

@test "so has one without a build id" {
	make_container -Wl,--build-id=none
	pd-record "${CONTAINER[@]}" ./app none 400 >app.stream
	has_its_own_names
}

@test "so has one that is stripped, with its debug file in the container" {
	make_container -g
	objcopy --only-keep-debug image/app image/app.dbg
	objcopy --strip-all --add-gnu-debuglink=image/app.dbg image/app
	pd-record "${CONTAINER[@]}" ./app none 400 >app.stream
	has_its_own_names
}

@test "so has one that was running before the recording" {
	make_container
	"${CONTAINER[@]}" ./app none 60000 3>&- &
	container=$!
	for _ in {1..200}; do
		pid=$(pgrep -P "$container" -x app) && break
		sleep 0.05
	done
	pd-record -p "$pid" sleep 0.5 >app.stream
	kill -KILL "$container"
	container=
	has_its_own_names
}

@test "what perf recorded in a container gets no names from the host, and all with --symfs" {
	make_container
	perf_record --buildid-mmap "${CONTAINER[@]}" ./app none 400
	decoded
	never 'wrong_|inner'
	mkdir -p "root$PWD"
	cp -r image "root$PWD/mnt"
	decoded --symfs root
	at_least 60 '^app;_start;.*;main;outer;middle;inner'
}

python_in_container() {
	local python=$TOOLS/python$1
	[ -x "$python/bin/python3" ] || lacking "t/tools/python has not fetched Python $1"
	unshare --mount --pid --fork true || lacking "namespaces cannot be made here"
	# The new /tmp may hide Python and this folder.
	CONTAINER=(unshare --mount --pid --fork sh -c 'mount --bind "$0" /mnt &&
		mount -t tmpfs none /tmp && cat >/tmp/app.py && exec /mnt/bin/python3 -X "$1" /tmp/app.py'
		"$python" "$2")
	pd-record --no-runtimes "${CONTAINER[@]}" <"$WORKLOADS/languages/calls.py" >app.stream
	pd-symbolize app.stream | pd-fold >app.folded
	at_least 60 ';py::outer.*;py::middle.*;py::inner'
	pd-record --no-runtimes -o perf.data "${CONTAINER[@]}" <"$WORKLOADS/languages/calls.py"
	decoded
	at_least 60 ';py::outer.*;py::middle.*;py::inner'
}

@test "a container's perf map is read after the container has gone" {
	python_in_container 3.12 perf
}

@test "so is its jitdump" {
	python_in_container 3.13 perf_jit
}

# named [FIELD] [OPTION]: the name that pd-symbolize takes from ./map.
named() {
	sample 1.0 cpu-clock 1 app 1 1 0 '[jit]+1008' "jitmap=$PWD/map" ${1:+"$1"} >app.stream
	timeout 20 pd-symbolize ${2:+"$2"} app.stream 2>app.log | cut -f 8
}

@test "a JIT map of a third user is refused unless forced" {
	echo '1000 10 hot' >map
	contains "$(named)" 'hot_[j]'
	chown 4242 map
	same "$(named)" '[jit]+1008'
	contains "$(pd-symbolize --explain app.stream 2>&1)" '--force'
	same "$(named uid=4243)" '[jit]+1008'
	contains "$(named uid=4242)" 'hot_[j]'
	contains "$(named '' --force)" 'hot_[j]'
}

@test "so is a third user's link to a map" {
	echo '1000 10 hot' >target
	ln -s target map
	chown -h 4242 map
	same "$(named)" '[jit]+1008'
}
