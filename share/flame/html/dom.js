// Small conveniences over the document. Names reach it only as text nodes.
/* exported byId, make, clamp, themeColour, canvasIn, freshContext */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {(Node | string)[]} children */
function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/** @param {string} name a custom property of style.css */
function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** @param {HTMLElement} holder */
function canvasIn(holder) {
  return /** @type {HTMLCanvasElement} */ (holder.querySelector("canvas"));
}

/**
 * Clears an element's canvas and fits it to the element, to be drawn on in CSS pixels.
 * @param {HTMLElement} holder
 */
function freshContext(holder) {
  const { clientWidth, clientHeight } = holder;
  const canvas = canvasIn(holder);
  const [width, height] = [clientWidth, clientHeight].map((size) =>
    Math.round(size * devicePixelRatio),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.style.width = `${clientWidth}px`;
  canvas.style.height = `${clientHeight}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
