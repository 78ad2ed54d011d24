// The table of functions, and the callers and callees of the one chosen.
/* global byId, make, clamp, remembered, formatShare, formatChange */
/* exported Table, TABLE_COLUMNS */

const TABLE_COLUMNS = ["self", "total", "name"];
const MAX_ROWS = 500;

class Table {
  /** @param {Model} model @param {(name: string) => void} choose */
  constructor(model, choose) {
    this.model = model;
    this.choose = choose;
    this.body = /** @type {HTMLElement} */ (document.querySelector("#functions tbody"));
    /** @type {string[]} the names in the rows */
    this.listed = [];
    this.listFunctions = remembered(this.listFunctions.bind(this));
    this.listNeighbours = remembered(this.listNeighbours.bind(this));
    if (model.profile.differential) this.headDifferential();
  }

  /** @param {Tally} tally @param {number} id */
  shareCell(tally, id) {
    const { layout, captions } = this.model;
    const share = formatShare(tally.weight[id] / layout.whole);
    const cell = make("td", share);
    cell.title = captions.amount(tally.weight[id]);
    cell.style.setProperty("--share", share);
    return cell;
  }

  /** @param {Tally} total @param {Tally | null} self @param {number} id */
  makeCells(total, self, id) {
    const { captions, profile } = this.model;
    if (!profile.differential)
      return [...(self ? [this.shareCell(self, id)] : []), this.shareCell(total, id)];
    const counts = total.counts(id);
    const texts = [
      captions.brief(counts.before),
      captions.brief(counts.weight),
      formatChange(counts),
    ];
    if (self) texts.push(captions.difference(self.counts(id)));
    return texts.map((text) => make("td", text));
  }

  /** @param {Tally} total @param {Tally | null} self @param {number} id */
  makeRow(total, self, id) {
    const name = this.model.profile.names[id];
    const nameCell = make("td", name);
    const row = make("tr", ...this.makeCells(total, self, id), nameCell);
    const toggle = () => this.choose(self && name === this.model.state.chosen ? "" : name);
    nameCell.title = name;
    row.tabIndex = 0;
    row.addEventListener("click", (event) => event.detail < 2 && toggle());
    row.addEventListener("keydown", (event) => event.key === "Enter" && toggle());
    return row;
  }

  /** Before, After, Change and Self: the total's own heading now ranks the causes of the change. */
  headDifferential() {
    const [self, total] = ["self", "total"].map((id) => byId(`sort-${id}`));
    self.parentElement?.before(
      make("th", "Before"),
      make("th", "After"),
      total.parentElement ?? "",
    );
    total.textContent = "Change";
    total.title = "With its callees; the likeliest cause first";
    self.title = "The part of the change that is in its own code";
    byId("panel").classList.add("differential");
  }

  /** @param {Functions} functions @param {string} sort @param {Uint8Array | null} matches */
  listFunctions(functions, sort, matches) {
    const { self, total } = functions;
    const column = sort.replace("-", "");
    const tally = column === "self" ? self : total;
    const ids = total.ids.filter((id) => !matches || matches[id]);
    const { layout, profile } = this.model;
    const whole = layout.totalOf(layout.root);
    /** @type {(a: number, b: number) => number} */
    const compare =
      profile.differential && column === "total"
        ? (a, b) => functions.blame(b, whole) - functions.blame(a, whole) || self.compare(a, b)
        : (a, b) => tally.compare(a, b) || total.compare(a, b);
    ids.sort((a, b) => (column === "name" ? 0 : compare(a, b)) || a - b);
    if (sort !== column) ids.reverse();
    const unlisted = ids.splice(MAX_ROWS).length;

    this.listed = ids.map((id) => this.model.profile.names[id]);
    this.body.replaceChildren(...ids.map((id) => this.makeRow(total, self, id)));
    byId("unlisted").textContent = unlisted ? `${unlisted} more; search to find them` : "";
    for (const heading of TABLE_COLUMNS) {
      const direction = (sort === column) === (column === "name") ? "ascending" : "descending";
      byId(`sort-${heading}`).parentElement?.setAttribute(
        "aria-sort",
        heading === column ? direction : "none",
      );
    }
  }

  /** @param {Functions} functions @param {string} name */
  listNeighbours(functions, name) {
    byId("neighbours").hidden = !name;
    if (!name) return;
    byId("function").textContent = name;
    const neighbours = functions.neighboursOf(this.model.profile.names.indexOf(name));
    for (const [side, tally] of Object.entries(neighbours)) {
      const ids = tally.ids.sort((a, b) => tally.compare(a, b) || a - b).slice(0, MAX_ROWS);
      byId(side).replaceChildren(...ids.map((id) => this.makeRow(tally, null, id)));
    }
  }

  /** Chooses the function so many rows further down. @param {number} step */
  move(step) {
    const row = clamp(
      this.listed.indexOf(this.model.state.chosen) + step,
      0,
      this.listed.length - 1,
    );
    this.choose(this.listed[row] ?? "");
  }

  update() {
    const { state } = this.model;
    byId("panel").hidden = state.table !== "1";
    if (byId("panel").hidden) return;
    this.listFunctions(this.model.functions, state.sort, this.model.matches);
    this.listNeighbours(this.model.functions, state.chosen);
    const current = this.body.querySelector("[aria-current]");
    const chosen = this.body.children[this.listed.indexOf(state.chosen)];
    if (current === chosen) return;
    current?.removeAttribute("aria-current");
    chosen?.setAttribute("aria-current", "true");
    chosen?.scrollIntoView({ block: "nearest" });
  }
}
