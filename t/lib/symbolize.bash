# For the tests of pd-symbolize, which mostly write their samples themselves. Load it after helpers.

# build_id FILE
build_id() {
	readelf --notes "$1" 2>/dev/null | awk '/Build ID/ { print $3 }'
}

# raw_at FILE ADDRESS: the raw frame for an address as the file was linked.
raw_at() {
	local type offset start size
	while read -r type offset start _ size _; do
		if [ "$type" = LOAD ] && (($2 >= start && $2 < start + size)); then
			printf '%s@%s+%x\n' "$(realpath "$1")" "$(build_id "$1")" $(($2 - start + offset))
			return
		fi
	done < <(readelf --wide --segments "$1")
	return 1
}

# address_of FILE SYMBOL
address_of() {
	nm "$1" | SYMBOL=$2 awk '$3 == ENVIRON["SYMBOL"] { print "0x" $1; found = 1 } END { exit !found }'
}

# raw FILE SYMBOL: the raw frame for the first byte of a function.
raw() {
	raw_at "$1" "$(address_of "$1" "$2")"
}

# line STACK [FIELD]...: a sample of weight $WEIGHT at $TIME in process $PID.
line() {
	sample "${TIME:-1.000000000}" cpu-clock "${WEIGHT:-1}" app "${PID:-1}" 1 0 "$@"
}

# named STACK [OPTION]...: the stack as pd-symbolize writes it.
named() {
	line "$1" | pd-symbolize "${@:2}" | cut -f 8
}

# every_instruction FILE: a sample at each instruction of a program whose code is where its addresses
# say, as in any PIE that ld.bfd links.
every_instruction() {
	objdump --disassemble --no-show-raw-insn --section .text "$1" |
		awk -v object="$(realpath "$1")@$(build_id "$1")" '/^ +[0-9a-f]+:/ && $2 !~ /nop|xchg|int3|^cs|^data16/ {
			printf "-\tcpu-clock\t1\tapp\t1\t1\t0\t%s+%s\n", object, substr($1, 1, length($1) - 1)
		}'
}
