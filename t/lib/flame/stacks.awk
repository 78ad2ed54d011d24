# Prints `count` distinct folded stacks of about 400 bytes each, the same on every run. Each branches
# off an earlier one, as the paths of a real program do, so they share trunks of every length.
function below(limit) {
	seed = seed * 48271 % 2147483647
	return seed % limit
}

BEGIN {
	seed = 1
	split("http storage parser codec index cache net sched query alloc", modules)
	split("read write find merge visit flush scan emit lock parse", verbs)
	for (i = 0; i < 20000; i++)
		names[i] = modules[1 + below(10)] "::" verbs[1 + below(10)] "_" i
	stacks[0] = "server;main"
	for (made = 1; made <= count;) {
		depth = split(stacks[below(made)], frames, ";")
		kept = depth - below(below(depth - 1) + 1)
		stack = frames[1]
		for (i = 2; i <= kept; i++)
			stack = stack ";" frames[i]
		for (size = 290 + below(170); length(stack) < size;)
			stack = stack ";" names[below(below(20000) + 1)]
		if (stack in seen)
			continue
		seen[stack]
		stacks[made++] = stack
		print stack, 1 + int(2000 / (1 + below(2000)))
	}
}
