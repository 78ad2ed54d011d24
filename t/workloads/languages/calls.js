// Three nested calls; nearly all of the time is spent in inner().

/** @param {number} steps */
function inner(steps) {
	let total = 0;
	for (let step = 0; step < steps; step++) total = (total + (step ^ (total >> 3))) | 0;
	return total;
}

/** @param {number} steps */
function middle(steps) {
	return inner(steps) + 1;
}

/** @param {number} rounds */
function outer(rounds) {
	let total = 0;
	for (let round = 0; round < rounds; round++) total += middle(1_000_000);
	return total;
}

outer(400);
