// Words and numbers, as cmd/flame/caption.c writes them.
/* exported Captions, formatShare, formatChange, formatDuration, formatMatched */

/** Rounds as printf does. */
const PERCENTAGES = new Intl.NumberFormat("en-US", {
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
  roundingMode: "halfEven",
  useGrouping: false,
});

/** @param {number} share from 0 to 1 */
function formatShare(share) {
  return `${PERCENTAGES.format(100 * share || 0)}%`;
}

/** @param {Counts} counts */
function formatChange({ weight, before }) {
  if (!before) return "new";
  if (!weight) return "vanished";
  return (weight < before ? "" : "+") + formatShare(weight / before - 1);
}

/** @param {number} nanoseconds */
function formatDuration(nanoseconds) {
  const units = ["ns", "µs", "ms", "s"];
  let unit = 0;
  for (; nanoseconds >= 1000 && unit + 1 < units.length; unit++) nanoseconds /= 1000;
  return `${nanoseconds.toFixed(unit ? 2 : 0)} ${units[unit]}`;
}

/** @param {Search} search @param {Frame} zoom */
function formatMatched(search, zoom) {
  if (!search.hits.length) return "No match";
  const ofAll = `Matched: ${formatShare(search.shareOf(search.layout.root))}`;
  return zoom.depth ? `${ofAll} of all, ${formatShare(search.shareOf(zoom))} of view` : ofAll;
}

class Captions {
  /** @param {Profile} profile @param {number} event */
  constructor(profile, event) {
    this.profile = profile;
    this.unit = profile.events[event].unit;
    const places = profile.factor === 1 ? Math.round(Math.log10(profile.perUnit)) : 6;
    this.numbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: places });
  }

  /** @param {number} weight */
  scaled(weight) {
    return (weight / this.profile.perUnit) * this.profile.factor;
  }

  /** @param {number} weight */
  count(weight) {
    return this.numbers.format(this.scaled(weight));
  }

  /** With its unit, and rounded if it is a time. @param {number} weight */
  amount(weight) {
    if (this.unit === "nanoseconds") return formatDuration(this.scaled(weight));
    return `${this.count(weight)} ${this.unit}`;
  }

  /** @param {Counts} counts */
  beforeAndAfter({ weight, before }) {
    return `${this.count(before)} → ${this.count(weight)}`;
  }

  /** @param {Counts} counts */
  change(counts) {
    return `${this.beforeAndAfter(counts)} ${this.unit}, ${formatChange(counts)}`;
  }

  /** @param {Layout} layout @param {Frame} frame */
  title(layout, frame) {
    const name = layout.textOf(frame);
    const total = layout.totalOf(frame);
    if (!this.profile.differential) {
      const share = formatShare(total.weight / layout.whole);
      return `${name} (${this.count(total.weight)} ${this.unit}, ${share})`;
    }
    const self = layout.selfOf(frame);
    const selfChange = self.weight || self.before ? `; self ${this.beforeAndAfter(self)}` : "";
    return `${name} (${this.change(total)}${selfChange})`;
  }

  /** The numbers of a frame that is pointed at. @param {Layout} layout @param {Frame} frame @param {Frame} zoom */
  facts(layout, frame, zoom) {
    const total = layout.totalOf(frame);
    const self = layout.selfOf(frame);
    const width = layout.widthOf(frame);
    const { differential } = this.profile;
    const facts = [differential ? this.change(total) : this.amount(total.weight)];
    if (!differential) facts.push(`${formatShare(width / layout.whole)} of all`);
    if (!differential && zoom.depth && frame.depth >= zoom.depth) {
      facts.push(`${formatShare(width / layout.widthOf(zoom))} of view`);
    }
    if (self.weight || self.before) {
      const share = formatShare(self.weight / layout.whole);
      facts.push(`self ${differential ? this.beforeAndAfter(self) : share}`);
    }
    return facts;
  }
}
