// Finds frames by name, drawn or not. A hit inside another counts only as part of that one.
/* exported Search, compilePattern, matchNames */

/**
 * A pattern with no capital letter ignores case, and one that is not a regular expression, such as
 * "operator[", is taken literally.
 * @param {string} text
 */
function compilePattern(text) {
  const flags = /\p{Lu}/u.test(text.replace(/\\./g, "")) ? "" : "i";
  try {
    return new RegExp(text, flags);
  } catch {
    return new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), flags);
  }
}

/** @param {Profile} profile @param {string} text */
function matchNames(profile, text) {
  const pattern = compilePattern(text);
  return Uint8Array.from(profile.names, (name) => Number(pattern.test(name)));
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
