#!/usr/bin/env bats
# The guide to a service's slow moments, on PostgreSQL; and the guide to fleets, over ssh.
# bats file_tags=full

load ../lib/helpers
load ../lib/tracing

setup() {
	enter_scratch
	need_root
	PATH=$ROOT/share/recipes:$PATH
}

as_nobody() {
	env -C / setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

teardown() {
	[ -z "${PGHOST:-}" ] || {
		as_nobody pg_ctl -s -m immediate stop
		rm -rf "$PGHOST"
	}
}

# total FUNCTION FILE [OPTION]...: the percentage of the weight that is under it.
total() {
	pd-fold "${@:2}" >folded
	share ";($1)[; ]" folded
}

# bats test_tags=alone
@test "the guide finds PostgreSQL's CPU cost, its slow queries, their lock and who releases it" {
	need_uprobes
	PATH=$(printf '%s:' /usr/lib/postgresql/*/bin)$PATH
	need_program initdb pgbench
	PGHOST=$(mktemp -d /tmp/pd-test.XXXXXX)
	export PGHOST PGDATA=$PGHOST/data PGUSER=pd PGDATABASE=postgres
	chown 65534 "$PGHOST"
	as_nobody initdb -N -A trust -U pd >/dev/null
	as_nobody pg_ctl -s -w -l "$PGHOST/log" -o "-k $PGHOST -h '' -c fsync=off" start 3>&-
	pgbench -q -i 2>/dev/null
	for heading in 'Choose the processes' 'Find the slow queries' 'See what they wait for' 'See who releases it'; do
		example share/doc/services.md "$heading"
	done >guide.sh
	with_tracefs bash -eo pipefail guide.sh >out.txt 3>&-
	contains "$(<out.txt)" 'UPDATE pgbench_branches'
	for function in pg_parse_query pg_plan_query PortalRun; do
		between "$(total $function cpu.data)" 1 70
	done
	between "$(($(grep -vc '^#' queries.txt) / $(grep -vc '^#' slow.txt)))" 90 100
	read -r _ _ median _ p99 _ < <(pd-hist --tsv queries.txt | tail -n 1)
	between $((p99 / median)) 3 1e6
	between "$(total 'XactLockTableWait|LockTuple' during.txt -e off-cpu)" 70 100
	between "$(total 'CommitTransactionCommand;.*;LockReleaseAll' during.txt -e waker)" 50 100
	contains "$(<waits.svg)" XactLockTableWait
	contains "$(<chains.svg)" '[woken by]'
}

# fleet <SCRIPT: run it where web1 and web2 answer ssh, each in a network namespace, and web3 is down.
# shellcheck disable=SC2016 # the inner shells expand these
fleet() {
	cat >script.sh
	mkdir -p home/.ssh
	ssh-keygen -q -t ed25519 -N '' -f key
	dropbearkey -t ed25519 -f host-key >/dev/null 2>&1
	printf 'PATH=%q XDG_CACHE_HOME=%q exec bash -c "$SSH_ORIGINAL_COMMAND"\n' "$PATH" "$XDG_CACHE_HOME" >home/login
	echo "command=\"bash login\" $(<key.pub)" >home/.ssh/authorized_keys
	chmod -R go-w home
	echo "root:x:0:0::$PWD/home:/bin/sh" >passwd
	printf 'Host web%s\nHostName 10.9.%s.2\n' 1 1 2 2 3 3 >ssh.conf
	printf 'Host *\nIdentityFile %s/key\nStrictHostKeyChecking no\nUserKnownHostsFile /dev/null\nLogLevel error\n' "$PWD" >>ssh.conf
	printf 'web%s\n' 1 2 3 >hosts
	PARALLEL_HOME=$PWD PARALLEL_SSH="ssh -F $PWD/ssh.conf" unshare --mount --net bash -ec '
		mount -t tmpfs none /run
		mount --bind passwd /etc/passwd
		trap "kill \$(jobs -p)" EXIT
		for n in 1 2; do
			ip netns add web$n
			ip link add to$n type veth peer name eth0 netns web$n
			ip address add 10.9.$n.1/24 dev to$n
			ip link set to$n up
			ip -n web$n address add 10.9.$n.2/24 dev eth0
			ip -n web$n link set eth0 up
			mkdir web$n
			nsenter --net=/run/netns/web$n unshare --mount --uts sh -ec "hostname web$n
				mount -t tmpfs none /var/lib; ln -s $PWD/web$n /var/lib/pd
				exec dropbear -F -E -s -r host-key -P /run/web$n.pid" 2>dropbear$n.log &
			for _ in {1..100}; do ! $PARALLEL_SSH web$n true 2>/dev/null || break; sleep 0.1; done
		done
		bash -o pipefail script.sh' 3>&-
}

@test "the fleet's recipes work over ssh, and survive a host that is down" {
	need_program parallel ssh dropbear ip go
	cc -O2 -g -o shares "$WORKLOADS/shares.c"
	{
		echo "for n in 1 2; do \$PARALLEL_SSH web\$n 'cd /var/lib/pd; pd-record -a --switch-output 0.3s $PWD/shares 100'; done"
		echo "hour=2; ./shares 100000 & trap 'kill \$!' EXIT"
		example share/doc/fleets.md 'One graph for a fleet' | sed 's/sleep 5/sleep 1/'
		echo 'echo $? >status'
		example share/doc/fleets.md 'Any hour, across hosts'
		echo "fold-many -S 1/web1 -S 1/web2 web1/perf.data.2* >many.folded"
	} >recipes.sh
	fleet <recipes.sh 2>&1 | tee messages
	contains "$(<messages)" 10.9.3.2
	[ "$(<status)" -ne 0 ]
	for graph in fleet hour; do
		same "$(grep -oE 'web[0-9]|gamma_' $graph.svg | sort -u | xargs)" 'gamma_ web1 web2'
	done
	same "$(<many.folded)" "$(pd-fold web1/perf.data.2*)"
	same "$(GOCACHE=$PWD/go-cache go tool pprof -raw hour.pb.gz | grep -o 'host:[^ ]*' | sort -u | xargs)" 'host:[web1] host:[web2]'
}

@test "pprof gets the service of each sample from its cgroup" {
	need_program go
	sample 1.0 cpu-clock 5 app 1 1 0 'app`main' cgroup=/system.slice/web.service | pd-export --to pprof >out.pb.gz
	contains "$(GOCACHE=$PWD/go-cache go tool pprof -raw out.pb.gz)" 'service:[web.service]'
}
