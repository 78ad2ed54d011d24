// Words and numbers, as cmd/flame/caption.c writes them.
/* exported Captions, formatShare, formatChange, formatDuration */

/** Rounds as printf does. */
const PERCENTAGES = new Intl.NumberFormat("en-US", {
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
  roundingMode: "halfEven",
  useGrouping: false,
});

const COMPACT = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

/** @param {number} share from 0 to 1 */
function formatShare(share) {
  return `${PERCENTAGES.format(100 * share || 0)}%`;
}

/** @param {Counts} counts */
function formatChange({ weight, before }) {
  if (weight === before) return "+0.00%";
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

class Captions {
  /** @param {Profile} profile @param {number} event */
  constructor(profile, event) {
    this.profile = profile;
    this.unit = profile.events[event].unit;
    this.isTime = this.unit === "nanoseconds";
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

  /** For a table: a rounded time, or a count without its unit. @param {number} weight */
  brief(weight) {
    if (this.isTime) return weight ? formatDuration(this.scaled(weight)) : "0";
    return this.scaled(weight) < 1e6 ? this.count(weight) : COMPACT.format(this.scaled(weight));
  }

  /** With its unit, and rounded if it is a time. @param {number} weight */
  amount(weight) {
    return this.isTime ? this.brief(weight) : `${this.count(weight)} ${this.unit}`;
  }

  /** @param {Counts} counts */
  beforeAndAfter({ weight, before }) {
    return `${this.count(before)} → ${this.count(weight)}`;
  }

  /** @param {Counts} counts */
  change(counts) {
    const before = this.isTime ? this.brief(counts.before) : this.count(counts.before);
    return `${before} → ${this.amount(counts.weight)}, ${formatChange(counts)}`;
  }

  /** @param {Counts} counts */
  difference({ weight, before }) {
    return (
      (weight > before ? "+" : weight < before ? "-" : "") + this.brief(Math.abs(weight - before))
    );
  }

  /** @param {Search} search @param {Frame} zoom */
  matched(search, zoom) {
    if (!search.hits.length) return "No match";
    if (this.profile.differential) return `Matched: ${this.change(search.total)}`;
    const ofAll = `Matched: ${formatShare(search.shareOf(search.layout.root))}`;
    return zoom.depth ? `${ofAll} of all, ${formatShare(search.shareOf(zoom))} of view` : ofAll;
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
    return `${name} (${this.beforeAndAfter(total)} ${this.unit}, ${formatChange(total)}${selfChange})`;
  }

  /** @param {Counts} total @param {Counts} self @param {number} whole @param {number} [view] its weight */
  factsOf(total, self, whole, view) {
    const hasSelf = self.weight || self.before;
    if (this.profile.differential)
      return [this.change(total), ...(hasSelf ? [`self ${this.difference(self)}`] : [])];
    const facts = [this.amount(total.weight), `${formatShare(total.weight / whole)} of all`];
    if (view) facts.push(`${formatShare(total.weight / view)} of view`);
    if (hasSelf) facts.push(`self ${formatShare(self.weight / whole)}`);
    return facts;
  }

  /** The numbers of a frame that is pointed at. @param {Layout} layout @param {Frame} frame @param {Frame} zoom */
  facts(layout, frame, zoom) {
    const view = zoom.depth && frame.depth >= zoom.depth ? layout.widthOf(zoom) : 0;
    return this.factsOf(layout.totalOf(frame), layout.selfOf(frame), layout.whole, view);
  }
}
