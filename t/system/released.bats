#!/usr/bin/env bats
# What any release wrote opens, whole. Never change the fixtures; a new version adds a folder.
# Each holds recordings of workloads/shares.c, with the first eight columns that they decode to,
# and the raw stream, named stream and folded stacks of file.data.

load ../lib/helpers

samples() {
	grep -v '^#' | cut -f 1-8
}

@test "every released perf.data decodes to its samples, from a path and from a pipe" {
	for data in "$FIXTURES"/released/*/*.data; do
		run -0 --separate-stderr pd-decode "$data"
		same "$(samples <<<"$output")" "$(<"${data%.data}.samples")"
		same "$stderr" ""
		same "$(pd-decode < <(cat "$data") | samples)" "$(<"${data%.data}.samples")"
	done
}

@test "every released raw stream passes through pd-symbolize whole" {
	for release in "$FIXTURES"/released/*; do
		run -0 --separate-stderr pd-symbolize "$release/raw.txt"
		same "$(samples <<<"$output" | cut -f 1-7)" "$(cut -f 1-7 "$release/file.samples")"
	done
}

@test "every released named stream folds to its stacks" {
	for release in "$FIXTURES"/released/*; do
		same "$(pd-fold "$release/named.txt" 2>&1)" "$(<"$release/stacks.folded")"
		same "$(pd-fold "$release/stacks.folded" 2>&1)" "$(<"$release/stacks.folded")"
	done
}

@test "the views take every released named stream and folded file" {
	for profile in "$FIXTURES"/released/*/{named.txt,stacks.folded}; do
		for view in pd-flame pd-top pd-callgraph 'pd-export --to speedscope' 'pd-grep burn'; do
			# shellcheck disable=SC2086 # a command and its options
			run -0 --separate-stderr $view "$profile"
			contains "$output" gamma_
			same "$stderr" ""
		done
		run -0 --separate-stderr pd-diff --fail-above 1% "$profile" "${profile%/*}/stacks.folded"
	done
}
