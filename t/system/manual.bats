#!/usr/bin/env bats
# The examples of the README and of the guides that have no test file of their own.

load ../lib/helpers

setup() {
	enter_scratch
	need_sampling
	cc -O2 "$WORKLOADS/shares.c" -o shares
	printf '#!/bin/sh\nexec ./shares 60\n' >app
	chmod +x app
}

# try PAGE HEADING
try() {
	example "$1" "$2" >example.sh
	bash -eo pipefail example.sh
}

@test "the README's short forms and its long one work" {
	need_root
	need_program xmllint
	example README.md pd >all.sh
	run -0 bash -eo pipefail <(head -n -1 all.sh)
	contains "$output" burn
	contains "$(<out.html)" '<canvas'
	contains "$(<out.svg)" alpha
	rm out.svg
	tail -n 1 all.sh | sed 's/sleep 5/.\/app/' | bash -eo pipefail
	xmllint --noout out.svg
	contains "$(<out.svg)" alpha
}

@test "architecture.md shows the program that is tested, and the layers that the code has" {
	local folder used above=' '
	same "$(sed -n '/^```c$/,/^```$/p' "$ROOT/share/doc/architecture.md" | sed '1d; $d')" \
		"$(sed 1d "$WORKLOADS/libpd/print-samples.c")"
	for folder in $(sed -n '/^| libpd | Job/,/^$/s/^| \(`[^|]*\)|.*/\1/p' "$ROOT/share/doc/architecture.md" | tr -d '`,'); do
		above+="$folder "
		while read -r used; do
			contains "$folder may use:$above" " $used "
		done < <(grep -rhoP '^#include "\K\w+(?=/)' "$ROOT/libpd/$folder" | sort -u)
	done
	same "$(xargs -n 1 <<<"$above" | sort)" "$(ls "$ROOT/libpd")"
}

# bats test_tags=full
@test "make demo draws a flame graph" {
	[ -z "${PD_SANITIZED:-}" ] || skip "uses the plain build"
	make -s -C "$ROOT" demo
	contains "$(<"$ROOT/build/demo.svg")" 'std::'
}

@test "the example in the guide for perf's users works" {
	run -0 try share/doc/from-perf.md 'A first profile'
	contains "$output" burn
	contains "$output" gamma_
	contains "$(<profile.html)" '<canvas'
}

@test "the troubleshooting guide explains a stripped program, then names it" {
	mkdir debug
	cp shares debug/
	strip shares
	pd-record -o perf.data ./app
	run -0 try share/doc/troubleshooting.md 'Names or roots are missing'
	contains "$output" stripped
	run -1 grep alpha profile.txt
	contains "$(<out.folded)" 'main;alpha;burn'
}

@test "every link in the README and the guides leads to a file" {
	local page link
	for page in "$ROOT/README.md" "$ROOT"/share/doc/*.md; do
		while read -r link; do
			ls "$(dirname "$page")/$link"
		done < <(grep -oE '\]\([^)#:]+[)#]' "$page" | tr -d ']()#')
	done
}
