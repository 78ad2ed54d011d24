# Drives a command in tmux, on a socket of the test's own.

terminal() {
	tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@"
}

teardown() {
	[ ! -S "$BATS_TEST_TMPDIR/tmux" ] || terminal kill-server
}

# start COMMAND_LINE [COLUMNS ROWS]: when it ends, the screen gets the line "status N".
start() {
	need_program tmux
	printf '%s\n' 'set -o pipefail; trap : INT' "$1" 'echo "status $?"; exec sleep 300' >session.bash
	terminal new-session -d -x "${2:-80}" -y "${3:-24}" bash session.bash
}

screen() {
	terminal capture-pane -p
}

press() {
	terminal send-keys "$@"
}

# eventually COMMAND...: retry for half a minute, then show the screen.
eventually() {
	local deadline=$((SECONDS + 30))
	until "$@"; do
		if ((SECONDS > deadline)); then
			printf 'never true: %s\n%s\n' "$*" "$(screen)" >&2
			return 1
		fi
		sleep 0.05
	done
}

screen_has() {
	[[ $(screen) == *"$1"* ]]
}

screen_lacks() {
	! screen_has "$1"
}

# see TEXT, gone TEXT: wait until the screen has it, or no longer has it.
see() {
	eventually screen_has "$1"
}

gone() {
	eventually screen_lacks "$1"
}

# The cursor's row is the one in reverse video between the title and the foot.
cursor_has() {
	[[ $(terminal capture-pane -e -p | sed '1d;$d' | grep -E $'\e''\[([0-9]+;)*7m') == *"$1"* ]]
}

cursor_on() {
	eventually cursor_has "$1"
}
