#!/usr/bin/env bats
# --children, --comm, -u and -G, in pd-record and pd-stat.

load ../lib/helpers
load ../lib/record
load ../lib/tracing
load ../lib/guest

setup_file() {
	build shares
}

# Test files run side by side, so each names its programs apart.
own_copy() {
	cp shares "$1$BASHPID"
	echo "$1$BASHPID"
}

@test "-p says that a server has running workers, and --children records them" {
	background sh -c '(./shares 100000 & echo $! >worker; wait) & wait'
	eventually test -s worker
	started+=("$(<worker)")
	eventually runs "$(<worker)" shares
	run -0 --separate-stderr pd-record -p "$job" sleep 0.1
	contains "$stderr" '-p leaves out 2 running descendants'
	same "$(samples <<<"$output")" 0
	pd-record -p "$job" --children sleep 0.5 >stream
	same "$(values 5 stream)" "$(<worker)"
	between "$(pd-stat --tsv -e task-clock -p "$job" --children sleep 0.5 | count_of task-clock)" 1 1e12
}

@test "--comm takes running and later processes, and its file tells of no others" {
	need_root
	early=$(own_copy early) late=$(own_copy late) other=$(own_copy other)
	background "./$early" 100000
	pd-record --comm "$early,${late%?}*" -o perf.data sh -c "./$other 10; ./$late 10; sleep 0.2"
	same "$(pd-decode perf.data | values 4)" "$early $late"
	pd-fold perf.data >folded
	between "$(share ';main;' folded)" 80 100
	run -1 grep -a "/$other" <(pd-decode --records perf.data)
	need_program perf
	same "$(perf script -G -F comm,ip,sym | awk '/ burn$/ { print $1 }' | sort -u | xargs)" "$early $late"
}

@test "-u takes a user's processes, also one that root starts for that user" {
	become_a_stranger
	id=${stranger[2]}
	# shellcheck disable=SC2016 # the inner shell expands these
	run -0 --separate-stderr pd-record -u "$id" sh -c './shares 10 & "$@" ./shares 100 & echo $! >theirs; wait' sh "${stranger[@]}"
	contains "$stderr" 'no process matches yet'
	same "$(values 5 <<<"$output")" "$(<theirs)"
}

@test "without root, --comm takes the present processes and says so, or that there are none" {
	become_a_stranger
	name=$(own_copy mine)
	run -2 "${stranger[@]}" ./pd-record --comm "$name" true
	contains "$output" 'no process matches; waiting for one needs root'
	background "${stranger[@]}" "./$name" 100000
	eventually runs "$job" "$name"
	run -0 --separate-stderr "${stranger[@]}" ./pd-record --comm "$name" sleep 0.5
	contains "$stderr" 'only the 1 that match now'
	same "$(values 5 <<<"$output")" "$job"
}

@test "pd-stat --comm counts a later process once, and says that it came late" {
	name=$(own_copy touch)
	cc -o "$name" -xc - <<-'EOF'
		#include <sys/wait.h>
		#include <unistd.h>
		static char pages[1000][4096];
		int main(void) { sleep(1); fork(); usleep(200000); for (int i = 0; i < 1000; i++) pages[i][0] = 1; wait(0); }
	EOF
	run -0 --separate-stderr pd-stat --tsv -e page-faults --comm "$name" "./$name"
	contains "$stderr" '1 of the processes started later'
	between "$(count_of page-faults <<<"$output")" 2000 2300
}

@test "a selection that cannot work is refused with its cause" {
	for command in pd-record pd-stat; do
		run -2 $command -u no-such-user true
		contains "$output" "there is no user 'no-such-user'"
		run -2 $command -G no-such-unit true
		contains "$output" 'cgroup'
		run -2 $command --comm x -p $$ true
		contains "$output" 'cannot go with -p or -t'
		run -2 $command --children true
		contains "$output" '--children needs -p'
	done
}

# bats test_tags=full
@test "-G takes a unit or a container, and samples carry their cgroup" {
	need_guest x86_64
	guest_install root shares "$PD_BIN"/pd-{record,stat}
	guest_run x86_64 root <<-'EOF'
		mount -t cgroup2 none /sys/fs/cgroup
		echo +pids >/sys/fs/cgroup/cgroup.subtree_control
		slice=/sys/fs/cgroup/system.slice id=0123456789abcdef0123
		mkdir -p $slice/web.service/workers $slice/docker-$id.scope $slice/a/twin $slice/b/twin
		inside() { sh -c 'echo $$ >$0/cgroup.procs; exec "$@"' "$slice/$1" shares $2; }
		record() { pd-record -g -e cpu-clock -F 200 "$@"; }
		inside docker-$id.scope 100000 &
		(until [ -e go ]; do sleep 0.1; done; inside web.service/workers 100000) &
		record -G web -o web.data sh -c 'touch go; sleep 3' 2>web.log
		record -G 0123456789ab sleep 2 >container.txt
		(sleep 1; mkdir $slice/new.service; inside new.service 100000) &
		record -a --switch-output 1s sleep 4
		pd-stat --tsv -e cpu-clock -G /system.slice/web.service sleep 1 >web.counts
		pd-stat --tsv -e cpu-clock -G system.slice/a sleep 1 >empty.counts
		pd-stat -G twin true 2>twin.log || true
		(sleep 3; rmdir $slice/a/twin) &
		record -G system.slice/a/twin >gone.txt
	EOF
	cd root/out
	contains "$(<web.log)" 'no process matches yet'
	same "$(pd-decode web.data | values_of cgroup | sort -u)" /system.slice/web.service/workers
	same "$(values_of cgroup container.txt | sort -u)" /system.slice/docker-0123456789abcdef0123.scope
	same "$(pd-top --tsv --by cgroup perf.data.2* | awk '$NF ~ /^\// { sub(/.*\//, ""); print }' | sort | xargs)" \
		'docker-0123456789abcdef0123.scope new.service workers'
	between "$(count_of cpu-clock web.counts)" 1 1e12
	[[ $(count_of cpu-clock empty.counts) =~ ^(0|-|<not\ counted>)$ ]]
	contains "$(<twin.log)" "'twin' may mean the cgroup"
	same "$(tail -n 1 gone.txt)" '#end'
}
