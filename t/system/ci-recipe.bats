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
	printf '#!/bin/sh\nexec ./shares 10 60 10 10\n' >old/bench
	printf '#!/bin/sh\nexec ./shares 10 60 100 10\n' >new/bench
	chmod +x {old,new}/bench
	example share/doc/ci.md 'Compare two builds' >example.sh
	run -1 --separate-stderr bash example.sh
	same "$output" "$(<profile-diff/verdict.txt)"
	contains "${lines[0]}" 'regression: beta grew from '
	contains "$output" ';main;beta;burn'
	contains "$output" 'not tested, as the runs shared their CPUs'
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
	run -0 --separate-stderr compare-runs -n 3 -F 2000 -o out 'echo old >>order; ./shares 80' \
		'echo new >>order; ./renamed 20' --fail-above 100000% --min-share 50% --strict
	contains "${lines[0]}" 'pass: no growth above 100000%; the whole '
	same "$(xargs <order)" 'old new new old old new'
	contains "$(<out/streams/after/run-1.txt)" ' -F 2000 '
	same "$(echo out/after/*)" 'out/after/run-1.folded out/after/run-2.folded out/after/run-3.folded'
}

@test "compare-runs fails a new sleep, also when the runs share a CPU" {
	run -1 --separate-stderr compare-runs --together --budget 2m './shares 10' './shares 10; sleep 0.5'
	[[ ${lines[0]} == 'regression: '* ]]
	contains "$output" 'blocked time grew'
}

@test "compare-runs stops when its budget is spent" {
	run --separate-stderr compare-runs --budget 1 './shares 10; sleep 0.6' './shares 10; sleep 0.6'
	[ "$status" -le 1 ]
	contains "$output" 'means of 2 pairs of runs'
}

@test "the guide's workflow passes actionlint" {
	PATH=$TOOLS/actionlint/bin:$PATH
	need_program actionlint
	# shellcheck disable=SC2016 # Markdown's fences
	sed -n '/^```yaml/,/^```/{/^```/!p}' "$ROOT/share/doc/ci.md" >profile.yml
	grep -q compare-runs profile.yml
	actionlint profile.yml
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
