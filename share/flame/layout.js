// Stacks side by side. There is no tree of objects, which would not fit a large profile: a frame is
// a run of neighbouring columns whose stacks agree up to its depth.
/* exported Layout, ROOT */

/** The name of the frame under all others. */
const ROOT = -1;

/**
 * @typedef {object} Columns from left to right
 * @property {Uint32Array} entry one of the profile's entries that has the column's stack
 * @property {Float64Array} weight
 * @property {Float64Array} before
 */

/**
 * @typedef {object} Frame
 * @property {number} first its leftmost column
 * @property {number} end the column after its last
 * @property {number} depth 0 for the root
 */

/** @typedef {{weight: number, before: number}} Counts */

class Layout {
  /**
   * @param {Profile} profile
   * @param {Columns} columns
   * @param {boolean} reverse whether stacks are read from their leaves
   * @param {number} total the weight that the root stands for, if more than that of the columns
   */
  constructor(profile, columns, reverse, total) {
    const count = columns.entry.length;
    this.profile = profile;
    this.columns = columns;
    this.reverse = reverse;
    this.step = reverse ? -1 : 1;
    this.origins = new Uint32Array(count);
    this.depths = new Uint32Array(count);
    /** How deep each column agrees with the one before. */
    this.shared = new Uint32Array(count + 1);
    this.weightLeft = new Float64Array(count + 1);
    this.beforeLeft = new Float64Array(count + 1);

    for (let column = 0; column < count; column++) {
      const stack = profile.stack[columns.entry[column]];
      this.origins[column] = reverse ? profile.starts[stack + 1] - 1 : profile.starts[stack];
      this.depths[column] = profile.starts[stack + 1] - profile.starts[stack];
      if (column) this.shared[column] = this.agreement(column - 1, column);
      this.weightLeft[column + 1] = this.weightLeft[column] + columns.weight[column];
      this.beforeLeft[column + 1] = this.beforeLeft[column] + columns.before[column];
    }
    /** @type {Frame} */
    this.root = { first: 0, end: count, depth: 0 };
    this.whole = Math.max(this.leftOf(count), profile.differential ? 2 * total : total);
  }

  /** @param {number} column @param {number} depth */
  nameAt(column, depth) {
    return depth ? this.profile.frames[this.origins[column] + this.step * (depth - 1)] : ROOT;
  }

  /** @param {number} left @param {number} right two columns */
  agreement(left, right) {
    const limit = Math.min(this.depths[left], this.depths[right]);
    let depth = 0;
    while (depth < limit && this.nameAt(left, depth + 1) === this.nameAt(right, depth + 1)) depth++;
    return depth;
  }

  /** @param {Frame} frame */
  textOf(frame) {
    return frame.depth ? this.profile.names[this.nameAt(frame.first, frame.depth)] : "all";
  }

  /** @param {number} column */
  leftOf(column) {
    return this.weightLeft[column] + this.beforeLeft[column];
  }

  /** @param {Frame} frame */
  widthOf(frame) {
    return frame.depth ? this.leftOf(frame.end) - this.leftOf(frame.first) : this.whole;
  }

  /** @param {Frame} frame @returns {Counts} */
  totalOf(frame) {
    const weight = this.weightLeft[frame.end] - this.weightLeft[frame.first];
    const before = this.beforeLeft[frame.end] - this.beforeLeft[frame.first];
    return { weight: frame.depth || this.profile.differential ? weight : this.whole, before };
  }

  /** @param {Frame} frame @returns {Counts} */
  selfOf(frame) {
    const self = { weight: 0, before: 0 };
    if (this.reverse) return frame.depth === 1 ? this.totalOf(frame) : self;
    for (let column = frame.first; column < frame.end; column++) {
      if (this.depths[column] !== frame.depth) continue;
      self.weight += this.columns.weight[column];
      self.before += this.columns.before[column];
    }
    return self;
  }

  /**
   * The frame at a depth that holds a run of columns, which must agree that far.
   * @param {number} depth @param {number} first @param {number} [end]
   * @returns {Frame}
   */
  frameAt(depth, first, end = first + 1) {
    if (!depth) return this.root;
    while (this.shared[first] >= depth) first--;
    while (this.shared[end] >= depth) end++;
    return { first, end, depth };
  }

  /**
   * A frame and those under it, between two depths.
   * @param {Frame} frame @param {number} shallowest @param {number} deepest
   */
  pathTo(frame, shallowest, deepest) {
    const path = [];
    for (let depth = Math.min(frame.depth, deepest); depth >= shallowest; depth--) {
      frame = this.frameAt(depth, frame.first, frame.end);
      path.push(frame);
    }
    return path;
  }

  /**
   * The frames on top of one, down to a width and between two depths. The time this takes follows
   * the columns and the result, not the frames that are passed over.
   * @param {Frame} base @param {number} leastWidth
   * @param {number} shallowest @param {number} deepest
   */
  framesOver(base, leastWidth, shallowest, deepest) {
    /** @type {Frame[]} */
    const frames = [];
    // Each began at a column, and is open above one depth and up to another.
    /** @type {{first: number, above: number, upTo: number}[]} */
    const open = [];
    for (let end = base.first; end <= base.end; end++) {
      const kept = Math.max(this.shared[end], base.depth);
      while (open.length && open[open.length - 1].upTo > kept) {
        const top = open[open.length - 1];
        if (this.leftOf(end) - this.leftOf(top.first) >= leastWidth) {
          const from = Math.max(top.above + 1, kept + 1, shallowest);
          for (let depth = from; depth <= Math.min(top.upTo, deepest); depth++) {
            frames.push({ first: top.first, end, depth });
          }
        }
        top.upTo = kept;
        if (top.above >= kept) open.pop();
      }
      if (end < base.end && this.depths[end] > kept) {
        open.push({ first: end, above: kept, upTo: this.depths[end] });
      }
    }
    return frames;
  }
}
