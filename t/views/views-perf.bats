#!/usr/bin/env bats
# The views' numbers, against perf's on the same recording.

load ../lib/helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	export XDG_CACHE_HOME=$PWD/cache HOME=$PWD
	cc -O0 -g "$WORKLOADS/shares.c" -o shares
	perf record -q -N -g -F 4000 --sample-cpu -e cpu-clock:u -o perf.data \
		sh -c './shares 40 & ./shares 20 10 10 80; wait' 2>/dev/null || return 0
	pd-decode perf.data | pd-symbolize --no-inline --lines >named.txt 2>/dev/null
}

setup() {
	enter_scratch
	need_program perf
	need_sampling
	cd "$BATS_FILE_TMPDIR" || return
}

# report OPTION...: perf's rows, with one space between columns and no percent signs.
report() {
	perf report -i perf.data --stdio --no-inline -q -g none "$@" 2>/dev/null |
		sed -E '/^$/d; s/%|\[\.\]//g; s/ +/ /g; s/^ | $//g' | sort
}

columns() {
	tail -n +2 | cut -f "$1" | tr '\t' ' ' | sort
}

own_functions() {
	grep -E ' (burn|alpha|beta|gamma_|main)$'
}

@test "pd-top's self share, weight and samples are perf report's" {
	expected=$(report --no-children -F overhead,period,sample,sym | own_functions)
	contains "$expected" burn
	same "$(pd-top --tsv named.txt | awk '$4 != 0' | columns 1,3,4,8 | own_functions)" "$expected"
	same "$(perf script -i perf.data --no-inline | pd-top --tsv | awk '$4 != 0' | columns 1,3,4,8 | own_functions)" \
		"$expected"
}

@test "pd-top's total share is perf report's children, from all three formats" {
	expected=$(report --children -F overhead_children,sym | own_functions)
	contains "$expected" alpha
	same "$(pd-top --tsv named.txt | columns 2,8 | own_functions)" "$expected"
	same "$(pd-fold named.txt | pd-top --tsv | columns 2,8 | own_functions)" "$expected"
	same "$(perf script -i perf.data --no-inline | pd-top --tsv | columns 2,8 | own_functions)" "$expected"
}

@test "pd-top --by agrees with perf report --sort" {
	same "$(pd-top --tsv --by comm,object named.txt | awk '$4 != 0' | columns 3,7,8)" \
		"$(report --no-children -F period,comm,dso)"
	same "$(pd-top --tsv --by cpu named.txt | columns 3,7)" \
		"$(report --no-children -F period,cpu | awk '{ print $1, $2 + 0 }' | sort)"
	same "$(pd-top --tsv --by tid,comm named.txt | columns 3,7 | awk '{ sum[$2] += $1 } END { for (t in sum) print sum[t], t }' | sort)" \
		"$(report --no-children -F period,pid | sed 's/:.*//' | sort)"
}

@test "pd-callgraph's callers are those of perf report -g" {
	expected=$(perf report -i perf.data --stdio --no-inline --no-children -q -s sym -S burn \
		-g folded,0,callee,function,period 2>/dev/null |
		awk -F '[ ;]' '/^[0-9]+ burn;/ { sum[$3] += $1 } END { for (f in sum) print sum[f], f }' | own_functions | sort)
	[ -n "$expected" ]
	same "$(pd-callgraph --tsv --min 0 --focus burn --callers --depth 1 named.txt | awk '$2 != 0' | columns 4,8 | own_functions)" \
		"$expected"
}

@test "pd-grep keeps the samples that perf's filters keep" {
	count() {
		perf script -i perf.data -G -F period "$@" 2>/dev/null | wc -l
	}
	read -r from tid < <(awk -F '\t' '!/^#/ && ++seen == 100 { print $1, $6 }' named.txt)
	same "$(pd-grep --tid "$tid" named.txt | grep -vc '^#')" "$(count --tid "$tid")"
	same "$(pd-grep --time "$from," named.txt | grep -vc '^#')" "$(count --time "$from,")"
	same "$(pd-grep --object shares named.txt | grep -vc '^#')" "$(count --dsos shares)"
}

@test "pd-annotate gives each instruction the samples that perf annotate does" {
	expected=$(perf annotate -i perf.data --stdio -n -s burn 2>/dev/null |
		awk '$2 == ":" && $1 > 0 && $3 ~ /^[0-9a-f]+:$/ { print $1, substr($3, 1, length($3) - 1) }' | sort)
	[ -n "$expected" ]
	same "$(pd-annotate --tsv named.txt | awk '$3 != 0' | columns 3,8)" "$expected"
}

@test "pd-annotate --source and pd-top --by line agree" {
	same "$(pd-annotate --source --tsv burn named.txt | awk -F '\t' 'NR > 1 && $3 { print $3, "shares.c:" $7 }' | sort)" \
		"$(pd-top --tsv --by function,line named.txt | awk '$4 && $7 == "burn" { print $4, $8 }' | sort)"
}

@test "pd-top --by level is perf mem report" {
	need_corpus
	file=$CORPUS/perfdata/mem-weight-struct-5.17.data
	expected=$(perf mem -i "$file" report --stdio -q --sort mem 2>/dev/null |
		awk 'NF { sub(/%/, "", $1); sub(/\/.*/, "", $3); print $1, $2, $3 }' | sort)
	contains "$expected" '42.26 5 LFB'
	same "$(pd-decode "$file" | pd-top --tsv --by level | columns 1,4,7)" "$expected"
	run -0 --separate-stderr bash -c 'pd-decode "$0" | pd-symbolize | pd-top --by level,function' "$file"
	contains "${lines[0]}" '14 samples, 1725 latency'
	contains "${lines[2]}" '38.20%     659        4  LFB    [kernel]'
}
