#!/usr/bin/env bash
# pd-symbolize on ten times the distinct stacks in ten times the functions.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"

# generate FUNCTIONS: a program with that many, and ten stacks for each.
generate() {
	[ ! -s "functions-$1.samples" ] || return 0
	awk -v count="$1" 'BEGIN { print ".globl _start\n_start:"
		for (i = 0; i < count; i++) printf ".type f%d, %%function\nf%d: .skip 64\n.size f%d, 64\n", i, i, i }' |
		cc -x assembler - -nostdlib -static -Wl,--build-id -o "functions-$1"
	awk -v count="$1" -v start=$((0x$(objdump -h "functions-$1" | awk '$2 == ".text" { print $6 }'))) \
		-v object="$PWD/functions-$1@$(readelf -n "functions-$1" | awk '/Build ID/ { print $3 }')" 'BEGIN {
		for (i = 0; i < 10 * count; i++) {
			printf "1.0\tcpu-clock\t1\tapp\t1\t1\t0\t%s", object
			for (depth = 0; depth < 12; depth++)
				printf "%s+%x", depth ? ";" : "", start + 64 * int(rand() * count) + 8 * int(rand() * 4)
			print ""
		} }' >"functions-$1.samples"
}

generate 10000
generate 100000
for option in '' --no-cache; do
	short=$(seconds "pd-symbolize $option functions-10000.samples")
	long=$(seconds "pd-symbolize $option functions-100000.samples")
	row "pd-symbolize${option:+ $option}, ten times the input" "$short s, then $long s" \
		"$(calculate "$long / $short")" '<=' 15 times
done
