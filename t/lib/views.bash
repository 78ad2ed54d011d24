# Small profiles with known answers, for the tests of the views.

# The same five samples in each format: profile.txt, profile.folded and profile.script.
write_profiles() {
	{
		printf '#pd 1\n#event cpu-clock nanoseconds\n'
		sample 1.000000000 cpu-clock 40 app 10 10 0 'app`main;app`parse;libc.so.6`malloc'
		sample 2.000000000 cpu-clock 30 app 10 11 1 'app`main;app`walk;app`walk;app`walk'
		sample 3.000000000 cpu-clock 15 app 10 11 1 'app`main;app`walk;libc.so.6`malloc'
		sample 4.000000000 cpu-clock 10 app 10 10 0 'app`main;app`parse'
		sample 5.000000000 cpu-clock 5 'my shell' 20 20 2 'sh`run;[kernel]`schedule_[k]'
		echo '#end'
	} >profile.txt
	pd-fold profile.txt >profile.folded
	awk -F '\t' '!/^#/ {
		printf "%s %s/%s [%03d] %s: %s %s:\n", $4, $5, $6, $7, $1, $3, $2
		for (i = split($8, frames, ";"); i; i--) {
			split(frames[i], part, "`")
			sub(/_\[k\]/, "", part[2])
			object = part[1] == "[kernel]" ? "[kernel.kallsyms]" : "/bin/" part[1]
			printf "\t%16x %s+0x1 (%s)\n", 4096 + i, part[2], object
		}
		print ""
	}' profile.txt >profile.script
}

write_two_events() {
	{
		printf '#pd 1\n#event cycles cycles\n#event cache-misses events\n'
		sample 1.0 cache-misses 9 app 1 1 0 'app`main;app`load'
		sample 2.0 cycles 300 app 1 1 0 'app`main;app`compute'
		sample 3.0 cycles 100 app 1 1 0 'app`main;app`load'
		sample 4.0 cache-misses 1 app 1 1 0 'app`main;app`compute'
		echo '#end'
	} >events.txt
}

# deep_stack DEPTH: one folded stack of weight 7: root, f0 to f99 round and round, and leaf.
deep_stack() {
	awk -v depth="$1" 'BEGIN {
		printf "root"
		for (i = 0; i < depth - 2; i++)
			printf ";f%d", i % 100
		print ";leaf 7"
	}'
}

# Columns with one space between them, whatever their alignment.
squeeze() {
	sed -E 's/[[:blank:]]+/ /g; s/^ //' <<<"$1"
}
