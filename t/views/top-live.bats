#!/usr/bin/env bats

load ../lib/helpers
load ../lib/terminal
load ../lib/views

# feed COUNT FUNCTION: write samples to the live view, through descriptor 7.
feed() {
	local i
	for ((i = 0; i < $1; i++)); do
		sample 1.0 cpu-clock 1 app 1 1 0 "app\`main;app\`$2"
	done >&7
}

start_live() {
	mkfifo pipe
	start "pd-top --live --delay 0.1 <pipe" "$@"
	exec 7>pipe
}

@test "pd-top --live refreshes, favours recent samples, and ends with the table of all" {
	start_live
	feed 60 early
	see '100.00%  100.00%  app     early'
	feed 40 late
	see 'cpu-clock: 100 samples'
	sleep 1
	feed 10 late
	eventually eval '[[ $(screen) == *late*early* ]]'
	exec 7>&-
	see 'status 0'
	contains "$(squeeze "$(screen)")" '54.55% 54.55% 60 60 app early
45.45% 45.45% 50 50 app late'
}

@test "pd-top --live follows a resize, cuts wide names whole, sorts on s and quits on q" {
	start_live
	feed 1 解析する関数の長い名前
	see 'app     解析する関数の長い名前'
	terminal resize-window -x 34 -y 7
	see '100.00%  100.00%  app     解析す…'
	terminal resize-window -x 80 -y 24
	see '解析する関数の長い名前'
	press s
	see 'by total share'
	press q
	see 'status 0'
	contains "$(screen)" 'weight  samples'
}

@test "pd-top --live opens a row's callers, and theirs" {
	start_live 100 24
	printf '%s\n' 'top;often;leaf 30' 'top;seldom;leaf 10' 'top;other 10' >&7
	see other
	press Enter
	see 'Callers of leaf, which has 80.00% in total'
	contains "$(screen)" '75.00%  60.00%  often'
	press Down Enter
	see 'Callers of seldom'
	press Left
	cursor_on seldom
	press Left
	see other
}

@test "pd-top --live holds its messages until the screen is gone" {
	start_live 200 24
	feed 1 first
	see first
	echo nonsense >&7
	feed 1 second
	see second
	screen_lacks 'line is left out'
	exec 7>&-
	see 'status 2'
	contains "$(screen)" 'pd-top: standard input:2: '
}

@test "Ctrl-C ends a live recording, and pd-top prints the whole of it" {
	need_sampling
	cc -O2 "$WORKLOADS/shares.c" -o shares
	start 'pd-record ./shares 30000 | pd-symbolize | pd-top --live -d 0.2 --tsv >table.tsv'
	see ' burn'
	press C-c
	see 'status '
	same "$(sed -n 2p table.tsv | cut -f 8)" burn
}

@test "pd-top stops at 30 rows on a terminal, and says so" {
	seq 50 | sed 's/.*/f& &/' >many.folded
	start 'pd-top many.folded' 80 40
	see 'status 0'
	contains "$(screen)" $'f21\n... and 20 more; -n 0 prints every row'
}

@test "pd-top --live says so when there is no terminal" {
	run -2 setsid -w pd-top --live /dev/null
	same "$output" 'pd-top: there is no terminal to draw on; leave out --live to get one table at the end'
}

# bats test_tags=full
@test "pd-top --live keeps its memory flat while every stack is new" {
	[ -z "${PD_SANITIZED:-}" ] || skip 'the sanitizer needs more address space'
	echo 'BEGIN { for (i = 0; i < 1000000; i++) print i % 100 ";" int(i / 100) % 100 ";f" int(i / 10000), 1 }' >new.awk
	start 'awk -f new.awk | (ulimit -v 40000; pd-top --live -n 1)'
	see 'status 0'
	contains "$(screen)" 'total weight 1.00 M'
}
