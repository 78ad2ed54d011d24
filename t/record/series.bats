#!/usr/bin/env bats
# --switch-output, --last and the systemd unit.

load ../lib/helpers
load ../lib/record

setup_file() {
	build shares
	# Each thread's page faults are at consecutive addresses, so none can go missing unseen.
	cc -O1 -pthread -o "$BATS_FILE_TMPDIR/pages" -xc - <<-'EOF'
		#include <pthread.h>
		#include <stdlib.h>
		#include <sys/mman.h>
		#include <unistd.h>
		__attribute__((noinline)) void touch(char *page) { *page = 1; }
		void *walk(void *count) {
			char *pages = mmap((void *)0x100000000, (long)count * 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
			madvise(pages, (long)count * 4096, MADV_NOHUGEPAGE);
			for (long i = 0; i < (long)count; i++) { touch(pages + i * 4096); usleep(1000); }
			return 0;
		}
		int main(int argc, char **argv) {
			pthread_t thread;
			pthread_create(&thread, 0, walk, (void *)atol(argv[1]));
			pthread_join(thread, 0);
		}
	EOF
}

FAULTS=(-e page-faults:u -c 1 -d)

# pages FILE...: the numbers of the pages that were touched, in order.
pages() {
	local file
	for file; do
		pd-decode "$file" | sed -n 's/.*\taddr=0x10\(0[0-9a-f]\{3\}\)000\t.*/0x\1/p' | xargs -r printf '%d\n'
	done
}

has_files() {
	[ "$(find . -name 'perf.data.2*' | wc -l)" -ge "$1" ]
}

# stands_alone FILE: for pd and for perf.
stands_alone() {
	[ -n "$(pages "$1")" ] || return 0
	same "$(pd-grep '^touch$' "$1" | pd-fold --samples | sed -E 's/;.*;walk;/;walk;/')" \
		"pages;walk;touch $(pages "$1" | wc -l)"
	same "$(perf script -i "$1" -G -F comm,ip,sym | grep -c '^ *pages .* touch$')" "$(pages "$1" | wc -l)"
}

@test "no sample is lost or doubled between files, and each stands alone" {
	need_program perf
	for when in 0.2s 16K; do
		pd-record "${FAULTS[@]}" --switch-output $when ./pages 700
		[ ! -e perf.data ]
		has_files 3
		same "$(pages perf.data.2*)" "$(seq 0 699)"
		for file in perf.data.2*; do
			[[ $file =~ ^perf\.data\.[0-9]{16}$ ]]
			stands_alone "$file"
		done
		rm perf.data.2*
	done
}

@test "SIGUSR2 begins a new file, and does nothing to a plain recording" {
	background pd-record -z --switch-output signal ./shares 100000
	eventually test -s perf.data
	kill -USR2 "$job"
	eventually has_files 1
	kill -TERM "$job"
	wait "$job"
	same "$(find . -name 'perf.data*' | wc -l)" 2
	pd-fold perf.data.2* >folded
	between "$(share ';main;' folded)" 50 100
	# shellcheck disable=SC2016 # the inner shell expands it
	pd-record sh -c 'kill -USR2 $PPID; exec ./shares 10' >stream
	has_samples 10 stream
}

@test "a command runs on each whole file, may fail, and old files go" {
	# shellcheck disable=SC2016
	run -0 --separate-stderr pd-record "${FAULTS[@]}" --switch-output 0.2s \
		--switch-command 'pd-decode "$1" >/dev/null && cp "$1" "copy-$1"; exit 3' ./pages 700
	same "$(pages copy-*)" "$(seq 0 699)"
	same "$(grep -c 'switch-command failed with status 3' <<<"$stderr")" "$(find . -name 'copy-*' | wc -l)"
	pd-record "${FAULTS[@]}" -o few --switch-output 0.1s --switch-max-files 2 ./pages 700
	same "$(find . -name 'few*' | wc -l)" 2
	between "$(pages few.* | awk 'NR == 1 { first = $1 } END { print NR ? first : 699 }')" 1 699
}

@test "after SIGKILL the open file can be read, and the next recorder keeps it" {
	background pd-record --switch-output 1h ./shares 100000
	eventually sh -c 'pd-fold perf.data 2>/dev/null | grep -q ";main;"'
	kill -KILL "$job"
	wait "$job" || true
	run -0 pd-record --switch-output 1h true
	contains "$output" 'perf.data was left unfinished'
	run -2 --separate-stderr pd-fold perf.data.2*.partial
	contains "$output" ';main;'
}

@test "a full disk stops a series, and every file that has its final name is whole" {
	need_root
	mkdir small
	run -2 unshare -m sh -c 'mount -t tmpfs -o size=96k none small
		pd-record -o small/perf.data --switch-output 24K ./shares 100000; status=$?
		cp small/* .; exit $status'
	contains "$output" 'No space left on device'
	has_files 1
	pd-fold perf.data.2* >folded
	between "$(share ';main;' folded)" 50 100
}

@test "--last writes only the latest samples, on SIGUSR2 and at the end" {
	need_program perf
	# shellcheck disable=SC2016
	pd-record "${FAULTS[@]}" -z --last 0.5s sh -c './pages 100; sleep 1; ls perf.data* >before 2>&1 && exit 1
		./pages 1500; kill -USR2 $PPID; sleep 1; exec ./pages 30'
	files=(perf.data*)
	same "${#files[@]}" 2
	first=$(pages "${files[0]}" | sed -n 1p)
	between "$first" 700 1499
	same "$(pages "${files[0]}")" "$(seq "$first" 1499)"
	same "$(pages "${files[1]}" | tail -n 1)" 29
	between "$(pages "${files[1]}" | wc -l)" 1 30
	stands_alone "${files[0]}"
}

@test "--last keeps within --backlog, and says so" {
	run -0 pd-record "${FAULTS[@]}" --last 1h --backlog 100K ./pages 1500
	contains "$output" 'keeps a shorter time'
	between "$(stat -c %s perf.data.2*)" 10000 120000
}

@test "options of a series that do not fit are refused" {
	for options in '--switch-output soon' '--switch-output 5' '--last 5' '--last 1s --switch-output 1s' \
		'--switch-max-files 2' '--last 1s -o -' '--last 1s -o /dev/null' '--last 1s -o absent/file'; do
		# shellcheck disable=SC2086 # they are words
		run -2 pd-record $options touch ran
	done
	same "$(find . -name ran -o -name 'perf.data*')" ''
}

@test "the systemd unit's command records the machine" {
	need_root
	read -ra command < <(sed -n 's|^ExecStart=/usr/local/bin/||p' "$ROOT/share/systemd/pd-record.service")
	# shellcheck disable=SC2016
	"${command[@]/'$PD_OPTIONS'/--}" ./shares 200
	contains "$(pd-fold perf.data.2*)" ';main;alpha;burn'
}

lets_go_of() {
	! grep -q "$1" "/proc/$job/maps"
}

# bats test_tags=full
@test "a long recording lets go of a program that has ended, and names it when it comes back" {
	cc -O2 -Wl,--build-id=none -o plain "$WORKLOADS/shares.c"
	mkfifo again
	background pd-record -q -o perf.data sh -c 'gzip </bin/sh >/dev/null; ./plain 30; touch ran
		read -r _ <again; ./plain 100 0 0 100; rm plain'
	eventually test -e ran
	eventually grep -q /gzip "/proc/$job/maps"
	eventually lets_go_of /gzip
	grep -q "$(readlink -f /bin/sh)" "/proc/$job/maps"
	sleep 3
	echo >again
	wait "$job"
	pd-fold --samples perf.data >folded
	between "$(share '^plain;_start;.*;main;gamma_;burn' folded)" 50 100
}
