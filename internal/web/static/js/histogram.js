// The histogram of a collection's scores, with the threshold as a slider over it.
import { byId, find, make } from "./dom.js";

const binCount = 50;

const bars = byId("bars");
const slider = find("threshold", HTMLInputElement);

/** @param {number} score */
export const scoreText = (score) => score.toFixed(1);

/**
 * @param {number[]} scores From the highest down.
 * @param {number} automatic The threshold that the server chose.
 * @param {(threshold: number) => void} onMove Called at once, and whenever the threshold moves.
 */
export function showHistogram(scores, automatic, onMove) {
  // The axis is linear near the usual scores and logarithmic beyond, or one wild image would squash the rest into a bar.
  const middle = scores[scores.length >> 1] ?? automatic;
  const unit = Math.abs(automatic - middle) || 1;
  /** @param {number} score */
  const warp = (score) => Math.asinh((score - middle) / unit);
  const [least, most] = [Math.min(scores.at(-1) ?? automatic, automatic), Math.max(scores[0] ?? automatic, automatic)].map(warp);
  const pad = (most - least || 1) / binCount;
  const [low, span] = [least - pad, most - least + 2 * pad];
  /** @param {number} score */
  const placeOf = (score) => (warp(score) - low) / span;

  const counts = new Array(binCount).fill(0);
  for (const score of scores) counts[Math.floor(placeOf(score) * binCount)]++;
  const tallest = Math.max(1, ...counts);
  const columns = counts.map((n) => {
    const bar = make("div", "");
    // The square root, and a least height, keep a single image visible beside thousands.
    bar.style.height = n > 0 ? `${Math.max(4, 90 * Math.sqrt(n / tallest))}%` : "0";
    return bar;
  });
  bars.replaceChildren(...columns);

  /** @param {number} threshold */
  const move = (threshold) => {
    columns.forEach((bar, i) => bar.style.setProperty("--usual", `${100 * (placeOf(threshold) * binCount - i)}%`));
    slider.ariaValueText = byId("threshold-value").textContent = scoreText(threshold);
    byId("threshold-reset").hidden = threshold === automatic;
    onMove(threshold);
  };
  const reset = () => {
    slider.valueAsNumber = placeOf(automatic);
    move(automatic);
  };
  slider.oninput = () => move(middle + unit * Math.sinh(low + slider.valueAsNumber * span));
  byId("threshold-reset").onclick = reset;
  reset();
}
