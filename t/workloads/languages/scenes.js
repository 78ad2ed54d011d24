// usage: node scenes.js SCENE SECONDS. Each scene has a known call tree.

const seconds = Number(process.argv[3]);
let sink = 0;

/** @param {() => void} work */
function repeat(work) {
	const end = process.cpuUsage().user + seconds * 1e6;
	while (process.cpuUsage().user < end) work();
}

/** @param {number} steps */
function spin(steps) {
	let total = sink;
	for (let step = 0; step < steps; step++) total = (total + (step ^ (total >> 3))) | 0; // in spin
	sink = total;
}

function a() {
	spin(6000); // in a
}

function b() {
	spin(3000);
}

function c() {
	spin(1000);
}

function round() {
	for (let count = 0; count < 100; count++) {
		a();
		b();
		c();
	}
}

const text = JSON.stringify(Array.from({ length: 50 }, (_, index) => ({ index })));

// The native frames of each closure tell which it is.
function makeParser() {
	return function parser() {
		return JSON.parse(text);
	};
}

function makeEncoder() {
	return function encoder() {
		return encodeURIComponent(text);
	};
}

function useClosures() {
	for (let count = 0; count < 100; count++) (Math.random() < 0.5 ? makeParser() : makeEncoder())();
}

/** @param {number} depth */
function descend(depth) {
	if (depth) descend(depth - 1);
	else repeat(a);
}

/** @type {Record<string, () => void>} */
const scenes = {
	shares: () => repeat(round),
	closures: () => repeat(useClosures),
	deep: () => descend(899),
	callbacks: () => repeat(() => [1, 2, 3].sort(function größe_日本(x, y) { round(); return x - y; })),
};

scenes[process.argv[2]]();
