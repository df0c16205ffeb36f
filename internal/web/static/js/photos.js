// The job "check photos": a queue of files, their results, and the report.
/** @import { Upload, ScanRecord } from "./types.js" */
import * as api from "./api.js";
import { byId, count, find, messageOf, notify, savesFile } from "./dom.js";
import { mayHoldImages, withOwnPaths } from "./intake.js";
import { ResultList } from "./results.js";
import { onRescanned, view } from "./viewer.js";

// One scan already uses every core; a second hides the time of uploading.
const scansAtOnce = 2;

const list = new ResultList(view);
/** @type {Set<string>} */
const paths = new Set();
/** @type {Upload[]} */
let waiting = [];
/** @type {Set<Upload>} */
const scanning = new Set();
/** @type {WeakMap<Upload, number>} How many images of a file have arrived, for resuming. */
const arrived = new WeakMap();
/** @type {Upload | null} A file that was added alone, and so is what the user wants to see. */
let awaited = null;
let run = new AbortController();
let finished = 0;
let skipped = 0;

function showState() {
  const left = waiting.length + scanning.size;
  const cancelled = run.signal.aborted;
  const tally = [count(list.entries.length, "image")];
  for (const verdict of ["tampered", "suspicious"]) {
    const n = list.entries.filter(({ record }) => record.verdict === verdict).length;
    if (n > 0) tally.push(`${n} ${verdict}`);
  }
  if (skipped > 0) tally.push(`${count(skipped, "other file")} skipped`);
  byId("tally").textContent = tally.join(" · ");
  const [first] = scanning;
  const idle = cancelled ? "Cancelled." : "None of these files holds an image.";
  byId("placeholder").textContent = list.entries.length > 0 ? "This file cannot be shown." : first ? `Scanning ${first.path}…` : idle;
  byId("photos-welcome").hidden = paths.size > 0;
  byId("workspace").hidden = paths.size === 0;
  byId("scan-running").hidden = left === 0 || cancelled;
  Object.assign(find("scan-progress", HTMLProgressElement), { max: finished + left || 1, value: finished });
  if (finished === 0) byId("scan-progress").removeAttribute("value");
  Object.assign(byId("scan-resume"), { hidden: left === 0 || !cancelled, textContent: `Resume: ${count(left, "file")} left` });
  for (const id of ["scan-report", "scan-csv"]) find(id, HTMLButtonElement).disabled = list.entries.length === 0;
}

/**
 * @param {Upload} upload
 * @param {number} index
 * @param {ScanRecord} record
 */
function receive(upload, index, record) {
  if (index < (arrived.get(upload) ?? 0)) return;
  arrived.set(upload, index + 1);
  const entry = { upload, index, record, ignored: [] };
  list.place(entry);
  if (upload === awaited && index === 0 && list.selected !== entry) list.reveal(entry);
  showState();
}

/**
 * @param {Upload} upload
 * @param {AbortSignal} signal
 */
async function scanFile(upload, signal) {
  let index = 0;
  try {
    for await (const record of api.scan(upload, signal)) {
      signal.throwIfAborted();
      receive(upload, index++, record);
    }
  } catch (error) {
    if (!signal.aborted) receive(upload, index++, { path: upload.path, verdict: "error", error: messageOf(error) });
  }
  if (signal.aborted) return;
  if (index === 0) skipped++;
  finished++;
  scanning.delete(upload);
  advance();
}

function advance() {
  if (run.signal.aborted) run = new AbortController();
  for (const upload of waiting.splice(0, scansAtOnce - scanning.size)) {
    scanning.add(upload);
    scanFile(upload, run.signal);
  }
  if (scanning.size === 0) finished = 0;
  showState();
}

function cancel() {
  run.abort();
  waiting = [...scanning, ...waiting];
  scanning.clear();
  showState();
}

/** @param {Upload[]} uploads */
export function addPhotos(uploads) {
  const added = withOwnPaths(uploads, paths);
  awaited = added.length === 1 ? added[0] : null;
  const wanted = added.filter(mayHoldImages);
  skipped += added.length - wanted.length;
  waiting = waiting.concat(wanted);
  advance();
}

/** @param {"html" | "csv"} format */
async function report(format) {
  const lines = list.entries.map(({ record }) => ({ ...record, heat: undefined, mask: format === "html" ? record.mask : undefined }));
  const uploadOf = new Map(list.entries.map(({ record, upload }) => [record.path, upload]));
  return api.report("scan", format, lines, uploadOf);
}

onRescanned((entry) => {
  if (!list.entries.includes(entry)) return;
  list.place(entry);
  showState();
});
for (const type of ["pointerdown", "keydown"]) byId("workspace").addEventListener(type, () => list.keepSelection());
byId("examples").onclick = () => api.examples().then(addPhotos, notify);
byId("scan-cancel").onclick = cancel;
byId("scan-resume").onclick = advance;
byId("scan-clear").onclick = () => {
  cancel();
  list.clear();
  paths.clear();
  waiting = [];
  finished = skipped = 0;
  showState();
};
savesFile("scan-report", "case-report.html", () => report("html"));
savesFile("scan-csv", "results.csv", () => report("csv"));
