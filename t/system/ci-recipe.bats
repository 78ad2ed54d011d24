#!/usr/bin/env bats
# share/recipes/compare-runs and the CI guide.
# bats file_tags=full

load ../lib/helpers

setup() {
	enter_scratch
	need_sampling
	PATH=$ROOT/share/recipes:$PATH
	cc -O2 -g "$WORKLOADS/shares.c" -o shares
}

@test "the guide's example finds a regression, and leaves the verdict, Markdown and graph" {
	mkdir old new
	printf '#!/bin/sh\necho old >>order; exec ./shares 40 60 10 10\n' >old/bench
	printf '#!/bin/sh\necho new >>order; exec ./shares 40 60 100 10\n' >new/bench
	chmod +x {old,new}/bench
	example share/doc/ci.md 'Compare two builds' >example.sh
	run -1 --separate-stderr bash example.sh
	same "$(xargs <order)" 'old new old new old new old new old new'
	same "$output" "$(<profile-diff/verdict.txt)"
	contains "${lines[0]}" 'regression: beta grew by more than 5%'
	contains "${lines[1]}" ';main;beta;burn'
	grep -F '**Profile gate: fail**' profile-diff/report.md
	grep -F '|`beta`|' profile-diff/report.md
	grep -q beta profile-diff/diff.svg
	need_program xmllint
	xmllint --noout profile-diff/diff.svg
}

@test "compare-runs passes a faster program under another name, and forgets earlier runs" {
	cp shares renamed
	mkdir -p out/after
	echo 'main 99999999999999' >out/after/run-9.folded
	run -0 --separate-stderr compare-runs -n 2 -o out './shares 80' './renamed 20' \
		--fail-above 100000% --min-share 50% --strict
	same "$output" 'pass: no growth above the threshold'
	same "$(echo out/after/*)" 'out/after/run-1.folded out/after/run-2.folded'
}

@test "compare-runs does not take a failed command for a regression" {
	run -2 --separate-stderr compare-runs './shares 10' './shares 10; exit 1'
	same "${stderr_lines[-1]}" "compare-runs: run 1 of './shares 10; exit 1' failed"
	[ ! -e profile-diff/report.md ]
}

@test "compare-runs refuses a mistake before it runs anything" {
	run -2 compare-runs 'touch ran' 'touch ran' --fail-above lots
	contains "$output" '--fail-above takes a percentage'
	run -2 compare-runs -n 0 'touch ran' 'touch ran'
	contains "$output" '-n takes a whole number'
	run -2 compare-runs 'touch ran'
	contains "$output" 'usage: '
	[ ! -e ran ]
}
