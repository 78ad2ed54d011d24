#!/usr/bin/env bats
# Demangling and shortening, seen through pd-symbolize. The cases are in t/fixtures/names.

load ../lib/helpers
load ../lib/symbolize

# names FILE [OPTION]...: the name that pd-symbolize gives each symbol in a file's first column.
names() {
	awk -F '\t' '{ printf "void f%d(void) { }\n", NR } END { print "int main(void) { }" }' "$1" >many.c
	cc many.c -o many
	object=$(raw many main)
	bias=$(($(address_of many main) - 0x${object##*+}))
	nm --numeric-sort --radix d many | awk -v object="${object%+*}" -v bias="$bias" \
		'$3 ~ /^f[0-9]+$/ { printf "-\tc\t1\tapp\t1\t1\t0\t%s+%x\n", object, $1 - bias }' >input
	awk -F '\t' '{ print "f" NR, $1 }' "$1" >renames
	objcopy --redefine-syms renames many
	pd-symbolize "${@:2}" input | cut -f 8 | sed 's/^many`//; s/\\x3b/;/g'
}

@test "C++, Rust and Go symbols get short names that keep what tells functions apart" {
	same "$(names "$FIXTURES/names/symbols.tsv")" "$(cut -f 2 "$FIXTURES/names/symbols.tsv")"
}

@test "--full-names keeps parameters, template arguments and hashes" {
	same "$(names "$FIXTURES/names/symbols.tsv" --full-names)" \
		"$(cut -f 3 "$FIXTURES/names/symbols.tsv")"
}

@test "no function of the C++ library keeps an argument list or a return type" {
	nm --dynamic --defined-only --without-symbol-versions "$(c++ -print-file-name=libstdc++.so)" |
		awk '$2 ~ /[TW]/ && $3 ~ /^_Z/ { print $3 }' | sort -u >symbols
	names symbols >short
	between "$(wc -l <short)" 3000 100000
	sed -E 's/^(.* thunk to|transaction clone for) //; s/operator([^a-z_]+| .*)$/operator/' short >plain
	run -1 grep -vE '^[A-Za-z0-9_:~]+$' plain
}

@test "a symbol longer than libiberty's own limit is demangled" {
	printf '_Z4workI%sEvv\n' "$(printf '9Parameter%.0s' {1..500})" >symbols
	same "$(names symbols)" work
}

@test "a symbol that would expand to gigabytes stays as it is" {
	symbol=_Z1fI1PIiiE
	for earlier in {1..9} {A..Z}; do
		symbol+="S0_IS${earlier}_S${earlier}_E"
	done
	echo "${symbol}Evv" >symbols
	same "$(names symbols)" "${symbol}Evv"
}
