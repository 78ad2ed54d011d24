#!/usr/bin/env bats
# Why threads waited and who woke them, and the recipes for waits and allocations.

load ../lib/helpers
load ../lib/record
load ../lib/tracing

setup_file() {
	build naps
	cc -O1 -fno-inline -pthread -o "$BATS_FILE_TMPDIR/locks" -xc - <<-'EOF'
		#include <pthread.h>
		#include <unistd.h>
		pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
		_Atomic int ready;
		void take(pthread_mutex_t *lock) { ready++; pthread_mutex_lock(lock); }
		void give(pthread_mutex_t *lock) { pthread_mutex_unlock(lock); }
		void *middle(void *p) { take(&second); take(&first); give(&second); return p; }
		void *last(void *p) { take(&second); return p; }
		void await(int count) { do usleep(100000); while (ready < count); usleep(100000); }
		int main(void) {
			pthread_t a, b;
			take(&first);
			pthread_create(&a, 0, middle, 0);
			await(3);
			pthread_create(&b, 0, last, 0);
			await(4);
			give(&first);
			pthread_join(b, 0);
		}
	EOF
}

recipe() {
	"$ROOT/share/recipes/$1" "${@:2}"
}

@test "each sample of --wall says whether its thread ran, slept or was preempted, also in a file" {
	need_root
	background taskset -c 0 sh -c 'while :; do :; done'
	pd-record --wall -o perf.data taskset -c 0 ./naps 8
	states() { pd-grep "$1" perf.data | values_of state | sort -u | xargs; }
	same "$(states '^work$')" 'preempted running'
	contains "$(states '^long_nap$')" asleep
	same "$(pd-decode perf.data | values_of state | wc -l)" "$(pd-decode perf.data | samples)"
}

@test "a wait for the disk has the state io" {
	need_root
	dd if=/dev/zero of=file bs=64K count=20 oflag=direct status=none || skip 'no direct I/O here'
	[[ $(stat -f -c %T .) != tmpfs ]] || skip 'this folder is in memory'
	pd-record --off-cpu dd if=/dev/zero of=file bs=1M count=20 oflag=direct,sync status=none |
		pd-symbolize >stream
	same "$(pd-grep '^io_schedule' stream | values_of state | sort -u)" io
	run -1 grep state=io <(pd-grep -v '^(io_schedule|mutex_lock_io)' stream)
}

@test "--wakers names who ended a wait and with what stack, the same in a stream and a file" {
	need_tracefs
	with_tracefs pd-record --off-cpu --wakers ./locks >stream
	with_tracefs pd-record --off-cpu --wakers -o perf.data ./locks
	for recording in stream perf.data; do
		waiter=$(pd-grep -e off-cpu '^last$' $recording | pd-grep '^take$' | grep -v '^#' | sort -k3,3n | tail -n 1)
		waker=$(pd-grep -e waker '^middle$' $recording | pd-grep '^give$' | grep -v '^#')
		same "$(values_of waker_tid <<<"$waiter")" "$(cut -f 6 <<<"$waker")"
		same "$(values_of woke_tid <<<"$waker")" "$(cut -f 6 <<<"$waiter")"
		between "$(cut -f 3 <<<"$waker")" 1e7 "$(cut -f 3 <<<"$waiter")"
		# A timer ends a sleep, and the task that it interrupts is not blamed.
		contains "$(pd-grep -e off-cpu '^await$' $recording | values_of waker)" '[interrupt]'
		same "$(pd-grep -e waker '^hrtimer_wakeup$' $recording | values 6)" 0
	done
	recipe wake-chains perf.data >folded
	grep -q ';last;take;.*;\[woken by\];.*;give;middle;.*;locks;\[woken by\];.*;give;main;.*;locks[; ]' folded
	recipe waits perf.data | pd-fold >folded
	between "$(share ';take;' folded)" 90 100
	between "$(share ';schedule_|;await;' folded)" 0 0
}

# bats test_tags=alone
@test "probes on 5,000 allocations lose none, and give bytes and leaks by stack" {
	need_uprobes
	cc -O0 -o app -xc - <<-'EOF'
		#include <stdlib.h>
		void *kept[5000];
		void tidy(int i) { free(realloc(malloc(10), 5000)); }
		void leak(int i) { kept[i] = calloc(3, 8); }
		void grow(int i) { kept[i] = realloc(realloc(0, 7), 100); }
		int main(void) { for (int i = 0; i < 5000; i++) (i % 5 == 0 ? leak : i % 5 == 1 ? grow : tidy)(i); }
	EOF
	bytes() {
		recipe allocations "$@" | pd-grep --only '^(tidy|leak|grow)$' | pd-fold --weight bytes | xargs
	}
	for _ in 1 2 3; do
		same "$(bytes ./app)" 'app;grow 107000 app;leak 24000 app;tidy 15030000'
		same "$(bytes --leaks ./app)" 'app;grow 100000 app;leak 24000'
	done
}
