#!/usr/bin/env bats
# Reading perf maps.

load ../lib/helpers

# names ADDRESS...: the function that ./map gives each, or "-".
names() {
	local address
	for address; do
		sample 1.0 cpu-clock 1 app 1 1 0 "[jit]+$address" "jitmap=$PWD/map"
	done >app.stream
	{ timeout 20 pd-symbolize app.stream 2>app.log || [ $? -eq 2 ]; } | cut -f 8 |
		sed 's/^\[jit\]+.*/-/; s/^[^`]*`//; s/_\[j\]$//' | paste -sd '|'
}

@test "an address is named only if all the lines that cover it agree" {
	printf '%s\n' '1000 100 wide' '1010 10 narrow one' '0x2000 0x10 old' '2008 10 new' \
		'1ff0 18 newest' '3000 0 empty' '4000 10 JS:~f a.js:1:2' '4000 8 JS:*f a.js:1:2' >map
	same "$(names fff 1000 1010 101f 1020 10ff 1100 2007 2008 2017 3000 4000)" \
		'-|wide|-|-|wide|wide|-|-|-|new|-|JS:f a.js:1:2'
}

@test "a map as an editor saves it reads as a clean one" {
	printf '\xef\xbb\xbf1000 10 first\r\n\r\n# note\r\n  2000\t\t10\tsecond one \r\n3000  10  third' >map
	same "$(names 1000 2000 3000)" 'first|second one|third'
	same "$(<app.log)" ''
}

@test "a line that is skipped is reported with its number" {
	printf '%s\n' '1000 10 first' 'nonsense' '2000 10 second' >map
	same "$(names 1000 2000)" 'first|second'
	same "$(<app.log)" \
		"pd-symbolize: $PWD/map:2: skipped, as it is not \"START SIZE NAME\" in hexadecimal"
}

@test "a map whose lines end in bare carriage returns is reported, not misread" {
	printf '1000 10 first\r2000 10 second\r' >map
	same "$(names 1000 2000)" '-|-'
	contains "$(<app.log)" 'map:1: skipped'
}

@test "a map that grows is read on" {
	echo '1000 10 first' >map
	coproc pd-symbolize
	symbolizer=$!
	sample 1.0 cpu-clock 1 app 1 1 0 '[jit]+1000' "jitmap=$PWD/map" >&"${COPROC[1]}"
	read -r -t 20 first <&"${COPROC[0]}"
	echo '2000 10 second' >>map
	sample 2.0 cpu-clock 1 app 1 1 0 '[jit]+2000' "jitmap=$PWD/map" >&"${COPROC[1]}"
	read -r -t 20 second <&"${COPROC[0]}"
	eval "exec ${COPROC[1]}>&-"
	wait "$symbolizer"
	contains "$first" 'first_[j]'
	contains "$second" 'second_[j]'
}

@test "a map that is rewritten in place while it is read names nothing more" {
	echo '1000 10 first' >map
	coproc pd-symbolize 2>/dev/null
	symbolizer=$!
	sample 1.0 cpu-clock 1 app 1 1 0 '[jit]+1000' "jitmap=$PWD/map" >&"${COPROC[1]}"
	read -r -t 20 first <&"${COPROC[0]}"
	printf '%s\n' '1000 10 other' '2000 10 second' 1<>map
	sample 2.0 cpu-clock 1 app 1 1 0 '[jit]+1000;+2000' "jitmap=$PWD/map" >&"${COPROC[1]}"
	read -r -t 20 second <&"${COPROC[0]}"
	eval "exec ${COPROC[1]}>&-"
	wait "$symbolizer"
	contains "$first" 'first_[j]'
	same "$(cut -f 8 <<<"$second")" '[jit]+1000;+2000'
}

@test "a FIFO, a device or a huge file in a map's place is refused at once" {
	[ -n "${PD_SANITIZED:-}" ] || ulimit -v 1000000
	for make in 'mkfifo map' 'ln -s /dev/zero map' 'truncate -s 500G map' 'truncate -s 900M map'; do
		rm -f map
		$make
		same "$(names 1000)" -
	done
	contains "$(<app.log)" 'map:1: the line is longer than the limit of 1 MB'
}
