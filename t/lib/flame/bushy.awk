# Prints `count` distinct folded stacks, the same on every run. Each is an earlier one, cut by up to
# two frames and extended by one to three of 5,000 names: a tree with few long trunks.
function below(limit) {
	seed = seed * 48271 % 2147483647
	return seed % limit
}

BEGIN {
	seed = 1
	stacks[0] = "server;main"
	for (made = 1; made <= count;) {
		depth = split(stacks[below(made)], frames, ";") - below(3)
		stack = frames[1]
		for (i = 2; i <= depth; i++)
			stack = stack ";" frames[i]
		for (i = below(3); i >= 0; i--)
			stack = stack ";function_" below(5000)
		if (stack in seen)
			continue
		seen[stack]
		stacks[made++] = stack
		print stack, 1 + below(100)
	}
}
