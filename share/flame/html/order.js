// Puts columns in the order of cmd/flame/order.h, by a radix sort with names for digits.
/* exported orderColumns */

class ColumnSorter {
  /**
   * @param {Profile} profile @param {Columns} columns
   * @param {boolean} byWeight @param {boolean} reverse
   */
  constructor(profile, columns, byWeight, reverse) {
    const { frames, starts, stack, names } = profile;
    this.frames = frames;
    this.byWeight = byWeight;
    this.step = reverse ? -1 : 1;
    this.origins = columns.entry.map((e) =>
      reverse ? starts[stack[e] + 1] - 1 : starts[stack[e]],
    );
    this.depths = columns.entry.map((e) => starts[stack[e] + 1] - starts[stack[e]]);
    this.widths = columns.weight.map((weight, column) => weight + columns.before[column]);
    this.order = columns.entry.map((_, column) => column);
    this.spare = this.order.slice();
    /** The name at the level being split, by position in the order. */
    this.digits = this.order.slice();
    /** The digit of a stack that has ended. */
    this.ended = names.length;
    this.groupSizes = new Uint32Array(names.length + 1);
    this.groupWidths = new Float64Array(names.length + 1);
  }

  /** The sorted digits of a run. @param {number} first @param {number} end @param {number} level */
  findGroups(first, end, level) {
    const { groupSizes, groupWidths } = this;
    const groups = [];
    for (let position = first; position < end; position++) {
      const column = this.order[position];
      const ended = level === this.depths[column];
      const digit = ended ? this.ended : this.frames[this.origins[column] + this.step * level];
      this.digits[position] = digit;
      if (!groupSizes[digit]++) groups.push(digit);
      if (this.byWeight && !ended) groupWidths[digit] += this.widths[column];
    }
    return groups.length > 1
      ? groups.sort((a, b) => groupWidths[b] - groupWidths[a] || a - b)
      : groups;
  }

  sort() {
    const { order, spare, digits, groupSizes } = this;
    const pending = [{ first: 0, end: order.length, level: 0 }];
    for (let run; (run = pending.pop());) {
      const { first, end, level } = run;
      const groups = this.findGroups(first, end, level);
      let next = first;
      for (const digit of groups) {
        const size = groupSizes[digit];
        if (size > 1 && digit !== this.ended)
          pending.push({ first: next, end: next + size, level: level + 1 });
        groupSizes[digit] = next;
        next += size;
      }
      if (groups.length > 1) {
        for (let i = first; i < end; i++) spare[groupSizes[digits[i]]++] = order[i];
        for (let i = first; i < end; i++) order[i] = spare[i];
      }
      for (const digit of groups) groupSizes[digit] = this.groupWidths[digit] = 0;
    }
    return order;
  }
}

/**
 * @param {Profile} profile @param {Columns} columns
 * @param {boolean} byWeight @param {boolean} reverse
 * @returns {Columns}
 */
function orderColumns(profile, columns, byWeight, reverse) {
  const order = new ColumnSorter(profile, columns, byWeight, reverse).sort();
  return {
    entry: order.map((column) => columns.entry[column]),
    weight: columns.weight.map((_, position) => columns.weight[order[position]]),
    before: columns.before.map((_, position) => columns.before[order[position]]),
  };
}
