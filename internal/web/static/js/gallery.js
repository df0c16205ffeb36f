// A scrolling grid that builds only the tiles in sight, so that its cost does not grow with its length.
import { make } from "./dom.js";

const smallestTile = 150;
const captionHeight = 60;
const spareRows = 2;

/** @template T */
export class Gallery {
  /** @type {T[]} */
  #items = [];
  /** @type {Map<number, HTMLElement>} */
  #tiles = new Map();
  #sheet = make("div", "");
  #columns = 1;
  #rowHeight = 1;
  #frame;
  #makeTile;

  /**
   * @param {HTMLElement} frame
   * @param {(item: T) => HTMLElement} makeTile
   */
  constructor(frame, makeTile) {
    this.#frame = frame;
    this.#makeTile = makeTile;
    frame.append(this.#sheet);
    frame.onscroll = () => this.#fill();
    frame.onkeydown = (event) => this.#key(event);
    new ResizeObserver(() => this.show(this.#items)).observe(frame);
  }

  /** @param {T[]} items */
  show(items) {
    this.#items = items;
    this.#tiles.clear();
    this.#sheet.replaceChildren();
    this.#columns = Math.max(2, Math.floor(this.#sheet.clientWidth / smallestTile));
    this.#rowHeight = this.#sheet.clientWidth / this.#columns + captionHeight;
    this.#sheet.style.height = `${Math.ceil(items.length / this.#columns) * this.#rowHeight}px`;
    this.#fill();
  }

  /** @param {(tile: HTMLElement, item: T) => void} update Called on each tile that exists. */
  forEachTile(update) {
    for (const [i, tile] of this.#tiles) update(tile, this.#items[i]);
  }

  #fill() {
    const { scrollTop, clientHeight } = this.#frame;
    const first = Math.max(0, Math.floor(scrollTop / this.#rowHeight) - spareRows) * this.#columns;
    const end = Math.min(this.#items.length, (Math.ceil((scrollTop + clientHeight) / this.#rowHeight) + spareRows) * this.#columns);
    for (const [i, tile] of this.#tiles) {
      if (i >= first && i < end) continue;
      tile.remove();
      this.#tiles.delete(i);
    }
    // Backwards, so that each tile can go before its successor and Tab follows the order on screen.
    for (let i = end - 1; i >= first; i--) {
      if (this.#tiles.has(i)) continue;
      const tile = this.#makeTile(this.#items[i]);
      Object.assign(tile.style, {
        left: `${(100 * (i % this.#columns)) / this.#columns}%`,
        top: `${Math.floor(i / this.#columns) * this.#rowHeight}px`,
        width: `${100 / this.#columns}%`,
        height: `${this.#rowHeight}px`,
      });
      this.#sheet.insertBefore(tile, this.#tiles.get(i + 1) ?? null);
      this.#tiles.set(i, tile);
    }
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -this.#columns, ArrowDown: this.#columns }[event.key];
    const focused = [...this.#tiles].find(([, tile]) => tile === event.target);
    if (!step || !focused) return;
    event.preventDefault();
    this.#tiles.get(focused[0] + step)?.focus();
  }
}
