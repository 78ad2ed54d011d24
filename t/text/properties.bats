#!/usr/bin/env bats
# Properties that hold for any input, tried on seeded random ones.

load ../lib/helpers

SEEDS=(1 2 3 4 5)

# random_stream SEED: names of any bytes, in escaped form, among raw and marked frames.
random_stream() {
	LC_ALL=C awk -v seed="$1" '
		function pick(n) { return int(rand() * n) }
		function name(   text, left, byte) {
			for (left = 1 + pick(6); left; left--) {
				byte = pick(3) ? pick(256) : awkward[pick(6) + 1]
				if (byte < 33 || byte == 59 || byte == 92 || byte == 96 || byte == 127)
					text = text sprintf("\\x%02x", byte)
				else
					text = text sprintf("%c", byte)
			}
			return text
		}
		BEGIN {
			srand(seed)
			split("32 35 49 59 10 13", awkward)
			split("_[k] _[j] _[i]", marks)
			for (i = 0; i < 30; i++)
				frames[i] = i % 10 ? name() "`" name() marks[pick(9)] : "[unknown]+" pick(99)
			for (i = 0; i < 5; i++)
				comms[i] = name()
			print "#pd 1\n#event cycles cycles"
			for (i = 0; i < 400; i++) {
				stack = frames[pick(3)]
				for (depth = pick(8); depth; depth--)
					stack = stack ";" frames[pick(30)]
				printf "%d.%09d\tcycles\t%d\t%s\t%d\t%d\t%d\t%s\tip=[unknown]+1\n", 1, i * 1000,
					1 + pick(100000), comms[pick(5)], 1 + pick(3), 1 + pick(9), pick(4), stack
			}
			print "#end"
		}'
}

stream_weight() {
	grep -av '^#' | cut -f 3 | awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

folded_weight() {
	LC_ALL=C sed 's/.* //' | awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

@test "any bytes in a name survive the stream" {
	for seed in "${SEEDS[@]}"; do
		# A perf map may hold any byte but a NUL or a line end, and trims blanks at the ends.
		LC_ALL=C awk -v seed="$seed" 'BEGIN {
			srand(seed)
			for (i = 1; i <= 200; i++) {
				printf "n%03d", i
				for (left = 20; left; left--) {
					byte = 1 + int(rand() * 255)
					printf "%c", byte == 10 || byte == 13 ? 92 : byte
				}
				print "."
			}
		}' >names
		paste -d ' ' <(seq 200 | awk '{ printf "%x 10\n", 4096 * $1 }') names >map
		seq 200 | awk -v map="$PWD/map" \
			'{ printf "1.0\te\t1\ta\t1\t1\t0\t[jit]+%x\tjitmap=%s\n", 4096 * $1, map }' >raw
		pd-symbolize --full-names raw | pd-grep . | pd-symbolize >named
		[ "$(grep -ac '' named)" -eq 200 ]
		while IFS= read -r frame; do
			printf '%b\n' "$frame"
		done < <(cut -f 8 named | LC_ALL=C sed 's/^[^`]*`//; s/_\[j\]$//') | cmp - names
		pd-fold --no-comm --plain named | LC_ALL=C sed 's/ 1$//' | cmp - <(tr ";" : <names)
	done
}

@test "every filter conserves weight" {
	for seed in "${SEEDS[@]}"; do
		random_stream "$seed" >stream
		total=$(stream_weight <stream)
		[ "$total" -gt 0 ]
		same "$(pd-symbolize stream 2>/dev/null | stream_weight)" "$total"
		same "$(pd-grep --collapse-recursion . stream | stream_weight)" "$total"
		same "$(pd-grep --hide '[a-m]' . stream | stream_weight)" "$total"
		same "$({ pd-grep unknown stream && pd-grep -v unknown stream; } | stream_weight)" "$total"
		for options in '' --tid '--no-comm --plain' '--objects --addrs --prefix=x'; do
			# shellcheck disable=SC2086 # several options
			same "$(pd-fold $options stream | folded_weight)" "$total"
		done
		same "$(pd-fold stream | pd-grep --collapse-recursion . | folded_weight)" "$total"
		same "$(pd-diff --folded stream stream | folded_weight)" "$total"
		same "$(pd-export --to script stream | pd-fold | folded_weight)" "$total"
	done
}

@test "folding the parts and then their results equals folding the whole" {
	for seed in "${SEEDS[@]}"; do
		random_stream "$seed" | grep -av '^#' >stream
		rm -f part*
		split -n "r/$((seed + 1))" stream part
		for options in '' --no-comm '--tid --objects'; do
			# shellcheck disable=SC2086 # several options
			for part in parta?; do
				pd-fold $options "$part" >"$part.folded"
			done
			# shellcheck disable=SC2086
			pd-fold part*.folded | cmp - <(pd-fold $options stream)
		done
	done
}

@test "a stream cut at any offset yields exactly the whole samples before it" {
	random_stream 1 | sed -n 1,6p >stream
	for size in $(seq 6 17 "$(stat -c %s stream)") $(for n in 2 3 4 5 6; do head -n "$n" stream | wc -c; done); do
		head -c "$size" stream >part
		whole=$(($(wc -l <part) - 2))
		# It is trouble to have no sample, or to stop inside one.
		expected=2
		((whole < 1)) || [ "$(tail -c 1 part | wc -l)" -eq 0 ] || expected=0
		run "-$expected" --separate-stderr pd-fold --samples part
		same "$(folded_weight <<<"$output")" "$((whole > 0 ? whole : 0))"
	done
}
