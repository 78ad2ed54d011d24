// Draws the frames. The canvas is only as large as the window, and holds the rows scrolled to.
/* global byId, clamp, themeColour, freshContext, canvasIn, remembered */
/* global Labels, paintOf, leastWidthOf, HIT_COLOUR */
/* exported Graph, drawBox, drawLabels */

/** Thinner frames merge into a plain outline of the graph. */
const THINNEST_PIXELS = 0.5;
/** How many callers stay in sight under a frame that is zoomed to. */
const ROWS_OF_CONTEXT = 4;

/** @param {Layout} layout @param {Frame} frame */
function deepestOver(layout, frame) {
  return layout.depths.subarray(frame.first, frame.end).reduce((a, b) => Math.max(a, b), 0);
}

/** @typedef {{x: number, y: number, width: number, name: string, fill: string, ink: string, faded: boolean}} Box */

/** @param {CanvasRenderingContext2D} context @param {number} rowHeight @param {Box} box */
function drawBox(context, rowHeight, { x, y, width, fill, faded }) {
  if (width > 4) context.clearRect(x, y, width, rowHeight);
  context.globalAlpha = faded ? 0.38 : 1;
  context.fillStyle = fill;
  if (width > 4) {
    context.beginPath();
    context.roundRect(x, y, width - Math.min(1, width / 8), rowHeight - 1, 2);
    context.fill();
  } else {
    context.fillRect(x, y, width * 0.875, rowHeight - 1);
  }
  context.globalAlpha = 1;
}

/** @param {CanvasRenderingContext2D} context @param {Labels} labels @param {Box[]} boxes */
function drawLabels(context, labels, boxes) {
  const { frameHeight, fontSize } = labels.profile;
  const pageInk = themeColour("ink");
  context.font = labels.ruler.font;
  for (const { x, y, width, name, ink, faded } of boxes) {
    const label = labels.fit(name, width);
    if (!label) continue;
    context.globalAlpha = faded ? 0.75 : 1;
    context.fillStyle = faded ? pageInk : ink;
    context.fillText(
      label,
      x + Labels.INSET,
      Math.round(y + (frameHeight - 1) / 2 + fontSize * 0.35),
    );
  }
  context.globalAlpha = 1;
}

class Graph {
  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    this.element = byId("graph");
    this.labels = new Labels(model.profile);
    this.rowHeight = model.profile.frameHeight;
    this.layout = model.layout;
    this.zoom = model.zoom;
    this.icicle = false;
    this.width = this.height = this.scale = this.extent = 0;
    /** How far the view is scrolled away from the root. */
    this.offset = 0;
    /** @type {Frame | null} the frame under the pointer, or reached with the arrow keys */
    this.cursor = null;
    this.deepestOver = remembered(deepestOver);

    this.element.addEventListener("scroll", () => {
      const offset = this.mirrored(this.element.scrollTop);
      if (Math.abs(offset - this.offset) < 1) return;
      this.offset = Math.round(offset);
      this.draw();
    });
  }

  /** Turns a scrollTop into an offset, and back. @param {number} scroll */
  mirrored(scroll) {
    return this.icicle ? scroll : this.extent - this.height - scroll;
  }

  /** @param {number} offset */
  scrollTo(offset) {
    this.offset = clamp(offset, 0, this.extent - this.height);
    this.element.scrollTop = this.mirrored(this.offset);
  }

  /** Follows the model and the size of the window. */
  update() {
    const { layout, zoom, state } = this.model;
    if (layout !== this.layout) this.cursor = null;
    if (zoom !== this.zoom || !this.extent)
      this.offset = (zoom.depth - ROWS_OF_CONTEXT) * this.rowHeight;
    this.layout = layout;
    this.zoom = zoom;
    this.icicle = state.icicle === "1";
    this.height = this.element.clientHeight;
    this.extent = Math.max(this.height, (this.deepestOver(layout, zoom) + 1) * this.rowHeight);
    canvasIn(this.element).style.height = `${this.height}px`;
    byId("extent").style.height = `${this.extent}px`;
    this.width = this.element.clientWidth;
    this.scale = this.width / layout.widthOf(zoom);
    this.scrollTo(this.offset);
    this.draw();
  }

  /** The width under which frames are not drawn, as a weight. */
  get leastWidth() {
    const share = Math.max(
      leastWidthOf(this.model.profile, this.width),
      THINNEST_PIXELS / this.width,
    );
    return share * this.layout.widthOf(this.zoom);
  }

  /** @param {number} depth */
  topOf(depth) {
    const fromRoot = depth * this.rowHeight - this.offset;
    return this.icicle ? fromRoot : this.height - this.rowHeight - fromRoot;
  }

  /** @param {Frame} frame */
  boxOf(frame) {
    const { layout, zoom, scale } = this;
    const y = this.topOf(frame.depth);
    if (frame.depth <= zoom.depth) return { x: 0, y, width: this.width };
    const x = (layout.leftOf(frame.first) - layout.leftOf(zoom.first)) * scale;
    return { x, y, width: layout.widthOf(frame) * scale };
  }

  /** The column at a distance from the left edge, or -1 where there is none. @param {number} x */
  columnAt(x) {
    const { layout, zoom } = this;
    const left = layout.leftOf(zoom.first) + x / this.scale;
    if (!(left < layout.leftOf(zoom.end))) return -1;
    let { first, end } = zoom;
    while (end - first > 1) {
      const middle = (first + end) >>> 1;
      if (layout.leftOf(middle) <= left) first = middle;
      else end = middle;
    }
    return first;
  }

  /** @param {MouseEvent} event */
  frameUnder(event) {
    const { left, top } = this.element.getBoundingClientRect();
    const fromRoot = this.icicle ? event.clientY - top : this.height - (event.clientY - top);
    const depth = Math.max(0, Math.floor((fromRoot + this.offset) / this.rowHeight));
    const column = this.columnAt(event.clientX - left);
    if (depth <= this.zoom.depth) return this.layout.frameAt(depth, this.zoom.first, this.zoom.end);
    return column >= 0 && depth <= this.layout.depths[column]
      ? this.layout.frameAt(depth, column)
      : null;
  }

  /**
   * Shades what is too thin to draw, lest it pass for the self time of the frame under it.
   * @param {CanvasRenderingContext2D} context
   */
  drawOutline(context) {
    context.fillStyle = themeColour("thin");
    for (let x = 0; x < this.width; x++) {
      const column = this.columnAt(x + 0.5);
      if (column < 0) break;
      const rows = this.layout.depths[column] + 1;
      const length = Math.min(rows * this.rowHeight - this.offset, this.height);
      if (length > 1) context.fillRect(x, this.icicle ? 0 : this.height - length, 1, length - 1);
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {Frame[]} frames */
  drawFrames(context, frames) {
    const { search, state } = this.model;
    const boxes = frames.map((frame) => ({
      ...this.boxOf(frame),
      ...paintOf(this.layout, frame, search, state.change === "self"),
      name: this.layout.textOf(frame),
      faded: search?.hits.length ? !search.has(frame) : frame.depth < this.zoom.depth,
    }));
    for (const box of boxes) drawBox(context, this.rowHeight, box);
    drawLabels(context, this.labels, boxes);
  }

  /** The hits in view that are too thin to draw. */
  thinHits() {
    return this.model.search?.thinnerThan(this.leastWidth, this.zoom) ?? [];
  }

  /** @param {CanvasRenderingContext2D} context */
  drawThinHits(context) {
    let lastX = -1;
    context.fillStyle = HIT_COLOUR;
    for (const hit of this.thinHits()) {
      const { x, y } = this.boxOf(hit);
      if (Math.floor(x) === lastX || y < -this.rowHeight || y > this.height) continue;
      lastX = Math.floor(x);
      context.fillRect(lastX, y, 1, this.rowHeight - 1);
    }
  }

  draw() {
    const { layout, zoom } = this;
    const context = freshContext(this.element);
    const shallowest = Math.floor(this.offset / this.rowHeight);
    const deepest = Math.floor((this.offset + this.height) / this.rowHeight);
    if (layout.root.end) {
      this.drawOutline(context);
      this.drawFrames(context, layout.pathTo(zoom, shallowest, deepest));
      this.drawFrames(context, layout.framesOver(zoom, this.leastWidth, shallowest, deepest));
      this.drawThinHits(context);
    }
    this.drawCursor();
  }

  drawCursor() {
    const outline = byId("cursor");
    outline.hidden = !this.cursor;
    if (!this.cursor) return;
    const { x, y, width } = this.boxOf(this.cursor);
    outline.style.translate = `${x}px ${y + this.element.scrollTop}px`;
    outline.style.width = `${Math.max(width - 1, 3)}px`;
    outline.style.height = `${this.rowHeight - 1}px`;
  }

  /** Scrolls as little as it takes to show a row. @param {number} depth */
  reveal(depth) {
    const fromRoot = depth * this.rowHeight;
    const offset = clamp(this.offset, fromRoot + this.rowHeight - this.height, fromRoot);
    if (offset === this.offset) return;
    this.scrollTo(offset);
    this.draw();
  }
}
