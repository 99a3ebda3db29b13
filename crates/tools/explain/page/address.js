// The state of a page, kept in the fragment of its URL: `#view=colouring&function=mix&step=7`.
//
// A control only changes the address, and the page then draws what the address says. So a reload, a link and
// Back all take the path that a click does.

/** @typedef {Record<string, string | number | undefined>} Changes `undefined` removes a key. */

/** Browsers refuse about a hundred changes of the history in ten seconds. After a burst, changes are gathered. */
const PACE = { burst: 50, period: 10_000, delay: 250 };

class Address {
  fields = new URLSearchParams(location.hash.slice(1));
  /** Called after each change, by the page or by the browser. */
  changed = () => {};
  /** The series that the last change belonged to. @type {string | undefined} */
  series;
  /** Whether the next write adds an entry to the history. */
  isNewEntry = false;
  /** The times of the latest writes. @type {number[]} */
  writes = [];
  /** That of a write that is waiting, or 0. */
  timer = 0;

  constructor() {
    addEventListener("hashchange", () => {
      clearTimeout(this.timer);
      this.timer = 0;
      this.series = undefined;
      this.isNewEntry = false;
      this.fields = new URLSearchParams(location.hash.slice(1));
      this.changed();
    });
  }

  /** @param {string} key */
  text(key) {
    return this.fields.get(key) ?? undefined;
  }

  /** A whole number below `end`. Anyone can edit a URL, so anything else counts as absent. @param {string} key */
  index(key, end = Number.MAX_SAFE_INTEGER) {
    const text = this.text(key) ?? "";
    return /^\d+$/.test(text) && Number(text) < end ? Number(text) : undefined;
  }

  /** Moves to another place, which Back leaves again. The moves of one `series`, such as steps, count as one.
   * @param {Changes} changes @param {string} [series] */
  go(changes, series) {
    if (this.apply(changes)) {
      this.isNewEntry ||= series === undefined || series !== this.series;
      this.series = series;
      this.save();
    }
    this.changed();
  }

  /** Changes how this place looks, and adds nothing to the history. @param {Changes} changes */
  adjust(changes) {
    if (this.apply(changes)) this.save();
    this.changed();
  }

  /** Gives whether anything changed. @param {Changes} changes */
  apply(changes) {
    const before = this.fields.toString();
    for (const [key, value] of Object.entries(changes)) {
      if (value === undefined) this.fields.delete(key);
      else this.fields.set(key, String(value));
    }
    return this.fields.toString() !== before;
  }

  save() {
    if (this.timer) return;
    this.writes = this.writes.filter((time) => time > performance.now() - PACE.period);
    if (this.writes.length < PACE.burst) this.commit();
    else this.timer = setTimeout(() => this.commit(), PACE.delay);
  }

  commit() {
    // A fragment may hold these three as they are, and is easier to read so.
    const fragment = this.fields.toString().replace(/%2F|%3A|%2C/g, decodeURIComponent);
    const url = `${location.href.split("#")[0]}#${fragment}`;
    if (this.isNewEntry) history.pushState(null, "", url);
    else history.replaceState(null, "", url);
    this.writes.push(performance.now());
    this.timer = 0;
    this.isNewEntry = false;
  }
}

export const address = new Address();
