// Small helpers for the document. Strings only ever become text nodes.

/**
 * Returns the element with an id, which the page must have.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page lacks #${id}`);
  return element;
}

/** @param {string} id */
export const byId = (id) => find(id, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * Returns a canvas's context, after clearing it to the given size.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function blank(canvas, width, height) {
  Object.assign(canvas, { width, height });
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/**
 * Returns one of the radio buttons in a group, or else the checked one.
 * @param {string} id
 * @param {string} [value]
 */
export function radio(id, value) {
  return /** @type {HTMLInputElement} */ (byId(id).querySelector(value ? `[value="${value}"]` : ":checked"));
}

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${n.toLocaleString("en-GB")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {unknown} error */
export const wasCancelled = (error) => error instanceof DOMException && error.name === "AbortError";

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Tells the user something, unless it is only that they cancelled.
 * @param {unknown} news
 */
export function notify(news) {
  if (wasCancelled(news)) return;
  byId("notice-text").textContent = messageOf(news);
  byId("notice").hidden = false;
}

/**
 * Makes a button save the file that `produce` returns.
 * @param {string} id
 * @param {string} name
 * @param {() => Promise<Blob>} produce
 */
export function savesFile(id, name, produce) {
  const button = byId(id);
  button.onclick = async () => {
    if (button.ariaBusy) return;
    const label = button.textContent;
    Object.assign(button, { ariaBusy: "true", textContent: "Writing…" });
    try {
      const href = URL.createObjectURL(await produce());
      Object.assign(make("a", ""), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      notify(error);
    }
    Object.assign(button, { ariaBusy: null, textContent: label });
  };
}
