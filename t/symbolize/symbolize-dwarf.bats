#!/usr/bin/env bats
# Inlined frames and source lines, from DWARF in each form that compilers and packagers give it.

load ../lib/helpers
load ../lib/symbolize

# stacks PROGRAM [OPTION]...: the distinct stacks of its instructions, without their object.
stacks() {
	every_instruction "$1" | pd-symbolize "${@:2}" | cut -f 8 | sed "s/${1##*/}\`//g" | sort -u
}

line_of() {
	grep -n "// $1" "$WORKLOADS/inlined.cpp" | cut -d : -f 1
}

# Reads llvm-symbolizer's answers, then pd's, and prints the percentage of addresses at which every
# frame has the same name and line. Where gcc gave no mangled name, llvm-symbolizer has only the last
# part of pd's.
agreement() {
	awk -F '\t' '
		function agrees(ours, name, source,   part) {
			sub(/_\[i\]$/, "", ours)
			split(ours, part, "`")
			sub(/.*\//, "", part[3]); sub(/.*\//, "", source); sub(/:[0-9]+$/, "", source)
			if (source ~ /:0$/) source = ""
			return part[3] == source && (part[2] == name ||
				substr(part[2], length(part[2]) - length(name) - 1) == "::" name)
		}
		FNR == NR && $0 == "" { depth[++addresses] = lines / 2; lines = 0; next }
		FNR == NR { answer[addresses + 1, lines++] = $0; next }
		{
			count = split($8, frame, ";")
			same = count == depth[FNR]
			for (i = 0; same && i < count; i++)
				same = agrees(frame[count - i], answer[FNR, 2 * i], answer[FNR, 2 * i + 1])
			agreed += same; inlined += count > 1
			if (!same && shown++ < 5) print "differs: " $8 "\n  from: " answer[FNR, 0] > "/dev/stderr"
		}
		END {
			print FNR " of " addresses " addresses, " inlined " inlined" > "/dev/stderr"
			if (FNR == addresses && inlined > 200) printf "%.2f\n", 100 * agreed / FNR
		}' "$1" "$2"
}

# agrees_with_llvm COMPILER [FLAG]...
agrees_with_llvm() {
	need_program "$1" llvm-symbolizer
	need_sampling
	"$@" -O2 -g -pthread "$WORKLOADS/stl.cpp" -o stl
	pd-record -F 10000 ./stl 120 >recorded 2>/dev/null
	awk -F '\t' -v object="$(realpath stl)@$(build_id stl)" '!/^#/ {
		for (i = split($8, frame, ";"); i && ++seen <= i;) {
			offset = frame[seen]; sub(/.*\+/, "", offset)
			if (frame[seen] !~ /^\+/) here = index(frame[seen], object) == 1
			if (here) print offset
		}
		seen = 0
	}' recorded | sort -u >offsets
	bias=$(($(address_of stl main) - 0x$(raw stl main | sed 's/.*+//')))
	# The PLT has no debug information, and so no name from llvm-symbolizer.
	text=$((0x$(objdump --section-headers stl | awk '$2 == ".text" { print $4 }')))
	end=$((text + 0x$(objdump --section-headers stl | awk '$2 == ".text" { print $3 }')))
	object=$(realpath stl)@$(build_id stl)
	sed 's/^/0x/' offsets | xargs printf '%d\n' |
		awk -v bias="$bias" -v text="$text" -v end="$end" -v object="$object" '
			$1 + bias >= text && $1 + bias < end {
				printf "0x%x\n", $1 + bias >"addresses"
				printf "-\tcpu-clock\t1\tstl\t1\t1\t0\t%s+%x\n", object, $1
			}' | pd-symbolize --full-names --lines >ours
	llvm-symbolizer --obj stl --no-demangle <addresses | c++filt --no-verbose --no-recurse-limit >theirs
	between "$(agreement theirs ours)" 99 100
}

# bats test_tags=full
@test "gcc's inlined frames and lines agree with llvm-symbolizer" {
	agrees_with_llvm g++
}

# bats test_tags=full
@test "so do gcc's with link-time optimization" {
	agrees_with_llvm g++ -flto
}

# bats test_tags=full
@test "so do clang's" {
	agrees_with_llvm clang++
}

# bats test_tags=full
@test "so do clang's with link-time optimization" {
	need_program ld.lld
	agrees_with_llvm clang++ -flto -fuse-ld=lld
}

# bats test_tags=full
@test "lambdas, operators and anonymous namespaces keep their qualified names" {
	g++ -O2 -g "$WORKLOADS/inlined.cpp" -o app
	stacks app >all
	grep -Fx 'shapes::grow;shapes::grow::{lambda}::operator()_[i];shapes::Box::operator<<_[i];(anonymous namespace)::hidden_[i]' all
	grep -Fx 'shapes::grow;shapes::Box::operator bool_[i]' all

	need_program clang++
	clang++ -O2 -g "$WORKLOADS/inlined.cpp" -o app
	stacks app >all
	grep -Fx 'shapes::grow;shapes::grow::$_0::operator()_[i];shapes::Box::operator<<_[i];(anonymous namespace)::hidden_[i]' all
}

@test "--lines gives each frame the line of its call, and --full-names the whole path" {
	g++ -O2 -g "$WORKLOADS/inlined.cpp" -o app
	stacks app --lines >all
	grep -E "^shapes::grow\`inlined.cpp:$(line_of outermost);.*operator<<\`inlined.cpp:$(line_of middle)_\[i\];.*hidden\`inlined.cpp:$(line_of innermost)_\[i\]$" all
	stacks app --lines --full-names >all
	grep -F "shapes::Box<long>::operator<<(long)\`$WORKLOADS/inlined.cpp:$(line_of middle)_[i];" all
}

@test "--no-inline leaves the function, at the line of its own that makes the call" {
	g++ -O2 -g "$WORKLOADS/inlined.cpp" -o app
	stacks app --no-inline --lines >all
	grep -Fx "shapes::grow\`inlined.cpp:$(line_of outermost)" all
	run -1 grep -e ';' -e "inlined.cpp:$(line_of innermost)" all
}

@test "a file with DWARF but no symbol table is named from the DWARF" {
	g++ -O2 -g "$WORKLOADS/inlined.cpp" -o app
	frame=$(raw app _ZN6shapes4growEl)
	objcopy --strip-all --keep-section '.debug_*' app
	same "$(named "$frame" --no-inline)" 'app`shapes::grow'
}

# build_in_units NAME COMPILER [FLAG]...: a program whose second unit is the interesting one.
build_in_units() {
	echo '#include <vector>
		int first(std::vector<int> &list) { return list.at(3) + list.back(); }' >first.cpp
	"${@:2}" -O2 -g -c first.cpp -o "$1-first.o"
	"${@:2}" -O2 -g -c "$WORKLOADS/inlined.cpp" -o "$1-inlined.o"
	"$2" "$1-first.o" "$1-inlined.o" -o "$1"
}

# split_equals_whole PACKAGER COMPILER [FLAG]...
split_equals_whole() {
	need_program "$1" "$2"
	build_in_units whole "${@:2}"
	build_in_units split "${@:2}" -gsplit-dwarf
	stacks whole --lines >expected
	grep -q 'hidden`inlined.cpp:[0-9]*_\[i\]$' expected
	same "$(stacks split --lines)" "$(<expected)"
	"$1" ./*.dwo -o split.dwp
	rm ./*.dwo
	same "$(stacks split --lines)" "$(<expected)"
}

@test "split DWARF 4 from gcc gives the same frames, as .dwo files and as a .dwp" {
	split_equals_whole dwp g++ -gdwarf-4
}

# bats test_tags=full
@test "so does split DWARF 5 from clang" {
	split_equals_whole llvm-dwp clang++ -gdwarf-5
}

# bats test_tags=full
@test "so does split DWARF 4 from clang, with a section for each function" {
	split_equals_whole llvm-dwp clang++ -gdwarf-4 -ffunction-sections
}

@test "a missing .dwo is reported, a FIFO in its place is not opened, and --debug-dir finds it" {
	build_in_units whole g++
	build_in_units split g++ -gsplit-dwarf
	mkdir elsewhere
	mv split-inlined.dwo elsewhere
	mkfifo split-inlined.dwo
	line "$(raw split _ZN6shapes4growEl)" >input
	run -0 --separate-stderr timeout 20 pd-symbolize input
	same "$(cut -f 8 <<<"$output")" 'split`shapes::grow'
	contains "$stderr" "$PWD/split: its split debug file split-inlined.dwo is missing"
	same "$(stacks split --lines --debug-dir elsewhere)" "$(stacks whole --lines)"
}

@test "a .dwo from another build lends no names" {
	build_in_units split g++ -gsplit-dwarf
	g++ -O2 -g -gsplit-dwarf -Dhidden=renamed -c "$WORKLOADS/inlined.cpp" -o split-inlined.o
	stacks split >all 2>messages
	run -1 grep -e hidden -e renamed all
	contains "$(<messages)" 'split-inlined.dwo is missing or from another build'
}

# bats test_tags=full
@test "debug information that dwz has shared between files gives the same frames" {
	need_program dwz
	build_in_units app g++
	cp app twin
	stacks app --lines >expected
	dwz --multifile common.debug --multifile-name "$PWD/common.debug" app twin
	same "$(stacks app --lines)" "$(<expected)"

	mkdir elsewhere
	mv common.debug elsewhere
	same "$(stacks app --lines --debug-dir elsewhere)" "$(<expected)"
	stacks app >all 2>messages
	contains "$(<messages)" "$PWD/app: its dwz file $PWD/common.debug is missing"
	grep -Fx shapes::grow all
}

@test "damaged DWARF costs the inlined frames, not the function or the run" {
	g++ -O2 -g "$WORKLOADS/inlined.cpp" -o app
	head -c 4000 /dev/zero | tr '\0' '\377' >noise
	for section in info abbrev rnglists line; do
		objcopy --update-section ".debug_$section=noise" app damaged
		stacks damaged --lines >all
		grep -q '^shapes::grow' all
	done
}
