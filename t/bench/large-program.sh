#!/usr/bin/env bash
# Debian's ceph-osd, whose debug file holds 230 MB of compressed DWARF, beside llvm-symbolizer.
# shellcheck source=t/bench/lib.bash
source "$(dirname "$0")/lib.bash"

need_peers
program=$TOOLS/ceph/usr/bin/ceph-osd debug=$TOOLS/ceph/usr/lib/debug
[ -e "$program" ] || exit 2
id=$(readelf -n "$program" | awk '/Build ID/ { print $3 }')

nm -S --radix d --defined-only "$debug/.build-id/${id:0:2}/${id:2}.debug" |
	awk 'NF == 4 && $3 ~ /^[tTW]$/ { print $1 + 0, $2 + 0 }' >functions.txt

# pick NAME COUNT SEED: addresses in random functions, as input for both tools. They equal the offsets.
pick() {
	awk -v count="$2" -v seed="$3" '{ start[NR] = $1; size[NR] = $2 } END { srand(seed)
		while (count--) { i = 1 + int(rand() * NR); printf "0x%x\n", start[i] + int(rand() * size[i]) } }' \
		functions.txt >"$1.addresses"
	sed "s|^0x|1.0\tcpu-clock\t1\tceph-osd\t1\t1\t0\t$program@$id+|" "$1.addresses" >"$1.samples"
}

pick few 10 1
pick many 1000 2
ours="pd-symbolize --debug-dir $debug"
theirs="llvm-symbolizer --debug-file-directory=$debug --obj=$program"
forget='rm -f cache/pd/*names*.cache'

off=$(seconds "$ours --no-cache few.samples")
first=$(PREPARE='rm -rf cache' seconds "$ours few.samples")
row 'ceph-osd, 10 addresses, first run' "$off s with no cache" "$first" '<=' 1.5 s
rm -rf cache
row 'ceph-osd, 10 addresses, first run' 'peak memory' "$(megabytes "$ours few.samples")" '<' 400 MB

llvm=$(RUNS=1 seconds "$theirs <many.addresses >llvm.txt")
later=$(PREPARE=$forget seconds "$ours many.samples")
row 'ceph-osd, 1,000 other addresses' "$later s, llvm $llvm s" "$(calculate "$llvm / $later")" '>' 10 times
eval "$forget"
row 'ceph-osd, 1,000 other addresses' 'peak memory' "$(megabytes "$ours many.samples")" '<' 150 MB

# The file and line of each frame, root first. The tools spell the functions differently.
$ours --lines many.samples 2>/dev/null | cut -f 8 | sed -E 's/[^;`]*`[^;`]*(`|$)//g; s/_\[i\]//g' >ours.lines
awk 'BEGIN { RS = ""; FS = "\n" } { out = ""
	for (i = NF; i > 1; i -= 2) { sub(/.*\//, "", $i); sub(/:[0-9]+$/, "", $i); out = out (i < NF ? ";" : "") $i }
	print out }' llvm.txt >theirs.lines
row 'ceph-osd, frames and lines agree with llvm' 'where it knows the line' \
	"$(paste ours.lines theirs.lines | awk -F '\t' '$2 !~ /:0$/ { all++; same += $1 == $2 } END { printf "%.1f", 100 * same / all }')" \
	'>=' 99 %
rm -rf cache
