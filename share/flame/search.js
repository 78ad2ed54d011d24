// Finds frames by name, drawn or not. A hit inside another counts only as part of that one.
/* exported Search, matchNames */

/** Null if it is no regular expression. With no capital letter it ignores case. @param {string} text */
function compilePattern(text) {
  try {
    return new RegExp(text, /\p{Lu}/u.test(text.replace(/\\./g, "")) ? "" : "i");
  } catch {
    return null;
  }
}

/**
 * The first of these that finds anything: the whole name, a part of a name, a pattern. Text between
 * slashes is always a pattern, and what looks like "[kernel]" or "operator()" never is.
 * @param {Profile} profile @param {string} text
 */
function matchNames({ names }, text) {
  const forced = /^\/(.+)\/$/.exec(text)?.[1];
  const part = text.trim().replace(/^…|…$/g, "") || text;
  const isName = /^\[[^\]]*\]$|\(\)/.test(part);
  const patterns = forced
    ? [forced]
    : [part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), ...(isName ? [] : [text])];
  let matches = Uint8Array.from(names, (name) => Number(name === text || name === text.trim()));
  for (const pattern of patterns.map(compilePattern)) {
    if (pattern && !matches.includes(1))
      matches = Uint8Array.from(names, (name) => Number(pattern.test(name)));
  }
  return matches;
}

class Search {
  /** @param {Layout} layout @param {Uint8Array} matches by name: 1 for those that are wanted */
  constructor(layout, matches) {
    this.layout = layout;
    this.matches = matches;
    /** @type {Frame[]} from left to right */
    this.hits = [];
    for (let column = 0; column < layout.root.end;) {
      let depth = layout.shared[column] + 1;
      while (depth <= layout.depths[column] && !matches[layout.nameAt(column, depth)]) depth++;
      if (depth > layout.depths[column]) {
        column++;
        continue;
      }
      const hit = layout.frameAt(depth, column);
      this.hits.push(hit);
      column = hit.end;
    }
  }

  /** @param {Frame} frame */
  has(frame) {
    return this.matches[this.layout.nameAt(frame.first, frame.depth)] === 1;
  }

  /** @param {number} leastWidth @param {Frame} view */
  thinnerThan(leastWidth, view) {
    return this.hits.filter(
      (hit) =>
        hit.first >= view.first && hit.end <= view.end && this.layout.widthOf(hit) < leastWidth,
    );
  }

  /** @returns {Counts} */
  get total() {
    const totals = this.hits.map((hit) => this.layout.totalOf(hit));
    return totals.reduce((a, b) => ({ weight: a.weight + b.weight, before: a.before + b.before }));
  }

  get heaviestFirst() {
    return [...this.hits].sort((a, b) => this.layout.widthOf(b) - this.layout.widthOf(a));
  }

  /** The part of a frame's width that hits cover, from 0 to 1. @param {Frame} frame */
  shareOf(frame) {
    const { layout } = this;
    let width = 0;
    for (const hit of this.hits) {
      const first = Math.max(hit.first, frame.first);
      const end = Math.min(hit.end, frame.end);
      if (first < end) width += layout.leftOf(end) - layout.leftOf(first);
    }
    return width && width / layout.widthOf(frame);
  }
}
