// The time strip: how the weight is spread over the recording, and the range that is selected.
/* global byId, clamp, themeColour, freshContext, remembered, selectEntries */
/* exported Strip */

const AXIS_HEIGHT = 19;

class Strip {
  /** @param {Model} model @param {(range: string) => void} select */
  constructor(model, select) {
    this.model = model;
    this.select = select;
    this.element = byId("strip");
    this.element.hidden = !model.profile.timed;
    /** @type {number | null} the time at which a drag began */
    this.anchor = null;
    this.histogram = remembered(this.countWeights.bind(this));

    this.element.addEventListener("pointerdown", (event) => {
      this.anchor = this.timeUnder(event);
      this.element.setPointerCapture(event.pointerId);
    });
    this.element.addEventListener("pointermove", (event) => {
      if (this.anchor !== null) this.draw(this.draggedTo(event));
    });
    this.element.addEventListener("pointerup", (event) => {
      if (this.anchor !== null) select(this.draggedTo(event));
      this.anchor = null;
    });
  }

  /** @param {MouseEvent} event */
  timeUnder(event) {
    const { left, width } = this.element.getBoundingClientRect();
    return clamp((event.clientX - left) / width, 0, 1) * this.model.timeline.duration;
  }

  /** A click, which drags next to nothing, selects all. @param {MouseEvent} event */
  draggedTo(event) {
    const { timeline } = this.model;
    const [from, to] = [this.anchor ?? 0, this.timeUnder(event)].sort((a, b) => a - b);
    const pixels = ((to - from) / timeline.duration) * this.element.clientWidth;
    return pixels < 3 ? "" : timeline.formatRange(from, to);
  }

  /**
   * For the keyboard.
   * @param {number} shift by how many of its lengths to move the range
   * @param {number} stretch what to multiply its length by
   */
  adjust(shift, stretch) {
    const { timeline, state, profile } = this.model;
    if (!profile.timed) return;
    const { from, to } = timeline.parseRange(state.range);
    const length = clamp((to - from) * stretch, 1, timeline.duration);
    const middle = (from + to) / 2 + shift * length;
    const start = clamp(middle - length / 2, 0, timeline.duration - length);
    this.select(timeline.formatRange(start, start + length));
  }

  /** @param {string} event @param {string} thread @param {number} width */
  countWeights(event, thread, width) {
    const { profile, timeline } = this.model;
    const entries = selectEntries(profile, timeline, { event, thread, range: "" });
    // Too many bars for the entries would show the sampling clock, not the program.
    const bars = new Float64Array(Math.ceil(clamp(entries.length / 4, width / 24, width / 4)) || 1);
    for (const entry of entries) {
      const bar = Math.floor(
        ((profile.time[entry] - timeline.start) / timeline.duration) * bars.length,
      );
      bars[Math.min(bar, bars.length - 1)] += profile.weight[entry];
    }
    return bars;
  }

  /** @param {CanvasRenderingContext2D} context @param {number} width @param {number} top */
  drawAxis(context, width, top) {
    const { duration } = this.model.timeline;
    const roughStep = Math.max(1, (duration * 90) / width);
    const power = 10 ** Math.floor(Math.log10(roughStep));
    const step = power * ([1, 2, 5].find((multiple) => multiple * power >= roughStep) ?? 10);
    context.fillStyle = themeColour("quiet");
    context.font = `11px ${getComputedStyle(this.element).fontFamily}`;
    for (let time = 0; time < duration; time += step) {
      const x = Math.round((time / duration) * width);
      const label = `${time / 1e6} s`;
      context.fillRect(x, top, 1, 5);
      if (x + 4 + context.measureText(label).width < width)
        context.fillText(label, x + 4, top + 13);
    }
  }

  /** @param {string} range */
  draw(range) {
    const { profile, state, timeline } = this.model;
    if (!profile.timed) return;
    const context = freshContext(this.element);
    const width = this.element.clientWidth;
    const height = this.element.clientHeight - AXIS_HEIGHT;
    const bars = this.histogram(state.event, state.thread, width);
    const tallest = Math.max(...bars);
    const pitch = width / bars.length;
    context.fillStyle = themeColour("bar");
    bars.forEach((weight, bar) => {
      const length = weight && Math.max(1, (weight / tallest) * height);
      context.fillRect(bar * pitch, height - length, pitch - 1, length);
    });
    if (range) {
      const { from, to } = timeline.parseRange(range);
      const [left, right] = [from, to].map((time) => (time / timeline.duration) * width);
      context.fillStyle = themeColour("paper");
      context.globalAlpha = 0.7;
      context.fillRect(0, 0, left, height);
      context.fillRect(right, 0, width - right, height);
      context.globalAlpha = 1;
      context.strokeStyle = themeColour("ink");
      context.strokeRect(Math.round(left) + 0.5, 0.5, Math.round(right - left) - 1, height - 1);
    }
    this.drawAxis(context, width, height);
  }
}
