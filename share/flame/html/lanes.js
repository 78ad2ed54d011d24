// "By time" over several threads: a labelled lane for each, on one time axis. A lane starts where
// its stacks first differ, and shows as many rows as there is room for.
/* global byId, make, clamp, freshContext, remembered, columnsOf, formatShare */
/* global Layout, Search, Labels, paintOf, drawBox, drawLabels */
/* exported Lanes */

const MAX_LANES = 100;
const LEAST_LANE_ROWS = 3;
const LANE_TITLE_HEIGHT = 26;

class Lane {
  /** @param {Profile} profile @param {number} thread @param {number[]} entries @param {boolean} reverse */
  constructor(profile, thread, entries, reverse) {
    entries.sort((a, b) => profile.time[a] - profile.time[b]);
    this.thread = thread;
    this.layout = new Layout(profile, columnsOf(profile, Uint32Array.from(entries)), reverse, 0);
    this.times = Float64Array.from(entries, (entry) => profile.time[entry]);
    const gaps = this.times.subarray(1).map((time, i) => time - this.times[i]);
    /** How long a sample lasts, if its weight does not say. */
    this.usualGap = gaps.sort()[gaps.length >> 1] ?? 0;
    this.top = this.findTop();
    this.deepest = this.layout.depths.reduce((a, b) => Math.max(a, b));
  }

  /** The last depth that nine samples in ten share with the middle one. */
  findTop() {
    const { layout } = this;
    const middle = layout.root.end >> 1;
    const agreed = layout.depths.map((_, column) => layout.agreement(middle, column)).sort();
    return Math.max(1, Math.min(agreed[Math.floor(agreed.length / 10)], layout.depths[middle] - 1));
  }

  /** In microseconds. @param {number} column @param {Captions} captions */
  endOf(column, captions) {
    const length = captions.isTime
      ? captions.scaled(this.layout.columns.weight[column]) / 1000
      : this.usualGap;
    const next = this.times[column + 1] ?? Infinity;
    return next - this.times[column] < 1.5 * length ? next : this.times[column] + length;
  }
}

class Lanes {
  /** @param {Model} model @param {(thread: number) => void} open @param {Controls} controls */
  constructor(model, open, controls) {
    this.model = model;
    this.open = open;
    this.controls = controls;
    this.labels = new Labels(model.profile);
    this.find = remembered(this.find.bind(this));
  }

  /** Heaviest first. @param {Profile} profile @param {Uint32Array} entries @param {boolean} reverse */
  find(profile, entries, reverse) {
    const threads = profile.threads.map((_, thread) => ({
      thread,
      weight: 0,
      entries: /** @type {number[]} */ ([]),
    }));
    for (const entry of entries) {
      const own = threads[profile.tracks[profile.track[entry]].thread];
      own.entries.push(entry);
      own.weight += profile.weight[entry];
    }
    const busy = threads.filter((own) => own.entries.length).sort((a, b) => b.weight - a.weight);
    const lanes = busy
      .slice(0, MAX_LANES)
      .map((own) => new Lane(profile, own.thread, own.entries, reverse));
    return { lanes, unlisted: busy.length - lanes.length };
  }

  get all() {
    return this.find(this.model.profile, this.model.entries, this.model.state.invert === "1");
  }

  get shown() {
    const { profile, state } = this.model;
    return (
      profile.timed &&
      profile.threads.length > 1 &&
      state.order === "time" &&
      !state.thread &&
      this.all.lanes.length > 0
    );
  }

  /** @param {number} time @param {number} width */
  xOf(time, width) {
    const { timeline, state } = this.model;
    const { from, to } = timeline.parseRange(state.range);
    return ((time - timeline.start - from) / (Math.min(to, timeline.duration) - from || 1)) * width;
  }

  /** @param {Lane} lane @param {HTMLElement} holder @param {number} rows */
  draw(lane, holder, rows) {
    const { profile, captions, highlighted } = this.model;
    const { layout, times, top } = lane;
    const context = freshContext(holder);
    const width = holder.clientWidth;
    const search = highlighted && new Search(layout, highlighted);
    const drawnTo = new Float64Array(rows).fill(-1);
    /** @type {Box[]} */
    const boxes = [];
    for (const frame of layout.framesOver(layout.root, 0, top, top + rows - 1)) {
      const row = frame.depth - top;
      const x = this.xOf(times[frame.first], width);
      const right = Math.min(this.xOf(lane.endOf(frame.end - 1, captions), width), width);
      if (right <= drawnTo[row]) continue;
      drawnTo[row] = Math.max(right, x + 1);
      boxes.push({
        x,
        y: row * profile.frameHeight,
        width: drawnTo[row] - x,
        ...paintOf(layout, frame, search, false),
        name: layout.textOf(frame),
        faded: Boolean(search && !search.has(frame)),
      });
    }
    for (const box of boxes) drawBox(context, profile.frameHeight, box);
    // Where the thread did not run, its frames are paler.
    context.fillStyle = "#fffa";
    context.globalCompositeOperation = "source-atop";
    for (let column = 0; column + 1 < times.length; column++) {
      const [left, right] = [lane.endOf(column, captions), times[column + 1]].map((time) =>
        this.xOf(time, width),
      );
      if (right - left >= 12) context.fillRect(left, 0, right - left, rows * profile.frameHeight);
    }
    context.globalCompositeOperation = "source-over";
    drawLabels(context, this.labels, boxes);
  }

  /** @param {Lane} lane @param {HTMLElement} holder @param {MouseEvent} event */
  frameUnder(lane, holder, event) {
    const { left, top, width } = holder.getBoundingClientRect();
    const column = lane.times.findLastIndex(
      (time) => this.xOf(time, width) <= event.clientX - left,
    );
    const depth = lane.top + Math.floor((event.clientY - top) / this.model.profile.frameHeight);
    return column >= 0 && depth <= lane.layout.depths[column]
      ? lane.layout.frameAt(depth, column)
      : null;
  }

  /** @param {Lane} lane @param {number} rows */
  makeLane(lane, rows) {
    const { profile, layout } = this.model;
    const title = make(
      "button",
      `${profile.threads[lane.thread]} (${formatShare(lane.layout.whole / layout.whole)})`,
    );
    const holder = make("div", make("canvas"));
    const section = make("section", title, holder);
    title.title = "Show this thread's whole stacks";
    holder.style.height = `${rows * profile.frameHeight}px`;
    section.addEventListener("click", () => this.open(lane.thread));
    holder.addEventListener("mousemove", (event) =>
      this.controls.showTip(lane.layout, this.frameUnder(lane, holder, event), event),
    );
    holder.addEventListener("mouseleave", (event) =>
      this.controls.showTip(lane.layout, null, event),
    );
    byId("lanes").append(section);
    return holder;
  }

  update() {
    const { lanes, unlisted } = this.all;
    const { scrollTop, clientHeight } = byId("lanes");
    const room = Math.floor(
      (clientHeight / lanes.length - LANE_TITLE_HEIGHT) / this.model.profile.frameHeight,
    );
    const rows = lanes.map((lane) =>
      clamp(lane.deepest - lane.top + 1, 1, Math.max(room, LEAST_LANE_ROWS)),
    );
    byId("lanes").replaceChildren();
    const holders = lanes.map((lane, i) => this.makeLane(lane, rows[i]));
    if (unlisted)
      byId("lanes").append(make("p", `${unlisted} lighter threads are in the list above.`));
    lanes.forEach((lane, i) => this.draw(lane, holders[i], rows[i]));
    byId("lanes").scrollTop = scrollTop;
  }
}
