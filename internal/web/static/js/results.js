// The list of scanned images, worst first.
/** @import { Entry } from "./types.js" */
import * as api from "./api.js";
import { baseName, blank, byId, make } from "./dom.js";
import { verdictBadge } from "./inspector.js";

const thumbnailSize = 160;

// What could not be scanned needs more attention than what showed nothing.
const gravity = { tampered: 3, suspicious: 2, error: 1, "no-evidence": 0 };

/** @param {Entry} entry */
const rank = ({ record }) => 2 * gravity[record.verdict] + (record.score ?? 0);

export class ResultList {
  /** @type {Entry[]} */
  entries = [];
  /** @type {Entry | null} */
  selected = null;
  /** Whether the user, and not the order of arrival, made the selection. */
  #chosenByUser = false;
  #list = byId("results");
  /** @type {Map<Entry, HTMLElement>} */
  #rows = new Map();
  /** @type {Map<Element, () => Promise<void>>} Thumbnails that are in sight and not yet loaded. */
  #wanted = new Map();
  #loading = false;
  #onSelect;

  /** @param {(entry: Entry | null) => void} onSelect */
  constructor(onSelect) {
    this.#onSelect = onSelect;
    this.#list.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
      const next = step && this.selected && this.entries[this.entries.indexOf(this.selected) + step];
      if (!next) return;
      event.preventDefault();
      this.#button(next).click();
      this.#button(next).focus();
    };
  }

  /** Keeps later arrivals from taking the selection away. */
  keepSelection() {
    this.#chosenByUser = this.selected !== null;
  }

  /**
   * Selects an entry for good, and brings it into sight.
   * @param {Entry} entry
   */
  reveal(entry) {
    this.#select(entry);
    this.#chosenByUser = true;
    this.#button(entry).scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /**
   * Adds an entry, or moves one whose record has changed.
   * @param {Entry} entry
   */
  place(entry) {
    const row = this.#rows.get(entry) ?? this.#makeRow(entry);
    if (this.#rows.has(entry)) this.entries.splice(this.entries.indexOf(entry), 1);
    this.#rows.set(entry, row);
    row.querySelector(".verdict")?.replaceWith(verdictBadge(entry.record.verdict));
    const at = this.entries.findLastIndex((other) => rank(other) >= rank(entry)) + 1;
    this.#list.insertBefore(row, this.#rows.get(this.entries[at]) ?? null);
    this.entries.splice(at, 0, entry);
    if (!this.#chosenByUser) this.#select(this.entries[0]);
  }

  clear() {
    this.#select(null);
    this.entries = [];
    this.#rows.clear();
    this.#wanted.clear();
    this.#list.replaceChildren();
    this.#chosenByUser = false;
  }

  /** @param {Entry} entry */
  #button(entry) {
    return /** @type {HTMLElement} */ (this.#rows.get(entry)?.firstElementChild);
  }

  /** @param {Entry | null} entry */
  #select(entry) {
    if (entry === this.selected) return;
    // Only the selected row is a tab stop; the arrow keys reach the others.
    if (this.selected) Object.assign(this.#button(this.selected), { ariaCurrent: null, tabIndex: -1 });
    if (entry) Object.assign(this.#button(entry), { ariaCurrent: "true", tabIndex: 0 });
    this.selected = entry;
    this.#onSelect(entry);
  }

  /** @param {Entry} entry */
  #makeRow(entry) {
    const { path, verdict, error } = entry.record;
    const thumbnail = make("canvas", "");
    const button = make("button", "result", thumbnail, make("span", "name", baseName(path)), verdictBadge(verdict));
    Object.assign(button, { title: path, tabIndex: -1, onclick: () => this.reveal(entry) });
    const row = make("li", "", button);
    if (error) return row;
    const watcher = new IntersectionObserver((changes) => {
      if (!changes.at(-1)?.isIntersecting) return void this.#wanted.delete(row);
      this.#wanted.set(row, async () => {
        watcher.disconnect();
        const picture = await api.picture(entry.upload, { index: entry.index, size: thumbnailSize });
        blank(thumbnail, picture.width, picture.height).drawImage(picture, 0, 0);
      });
      this.#loadThumbnails();
    });
    watcher.observe(row);
    return row;
  }

  // One at a time, so that thumbnails never crowd out the scans.
  async #loadThumbnails() {
    if (this.#loading) return;
    this.#loading = true;
    for (const [row, load] of this.#wanted) {
      this.#wanted.delete(row);
      // A row is still usable without its thumbnail.
      await load().catch(() => {});
    }
    this.#loading = false;
  }
}
