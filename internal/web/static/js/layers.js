// Turns the server's grey masks and maps into coloured layers.
import { blank, make } from "./dom.js";

export const alteredColour = "#e8590c";
export const sourceColour = "#2b9fe6";

// A layer is coloured at no more than this many pixels a side, to stay quick on a phone.
const largestLayer = 4096;

/**
 * Returns the 256 colours of a gradient, as pixels.
 * @param {[number, string][]} stops
 */
function palette(stops) {
  const context = blank(make("canvas", ""), 256, 1);
  const gradient = context.createLinearGradient(0, 0, 256, 0);
  for (const [at, colour] of stops) gradient.addColorStop(at, colour);
  context.fillStyle = gradient;
  context.fillRect(0, 0, 256, 1);
  return new Uint32Array(context.getImageData(0, 0, 256, 1).data.buffer);
}

// A mask is 0 for nothing, 128 for a source and 255 for what was altered.
export const maskPalette = palette([
  [0.25, "#0000"], [0.25, sourceColour], [0.75, sourceColour], [0.75, alteredColour],
]);

// Heat grows steadily brighter, so it reads without telling hues apart.
export const heatPalette = palette([
  [0.1, "#3b0f7000"], [0.35, "#721f81c0"], [0.6, "#de4968"], [0.8, "#fe9f6d"], [1, "#fcfdbf"],
]);

// An outlier's map reaches the threshold half-way up, and a usual image must look clean.
export const mapPalette = palette([[0.33, "#721f8100"], [0.5, "#de4968"], [0.75, "#fe9f6d"], [1, "#fcfdbf"]]);

/** @param {string} url */
export async function loadImage(url) {
  const image = new Image();
  image.src = url;
  await image.decode();
  return image;
}

/**
 * @param {string} url A grey image.
 * @param {Uint32Array} colours
 */
export async function colourLayer(url, colours) {
  const grey = await loadImage(url);
  const shrink = Math.min(1, largestLayer / Math.max(grey.width, grey.height));
  const [width, height] = [Math.ceil(grey.width * shrink), Math.ceil(grey.height * shrink)];
  const context = blank(make("canvas", ""), width, height);
  // Smoothing would put the level of a source on the edge of an altered area.
  context.imageSmoothingEnabled = false;
  context.drawImage(grey, 0, 0, width, height);
  const image = context.getImageData(0, 0, width, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let i = 0; i < pixels.length; i++) pixels[i] = colours[image.data[4 * i]];
  context.putImageData(image, 0, 0);
  return context.canvas;
}
