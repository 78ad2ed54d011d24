// Picks the entries of an event, a thread and a time range.
/* exported Timeline, selectEntries, sumByStack, columnsOf */

class Timeline {
  /** @param {Profile} profile */
  constructor(profile) {
    this.start = profile.time.reduce((a, b) => Math.min(a, b));
    /** In microseconds, as are ranges. */
    this.duration = Math.max(1, profile.time.reduce((a, b) => Math.max(a, b)) - this.start);
  }

  /** @param {string} text as in State */
  parseRange(text) {
    if (!text) return { from: 0, to: this.duration };
    const [from, to] = text.split("-").map((seconds) => Math.round(Number(seconds) * 1e6));
    return { from, to };
  }

  /** @param {number} from @param {number} to */
  formatRange(from, to) {
    if (from <= 0 && to >= this.duration) return "";
    // Four or five digits are finer than a pixel.
    const grain = 10 ** Math.max(0, Math.floor(Math.log10(this.duration)) - 3);
    const start = Math.max(0, Math.floor(from / grain) * grain);
    return `${start / 1e6}-${(Math.ceil(to / grain) * grain) / 1e6}`;
  }
}

/**
 * @param {Profile} profile @param {Timeline} timeline
 * @param {{event: string, thread: string, range: string}} wanted
 */
function selectEntries(profile, timeline, wanted) {
  const { from, to } = timeline.parseRange(wanted.range);
  const tracks = profile.tracks.map(
    ({ event, thread }) =>
      `${event}` === wanted.event && (!wanted.thread || `${thread}` === wanted.thread),
  );
  const entries = new Uint32Array(profile.entryCount);
  let count = 0;
  for (let entry = 0; entry < profile.entryCount; entry++) {
    const time = profile.time[entry] - timeline.start;
    if (tracks[profile.track[entry]] && time >= from && time <= to) entries[count++] = entry;
  }
  return entries.subarray(0, count);
}

/**
 * One column for each entry.
 * @param {Profile} profile @param {Uint32Array} entries
 * @returns {Columns}
 */
function columnsOf(profile, entries) {
  const weight = new Float64Array(entries).map((entry) => profile.weight[entry]);
  const before = new Float64Array(entries).map((entry) => profile.before[entry]);
  return { entry: entries, weight, before };
}

/**
 * One column for each stack.
 * @param {Profile} profile @param {Uint32Array} entries
 * @returns {Columns}
 */
function sumByStack(profile, entries) {
  const stacks = profile.starts.length;
  const columnOfStack = new Int32Array(stacks).fill(-1);
  const first = new Uint32Array(stacks);
  const weight = new Float64Array(stacks);
  const before = new Float64Array(stacks);
  let count = 0;
  for (const entry of entries) {
    const stack = profile.stack[entry];
    if (columnOfStack[stack] < 0) {
      first[count] = entry;
      columnOfStack[stack] = count++;
    }
    weight[columnOfStack[stack]] += profile.weight[entry];
    before[columnOfStack[stack]] += profile.before[entry];
  }
  return {
    entry: first.slice(0, count),
    weight: weight.slice(0, count),
    before: before.slice(0, count),
  };
}
