// Starts the page, and binds the pointer to the app's actions.
/* global loadProfile, byId, canvasIn, App, bindKeys, showKeys, CHOOSERS, TOGGLES, TABLE_COLUMNS */

/** @param {App} app */
function bindGraph(app) {
  const canvas = canvasIn(app.graph.element);
  canvas.addEventListener("mousemove", (event) => {
    const frame = app.graph.frameUnder(event);
    canvas.style.cursor = frame ? "pointer" : "";
    app.pointAt(frame);
    app.controls.showTip(app.model.layout, frame, event);
  });
  canvas.addEventListener("mouseleave", (event) => {
    app.pointAt(null);
    app.controls.showTip(app.model.layout, null, event);
  });
  canvas.addEventListener("click", (event) => {
    const frame = app.graph.frameUnder(event);
    if (frame && event.detail < 2) app.zoomTo(frame);
  });
}

/** @param {App} app */
function bindControls(app) {
  /** @type {Record<string, () => void>} */
  const clicks = {
    back: () => app.back(),
    reset: () => app.resetZoom(),
    "clear-range": () => app.change({ range: "" }),
    previous: () => app.stepToHit(-1),
    next: () => app.stepToHit(1),
    theme: () => app.switchTheme(),
    copy: () => app.copyName(),
    inspect: () => app.inspect(),
    help: showKeys,
    keys: () => /** @type {HTMLDialogElement} */ (byId("keys")).close(),
  };
  for (const id of TOGGLES) clicks[id] = () => app.toggle(id);
  for (const column of TABLE_COLUMNS) clicks[`sort-${column}`] = () => app.sortBy(column);
  for (const [id, action] of Object.entries(clicks)) {
    byId(id).addEventListener("click", (event) => {
      action();
      // After a real click, Enter should zoom rather than press the button again.
      if (event.detail && id !== "help") byId("graph").focus();
    });
  }

  for (const id of CHOOSERS) {
    const chooser = /** @type {HTMLSelectElement} */ (byId(id));
    chooser.addEventListener("change", () => app.change({ [id]: chooser.value }));
  }
  const box = /** @type {HTMLInputElement} */ (byId("search"));
  box.addEventListener("input", () => app.change({ search: box.value, chosen: "" }));
}

loadProfile().then((profile) => {
  const app = new App(profile);
  bindGraph(app);
  bindControls(app);
  bindKeys(app);
  addEventListener("popstate", () => app.followUrl());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => app.render());
  app.render();

  const { element } = app.graph;
  const observer = new ResizeObserver(() => {
    if (element.clientWidth !== app.graph.width || element.clientHeight !== app.graph.height)
      app.render();
  });
  observer.observe(element);
  observer.observe(byId("lanes"), { box: "border-box" });
  element.focus();
  document.body.classList.add("live");
});
