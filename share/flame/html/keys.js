// The keyboard. One table gives both the bindings and the help.
/* global byId, make */
/* exported bindKeys, showKeys */

/** @typedef {{help: string, keys: Record<string, () => void>}} Binding */

/** @type {Record<string, string>} */
const KEY_LABELS = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };

function showKeys() {
  /** @type {HTMLDialogElement} */ (byId("keys")).showModal();
}

function focusSearch() {
  byId("search").focus();
  /** @type {HTMLInputElement} */ (byId("search")).select();
}

/** @param {App} app @returns {Binding[]} */
function bindingsOf(app) {
  const { strip } = app;
  return [
    {
      help: "Move among the frames",
      keys: {
        ArrowUp: () => app.walkVertically(true),
        ArrowDown: () => app.walkVertically(false),
        ArrowLeft: () => app.walkSideways(-1),
        ArrowRight: () => app.walkSideways(1),
      },
    },
    { help: "Zoom to the frame", keys: { Enter: () => app.zoomTo(app.subject) } },
    { help: "Back to the last zoom", keys: { Backspace: () => app.back() } },
    { help: "Reset the zoom", keys: { 0: () => app.resetZoom() } },
    {
      help: "Reset the zoom, then the selection, search, range and thread",
      keys: { Escape: () => app.escape() },
    },
    { help: "Search", keys: { "/": focusSearch } },
    {
      help: "Next and previous hit, heaviest first",
      keys: { n: () => app.stepToHit(1), N: () => app.stepToHit(-1) },
    },
    { help: "Copy the name", keys: { c: () => app.copyName() } },
    { help: "Order of the frames", keys: { o: () => app.cycle("order", 1) } },
    { help: "Invert: merge stacks from their leaves", keys: { i: () => app.toggle("invert") } },
    { help: "Flip between flames and icicles", keys: { f: () => app.toggle("icicle") } },
    { help: "Leave out the interpreter's own frames", keys: { l: () => app.toggle("language") } },
    { help: "Function table", keys: { t: () => app.toggle("table") } },
    { help: "Sort it by the next column", keys: { s: () => app.sortByNext() } },
    {
      help: "Next and previous function in it",
      keys: { j: () => app.moveInTable(1), k: () => app.moveInTable(-1) },
    },
    { help: "Callers and callees of the frame", keys: { w: () => app.inspect() } },
    {
      help: "Next and previous event",
      keys: { e: () => app.cycle("event", 1), E: () => app.cycle("event", -1) },
    },
    {
      help: "Next and previous thread",
      keys: { p: () => app.cycle("thread", 1), P: () => app.cycle("thread", -1) },
    },
    {
      help: "Narrow and widen the time range",
      keys: { "+": () => strip.adjust(0, 0.5), "-": () => strip.adjust(0, 2) },
    },
    {
      help: "Move the time range",
      keys: { "[": () => strip.adjust(-0.5, 1), "]": () => strip.adjust(0.5, 1) },
    },
    { help: "Colour by total or self change", keys: { x: () => app.cycle("change", 1) } },
    { help: "Light or dark", keys: { d: () => app.switchTheme() } },
    { help: "This help", keys: { "?": showKeys } },
  ];
}

/** @param {App} app @param {KeyboardEvent} event */
function pressInSearch(app, event) {
  if (event.key === "Enter") app.stepToHit(event.shiftKey ? -1 : 1);
  if (event.key !== "Escape") return;
  app.change({ search: "" });
  byId("search").blur();
}

/** Whether the focused control has its own use for a key. @param {KeyboardEvent} event */
function belongsToControl({ target, key }) {
  if (!(target instanceof Element)) return false;
  if (target.matches("select")) return key.startsWith("Arrow") || key === "Enter";
  return key === "Enter" && target.matches("button, tr");
}

/** @param {App} app */
function bindKeys(app) {
  const bindings = bindingsOf(app);
  const actions = new Map(bindings.flatMap(({ keys }) => Object.entries(keys)));
  for (const { help, keys } of bindings) {
    const labels = Object.keys(keys).map((key) => make("kbd", KEY_LABELS[key] ?? key));
    document.querySelector("#keys dl")?.append(make("dt", ...labels), make("dd", help));
  }

  addEventListener("keydown", (event) => {
    if (byId("keys").hasAttribute("open")) return;
    // AltGr, which many keyboards need for brackets, can arrive as Ctrl and Alt together.
    const command = event.metaKey || event.ctrlKey !== event.altKey;
    if (command && event.key === "f" && !event.altKey) {
      event.preventDefault();
      focusSearch();
    } else if (event.target === byId("search")) {
      pressInSearch(app, event);
    } else if (!command && actions.has(event.key) && !belongsToControl(event)) {
      event.preventDefault();
      actions.get(event.key)?.();
    }
  });
}
