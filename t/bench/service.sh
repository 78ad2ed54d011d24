#!/usr/bin/env bash
# The systemd unit's recorder, for $PD_BENCH_MINUTES (30) while processes come and go. Its files
# are shorter and fewer than the unit's, so that their number reaches its limit early.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"

seconds=$((${PD_BENCH_MINUTES:-30} * 60))
rm -rf service
mkdir service
cc -O2 -o service/shares "$WORKLOADS/shares.c"
# With no build id, all of it is read.
cc -O2 -Wl,--build-id=none -o service/large "$WORKLOADS/shares.c"
truncate -s +200M service/large
cd service

# About half a CPU of work, in 40 processes a second.
while :; do
	./shares 3
	find /usr/include/linux | sort | gzip >/dev/null
	sleep 0.05
done &
load=$!
pd-record -q -a -F 19 -z --switch-output "$((seconds / 30))s" --switch-max-files 5 &
recorder=$!
trap 'kill $load $recorder' EXIT

# Nanoseconds on a CPU, kilobytes of memory, descriptors, and kilobytes on disk.
usage() {
	local descriptors=(/proc/"$recorder"/fd/*)
	echo "$(cat /proc/"$recorder"/task/*/schedstat | awk '{ n += $1 } END { printf "%.0f", n }')" \
		"$(awk '$1 == "VmRSS:" { print $2 }' "/proc/$recorder/status")" "${#descriptors[@]}" \
		"$(du -ck perf.data.2* | awk 'END { print $1 }')"
}

sleep 1
./large 300
sleep $((seconds / 3))
read -ra early < <(usage)
sleep $((seconds * 2 / 3))
read -ra late < <(usage)
peak=$(awk '$1 == "VmHWM:" { print $2 }' "/proc/$recorder/status")

row 'always on at 19 Hz, CPU' "$seconds s" "$(calculate "(${late[0]} - ${early[0]}) / ($seconds * 2 / 3) / 1e7")" '<=' 0.5 %
row 'always on, peak memory' '' "$(calculate "$peak / 1024")" '<=' 60 MB
row 'always on, growth of memory' 'in the last two thirds' "$(calculate "(${late[1]} - ${early[1]}) / 1024")" '<=' 1 MB
row 'always on, growth of descriptors' "from ${early[2]}" $((late[2] - early[2])) '<=' 2 ''
row 'always on, growth on disk' "from ${early[3]} kB" "$(calculate "${late[3]} / ${early[3]}")" '<=' 1.5 times
