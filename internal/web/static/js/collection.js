// The job "find outliers": one run over a collection, and its gallery.
/** @import { OutlierRecord, Progress, Survey, Upload } from "./types.js" */
import * as api from "./api.js";
import { baseName, blank, byId, count, find, make, notify, radio, savesFile } from "./dom.js";
import { Gallery } from "./gallery.js";
import { scoreText, showHistogram } from "./histogram.js";
import { mayHoldImages, onPicked, withOwnPaths } from "./intake.js";
import { colourLayer, mapPalette, loadImage } from "./layers.js";
import { largestPicture, Stage } from "./stage.js";

const tileMapOpacity = 0.6;

/** @type {Upload[]} */
let references = [];
/** @type {Map<string, Upload>} */
let uploadOf = new Map();
/** @type {OutlierRecord[]} From the highest score down. */
let judged = [];
/** @type {OutlierRecord[]} */
let unread = [];
/** @type {Survey} */
let survey = { threshold: 0, summary: "", settings: [] };
let threshold = 0;
let run = new AbortController();

const showMaps = find("show-maps", HTMLInputElement);
const gallery = new Gallery(byId("gallery"), makeTile);
const detailStage = new Stage(find("detail-stage", HTMLCanvasElement));
const detailOpacity = find("detail-opacity", HTMLInputElement);

/** @param {OutlierRecord} record */
function isFlagged({ score, outlier }) {
  return threshold === survey.threshold ? outlier === true : score !== undefined && score > threshold;
}

/** @param {OutlierRecord} record */
function reasonFor(record) {
  return record.error ?? (isFlagged(record) ? record.reason || "above the threshold that was set by hand" : "");
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {OutlierRecord} record
 */
async function paintTile(canvas, { thumbnail, map }) {
  if (!thumbnail) return;
  const [image, layer] = await Promise.all([loadImage(thumbnail), map && showMaps.checked ? colourLayer(map, mapPalette) : null]);
  const context = blank(canvas, image.width, image.height);
  context.drawImage(image, 0, 0);
  context.globalAlpha = tileMapOpacity;
  if (layer) context.drawImage(layer, 0, 0, image.width, image.height);
}

/**
 * @param {HTMLElement} tile
 * @param {OutlierRecord} record
 */
function labelTile(tile, record) {
  const flagged = isFlagged(record);
  const score = record.score === undefined ? "" : scoreText(record.score);
  tile.classList.toggle("flagged", flagged);
  tile.title = `${record.path}\n${reasonFor(record)}`;
  tile.querySelectorAll(":scope > span").forEach((label) => label.remove());
  tile.append(
    make("span", "caption", make("span", "name", baseName(record.path)), make("span", flagged ? "verdict tampered" : "muted", score)),
    make("span", "muted", reasonFor(record)));
}

/** @param {OutlierRecord} record */
function makeTile(record) {
  const canvas = make("canvas", "");
  const tile = make("button", "tile", canvas);
  tile.onclick = () => (record.error ? notify(`${record.path}: ${record.error}`) : showDetail(record).catch(notify));
  labelTile(tile, record);
  paintTile(canvas, record).catch(notify);
  return tile;
}

/** @param {OutlierRecord} record */
async function showDetail(record) {
  const dialog = find("detail", HTMLDialogElement);
  const loading = new AbortController();
  dialog.addEventListener("close", () => loading.abort(), { once: true });
  byId("detail-name").textContent = record.path;
  byId("detail-reason").textContent = `Score ${scoreText(record.score ?? 0)} · ${reasonFor(record) || "not flagged"}`;
  detailStage.reset(1, 1);
  delete detailStage.canvas.dataset.view;
  dialog.showModal();
  const upload = /** @type {Upload} */ (uploadOf.get(record.path));
  const [photo, layer] = await Promise.all([
    api.picture(upload, { size: largestPicture }, loading.signal),
    record.map ? colourLayer(record.map, mapPalette) : null,
  ]);
  loading.signal.throwIfAborted();
  detailStage.reset(photo.width, photo.height);
  Object.assign(detailStage, { overlay: layer, opacity: detailOpacity.valueAsNumber }).show(photo);
  detailStage.canvas.dataset.view = "photo";
}

function showGallery() {
  gallery.show({ flagged: judged.filter(isFlagged), unread }[radio("filters").value] ?? judged);
}

/** @param {number} score */
function setThreshold(score) {
  threshold = score;
  byId("flagged-count").textContent = `${judged.filter(isFlagged).length.toLocaleString("en-GB")} of ${count(judged.length, "image")} flagged`;
  const moved = threshold === survey.threshold ? "" : " You have moved the threshold since.";
  const unreadNote = unread.length > 0 ? ` ${count(unread.length, "file")} could not be read.` : "";
  byId("collection-kind").textContent = survey.summary + moved + unreadNote;
  if (radio("filters").value === "flagged") showGallery();
  else gallery.forEachTile(labelTile);
}

/** @param {"welcome" | "running" | "survey"} step */
function showStep(step) {
  byId("collection-welcome").hidden = step === "survey";
  byId("collection-drop").hidden = step !== "welcome";
  byId("collection-running").hidden = step !== "running";
  byId("survey").hidden = step !== "survey";
}

/**
 * @param {string} text
 * @param {number} [share]
 */
function showProgress(text, share) {
  byId("collection-stage").textContent = `${text}…`;
  if (share === undefined) byId("collection-progress").removeAttribute("value");
  else find("collection-progress", HTMLProgressElement).value = share;
}

/** @param {Progress} progress */
function showReading({ done, total }) {
  if (done < total) showProgress(`Examining ${count(total, "image")}`, done / total);
  else showProgress("Comparing them");
}

/** @param {OutlierRecord[]} records */
function showSurvey(records) {
  judged = records.filter(({ error }) => !error).sort((a, b) => (b.score ?? 0) - (a.score ?? 0));
  unread = records.filter(({ error }) => error);
  radio("filters", "unread").disabled = unread.length === 0;
  radio("filters", "all").checked = true;
  showStep("survey");
  showHistogram(judged.map(({ score }) => score ?? 0), survey.threshold, setThreshold);
  byId("gallery").scrollTop = 0;
  showGallery();
}

/** @param {Upload[]} given */
export async function surveyCollection(given) {
  run.abort();
  const { signal } = (run = new AbortController());
  const uploads = withOwnPaths(given.filter(mayHoldImages), new Set());
  showStep("running");
  showProgress(`Sending ${count(uploads.length, "file")}`);
  try {
    /** @type {OutlierRecord[]} */
    const records = [];
    for await (const line of api.outliers(uploads, references, signal)) {
      if ("failure" in line) throw new Error(line.failure);
      if ("progress" in line) showReading(line.progress);
      else if ("survey" in line) survey = line.survey;
      else records.push(line);
    }
    signal.throwIfAborted();
    uploadOf = new Map(uploads.map((upload) => [upload.path, upload]));
    showSurvey(records);
  } catch (error) {
    if (signal.aborted) return;
    showStep("welcome");
    notify(error);
  }
}

/**
 * @param {"html" | "csv"} format
 * @param {OutlierRecord[]} records
 */
function report(format, records) {
  const moved = { name: "Threshold", value: `Moved by hand to ${scoreText(threshold)}. The flags follow this, not the automatic one below.` };
  const settings = threshold === survey.threshold ? survey.settings : [...survey.settings, moved];
  const lines = records.map((record) => (record.error ? record : {
    ...record,
    outlier: isFlagged(record),
    reason: reasonFor(record),
    ...(!isFlagged(record) && { kind: undefined, box: undefined }),
    thumbnail: undefined,
  }));
  return api.report("outliers", format, [{ survey: { ...survey, threshold, settings } }, ...lines], uploadOf);
}

/** @param {Upload[]} uploads */
function setReferences(uploads) {
  references = withOwnPaths(uploads.filter(mayHoldImages), new Set());
  byId("references").textContent = uploads.length > 0 ? `${count(uploads.length, "reference file")} chosen.` : "";
}

const referencePicker = onPicked("pick-reference-folder", setReferences);
byId("pick-references").onclick = () => referencePicker.click();
byId("collection-cancel").onclick = () => {
  run.abort();
  showStep("welcome");
};
byId("collection-clear").onclick = () => {
  [judged, unread, uploadOf] = [[], [], new Map()];
  setReferences([]);
  showGallery();
  showStep("welcome");
};
byId("filters").onchange = showMaps.onchange = showGallery;
detailOpacity.oninput = () => Object.assign(detailStage, { opacity: detailOpacity.valueAsNumber }).redraw();
savesFile("collection-report", "collection-report.html", () => report("html", [...judged, ...unread]));
savesFile("collection-csv", "flagged.csv", () => report("csv", judged.filter(isFlagged)));
