// What follows from the state. Each part is worked out when it is asked for, and again only when
// something that it depends on has changed.
/* global Layout, Search, matchNames, Captions, Functions, orderColumns, withLanguageOnly */
/* global Timeline, selectEntries, sumByStack, columnsOf */
/* exported Model, remembered */

/**
 * A function that does nothing new while its arguments stay the same.
 * @template {unknown[]} Inputs @template Result
 * @param {(...inputs: Inputs) => Result} compute
 * @returns {(...inputs: Inputs) => Result}
 */
function remembered(compute) {
  /** @type {{inputs: Inputs, result: Result} | undefined} */
  let last;
  return (...inputs) => {
    if (!last?.inputs.every((input, i) => input === inputs[i])) {
      last = { inputs, result: compute(...inputs) };
    }
    return last.result;
  };
}

/**
 * The frame that a zoom names. If its stack is not in the layout, the deepest frame on its way.
 * @param {Layout} layout @param {string} zoom
 */
function findZoom(layout, zoom) {
  const { stack, starts, frames, entryCount } = layout.profile;
  const [entry, depth] = zoom.split(".").map(Number);
  if (!zoom || entry >= entryCount) return layout.root;
  const exact = layout.columns.entry.indexOf(entry);
  if (exact >= 0) return layout.frameAt(Math.min(depth, layout.depths[exact]), exact);

  const path = frames.slice(starts[stack[entry]], starts[stack[entry] + 1]);
  if (layout.reverse) path.reverse();
  let best = { column: 0, depth: 0 };
  for (let column = 0, agreed = 0; column < layout.root.end && best.depth < depth; column++) {
    const limit = Math.min(depth, path.length, layout.depths[column]);
    agreed = Math.min(agreed, layout.shared[column]);
    while (agreed < limit && layout.nameAt(column, agreed + 1) === path[agreed]) agreed++;
    if (agreed > best.depth) best = { column, depth: agreed };
  }
  return layout.frameAt(best.depth, best.column);
}

/** @param {Profile} profile @param {Uint32Array} entries @param {Columns} sums @param {string} order @param {boolean} reverse @param {number} total */
function layOut(profile, entries, sums, order, reverse, total) {
  const columns =
    order === "time"
      ? columnsOf(profile, entries)
      : orderColumns(profile, sums, order === "weight", reverse);
  return new Layout(profile, columns, reverse, total);
}

class Model {
  /** @param {Profile} profile @param {State} state */
  constructor(profile, state) {
    this.given = profile;
    this.state = state;
    this.timeline = new Timeline(profile);
    this.last = {
      captions: remembered((/** @type {string} */ event) => new Captions(profile, Number(event))),
      entries: remembered((/** @type {string[]} */ ...[event, thread, range]) =>
        selectEntries(profile, this.timeline, { event, thread, range }),
      ),
      sums: remembered(sumByStack),
      layout: remembered(layOut),
      zoom: remembered(findZoom),
      matches: remembered(matchNames),
      chosen: remembered((/** @type {string} */ text) =>
        Uint8Array.from(profile.names, (name) => Number(name === text)),
      ),
      search: remembered(
        (/** @type {Layout} */ layout, /** @type {Uint8Array} */ matches) =>
          new Search(layout, matches),
      ),
      functions: remembered(
        (/** @type {Profile} */ shown, /** @type {Columns} */ sums) => new Functions(shown, sums),
      ),
      language: remembered(withLanguageOnly),
    };
  }

  get profile() {
    return this.state.language === "1" ? this.last.language(this.given) : this.given;
  }

  get captions() {
    return this.last.captions(this.state.event);
  }

  get entries() {
    return this.last.entries(this.state.event, this.state.thread, this.state.range);
  }

  get sums() {
    return this.last.sums(this.profile, this.entries);
  }

  get layout() {
    const { profile, state } = this;
    // --total speaks of the profile as it first appears, not of a part.
    const whole = Number(state.event) === profile.firstEvent && !state.thread && !state.range;
    return this.last.layout(
      profile,
      this.entries,
      this.sums,
      state.order,
      state.invert === "1",
      whole ? profile.total : 0,
    );
  }

  get zoom() {
    return this.last.zoom(this.layout, this.state.zoom);
  }

  /** By name, whether the search matches it; null without a search. */
  get matches() {
    return this.state.search ? this.last.matches(this.profile, this.state.search) : null;
  }

  /** By name: what the search box asks for, and only while that is empty, the selected function. */
  get highlighted() {
    return this.matches ?? (this.state.chosen ? this.last.chosen(this.state.chosen) : null);
  }

  get search() {
    return this.highlighted && this.last.search(this.layout, this.highlighted);
  }

  get functions() {
    return this.last.functions(this.profile, this.sums);
  }

  /** The state's name for a frame. @param {Frame} frame */
  zoomOf(frame) {
    return frame.depth ? `${this.layout.columns.entry[frame.first]}.${frame.depth}` : "";
  }
}
