// What the viewer draws over the picture: findings, and the areas to ignore.
/** @import { Box, Finding } from "./types.js" */
/** @import { Stage } from "./stage.js" */
import { alteredColour, sourceColour } from "./layers.js";

const badgeRadius = 11;

/**
 * Strokes the current path over a dark edge, so that it shows on any photo.
 * @param {CanvasRenderingContext2D} context
 * @param {string} colour
 * @param {number[]} [dashes]
 */
function stroke(context, colour, dashes = []) {
  context.setLineDash(dashes);
  Object.assign(context, { strokeStyle: "#0007", lineWidth: 4, lineJoin: "round", lineCap: "round" }).stroke();
  Object.assign(context, { strokeStyle: colour, lineWidth: 2 }).stroke();
  context.beginPath();
}

/**
 * Draws an arrow across the gap between two boxes, if there is room for one.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} from
 * @param {Box} to
 * @param {boolean} bothWays
 */
function arrow(context, from, to, bothWays) {
  const [x, y] = [from[0] + from[2] / 2, from[1] + from[3] / 2];
  const [dx, dy] = [to[0] + to[2] / 2 - x, to[1] + to[3] / 2 - y];
  const length = Math.hypot(dx, dy);
  /** @param {Box} box */
  const reach = (box) => 8 + (length / 2) * Math.min(box[2] / Math.abs(dx), box[3] / Math.abs(dy));
  const [start, end] = [reach(from), length - reach(to)];
  if (!(end - start > 20)) return;
  context.save();
  context.translate(x, y);
  context.rotate(Math.atan2(dy, dx));
  context.moveTo(start, 0);
  context.lineTo(end, 0);
  for (const [tip, back] of bothWays ? [[end, -8], [start, 8]] : [[end, -8]]) {
    context.moveTo(tip + back, -6);
    context.lineTo(tip, 0);
    context.lineTo(tip + back, 6);
  }
  stroke(context, "#fff");
  context.restore();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Stage} stage
 * @param {Finding[]} findings
 * @param {Finding | undefined} chosen The one whose source is shown too.
 */
export function markFindings(context, stage, findings, chosen) {
  findings.forEach((finding, i) => {
    const box = stage.toScreen(finding.box);
    if (finding === chosen && finding.source) {
      const source = stage.toScreen(finding.source);
      context.roundRect(...source, 3);
      stroke(context, finding.undirected ? alteredColour : sourceColour, [6, 7]);
      arrow(context, source, box, finding.undirected ?? false);
    }
    context.roundRect(...box, 3);
    stroke(context, alteredColour);
    context.arc(box[0], box[1], badgeRadius, 0, 2 * Math.PI);
    Object.assign(context, { fillStyle: alteredColour }).fill();
    context.beginPath();
    Object.assign(context, { fillStyle: "#000", font: "700 12px Inter, sans-serif", textAlign: "center", textBaseline: "middle" });
    context.fillText(String(i + 1), box[0], box[1] + 0.5);
  });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Stage} stage
 * @param {Box[]} boxes
 */
export function markIgnored(context, stage, boxes) {
  for (const box of boxes) {
    context.rect(...stage.toScreen(box));
    Object.assign(context, { fillStyle: "#111a" }).fill();
    stroke(context, "#fff", [2, 6]);
  }
}
