// What the reader can do. Each action changes the state, and the page then follows it.
/* global byId, make, remembered, stateFromUrl, urlOfState */
/* global Model, Graph, Lanes, Strip, Table, Controls, TABLE_COLUMNS */
/* exported App */

/** A pointer that stays on a frame this long selects it, and one that only passes does not. */
const REST_MILLISECONDS = 250;
const MAX_TRAIL = 100;

/** For a page with no navigator.clipboard, as over plain HTTP, or one that may not use it. @param {string} text */
function copyBySelection(text) {
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  const holder = /** @type {HTMLTextAreaElement} */ (
    document.body.appendChild(make("textarea", text))
  );
  holder.focus({ preventScroll: true });
  holder.select();
  const copied = document.execCommand("copy");
  holder.remove();
  focused?.focus();
  return copied;
}

/** @param {string} text @returns {Promise<boolean>} */
async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyBySelection(text);
  }
}

// One thing is selected, and the details line names it: a function from the table, or else a frame,
// which is the zoomed one until another is picked. The pointer only previews.
class App {
  /** @param {Profile} profile */
  constructor(profile) {
    this.model = new Model(profile, stateFromUrl(profile));
    this.controls = new Controls(this.model);
    this.graph = new Graph(this.model);
    this.lanes = new Lanes(
      this.model,
      (thread) => this.change({ thread: `${thread}`, zoom: "" }),
      this.controls,
    );
    this.strip = new Strip(this.model, (range) => this.change({ range }));
    this.table = new Table(this.model, (chosen) => this.choose(chosen));
    /** @type {Frame | null} */
    this.picked = null;
    /** @type {Frame | null} the last that the pointer was on, if nothing has been picked */
    this.passed = null;
    this.restTimer = 0;
    this.heaviestFirst = remembered((/** @type {Search} */ search) => search.heaviestFirst);
    /** @type {{search: Search | null, zoom: string, position: number}} the last step to a hit */
    this.lastStep = { search: null, zoom: "", position: -1 };
    this.record("replaceState", this.trail);
  }

  /** The zooms to go back to. Each entry of the browser's history has its own. @returns {string[]} */
  get trail() {
    return history.state?.trail ?? [];
  }

  /** Which hit is zoomed to, or -1. */
  get hitPosition() {
    const { search, zoom, position } = this.lastStep;
    return search === this.model.search && zoom === this.model.state.zoom ? position : -1;
  }

  /** The frame that keys such as Enter are about. */
  get subject() {
    return this.graph.cursor ?? this.model.zoom;
  }

  /** The name in the details line; empty for the root. */
  get subjectName() {
    const { layout, state } = this.model;
    if (state.chosen && !this.graph.cursor) return state.chosen;
    return this.subject.depth ? layout.textOf(this.subject) : "";
  }

  showSubject() {
    const { chosen } = this.model.state;
    if (chosen && !this.graph.cursor) this.controls.showFunction(chosen);
    else this.controls.showFrame(this.subject);
  }

  forgetFrame() {
    clearTimeout(this.restTimer);
    this.graph.cursor = this.picked = this.passed = null;
  }

  render() {
    const { controls, graph, lanes, model } = this;
    if (model.layout !== graph.layout) this.forgetFrame();
    byId("tip").hidden = true;
    byId("back").toggleAttribute("disabled", !this.trail.length && !model.state.zoom);
    byId("lanes").hidden = !lanes.shown;
    graph.element.hidden = lanes.shown;
    controls.update();
    this.table.update();
    this.strip.draw(model.state.range);
    if (lanes.shown) lanes.update();
    else graph.update();
    controls.showHits(this.hitPosition, lanes.shown ? 0 : graph.thinHits().length);
    this.showSubject();
  }

  /** @param {"pushState" | "replaceState"} how @param {string[]} trail */
  record(how, trail) {
    history[how](
      { trail: trail.slice(-MAX_TRAIL) },
      "",
      urlOfState(this.model.profile, this.model.state),
    );
  }

  /** The browser's Back and Forward undo zooms and nothing else. A URL that was typed sets all. */
  followUrl() {
    const { model } = this;
    const state = stateFromUrl(model.profile);
    const { zoom, invert, language } = state;
    model.state = history.state ? { ...model.state, zoom, invert, language } : state;
    this.forgetFrame();
    this.record("replaceState", this.trail);
    this.render();
  }

  /** @param {Partial<State>} changes @param {string[]} [trail] */
  change(changes, trail = this.trail) {
    const { model } = this;
    const zoomed = changes.zoom !== undefined && changes.zoom !== model.state.zoom;
    model.state = { ...model.state, ...changes };
    if (zoomed || changes.chosen) this.forgetFrame();
    this.record(zoomed ? "pushState" : "replaceState", trail);
    this.render();
  }

  /** @param {Frame} frame @param {string} [chosen] the function that stays selected */
  zoomTo(frame, chosen = "") {
    const { state } = this.model;
    const zoom = this.model.zoomOf(frame);
    this.change({ zoom, chosen }, zoom === state.zoom ? this.trail : [...this.trail, state.zoom]);
  }

  resetZoom() {
    this.zoomTo(this.model.layout.root, this.model.state.chosen);
  }

  /** To the last zoom; or, on a page that was opened zoomed in, to the caller. */
  back() {
    const { layout, zoom } = this.model;
    const caller = layout.frameAt(Math.max(0, zoom.depth - 1), zoom.first, zoom.end);
    this.change({ zoom: this.trail.at(-1) ?? this.model.zoomOf(caller) }, this.trail.slice(0, -1));
  }

  /** Undoes the most recent kind of narrowing that is in force. */
  escape() {
    const { zoom, chosen, search, range, thread } = this.model.state;
    if (zoom) this.resetZoom();
    else if (chosen) this.change({ chosen: "" });
    else if (search) this.change({ search: "" });
    else if (range) this.change({ range: "" });
    else if (thread) this.change({ thread: "" });
  }

  /** @param {number} step 1 or -1 */
  stepToHit(step) {
    const { search, profile, state } = this.model;
    if (!search?.hits.length) return;
    const hits = this.heaviestFirst(search);
    if (this.lanes.shown) {
      const entry = search.layout.columns.entry[hits[0].first];
      this.change({ thread: `${profile.tracks[profile.track[entry]].thread}` });
      this.stepToHit(step);
      return;
    }
    const from = this.hitPosition < 0 && step < 0 ? 0 : this.hitPosition;
    const position = (from + step + hits.length) % hits.length;
    this.lastStep = { search, position, zoom: this.model.zoomOf(hits[position]) };
    this.zoomTo(hits[position], state.search ? "" : state.chosen);
  }

  /** @param {Frame | null} frame null when the pointer is on none, which shows the selection again */
  pointAt(frame) {
    const { chosen, zoom } = this.model.state;
    clearTimeout(this.restTimer);
    if (frame?.depth && !chosen) {
      if (!zoom) this.passed = frame;
      this.restTimer = setTimeout(() => (this.picked = frame), REST_MILLISECONDS);
    }
    this.graph.cursor = frame ?? this.picked ?? this.passed;
    this.graph.drawCursor();
    this.showSubject();
  }

  /** @param {Frame | undefined} frame */
  walkTo(frame) {
    if (!frame || this.lanes.shown) return;
    if (this.model.state.chosen) this.change({ chosen: "" });
    byId("tip").hidden = true;
    this.graph.reveal(frame.depth);
    this.picked = frame;
    this.pointAt(frame);
  }

  /** To the caller, or to the heaviest callee. @param {boolean} up on the screen */
  walkVertically(up) {
    const { layout, zoom } = this.model;
    const from = this.subject;
    if (up === this.graph.icicle) {
      this.walkTo(layout.frameAt(Math.max(0, from.depth - 1), from.first, from.end));
    } else if (from.depth < zoom.depth) {
      this.walkTo(layout.frameAt(from.depth + 1, zoom.first, zoom.end));
    } else {
      const callees = layout.framesOver(from, 0, from.depth + 1, from.depth + 1);
      this.walkTo(callees.sort((a, b) => layout.widthOf(b) - layout.widthOf(a))[0]);
    }
  }

  /** To the next frame that is drawn in the same row. @param {number} step 1 or -1 */
  walkSideways(step) {
    const { first, depth } = this.subject;
    const row = this.model.layout.framesOver(this.model.zoom, this.graph.leastWidth, depth, depth);
    const beyond = row.filter((frame) => Math.sign(frame.first - first) === step);
    this.walkTo(beyond.at(step > 0 ? 0 : -1));
  }

  /** @param {"invert" | "icicle" | "language" | "table"} key */
  toggle(key) {
    /** @type {Partial<State>} */
    const changes = { [key]: this.model.state[key] === "1" ? "0" : "1" };
    if (byId(key).hidden) return;
    if (key === "table") changes.chosen = "";
    // A zoom names a depth, and these change what is at each.
    if (key === "invert" || key === "language") this.change({ ...changes, zoom: "" }, []);
    else this.change(changes);
  }

  /** Moves one of the choosers on. @param {string} id @param {number} step */
  cycle(id, step) {
    const { options, selectedIndex, hidden } = /** @type {HTMLSelectElement} */ (byId(id));
    if (hidden) return;
    this.change({ [id]: options[(selectedIndex + step + options.length) % options.length].value });
  }

  /** A second time, backwards. @param {string} column */
  sortBy(column) {
    this.change({ sort: this.model.state.sort === column ? `-${column}` : column, table: "1" });
  }

  sortByNext() {
    const next = TABLE_COLUMNS.indexOf(this.model.state.sort.replace("-", "")) + 1;
    this.sortBy(TABLE_COLUMNS[next % TABLE_COLUMNS.length]);
  }

  /** @param {string} chosen */
  choose(chosen) {
    this.change({ chosen, table: "1" });
  }

  /** @param {number} step */
  moveInTable(step) {
    if (this.model.state.table !== "1") this.toggle("table");
    this.table.move(step);
  }

  inspect() {
    if (this.subjectName) this.choose(this.subjectName);
  }

  switchTheme() {
    this.change({ theme: this.controls.theme === "dark" ? "light" : "dark" });
  }

  async copyName() {
    if (!this.subjectName) return;
    byId("copy").textContent = (await copyText(this.subjectName)) ? "Copied" : "Not allowed";
    setTimeout(() => (byId("copy").textContent = "Copy name"), 1500);
  }
}
