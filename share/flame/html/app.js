// What the reader can do. Each action changes the state, and the page then follows it.
/* global byId, make, remembered, stateFromUrl, urlOfState */
/* global Model, Graph, Strip, Table, Controls, TABLE_COLUMNS */
/* exported App */

/** @param {Search} search */
function heaviestFirst({ hits, layout }) {
  return [...hits].sort((a, b) => layout.widthOf(b) - layout.widthOf(a));
}

/** @param {string} text */
async function copyText(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A page that is served over plain HTTP has no navigator.clipboard.
  const holder = document.body.appendChild(make("span", text));
  getSelection()?.selectAllChildren(holder);
  document.execCommand("copy");
  holder.remove();
}

class App {
  /** @param {Profile} profile */
  constructor(profile) {
    this.model = new Model(profile, stateFromUrl(profile));
    this.controls = new Controls(this.model);
    this.graph = new Graph(this.model);
    this.strip = new Strip(this.model, (range) => this.change({ range }));
    this.table = new Table(this.model, (chosen) => this.choose(chosen));
    /** @type {string[]} the zooms to go back to */
    this.trail = [];
    this.heaviestFirst = remembered(heaviestFirst);
    /** @type {{search: Search | null, zoom: string, position: number}} the last step to a hit */
    this.lastStep = { search: null, zoom: "", position: -1 };
  }

  /** Which hit is zoomed to, or -1. */
  get hitPosition() {
    const { search, zoom, position } = this.lastStep;
    return search === this.model.search && zoom === this.model.state.zoom ? position : -1;
  }

  /** The frame that the details, and keys such as Enter, are about. */
  get subject() {
    return this.graph.cursor ?? this.model.zoom;
  }

  render() {
    const { controls, graph, model } = this;
    byId("tip").hidden = true;
    byId("back").toggleAttribute("disabled", !this.trail.length && !model.state.zoom);
    controls.update();
    this.table.update();
    this.strip.draw(model.state.range);
    graph.update();
    controls.showHits(this.hitPosition, graph.thinHits().length);
    controls.showFrame(this.subject);
  }

  followUrl() {
    this.model.state = stateFromUrl(this.model.profile);
    this.graph.cursor = null;
    this.render();
  }

  /** @param {Partial<State>} changes */
  change(changes) {
    const { model } = this;
    const zoomed = changes.zoom !== undefined && changes.zoom !== model.state.zoom;
    model.state = { ...model.state, ...changes };
    if (zoomed) this.graph.cursor = null;
    this.render();
    history[zoomed ? "pushState" : "replaceState"](
      null,
      "",
      urlOfState(model.profile, model.state),
    );
  }

  /** @param {Frame} frame */
  zoomTo(frame) {
    const zoom = this.model.zoomOf(frame);
    if (zoom !== this.model.state.zoom) this.trail.push(this.model.state.zoom);
    this.change({ zoom });
  }

  /** To the last zoom; or, on a page that was opened zoomed in, to the caller. */
  back() {
    const { layout, zoom } = this.model;
    const caller = layout.frameAt(Math.max(0, zoom.depth - 1), zoom.first, zoom.end);
    this.change({ zoom: this.trail.pop() ?? this.model.zoomOf(caller) });
  }

  /** Undoes the most recent kind of narrowing that is in force. */
  escape() {
    const { zoom, chosen, search, range } = this.model.state;
    if (zoom) this.zoomTo(this.model.layout.root);
    else if (chosen) this.change({ chosen: "" });
    else if (search) this.change({ search: "" });
    else if (range) this.change({ range: "" });
  }

  /** @param {number} step 1 or -1 */
  stepToHit(step) {
    const { search } = this.model;
    if (!search?.hits.length) return;
    const hits = this.heaviestFirst(search);
    const from = this.hitPosition < 0 && step < 0 ? 0 : this.hitPosition;
    const position = (from + step + hits.length) % hits.length;
    this.lastStep = { search, position, zoom: this.model.zoomOf(hits[position]) };
    this.zoomTo(hits[position]);
  }

  /** @param {Frame | null} frame */
  pointAt(frame) {
    this.graph.cursor = frame;
    this.graph.drawCursor();
    this.controls.showFrame(this.subject);
  }

  /** @param {Frame | undefined} frame */
  walkTo(frame) {
    if (!frame) return;
    byId("tip").hidden = true;
    this.graph.reveal(frame.depth);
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

  /** @param {"invert" | "icicle" | "table"} key */
  toggle(key) {
    /** @type {Partial<State>} */
    const changes = { [key]: this.model.state[key] === "1" ? "0" : "1" };
    if (key === "table") changes.chosen = "";
    if (key === "invert") {
      changes.zoom = "";
      this.trail = [];
    }
    this.change(changes);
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
    if (this.subject.depth) this.choose(this.model.layout.textOf(this.subject));
  }

  switchTheme() {
    this.change({ theme: this.controls.theme === "dark" ? "light" : "dark" });
  }

  async copyName() {
    const { layout, state } = this.model;
    const name = this.subject.depth || !state.chosen ? layout.textOf(this.subject) : state.chosen;
    byId("copy").textContent = await copyText(name).then(
      () => "Copied",
      () => "Not allowed",
    );
    setTimeout(() => (byId("copy").textContent = "Copy name"), 1500);
  }
}
