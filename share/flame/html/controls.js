// The toolbar and the text around the graph.
/* global byId, make, cssColour, formatShare, ordersOf, remembered, selectEntries */
/* exported Controls, CHOOSERS, TOGGLES */

/** The parts of the state that have a control with the same id. */
const CHOOSERS = /** @type {const} */ (["event", "thread", "change", "order"]);
const TOGGLES = /** @type {const} */ (["invert", "icicle", "language", "table"]);

/** @param {string} id */
function field(id) {
  return /** @type {HTMLInputElement | HTMLSelectElement} */ (byId(id));
}

class Controls {
  /** @param {Model} model */
  constructor(model) {
    const { profile } = model;
    this.model = model;
    /** The class that --bgcolors, or the lack of it, gave the page. */
    this.givenTheme = document.documentElement.className;
    this.listThreads = remembered(this.listThreads.bind(this));

    profile.events.forEach(({ name }, event) => {
      if (profile.tracks.some((track) => track.event === event)) {
        byId("event").append(new Option(name || "unnamed event", `${event}`));
      }
    });
    byId("event").hidden = byId("event").children.length < 2;
    byId("thread").hidden = profile.threads.length < 2;
    byId("change").hidden = !profile.differential;
    byId("language").hidden = !profile.kinds.includes("j");
    if (!ordersOf(profile).includes("time")) byId("order").lastElementChild?.remove();
    byId("name-type").textContent = document.body.dataset.nameType ?? "";
    this.listLegend();
  }

  listLegend() {
    const { legend, differential } = this.model.profile;
    for (const { label, colour } of legend) {
      const swatch = make("i");
      swatch.style.background = cssColour(colour);
      byId("legend").append(make("span", swatch, label));
    }
    if (differential) byId("legend").append(make("span", "Width: before and after together."));
  }

  /** Heaviest first. @param {string} event @param {string} range */
  listThreads(event, range) {
    const { profile, timeline } = this.model;
    const { threads, tracks, track, weight } = profile;
    const weights = new Float64Array(threads.length);
    for (const entry of selectEntries(profile, timeline, { event, range, thread: "" })) {
      weights[tracks[track[entry]].thread] += weight[entry];
    }
    const whole = weights.reduce((a, b) => a + b);
    byId("thread").replaceChildren(new Option("All threads", ""));
    for (const id of [...threads.keys()].sort((a, b) => weights[b] - weights[a])) {
      byId("thread").append(
        new Option(`${threads[id]} (${formatShare(weights[id] / whole)})`, `${id}`),
      );
    }
  }

  get theme() {
    if (this.model.state.theme) return this.model.state.theme;
    if (this.givenTheme !== "themed") return this.givenTheme;
    return matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  }

  summary() {
    const { profile, state, layout, captions, entries } = this.model;
    const { name, counted } = profile.events[Number(state.event)];
    const counts = {
      weight: layout.weightLeft[layout.root.end],
      before: layout.beforeLeft[layout.root.end],
    };
    const samples = entries.reduce((sum, entry) => sum + profile.samples[entry], 0);
    const parts = [
      name,
      state.range && `from ${state.range.replace("-", " to ")} s`,
      profile.differential ? captions.change(counts) : captions.amount(counts.weight),
      counted && `${samples.toLocaleString("en-US")} sample${samples === 1 ? "" : "s"}`,
    ];
    return parts.filter(Boolean).join(" · ");
  }

  update() {
    const { state, search } = this.model;
    document.documentElement.className = this.theme;
    this.listThreads(state.event, state.range);
    byId("clear-range").hidden = !state.range;

    for (const id of CHOOSERS) field(id).value = state[id];
    for (const id of TOGGLES) byId(id).setAttribute("aria-pressed", `${state[id] === "1"}`);
    if (field("search").value !== state.search) field("search").value = state.search;
    field("previous").disabled = field("next").disabled = !search?.hits.length;
    field("reset").disabled = !state.zoom;
    byId("summary").textContent = this.summary();
    byId("empty").textContent = this.model.entries.length ? "" : this.emptiness();
  }

  /** @param {number} position of the hit that was stepped to, or -1 @param {number} thin */
  showHits(position, thin) {
    const { search, zoom, captions } = this.model;
    const count = search?.hits.length ?? 0;
    const parts = [
      search && captions.matched(search, zoom),
      count &&
        (position < 0
          ? `${count} hit${count === 1 ? "" : "s"}`
          : `hit ${position + 1} of ${count}`),
      thin && `${thin} too thin to draw`,
    ];
    byId("matched").textContent = parts.filter(Boolean).join(" · ");
  }

  /** Why the graph is empty, and the way out. */
  emptiness() {
    const { profile, state } = this.model;
    const parts = [
      `No samples of ${profile.events[Number(state.event)].name || "this event"}`,
      state.thread && `in ${profile.threads[Number(state.thread)]}`,
      state.range && `from ${state.range.replace("-", " to ")} s`,
    ];
    return `${parts.filter(Boolean).join(" ")}. Esc widens the view.`;
  }

  /** Each fact is an element, so that one that does not fit goes whole. @param {string} name @param {string[]} facts @param {boolean} isFunction */
  showDetails(name, facts, isFunction) {
    byId("name").textContent = byId("name").title = name;
    byId("facts").replaceChildren(...facts.map((fact, i) => make("span", i ? ` · ${fact}` : fact)));
    field("copy").disabled = field("inspect").disabled = !isFunction;
  }

  /** @param {Frame} frame */
  showFrame(frame) {
    const { layout, zoom, captions } = this.model;
    this.showDetails(
      layout.textOf(frame),
      layout.root.end ? captions.facts(layout, frame, zoom) : ["no samples"],
      frame.depth > 0,
    );
  }

  /** @param {string} name */
  showFunction(name) {
    const { functions, profile, layout, captions } = this.model;
    const id = profile.names.indexOf(name);
    this.showDetails(
      name,
      captions.factsOf(functions.total.counts(id), functions.self.counts(id), layout.whole),
      true,
    );
  }

  /** @param {Layout} layout @param {Frame | null} frame @param {MouseEvent} pointer */
  showTip(layout, frame, { clientX, clientY }) {
    const { zoom, captions } = this.model;
    const tip = byId("tip");
    tip.hidden = !frame;
    if (!frame) return;
    const facts =
      layout === this.model.layout
        ? captions.facts(layout, frame, zoom)
        : captions.factsOf(layout.totalOf(frame), layout.selfOf(frame), this.model.layout.whole);
    tip.children[0].textContent = layout.textOf(frame);
    tip.children[1].textContent = facts.join(" · ");
    const x = Math.min(clientX + 12, innerWidth - tip.offsetWidth - 8);
    const below = clientY + 20;
    const y = below + tip.offsetHeight < innerHeight ? below : clientY - tip.offsetHeight - 12;
    tip.style.translate = `${x}px ${y}px`;
  }
}
