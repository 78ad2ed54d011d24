// All that makes a view, and its form in the URL. A URL that was edited, or made for another
// profile, gives defaults for whatever does not apply.
/* exported defaultState, stateFromUrl, urlOfState, ordersOf */

/**
 * @typedef {object} State
 * @property {string} zoom "ENTRY.DEPTH", or empty for the root
 * @property {string} search
 * @property {string} chosen the name of the selected function, or empty while a frame is selected
 * @property {string} order "name", "weight" or "time"
 * @property {string} invert "1" or "0", as are icicle, language and table
 * @property {string} icicle
 * @property {string} language
 * @property {string} table
 * @property {string} sort a column of the table; with "-" before it, backwards
 * @property {string} event an index
 * @property {string} thread an index, or empty for all
 * @property {string} range "FROM-TO" in seconds after the first entry, or empty for all
 * @property {string} change "total" or "self"
 * @property {string} theme "light", "dark", or empty to leave it to the reader's system
 */

/** @param {Profile} profile */
function ordersOf(profile) {
  return profile.timed || profile.order === "time"
    ? ["name", "weight", "time"]
    : ["name", "weight"];
}

/** @param {Profile} profile @returns {State} */
function defaultState(profile) {
  return {
    zoom: "",
    search: "",
    chosen: "",
    order: profile.order,
    invert: profile.reverse ? "1" : "0",
    icicle: profile.icicle ? "1" : "0",
    language: "0",
    table: "0",
    sort: profile.differential ? "total" : "self",
    event: `${profile.firstEvent}`,
    thread: "",
    range: "",
    change: profile.selfChange ? "self" : "total",
    theme: "",
  };
}

/** @param {Profile} profile */
function stateFromUrl(profile) {
  /** @param {unknown[]} list */
  const indexOf = (list) => (/** @type {string} */ text) =>
    /^(0|[1-9]\d*)$/.test(text) && Number(text) < list.length;
  /** @param {RegExp} pattern */
  const like = (pattern) => (/** @type {string} */ text) => pattern.test(text);
  /** @type {Record<keyof State, (text: string) => boolean>} */
  const checks = {
    zoom: like(/^\d+\.\d+$/),
    search: () => true,
    chosen: (text) => profile.names.includes(text),
    order: (text) => ordersOf(profile).includes(text),
    invert: like(/^[01]$/),
    icicle: like(/^[01]$/),
    language: like(/^[01]$/),
    table: like(/^[01]$/),
    sort: like(/^-?(self|total|name)$/),
    event: indexOf(profile.events),
    thread: indexOf(profile.threads),
    range: (text) => profile.timed && /^\d+(\.\d+)?-\d+(\.\d+)?$/.test(text),
    change: like(/^(total|self)$/),
    theme: like(/^(light|dark)$/),
  };
  const given = new URLSearchParams(location.hash.slice(1));
  const state = defaultState(profile);
  for (const key of /** @type {(keyof State)[]} */ (Object.keys(state))) {
    const text = given.get(key);
    if (text !== null && checks[key](text)) state[key] = text;
  }
  return state;
}

/** @param {Profile} profile @param {State} state */
function urlOfState(profile, state) {
  const defaults = Object.values(defaultState(profile));
  const changed = Object.entries(state).filter(([, value], index) => value !== defaults[index]);
  const url = new URL(location.href);
  url.hash = `${new URLSearchParams(changed)}`;
  return url;
}
