# A named sample stream for benchmarks, the same on every run. Each of `stacks` distinct stacks is
# 5 to 20 frames of `functions` names; there are `samples` lines, spread over `threads`.
function pick(n) {
	state = state * 48271 % 2147483647
	return state % n
}

BEGIN {
	state = 1
	print "#pd 1\n#event cpu-clock nanoseconds"
	for (i = 0; i < samples; i++) {
		if (i < stacks) {
			stack = "app`main"
			for (depth = 4 + pick(16); depth; depth--)
				stack = stack ";app`function_" pick(functions)
			if (samples > stacks)
				known[i] = stack
		} else {
			stack = known[pick(stacks)]
		}
		printf "%d.%06d000\tcpu-clock\t1000000\tapp\t1\t%d\t0\t%s\tip=/app+%x\n", i / 1000000,
			i % 1000000, 1 + pick(threads), stack, pick(functions)
	}
	print "#end"
}
