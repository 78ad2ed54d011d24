#!/usr/bin/env bats

load ../lib/helpers
load ../lib/annotate
load ../lib/terminal
load ../lib/views

setup() {
	enter_scratch
	write_profiles
}

@test "pd-browse reads a pipe, opens the hot path, and gives the terminal back" {
	start 'cat profile.txt | pd-browse' 80 12
	see 'q quit'
	same "$(screen | sed '$d')" 'Callees | cpu-clock: 5 samples, 100 ns
  total     self    function, then its callees
 95.00%           - app
 95.00%            - main  (app)
 50.00%   10.00%     - parse  (app)
 40.00%   40.00%        malloc  (libc.so.6)
 45.00%              + walk  (app)
  5.00%           + my_shell'
	press q
	see 'status 0'
	screen_lacks Callees
}

@test "arrows and Enter walk and open the tree" {
	start 'pd-browse profile.script'
	cursor_on '- app'
	press Down Down
	cursor_on '- parse'
	press Enter
	cursor_on '+ parse'
	gone malloc
	press Down Right
	see ' 15.00%   15.00%         malloc'
	press Right
	cursor_on '30.00%'
	press Left
	cursor_on '45.00%'
	press Left
	cursor_on '+ walk'
	press End Enter
	see 'schedule  [kernel]'
	press Home
	cursor_on '- app'
}

@test "E and C open and close everything, and the cursor keeps its place" {
	start 'pd-browse profile.folded'
	see '+ my_shell'
	press End E
	see 'schedule_[k]'
	screen_lacks '+ '
	cursor_on '- my_shell'
	press Up C
	cursor_on '+ app'
	screen_lacks main
}

@test "/ finds functions under closed rows, and n and N step through them" {
	start 'pd-browse profile.txt'
	see main
	press C / MALLOX BSpace BSpace C-u mall Enter
	cursor_on '40.00%'
	see '55.00% of the profile matches mall'
	press n
	cursor_on '15.00%'
	press n
	cursor_on '40.00%'
	press C N
	cursor_on '15.00%'
	press / '^sch.*e$' Enter
	cursor_on schedule
	press / 'no(' Enter
	see 'No function here matches no('
}

@test "c shows callers, d narrows to an object, f focuses, and Esc widens" {
	start 'pd-browse profile.txt'
	see main
	press d
	see 'This row has no object'
	press c
	cursor_on ' 55.00%  + malloc'
	press Enter
	see ' 40.00%    + parse'
	press Down d
	see 'Callers, sampled in app |'
	cursor_on ' 30.00%  + walk'
	screen_lacks malloc
	press Escape
	see 'Callers |'
	press Down f c
	see 'Callees of walk |'
	cursor_on '45.00%'
	screen_lacks main
	press Escape
	see 'Callees |'
}

@test "e chooses an event, and Tab takes the next" {
	write_two_events
	start 'pd-browse events.txt'
	see ' 75.00%   75.00%       compute'
	press e
	see 'cache-misses: 2 samples, 10 events'
	press Down Enter
	see ' 90.00%   90.00%       load'
	press Tab
	see 'Callees | cycles: '
}

@test "pd-browse --event and --callers choose the first view" {
	write_two_events
	start 'pd-browse -e none events.txt; pd-browse -e cache-misses --callers events.txt'
	cursor_on '90.00%  + load'
	press q
	see 'pd-browse: no samples of none; the input has cycles, cache-misses'
}

@test "? lists the keys" {
	start 'pd-browse profile.txt'
	see main
	press '?'
	see 'open or close all rows'
	press q
	see 'Callees |'
}

@test "a annotates from a pipe, starting at the hottest instruction" {
	need_x86
	build_annotated
	write_hits
	start 'cat named.txt | pd-browse -M intel' 120 60
	see step
	press / step Enter a
	see 'cycles: 3 samples, 90 cycles, 90.00% of the profile'
	cursor_on "$store:   mov    QWORD PTR"
	press n
	cursor_on "$jump: ↑ jne"
	press q s
	cursor_on 'sink += value;'
	rm program
	press q a
	see 'program is not here;'
}

@test "Enter in a listing follows a call and a jump, and Backspace returns" {
	need_x86
	build_annotated
	write_hits
	hit cycles 10 "$(find_instruction main '^call')" | pd-symbolize >>named.txt
	start 'pd-browse named.txt' 120 60
	see step
	press / step Enter a
	cursor_on "$store:"
	press n
	cursor_on "$jump: ↑ jne"
	press Enter
	cursor_on '→'
	press BSpace
	cursor_on "$jump: ↑ jne"
	press q / main Enter a
	cursor_on '<work>'
	press Enter
	see 'work(long)'
	press BSpace
	see 'main in /'
}

@test "pd-browse opens where the time divides, and a search goes to the heaviest match first" {
	printf '%s\n' "app$(printf ';start%d' {1..30});loop;"{'a;find 10','a 45','b;finder 45'} >folded
	start 'pd-browse folded'
	cursor_on '- loop'
	press / find Enter
	cursor_on finder
	see '1 of 2; 55.00%'
	press n
	cursor_on '10.00%'
}

@test "t keeps one thread, T a span of time, and Esc undoes them" {
	start 'pd-browse profile.txt' 100 24
	see main
	press t
	see ' 45.00%  app 11'
	press Down Down Enter
	see 'Callees, thread app 11 | cpu-clock: 2 samples, 45 ns'
	screen_lacks parse
	press T 1.5, Enter
	see 'thread app 11, 1.5 to 4 s | cpu-clock: 1 sample, 15 ns'
	press T soon Enter
	see 'Give two times'
	press Escape
	see 'thread app 11 | cpu-clock: 2 samples'
	press Escape
	see 'Callees | cpu-clock: 5 samples'
}

@test "a says what folded stacks lack" {
	start 'pd-browse profile.folded'
	see main
	press Down a
	see 'This input has no addresses'
}

@test "pd-browse follows resizing, down to one cell, and cuts wide characters whole" {
	printf '日本語の関数名前;caf\303\251;e\314\201 1\n' >wide.folded
	start 'pd-browse wide.folded'
	see '- 日本語の関数名前'
	terminal resize-window -x 28 -y 6
	see '100.00%           - 日本語…'
	terminal resize-window -x 29 -y 6
	see '100.00%           - 日本語の…'
	terminal resize-window -x 1 -y 1
	press Down / x Escape
	sleep 0.2
	terminal resize-window -x 80 -y 24
	see '- 日本語の関数名前'
	cursor_on café
	press / 関数 Enter
	cursor_on 日本語
}

@test "pd-browse shows hostile names as text" {
	sample 1.0 e 1 'c\x1b[2J' 1 1 0 'a`\x1b]0\x3btitle\x07\xff%s%n' >hostile.txt
	start 'pd-browse hostile.txt'
	see 'c\x1b[2J'
	see '\x1b]0;title\x07\xff%s%n'
}

@test "pd-browse opens, searches and closes a stack of a million frames" {
	deep_stack 1000000 >deep.folded
	start 'pd-browse deep.folded'
	cursor_on leaf
	press Home
	see '- f2'
	press C / leaf Enter
	see 'matches leaf'
	cursor_on leaf
	press C E End
	cursor_on leaf
	press q
	see 'status 0'
}

@test "pd-browse shows what it could read of damaged input, then fails" {
	printf 'a;b 1\nnonsense\n' >damaged.folded
	start 'pd-browse damaged.folded'
	see 'Incomplete: part of the input was left out'
	press q
	see 'status 2'
	contains "$(screen)" 'pd-browse: damaged.folded:2: '
}

@test "Ctrl-C ends the recording that feeds pd-browse, and the next one gives the terminal back" {
	start '(cat profile.folded; echo feeding >&2; exec sleep 300) | pd-browse; stty -a | grep -o " echo "'
	see feeding
	eventually eval 'grep -qs "SigCgt:.*2$" /proc/$(pgrep -P "$(terminal display -p "#{pane_pid}")" pd-browse)/status'
	press C-c
	see 'Callees |'
	press C-c
	see 'status 0'
}

@test "pd-browse says so when there is no terminal, or one that it cannot draw on" {
	run -2 setsid -w pd-browse profile.txt
	same "$output" 'pd-browse: there is no terminal to draw on; pd-callgraph prints the same tree as text'
	start 'TERM=dumb pd-browse profile.txt'
	see "cannot draw on a terminal of type 'dumb'"
	see 'status 2'
}
