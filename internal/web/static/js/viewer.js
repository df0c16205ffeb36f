// Shows one scanned image: its views, overlays and findings, and the areas to ignore.
/** @import { Box, Entry, Finding } from "./types.js" */
import * as api from "./api.js";
import { hideComparison, showComparison } from "./compare.js";
import { blank, byId, find, make, notify, radio } from "./dom.js";
import { describe, highlightFinding } from "./inspector.js";
import { colourLayer, heatPalette, maskPalette } from "./layers.js";
import { markFindings, markIgnored } from "./marks.js";
import { largestPicture, Stage, zoomStep } from "./stage.js";

/** @type {Record<string, string>} */
const viewHints = {
  noise: "The fine grain that is left when the scene is taken away. A filled-in area is often smoother, and so darker, than its surroundings; so are sky and blur.",
  "error-level": "How much each place changes when saved as a JPEG again. Compare like surfaces only: edges and texture are always bright.",
  gradient: "Which way the brightness slopes, as colour. Surfaces under the same light look alike; smears and seams stand out.",
};

/**
 * @typedef {object} Shown
 * @property {Entry} entry
 * @property {AbortController} loading
 * @property {Promise<ImageBitmap>} photo
 * @property {Finding} [finding]
 */

/** @type {Shown | null} */
let shown = null;
const stage = new Stage(find("stage", HTMLCanvasElement));
const opacity = find("opacity", HTMLInputElement);
/** @type {Record<string, number>} A mask must leave the evidence visible; heat must stand out. */
const opacities = { mask: 0.35, heat: 0.7 };

/** @param {string} text */
function note(text) {
  Object.assign(byId("stage-note"), { textContent: text, hidden: !text });
}

/**
 * @param {Entry} entry
 * @param {string} view
 * @param {AbortSignal} signal
 */
const fetchView = ({ upload, index }, view, signal) => api.picture(upload, { index, view, size: largestPicture }, signal);

async function showView() {
  const [asked, view] = [shown, radio("views").value];
  Object.assign(byId("view-hint"), { textContent: viewHints[view] ?? "", hidden: !viewHints[view] });
  if (!asked) return;
  const stillWanted = () => shown === asked && radio("views").value === view;
  note("Loading…");
  try {
    const picture = await (view === "photo" ? asked.photo : fetchView(asked.entry, view, asked.loading.signal));
    if (!stillWanted()) return;
    stage.show(picture);
    stage.canvas.dataset.view = view;
  } catch (error) {
    notify(error);
  }
  if (stillWanted()) note("");
}

/** @param {string} kind */
function legendKeys(kind) {
  if (kind === "heat") return [make("span", "key heat", "Weak to strong")];
  const hasSource = shown?.entry.record.findings?.some(({ source, undirected }) => source && !undirected);
  const altered = shown?.entry.record.verdict === "tampered" ? "Altered" : "Possibly altered";
  return [make("span", "key altered", altered), hasSource ? make("span", "key source", "Source") : ""];
}

async function showOverlay() {
  const [record, kind] = [shown?.entry.record, radio("overlays").value];
  const url = kind === "mask" || kind === "heat" ? record?.[kind] : undefined;
  const layer = url ? await colourLayer(url, kind === "mask" ? maskPalette : heatPalette) : null;
  if (shown?.entry.record !== record || radio("overlays").value !== kind) return;
  stage.overlay = layer;
  stage.opacity = opacity.valueAsNumber = opacities[kind] ?? stage.opacity;
  byId("legend").replaceChildren(...legendKeys(kind));
  byId("legend").hidden = opacity.disabled = !layer;
  stage.redraw();
}

/**
 * @param {Finding | undefined} finding
 * @param {boolean} zoom
 */
async function choose(finding, zoom) {
  const asked = shown;
  if (!asked) return;
  asked.finding = finding;
  if (!finding) return hideComparison();
  highlightFinding(asked.entry.record.findings?.indexOf(finding) ?? -1);
  // A photo that fails to load has been reported by showView.
  const photo = await asked.photo.catch(() => null);
  if (!photo || shown !== asked || asked.finding !== finding) return;
  showComparison(photo, asked.entry.record.width ?? photo.width, finding);
  stage.redraw();
  if (zoom) {
    stage.focus(finding.box);
    stage.canvas.scrollIntoView({ block: "nearest" });
  }
}

/** @param {boolean} drawing */
function setDrawing(drawing) {
  byId("ignore-draw").ariaPressed = String(drawing);
  stage.canvas.classList.toggle("drawing", drawing);
  stage.onBox = drawing ? (box) => setIgnored([...(shown?.entry.ignored ?? []), box]) : null;
  note(drawing ? "Drag over what to ignore, then scan again." : "");
  if (drawing) stage.canvas.scrollIntoView({ block: "nearest" });
}

/** @param {Box[]} boxes */
function setIgnored(boxes) {
  if (!shown) return;
  byId("rescan").classList.toggle("primary", boxes !== shown.entry.ignored);
  shown.entry.ignored = boxes;
  find("ignore-clear", HTMLButtonElement).disabled = boxes.length === 0;
  stage.redraw();
}

/**
 * Returns a mask that is white on the areas to ignore, or null if there are none.
 * @param {Entry} entry
 * @returns {Promise<Blob | null>}
 */
async function ignoreMask({ ignored, record: { width = 1, height = 1 } }) {
  if (ignored.length === 0) return null;
  const context = blank(make("canvas", ""), width, height);
  context.fillRect(0, 0, width, height);
  context.fillStyle = "#fff";
  for (const box of ignored) context.fillRect(...box);
  const mask = await new Promise((resolve) => context.canvas.toBlob(resolve));
  if (!mask) throw new Error("This image is too large for the browser to draw on. Use pentimento scan --ignore.");
  return mask;
}

/** @param {(entry: Entry) => void} rescanned */
export function onRescanned(rescanned) {
  const button = byId("rescan");
  button.onclick = async () => {
    if (!shown || button.ariaBusy) return;
    const { entry } = shown;
    setDrawing(false);
    button.ariaBusy = "true";
    note("Scanning…");
    try {
      const places = entry.ignored.map(([x, y, width, height]) => `${width} × ${height} px at x ${x}, y ${y}`);
      const again = { index: entry.index, ignore: await ignoreMask(entry) };
      for await (const record of api.scan(entry.upload, new AbortController().signal, again)) {
        if (record.error) throw new Error(record.error);
        // Whoever reads the report must be able to tell what was left out, not only how much.
        const gap = record.unexamined?.find(({ reason }) => reason === "ignored");
        if (gap) gap.summary += ` Left out: ${places.join("; ")}.`;
        entry.record = record;
      }
      rescanned(entry);
      if (shown?.entry === entry) showResult(entry);
    } catch (error) {
      notify(error);
    }
    button.ariaBusy = null;
    note("");
  };
}

/** @param {Entry} entry */
function showResult({ record, ignored }) {
  describe(record, {
    choose: (finding) => choose(finding, true),
    // Both ends of a copy, or the one that is left could still be reported.
    ignore: ({ box, source, transform }) => setIgnored([...(shown?.entry.ignored ?? []), box, ...(source && transform ? [source] : [])]),
  });
  radio("overlays", "heat").disabled = !record.heat;
  if (radio("overlays").disabled) radio("overlays", "mask").checked = true;
  setIgnored(ignored);
  showOverlay().catch(notify);
  choose(record.findings?.[0], false);
}

/** @param {Entry | null} entry */
export function view(entry) {
  shown?.loading.abort();
  shown?.photo.then((photo) => photo.close(), () => {});
  shown = null;
  setDrawing(false);
  hideComparison();
  delete stage.canvas.dataset.view;
  byId("inspector").hidden = !entry;
  byId("viewer").classList.toggle("empty", !entry?.record.width);
  stage.reset(entry?.record.width ?? 1, entry?.record.height ?? 1);
  if (!entry) return;
  if (entry.record.width) {
    const loading = new AbortController();
    shown = { entry, loading, photo: fetchView(entry, "photo", loading.signal) };
    shown.photo.catch(() => {});
  }
  showResult(entry);
  showView();
}

/** @type {Stage["decorate"]} */
stage.decorate = (context, sketch) => {
  if (!shown) return;
  byId("zoom").textContent = `${Math.round(stage.scale * 100)}%`;
  markIgnored(context, stage, sketch ? [...shown.entry.ignored, sketch] : shown.entry.ignored);
  if (radio("overlays").value !== "none") markFindings(context, stage, shown.entry.record.findings ?? [], shown.finding);
};
opacity.oninput = () => {
  stage.opacity = opacities[radio("overlays").value] = opacity.valueAsNumber;
  stage.redraw();
};
byId("views").onchange = showView;
byId("overlays").onchange = () => showOverlay().catch(notify);
byId("zoom-in").onclick = () => stage.zoom(zoomStep);
byId("zoom-out").onclick = () => stage.zoom(1 / zoomStep);
byId("zoom-fit").onclick = () => stage.fit();
byId("ignore-draw").onclick = () => setDrawing(!stage.onBox);
byId("ignore-clear").onclick = () => setIgnored([]);
byId("workspace").addEventListener("keydown", ({ key }) => key === "Escape" && stage.onBox && setDrawing(false));
