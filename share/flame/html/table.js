// The table of functions, and the callers and callees of the one chosen.
/* global byId, make, clamp, remembered, formatShare */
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
  }

  /**
   * A differential profile's cell holds the change, as a share of the whole before.
   * @param {Tally} tally @param {number} id
   */
  makeCell(tally, id) {
    const { layout, captions, profile } = this.model;
    const counts = { weight: tally.weight[id], before: tally.before[id] };
    const whole = layout.totalOf(layout.root);
    const share = tally.value(id) / (whole.before || whole.weight);
    const cell = make("td", (profile.differential && share > 0 ? "+" : "") + formatShare(share));
    cell.title = profile.differential ? captions.change(counts) : captions.amount(counts.weight);
    cell.style.setProperty("--share", formatShare(Math.abs(share)));
    return cell;
  }

  /** @param {Tally[]} tallies one for each column of numbers @param {number} id */
  makeRow(tallies, id) {
    const name = this.model.profile.names[id];
    const nameCell = make("td", name);
    const row = make("tr", ...tallies.map((tally) => this.makeCell(tally, id)), nameCell);
    nameCell.title = name;
    row.tabIndex = 0;
    row.addEventListener("click", () => this.choose(name));
    row.addEventListener("keydown", (event) => event.key === "Enter" && this.choose(name));
    return row;
  }

  /** @param {Functions} functions @param {string} sort @param {Uint8Array | null} matches */
  listFunctions(functions, sort, matches) {
    const { self, total } = functions;
    const column = sort.replace("-", "");
    const tally = column === "self" ? self : total;
    const ids = total.ids.filter((id) => !matches || matches[id]);
    ids.sort(
      (a, b) => (column === "name" ? 0 : tally.compare(a, b) || total.compare(a, b)) || a - b,
    );
    if (sort !== column) ids.reverse();
    const unlisted = ids.splice(MAX_ROWS).length;

    this.listed = ids.map((id) => this.model.profile.names[id]);
    this.body.replaceChildren(...ids.map((id) => this.makeRow([self, total], id)));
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
      byId(side).replaceChildren(...ids.map((id) => this.makeRow([tally], id)));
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
