// A copy beside its source, laid exactly over each other. The three pictures zoom and pan as one.
/** @import { Finding } from "./types.js" */
import { blank, byId, find, make, radio } from "./dom.js";
import { Stage } from "./stage.js";

// This share of an area's shorter side is shown around it. The surroundings
// differ, which is what makes the sameness of the copy show.
const margin = 0.25;
const largestSide = 2048;
// A long, thin area starts zoomed in, until it fills this share of its frame's other side.
const leastFill = 0.6;
// Differences are multiplied by this, so that only what is nearly equal stays black.
const differenceGain = 4;
const blinkMilliseconds = 500;

const stages = ["source", "copy", "proof"].map((name) => new Stage(find(`compare-${name}`, HTMLCanvasElement)));
const proof = stages[2];
/** @type {CanvasRenderingContext2D[]} The source and the copy. */
let pair = [];
let blinker = 0;

function difference() {
  const { width, height } = pair[0].canvas;
  const [image, other] = pair.map((context) => context.getImageData(0, 0, width, height));
  const [a, b] = [image.data, other.data];
  for (let i = 0; i < a.length; i += 4) {
    const apart = Math.max(Math.abs(a[i] - b[i]), Math.abs(a[i + 1] - b[i + 1]), Math.abs(a[i + 2] - b[i + 2]));
    a[i] = a[i + 1] = a[i + 2] = differenceGain * apart;
    // Beyond either picture's edge there is nothing to compare.
    a[i + 3] = Math.min(a[i + 3], b[i + 3]);
  }
  const context = blank(make("canvas", ""), width, height);
  context.putImageData(image, 0, 0);
  return context.canvas;
}

function prove() {
  clearInterval(blinker);
  const blink = radio("proofs").value === "blink";
  byId("proof-hint").textContent = blink ? "What is the same stands still" : "Black where they are the same";
  proof.show(blink ? pair[1].canvas : difference());
  let turn = 0;
  if (blink) blinker = setInterval(() => proof.show(pair[turn++ % 2].canvas), blinkMilliseconds);
}

/**
 * Returns the scale at which to show an area, and the size of a crop around it that fills the frame.
 * @param {number} areaWidth
 * @param {number} areaHeight
 */
function framing(areaWidth, areaHeight) {
  const area = [areaWidth, areaHeight];
  // A frame on a hidden tab has no size yet.
  const frame = [proof.canvas.clientWidth || 240, proof.canvas.clientHeight || 190];
  const wanted = area.map((side) => side + 2 * margin * Math.min(...area));
  const fitting = wanted.map((side, axis) => frame[axis] / side);
  const scale = Math.max(Math.min(...fitting), leastFill * Math.max(...fitting));
  const [width, height] = area.map((side, axis) => side + 2 * Math.ceil((Math.max(wanted[axis], frame[axis] / scale) - side) / 2));
  return { scale, width, height };
}

export function hideComparison() {
  clearInterval(blinker);
  byId("compare").hidden = true;
}

/**
 * @param {ImageBitmap} photo
 * @param {number} fullWidth The width that the finding's coordinates refer to.
 * @param {Finding} finding
 */
export function showComparison(photo, fullWidth, { box, transform, undirected }) {
  if (!transform) return hideComparison();
  byId("compare").hidden = false;
  byId("source-caption").textContent = undirected ? "Its twin, aligned" : "Source, aligned";
  byId("source-caption").classList.toggle("undirected", undirected ?? false);
  byId("copy-caption").textContent = undirected ? "This area" : "Copy";

  const { scale, width, height } = framing(box[2], box[3]);
  const shrink = Math.min(1, largestSide / Math.max(width, height));
  const crop = new DOMMatrix().scale(shrink).translate((width - box[2]) / 2 - box[0], (height - box[3]) / 2 - box[1]);
  // The transform is between pixel centres; a canvas counts from pixel corners.
  const [a, b, c, d, e, f] = transform;
  const align = new DOMMatrix().translate(0.5, 0.5).multiply(new DOMMatrix([a, d, b, e, c, f])).translate(-0.5, -0.5);
  pair = [crop.multiply(align), crop].map((place) => {
    const context = blank(make("canvas", ""), Math.ceil(width * shrink), Math.ceil(height * shrink));
    context.setTransform(place.scale(fullWidth / photo.width));
    context.drawImage(photo, 0, 0);
    return context;
  });

  for (const stage of stages) stage.reset(width, height);
  pair.forEach(({ canvas }, i) => stages[i].show(canvas));
  proof.zoom(scale / proof.scale);
  prove();
}

for (const stage of stages) stage.followers = stages.filter((other) => other !== stage);
byId("proofs").onchange = prove;
