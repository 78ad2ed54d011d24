// Brings the picture to life: details on hover, zoom and search.
/* global loadProfile, Layout, Search, matchNames, Captions */
/* global Labels, paintOf, leastWidthOf */

/** @param {string} id */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Element} element @param {Record<string, string | number>} attributes */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
}

/** @param {Element} parent @param {string} tag */
function addSvg(parent, tag) {
  return parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
}

/** @param {Element} parent @param {string} tag @param {Record<string, string>} attributes */
function addHtml(parent, tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
  setAttributes(element, attributes);
  return parent.appendChild(element);
}

class Picture {
  /** @param {Profile} profile */
  constructor(profile) {
    const { weight, before } = profile;
    const entry = Uint32Array.from(weight, (_, index) => index);
    this.profile = profile;
    this.layout = new Layout(profile, { entry, weight, before }, profile.reverse, profile.total);
    this.captions = new Captions(profile, profile.firstEvent);
    this.labels = new Labels(profile);
    this.zoom = this.layout.root;
    /** @type {Search | null} */
    this.search = null;
    this.pendingFind = 0;
    this.hitPosition = -1;

    this.svg = document.documentElement;
    this.width = Number(this.svg.getAttribute("width"));
    this.height = Number(this.svg.getAttribute("height"));
    const root = /** @type {SVGRectElement} */ (part("f0.0").querySelector("rect"));
    this.margin = root.x.baseVal.value;
    this.rootY = root.y.baseVal.value;
    this.shown = new Set(part("frames").children);
    this.deepestAtFirst = [...this.shown].reduce(
      (deepest, { id }) => Math.max(deepest, Number(id.split(".")[1])),
      0,
    );
    this.growth = 0;
    this.summary = part("details").textContent;
  }

  /** An element's id holds its frame's first column and depth. @param {EventTarget | null} target */
  frameOf(target) {
    const id = target instanceof Element && target.closest("#frames > g")?.id;
    if (!id) return null;
    const [first, depth] = id.slice(1).split(".").map(Number);
    return this.layout.frameAt(depth, first);
  }

  /** @param {Frame} frame */
  elementOf(frame) {
    const id = `f${frame.first}.${frame.depth}`;
    const known = document.getElementById(id);
    if (known) return known;
    const group = addSvg(part("frames"), "g");
    group.id = id;
    addSvg(group, "title").textContent = this.captions.title(this.layout, frame);
    addSvg(group, "rect");
    return group;
  }

  /** @param {Frame} frame @param {number} x @param {number} width */
  place(frame, x, width) {
    const { profile, layout, search } = this;
    const group = this.elementOf(frame);
    const y = this.rootY + frame.depth * profile.frameHeight * (profile.icicle ? 1 : -1);
    const height = profile.frameHeight - 1;
    const { fill, ink } = paintOf(layout, frame, search, profile.selfChange);
    const faded = search?.hits.length ? !search.has(frame) : frame.depth < this.zoom.depth;
    const label = this.labels.fit(layout.textOf(frame), width);

    group.removeAttribute("display");
    group.classList.toggle("faded", faded);
    const rx = width > 4 ? 2 : 0;
    setAttributes(group.children[1], {
      x,
      y,
      width: width - Math.min(1, width / 8),
      height,
      fill,
      rx,
    });
    if (label || group.children[2]) {
      const text = group.children[2] ?? addSvg(group, "text");
      const baseline = y + height / 2 + profile.fontSize * 0.35;
      setAttributes(text, { x: x + Labels.INSET, y: baseline, fill: ink });
      text.textContent = label;
    }
    return group;
  }

  /** Zooming can uncover towers that were too thin to draw. @param {number} deepest */
  makeRoom(deepest) {
    const growth = Math.max(0, deepest - this.deepestAtFirst) * this.profile.frameHeight;
    const height = this.height + growth;
    const transform = `translate(0 ${growth})`;
    const scrolled = scrollY;
    setAttributes(this.svg, { height, viewBox: `0 0 ${this.width} ${height}` });
    setAttributes(part("footer"), { transform });
    if (!this.profile.icicle) {
      setAttributes(part("frames"), { transform });
      scrollTo(scrollX, scrolled + growth - this.growth);
    }
    this.growth = growth;
    this.placeTools();
  }

  draw() {
    const { layout, zoom, margin } = this;
    const pixels = this.width - 2 * margin;
    const scale = pixels / layout.widthOf(zoom);
    const leastWidth = layout.widthOf(zoom) * leastWidthOf(this.profile, pixels);
    const shown = new Set(
      layout.pathTo(zoom, 0, Infinity).map((f) => this.place(f, margin, pixels)),
    );
    let deepest = zoom.depth;
    for (const frame of layout.framesOver(zoom, leastWidth, 0, Infinity)) {
      const x = margin + (layout.leftOf(frame.first) - layout.leftOf(zoom.first)) * scale;
      shown.add(this.place(frame, x, layout.widthOf(frame) * scale));
      deepest = Math.max(deepest, frame.depth);
    }
    for (const group of this.shown) {
      if (!shown.has(/** @type {SVGElement} */ (group))) group.setAttribute("display", "none");
    }
    this.shown = shown;
    this.makeRoom(deepest);
    part("reset").hidden = !zoom.depth;
    const thin = this.search?.thinnerThan(leastWidth, zoom).length;
    part("matched").textContent =
      this.search &&
      this.captions.matched(this.search, zoom) + (thin ? ` · ${thin} too thin to draw` : "");
  }

  /** @param {Frame | null} frame */
  describe(frame) {
    const { layout } = this;
    const { nameType } = this.svg.dataset;
    part("readout").replaceChildren();
    if (!frame) {
      part("details").textContent = this.summary;
      return;
    }
    const facts = ` · ${this.captions.facts(layout, frame, this.zoom).join(" · ")}`;
    const taken = this.labels.ruler.measureText(`${nameType} ${facts}`).width;
    const name = this.labels.fit(layout.textOf(frame), this.width - 2 * this.margin - taken);
    part("details").textContent = `${nameType} ${name}${facts}`;
    addHtml(part("readout"), "b", {}).textContent = layout.textOf(frame);
    addHtml(part("readout"), "span", {}).textContent = facts.slice(3);
    this.placeTools();
  }

  /** Keeps the tools in the part of the picture that is on the screen, and the details if their line is not. */
  placeTools() {
    const picture = this.svg.getBoundingClientRect();
    const {
      offsetLeft = 0,
      offsetTop = 0,
      width = innerWidth,
      height = innerHeight,
    } = visualViewport ?? {};
    const scale = this.width / picture.width;
    const [left, top] = [Math.max(offsetLeft, picture.left), Math.max(offsetTop, picture.top)];
    const [right, bottom] = [
      Math.min(offsetLeft + width, picture.right),
      Math.min(offsetTop + height, picture.bottom),
    ];
    setAttributes(part("overlay"), {
      x: (left - picture.left) * scale,
      y: (top - picture.top) * scale,
      width: Math.max(0, right - left) * scale,
      height: Math.max(0, bottom - top) * scale,
    });
    const line = part("details").getBoundingClientRect();
    part("readout").hidden =
      line.left >= left && line.right <= right && line.top >= top && line.bottom <= bottom;
  }

  /** Heaviest first. @param {number} step 1 or -1 */
  stepToHit(step) {
    const hits = this.search?.heaviestFirst ?? [];
    if (!hits.length) return;
    this.hitPosition = (Math.max(this.hitPosition + step, -1) + hits.length) % hits.length;
    this.zoomTo(hits[this.hitPosition]);
    this.elementOf(this.zoom).scrollIntoView({ block: "center" });
    this.describe(this.zoom);
  }

  /** @param {Frame} frame */ zoomTo(frame) {
    this.zoom = frame;
    this.draw();
  }

  /** @param {string} text */
  find(text) {
    clearTimeout(this.pendingFind);
    this.hitPosition = -1;
    this.pendingFind = 0;
    this.search = text ? new Search(this.layout, matchNames(this.profile, text)) : null;
    this.draw();
  }

  /** A large picture is too slow to redraw for every letter typed. @param {string} text */
  findSoon(text) {
    clearTimeout(this.pendingFind);
    if (this.shown.size < 3000) this.find(text);
    else this.pendingFind = setTimeout(() => this.find(text), 250);
  }
}

/** The script adds these, so that a plain image shows no dead buttons. @param {Picture} picture */
function addTools(picture) {
  const holder = addSvg(picture.svg, "foreignObject");
  const corners = addHtml(holder, "div", { id: "corners" });
  const tools = addHtml(corners, "div", { id: "tools" });
  holder.id = "overlay";
  addHtml(corners, "div", { id: "readout" });
  for (const type of ["scroll", "resize"]) {
    addEventListener(type, () => picture.placeTools());
    visualViewport?.addEventListener(type, () => picture.placeTools());
  }
  addHtml(tools, "span", { id: "matched", role: "status" });
  addHtml(tools, "button", { id: "reset", hidden: "" }).textContent = "Reset zoom";
  const box = addHtml(tools, "input", {
    id: "search",
    type: "search",
    placeholder: "Name or pattern",
    spellcheck: "false",
  });
  return /** @type {HTMLInputElement} */ (box);
}

/** @param {Picture} picture @param {HTMLInputElement} box @param {KeyboardEvent} event */
function pressKey(picture, box, event) {
  const typing = event.target === box;
  const asksToFind = event.key === "f" && (event.ctrlKey || event.metaKey);
  if (asksToFind || event.key === "F3" || (event.key === "/" && !typing)) {
    box.focus();
    box.select();
  } else if (event.key === "Enter" && typing) {
    if (picture.pendingFind) picture.find(box.value);
    picture.stepToHit(event.shiftKey ? -1 : 1);
  } else if (event.key === "Escape" && picture.zoom.depth && !typing) {
    picture.zoomTo(picture.layout.root);
  } else if (event.key === "Escape") {
    box.value = "";
    box.blur();
    picture.find("");
  } else {
    return;
  }
  event.preventDefault();
}

loadProfile().then((profile) => {
  const picture = new Picture(profile);
  const box = addTools(picture);
  part("frames").addEventListener("mouseover", (e) => picture.describe(picture.frameOf(e.target)));
  part("frames").addEventListener("mouseleave", () => picture.describe(null));
  part("frames").addEventListener("click", (event) => {
    if (event.detail > 1) return;
    const frame = picture.frameOf(event.target);
    if (frame) picture.zoomTo(frame);
    picture.describe(frame);
  });
  part("reset").addEventListener("click", () => picture.zoomTo(picture.layout.root));
  box.addEventListener("input", () => picture.findSoon(box.value));
  addEventListener("keydown", (event) => pressKey(picture, box, event));

  box.value = new URLSearchParams(location.search).get("s") ?? "";
  if (box.value) picture.find(box.value);
  // The top of a tall flame graph is mostly air.
  // With no pointer this is "chromium --screenshot", which would capture a scrolled page as blank.
  const watched = !matchMedia("(any-pointer: none)").matches;
  if (watched && !profile.icicle && picture.rootY > innerHeight) scrollTo(0, picture.height);
  picture.placeTools();
  picture.svg.classList.add("live");
});
