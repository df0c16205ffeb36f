// A canvas that shows a large picture, with zoom and pan by mouse, touch and keyboard.
/** @import { Box } from "./types.js" */
import { blank, make } from "./dom.js";

/** @typedef {ImageBitmap | HTMLCanvasElement} Picture */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {scale: number}} Camera The image point at the centre, and screen pixels per image pixel. */

const largestScale = 32;
// From this scale on, pixels are shown as squares rather than blurred.
const crispScale = 3;
// A box that is zoomed to fills this share of the stage, unless that takes a larger scale than largestFocus.
const focusFill = 0.7;
const largestFocus = 8;
const smallestLevel = 512;
const glideMilliseconds = 260;
const keyStep = 80;
export const zoomStep = 1.5;
// Browsers refuse larger canvases.
export const largestPicture = 16384;

/**
 * Returns a picture and its halvings. Drawing from the nearest one costs the same at any size.
 * @param {Picture} picture
 */
function pyramid(picture) {
  const levels = [picture];
  for (let last = picture; Math.max(last.width, last.height) > smallestLevel; levels.push(last)) {
    const context = blank(make("canvas", ""), Math.ceil(last.width / 2), Math.ceil(last.height / 2));
    context.drawImage(last, 0, 0, context.canvas.width, context.canvas.height);
    last = context.canvas;
  }
  return levels;
}

export class Stage {
  /** @type {Picture[]} */
  #levels = [];
  #size = { width: 1, height: 1 };
  /** @type {Camera} */
  #camera = { x: 0, y: 0, scale: 1 };
  #fitted = true;
  /** @type {Map<number, Point>} */
  #pointers = new Map();
  /** @type {{from: Point, to: Point} | null} */
  #sketch = null;
  /** @type {{from: Camera, to: Camera, start: number} | null} */
  #glide = null;
  #frame = 0;

  /** @type {Picture | null} Stretched over the whole picture. */
  overlay = null;
  opacity = 1;
  /** @type {(context: CanvasRenderingContext2D, sketch: Box | null) => void} Draws on top, in screen pixels. */
  decorate = () => {};
  /** @type {((box: Box) => void) | null} While set, dragging draws a box instead of panning. */
  onBox = null;
  /** @type {Stage[]} These zoom and pan with this one. */
  followers = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    new ResizeObserver(() => {
      if (this.#fitted) this.#camera = this.#whole();
      this.#draw();
    }).observe(canvas);
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#drag(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#release(event);
    canvas.ondblclick = (event) => this.zoom(2, this.#locate(event));
    canvas.onkeydown = (event) => this.#key(event);
  }

  get scale() {
    return this.#camera.scale;
  }

  /**
   * Empties the stage for an image of the given size.
   * @param {number} width
   * @param {number} height
   */
  reset(width, height) {
    this.#size = { width, height };
    this.#levels = [];
    this.overlay = null;
    this.#move(this.#whole());
    for (const stage of [this, ...this.followers]) stage.#fitted = true;
  }

  /** @param {Picture} picture */
  show(picture) {
    this.#levels = pyramid(picture);
    this.redraw();
  }

  redraw() {
    if (this.#frame) return;
    this.#frame = requestAnimationFrame(() => {
      this.#frame = 0;
      this.#advance();
      this.#draw();
    });
  }

  fit() {
    this.#glideTo(this.#whole());
    this.#fitted = true;
  }

  /**
   * Zooms to a box, with some of its surroundings.
   * @param {Box} box
   */
  focus([left, top, width, height]) {
    const room = focusFill * Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / height);
    this.#glideTo({ x: left + width / 2, y: top + height / 2, scale: Math.max(Math.min(room, largestFocus), this.#whole().scale) });
  }

  /**
   * @param {number} factor
   * @param {Point} [about] The screen point that stays put.
   */
  zoom(factor, about = { x: this.canvas.clientWidth / 2, y: this.canvas.clientHeight / 2 }) {
    const { x, y, scale } = this.#camera;
    const next = Math.min(largestScale, Math.max(Math.min(1, this.#whole().scale / 2), scale * factor));
    const anchor = this.#toImage(about);
    const kept = scale / next;
    this.#move({ x: anchor.x + (x - anchor.x) * kept, y: anchor.y + (y - anchor.y) * kept, scale: next });
  }

  /**
   * @param {Box} box In the image.
   * @returns {Box} On the screen.
   */
  toScreen([left, top, width, height]) {
    const { x, y, scale } = this.#camera;
    const { clientWidth, clientHeight } = this.canvas;
    return [(left - x) * scale + clientWidth / 2, (top - y) * scale + clientHeight / 2, width * scale, height * scale];
  }

  /** @param {Point} point */
  #toImage(point) {
    const [left, top] = this.toScreen([0, 0, 0, 0]);
    return { x: (point.x - left) / this.scale, y: (point.y - top) / this.scale };
  }

  #whole() {
    const { width, height } = this.#size;
    const room = 0.95 * Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / height);
    return { x: width / 2, y: height / 2, scale: Math.min(room, largestScale) || 1 };
  }

  /** @param {Point} point */
  #inside({ x, y }) {
    return { x: Math.min(Math.max(x, 0), this.#size.width), y: Math.min(Math.max(y, 0), this.#size.height) };
  }

  /** @param {Camera} camera */
  #move(camera) {
    const next = { ...this.#inside(camera), scale: camera.scale };
    for (const stage of [this, ...this.followers]) {
      stage.#camera = next;
      stage.#glide = null;
      stage.#fitted = false;
      stage.redraw();
    }
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  #pan(dx, dy) {
    const { x, y, scale } = this.#camera;
    this.#move({ x: x - dx / scale, y: y - dy / scale, scale });
  }

  /** @param {Camera} to */
  #glideTo(to) {
    const from = this.#camera;
    this.#move(to);
    if (!matchMedia("(prefers-reduced-motion)").matches) this.#glide = { from, to, start: performance.now() };
  }

  #advance() {
    if (!this.#glide) return;
    const { from, to, start } = this.#glide;
    const t = 1 - (1 - Math.min(1, (performance.now() - start) / glideMilliseconds)) ** 3;
    const scale = from.scale * (to.scale / from.scale) ** t;
    this.#camera = { x: from.x + (to.x - from.x) * t, y: from.y + (to.y - from.y) * t, scale };
    if (t < 1) this.redraw();
    else this.#glide = null;
  }

  #draw() {
    const density = devicePixelRatio;
    const { clientWidth, clientHeight } = this.canvas;
    const context = blank(this.canvas, Math.round(clientWidth * density), Math.round(clientHeight * density));
    if (this.#levels.length === 0) return;
    context.scale(density, density);
    const place = this.toScreen([0, 0, this.#size.width, this.#size.height]);
    const level = this.#levels.findLast(({ width }) => width >= place[2] * density) ?? this.#levels[0];
    context.imageSmoothingEnabled = this.scale < crispScale;
    context.drawImage(level, ...place);
    if (this.overlay) {
      context.imageSmoothingEnabled = true;
      context.globalAlpha = this.opacity;
      context.drawImage(this.overlay, ...place);
      context.globalAlpha = 1;
    }
    this.decorate(context, this.#sketched());
  }

  /** @returns {Box | null} */
  #sketched() {
    if (!this.#sketch) return null;
    const { from, to } = this.#sketch;
    const [left, top] = [Math.floor(Math.min(from.x, to.x)), Math.floor(Math.min(from.y, to.y))];
    return [left, top, Math.ceil(Math.max(from.x, to.x)) - left, Math.ceil(Math.max(from.y, to.y)) - top];
  }

  /** @param {MouseEvent} event */
  #locate({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * 32;
    // A trackpad's pinch arrives as small steps of the wheel with Ctrl held.
    this.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), this.#locate(event));
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button !== 0) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, this.#locate(event));
    const from = this.#inside(this.#toImage(this.#locate(event)));
    this.#sketch = this.onBox && this.#pointers.size === 1 ? { from, to: from } : null;
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const before = this.#pointers.get(event.pointerId);
    if (!before) return;
    const now = this.#locate(event);
    this.#pointers.set(event.pointerId, now);
    if (this.#sketch) {
      this.#sketch.to = this.#inside(this.#toImage(now));
      return this.redraw();
    }
    const other = [...this.#pointers.values()].find((point) => point !== now);
    const share = other ? 0.5 : 1;
    this.#pan((now.x - before.x) * share, (now.y - before.y) * share);
    if (other) {
      const [was, is] = [before, now].map(({ x, y }) => Math.max(1, Math.hypot(x - other.x, y - other.y)));
      this.zoom(is / was, { x: (now.x + other.x) / 2, y: (now.y + other.y) / 2 });
    }
  }

  /** @param {PointerEvent} event */
  #release(event) {
    this.#pointers.delete(event.pointerId);
    const box = this.#sketched();
    this.#sketch = null;
    if (box && box[2] > 1 && box[3] > 1 && event.type === "pointerup") this.onBox?.(box);
    this.redraw();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowLeft: () => this.#pan(keyStep, 0),
      ArrowRight: () => this.#pan(-keyStep, 0),
      ArrowUp: () => this.#pan(0, keyStep),
      ArrowDown: () => this.#pan(0, -keyStep),
      "+": () => this.zoom(zoomStep),
      "=": () => this.zoom(zoomStep),
      "-": () => this.zoom(1 / zoomStep),
      0: () => this.fit(),
      1: () => this.zoom(1 / this.scale),
    };
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  }
}
