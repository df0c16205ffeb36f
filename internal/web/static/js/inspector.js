// The panel that puts a result into words.
/** @import { Finding, ScanRecord, Verdict } from "./types.js" */
import { byId, make } from "./dom.js";

/** @type {Record<Verdict, {label: string, meaning: string}>} */
const verdicts = {
  tampered: { label: "Tampered", meaning: "There is strong evidence that part of this image was copied or painted over." },
  suspicious: { label: "Suspicious", meaning: "Something is unusual, but it could have an innocent cause. Look before you conclude." },
  "no-evidence": { label: "No evidence", meaning: "No copied or painted-out area was found. That does not prove the image genuine." },
  error: { label: "Not scanned", meaning: "" },
};

/** @type {Record<string, string>} What each detector finds. */
const sought = {
  clone: "copied area",
  "patch-fill": "patched-over area",
  "fill-trace": "filled-in area",
  "jpeg-grid": "broken JPEG grid",
};

// A finding below this score cannot make an image tampered, and must not sound as if it did.
const strongScore = 0.9;

/** @param {Finding} finding */
function titleOf({ detector, score }) {
  const name = sought[detector] ?? detector;
  return score < strongScore ? `Possibly a ${name}` : name[0].toUpperCase() + name.slice(1);
}

/** @param {Verdict} verdict */
export const verdictBadge = (verdict) => make("span", `verdict ${verdict}`, verdicts[verdict].label);

// Rounding down keeps a score on the same side of a threshold as its verdict.
/** @param {number} score */
const scoreText = (score) => (Math.floor(score * 100 + 1e-9) / 100).toFixed(2);

/**
 * @param {string} title
 * @param {string} className
 * @param {HTMLElement[]} items
 */
function listSection(title, className, items) {
  return items.length > 0 ? make("section", "", make("h3", "", title), make("ol", className, ...items)) : "";
}

/**
 * @typedef {object} FindingActions
 * @property {(finding: Finding) => void} choose
 * @property {(finding: Finding) => void} ignore
 */

/**
 * @param {Finding} finding
 * @param {number} i
 * @param {FindingActions} actions
 */
function findingItem(finding, i, actions) {
  const show = make("button", "finding",
    make("span", "number", String(i + 1)),
    make("b", "", titleOf(finding)),
    make("span", "muted", scoreText(finding.score)),
    make("span", "summary", finding.summary));
  show.onclick = () => actions.choose(finding);
  const ignore = make("button", "link", "Ignore this area");
  ignore.onclick = () => actions.ignore(finding);
  return make("li", "", show, ignore);
}

/** @param {ScanRecord} record */
function factList(record) {
  /** @type {{name: string, value: string | Node}[]} */
  const facts = [
    { name: "Size", value: `${record.width} × ${record.height} px` },
    ...(record.context ?? []),
    { name: "Looked for", value: (record.detectors ?? []).map((name) => `${sought[name] ?? name}s`).join(", ") },
    { name: "SHA-256", value: make("code", "", record.sha256 ?? "") },
  ];
  return make("dl", "facts", ...facts.flatMap(({ name, value }) => [make("dt", "", name), make("dd", "", value)]));
}

/**
 * @param {ScanRecord} record
 * @param {FindingActions} actions
 */
export function describe(record, actions) {
  const scanned = record.verdict !== "error";
  const score = scanned ? make("span", "muted", `score ${scoreText(record.score ?? 0)}`) : "";
  byId("inspector").hidden = false;
  byId("evidence").replaceChildren(
    make("section", "",
      make("h2", "", record.path),
      make("p", "headline", verdictBadge(record.verdict), score),
      make("p", "", record.error ?? verdicts[record.verdict].meaning)),
    listSection("Findings", "findings", (record.findings ?? []).map((finding, i) => findingItem(finding, i, actions))),
    listSection("Could not be examined", "gaps", (record.unexamined ?? []).map((gap) => make("li", "", gap.summary))));
  byId("ignore").hidden = !scanned;
  byId("facts").replaceChildren(scanned ? make("section", "", make("h3", "", "About the file"), factList(record)) : "");
}

/** @param {number} index */
export function highlightFinding(index) {
  byId("evidence").querySelectorAll(".finding").forEach((button, i) => (button.ariaCurrent = String(i === index)));
}
