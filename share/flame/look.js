// The colour, label and least width of a frame, by the rules of cmd/flame.
/* exported HIT_COLOUR, cssColour, paintOf, leastWidthOf, Labels */

const HIT_COLOUR = "#9b30d9";

/** @param {number} colour */
function cssColour(colour) {
  return `#${colour.toString(16).padStart(6, "0")}`;
}

/**
 * An index into a differential profile's legend.
 * @param {Layout} layout @param {Frame} frame @param {boolean} selfChange
 */
function changeStep(layout, frame, selfChange) {
  const bounds = layout.profile.changeBounds;
  const middle = bounds.length + 1;
  const total = layout.totalOf(frame);
  const { weight, before } = selfChange ? layout.selfOf(frame) : total;
  const passed = bounds.filter((bound) => Math.abs(weight - before) * 100 >= total.before * bound);
  return (
    middle + Math.sign(weight - before) * (total.before && total.weight ? passed.length : middle)
  );
}

/**
 * @param {Layout} layout @param {Frame} frame
 * @param {Search | null} search @param {boolean} selfChange
 * @returns {{fill: string, ink: string}}
 */
function paintOf(layout, frame, search, selfChange) {
  const { profile } = layout;
  if (search?.has(frame)) return { fill: HIT_COLOUR, ink: "#fff" };
  if (!profile.differential) {
    const colour = profile.colours[layout.nameAt(frame.first, frame.depth)] ?? profile.rootColour;
    return { fill: cssColour(colour), ink: "#221c16" };
  }
  const step = changeStep(layout, frame, selfChange);
  const dark = step === 0 || step === profile.legend.length - 1;
  return { fill: cssColour(profile.legend[step].colour), ink: dark ? "#fff" : "#221c16" };
}

/** As a share of the graph's width. @param {Profile} profile @param {number} pixels */
function leastWidthOf(profile, pixels) {
  return (profile.minWidth / (profile.minWidthIsPercent ? 100 : pixels)) * (1 - 1e-12);
}

/** That of "std::", "java/" or "<T as Trait>::" at the start of a name, or 0. @param {string} name */
function qualifierLength(name) {
  for (let i = 0, nesting = 0; i + 2 < name.length; i++) {
    nesting += Number("<([".includes(name[i])) - Number(">)]".includes(name[i]));
    if (nesting) continue;
    if (" `".includes(name[i])) break;
    if (name[i] === "/") return i + 1;
    if (name.startsWith("::", i)) return i + 2;
  }
  return 0;
}

class Labels {
  static INSET = 4;
  static LEAST_WIDTH = 22;

  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    const canvas = document.createElementNS("http://www.w3.org/1999/xhtml", "canvas");
    this.ruler = /** @type {CanvasRenderingContext2D} */ (
      /** @type {HTMLCanvasElement} */ (canvas).getContext("2d")
    );
    // A family that CSS cannot parse leaves the first of these in force.
    this.ruler.font = `${profile.fontSize}px sans-serif`;
    this.ruler.font = `${profile.fontSize}px ${profile.font}`;
  }

  /**
   * What fits of a name in a frame. Leading qualifiers go first, then the end.
   * @param {string} name @param {number} frameWidth
   */
  fit(name, frameWidth) {
    if (frameWidth < Labels.LEAST_WIDTH) return "";
    const room = frameWidth - Labels.INSET - 2;
    /** @param {string} text */
    const fits = (text) => text.length < room && this.ruler.measureText(text).width <= room;
    if (fits(name)) return name;
    for (let dropped; (dropped = qualifierLength(name));) {
      name = name.slice(dropped);
      if (fits(name)) return fits(`…${name}`) ? `…${name}` : name;
    }
    const letters = [...name.slice(0, room)];
    let kept = 0;
    for (let tooMany = letters.length + 1; tooMany - kept > 1;) {
      const tried = (kept + tooMany) >> 1;
      if (fits(`${letters.slice(0, tried).join("")}…`)) kept = tried;
      else tooMany = tried;
    }
    return kept < 2 ? "" : `${letters.slice(0, kept).join("")}…`;
  }
}
