// Sums by function. A function is all the names that read alike, inlined or not, and goes by the
// first of them. However often it is in a stack, it counts once.
/* exported Functions */

class Tally {
  /** @param {Columns} columns @param {number} size */
  constructor(columns, size) {
    this.columns = columns;
    this.weight = new Float64Array(size);
    this.before = new Float64Array(size);
    this.lastColumn = new Int32Array(size).fill(-1);
    /** @type {number[]} the functions met */
    this.ids = [];
  }

  /** @param {number} id @param {number} column */
  add(id, column) {
    if (this.lastColumn[id] === column) return;
    if (this.lastColumn[id] < 0) this.ids.push(id);
    this.lastColumn[id] = column;
    this.weight[id] += this.columns.weight[column];
    this.before[id] += this.columns.before[column];
  }

  /** @param {number} id @returns {Counts} */
  counts(id) {
    return { weight: this.weight[id], before: this.before[id] };
  }

  /** What a table shows: the weight, or in a differential profile its change. @param {number} id */
  value(id) {
    return this.weight[id] - this.before[id];
  }

  /** Largest first. @param {number} a @param {number} b */
  compare(a, b) {
    return Math.abs(this.value(b)) - Math.abs(this.value(a));
  }
}

class Functions {
  /** @param {Profile} profile @param {Columns} columns */
  constructor(profile, columns) {
    const { names, frames } = profile;
    this.profile = profile;
    this.columns = columns;
    this.idOfName = new Uint32Array(names.length);
    names.forEach((text, name) => {
      this.idOfName[name] = text === names[name - 1] ? this.idOfName[name - 1] : name;
    });
    this.self = new Tally(columns, names.length);
    this.total = new Tally(columns, names.length);
    this.eachStack((column, start, end) => {
      for (let i = start; i < end; i++) this.total.add(this.idOfName[frames[i]], column);
      this.self.add(this.idOfName[frames[end - 1]], column);
    });
  }

  /** @param {(column: number, start: number, end: number) => void} visit gets a part of frames */
  eachStack(visit) {
    const { stack, starts } = this.profile;
    this.columns.entry.forEach((entry, column) =>
      visit(column, starts[stack[entry]], starts[stack[entry] + 1]),
    );
  }

  /**
   * How well a function explains the growth of a differential profile, as pd-diff reckons it.
   * @param {number} id @param {Counts} whole
   */
  blame(id, whole) {
    const total = this.total.counts(id);
    const passesOn = total.before > 0.9 * whole.before && total.weight > 0.9 * whole.weight;
    const { weight, before } = passesOn ? this.self.counts(id) : total;
    return weight === before
      ? 0
      : ((weight > before ? 1 : 0.5) * (weight - before) ** 2) / (weight + before);
  }

  /** @param {number} id */
  neighboursOf(id) {
    const { names, frames } = this.profile;
    const callers = new Tally(this.columns, names.length);
    const callees = new Tally(this.columns, names.length);
    this.eachStack((column, start, end) => {
      for (let i = start; i < end; i++) {
        if (this.idOfName[frames[i]] !== id) continue;
        if (i > start) callers.add(this.idOfName[frames[i - 1]], column);
        if (i + 1 < end) callees.add(this.idOfName[frames[i + 1]], column);
      }
    });
    return { callers, callees };
  }
}
