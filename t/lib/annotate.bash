# Streams with samples at chosen instructions of workloads/annotated.cpp.

load ../lib/symbolize

build_annotated() {
	cp "$WORKLOADS/annotated.cpp" .
	"${COMPILER:-c++}" -O1 -g -fPIE -pie -Wl,--build-id annotated.cpp -o "${1:-program}"
}

# find_instruction SYMBOL INSTRUCTION_REGEX [FILE]: the first such, in hexadecimal. In this program an
# address is also a file offset.
find_instruction() {
	"${OBJDUMP:-objdump}" -d --no-show-raw-insn "--disassemble=$1" "${3:-./program}" |
		awk -F '\t' -v wanted="$2" '$2 ~ wanted && !found++ { gsub(/[ :]/, "", $1); print $1 }'
}

# hit EVENT WEIGHT ADDRESS [FILE]: one raw sample.
hit() {
	local file=$PWD/${4:-program}
	sample 1.0 "$1" "$2" program 1 1 0 "$file@$(build_id "$file")+$3"
}

# named.txt: work(long) has 90 of the 100 cycles, at $store and $jump.
write_hits() {
	store=$(find_instruction _Z4workl 'mov +%r.x,.*sink')
	jump=$(find_instruction _Z4workl '^jne')
	{
		printf '#pd 1\n#event cycles cycles\n#event cache-misses events\n'
		hit cycles 30 "$store"
		hit cycles 30 "$store"
		hit cycles 30 "$jump"
		hit cache-misses 5 "$store"
		hit cycles 10 "$(find_instruction _Z4workPKc '^call')"
		echo '#end'
	} | pd-symbolize >named.txt
}

need_x86() {
	[ "$(uname -m)" = x86_64 ] || skip 'looks for x86-64 instructions'
}
