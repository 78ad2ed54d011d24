#!/usr/bin/env bats
# --help, the manuals and the completions agree, and each shell offers the right things.
# bats file_tags=full

load ../lib/helpers

options_in_help() {
	"$1" --help | grep -E '^ {2,6}-' | sed -E 's/^ +//; s/  .*//' | grep -oE '(^|, )--?[^ ,]+' |
		sed 's/^, //' | sort
}

options_in_manual() {
	{
		sed -n '/^\.SH .*OPTIONS/,/^\.SH [^O]*$/{ /^\.T[PQ]/{ n; p; }; }' "$ROOT/share/man/$1.1" |
			sed -E 's/\\f[BIRP]//g; s/\\-/-/g' | grep -oE '[ "]--?[[:alnum:]][[:alnum:]-]*' | cut -c 2-
		printf '%s\n' --help --version
	} | sort -u
}

# Each of these prints what its shell offers for a command line.
offered_by_bash() {
	bash -c 'source "$1"; COMP_LINE=$2 COMP_POINT=${#2}; _pd "${2%% *}"; printf "%s\n" "${COMPREPLY[@]}"' \
		bash "$ROOT/completions/pd.bash" "$1" | sort
}

offered_by_fish() {
	mkdir -p fish
	cp "$ROOT/completions/pd.fish" "fish/${1%% *}.fish"
	HOME=$PWD fish --no-config -c 'set fish_complete_path fish $__fish_data_dir/completions; complete -C $argv[1]' -- "$1" |
		cut -f 1 | sort
}

offered_by_zsh() {
	mkdir -p zsh
	cp "$ROOT/completions/pd.zsh" zsh/_pd
	HOME=$PWD timeout 60 zsh -f "$ROOT/t/lib/complete.zsh" "$PWD/zsh" "$1" | sort -u
}

@test "every command has --help with an example, --version and a manual" {
	for command in $(commands); do
		run -0 "$command" --help
		contains "$output" $'Example:\n  '
		run -0 "$command" --version
		[[ $output == "$command "[0-9]* ]]
		run -2 "$command" --no-such-option
		contains "$(<"$ROOT/share/man/pd.7")" ".BR $command (1)"
	done
}

@test "each manual has the options of --help" {
	for command in $(commands); do
		echo "$command"
		same "$(options_in_manual "$command")" "$(options_in_help "$command")"
	done
}

# completes SHELL
completes() {
	need_program "$1"
	for command in $(commands); do
		echo "$command"
		same "$("offered_by_$1" "$command -")" "$(options_in_help "$command")"
	done
	same "$("offered_by_$1" 'pd-export --to s')" $'script\nspeedscope'
	"offered_by_$1" 'pd-record -e cpu-cl' | grep -x cpu-clock
	"offered_by_$1" 'pd-stat -e cpu-clock,page-f' | grep 'page-faults$'
	"offered_by_$1" "pd-record -p $$" | grep -x $$
}

@test "bash completes options, choices, events, pids and commands" {
	completes bash
	offered_by_bash 'pd-record -F 99 slee' | grep -x sleep
	contains "$(bash -c 'source "$1"; complete -p' bash "$ROOT/completions/pd.bash" | cut -d ' ' -f 4 | sort)" "$(commands)"
}

@test "bash completes file names" {
	need_program tmux
	touch profile.folded
	tmux -S socket new-session -d "bash --rcfile $ROOT/completions/pd.bash"
	tmux -S socket send-keys 'pd-fold prof' Tab '>result' C-a 'echo ' Enter 'exit' Enter
	timeout 20 sh -c 'while tmux -S socket has-session 2>/dev/null; do sleep 0.1; done'
	same "$(<result)" "pd-fold profile.folded"
}

@test "zsh completes options, choices, events, pids and files" {
	completes zsh
	touch profile.folded
	offered_by_zsh 'pd-fold prof' | grep -x profile.folded
	same "$(head -n 1 "$ROOT/completions/pd.zsh" | tr ' ' '\n' | tail -n +2)" "$(commands)"
}

@test "fish completes options, choices, events, pids and files" {
	completes fish
	touch profile.folded
	offered_by_fish 'pd-fold prof' | grep -x profile.folded
}
