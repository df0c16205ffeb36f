// The ways in for files: dropping, pasting and picking.
/** @import { Upload } from "./types.js" */
import { find, notify } from "./dom.js";

const slowMilliseconds = 500;

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Upload[]>}
 */
async function walk(entry) {
  if (entry.isFile) {
    /** @type {File} */
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Upload[]} */
  const uploads = [];
  for (;;) {
    // A folder comes in batches, and an empty batch ends it.
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return uploads;
    for (const found of await Promise.all(batch.map(walk))) found.forEach((upload) => uploads.push(upload));
  }
}

/** @param {Iterable<File>} files */
const named = (files) => [...files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));

/**
 * Sorts folder by folder as the command line does, so that both learn from the same sample.
 * @param {Upload[]} uploads
 */
function inOrder(uploads) {
  const keyed = uploads.map((upload) => ({ upload, key: upload.path.replaceAll("/", "\0") }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ upload }) => upload);
}

/** @param {Upload} upload */
export const isFromFolder = ({ path }) => path.includes("/");

/**
 * Reports whether a file is worth sending. The server skips whatever else in a folder
 * is no image, but a phone's videos would take long to get there.
 * @param {Upload} upload
 */
export const mayHoldImages = (upload) => !isFromFolder(upload) || !/^(video|audio)\//.test(upload.file.type);

/**
 * Renames uploads whose path is taken, as every pasted image is called image.png.
 * @param {Upload[]} uploads
 * @param {Set<string>} taken Gains the paths that are returned.
 * @returns {Upload[]}
 */
export function withOwnPaths(uploads, taken) {
  return uploads.map(({ file, path: wanted }) => {
    let path = wanted;
    for (let n = 2; taken.has(path); n++) path = wanted.replace(/(\.[^./]*)?$/, ` (${n})$1`);
    taken.add(path);
    return { file, path };
  });
}

/**
 * Passes on what is chosen in a file input.
 * @param {string} id
 * @param {(uploads: Upload[]) => void} receive
 */
export function onPicked(id, receive) {
  const input = find(id, HTMLInputElement);
  input.onchange = () => {
    const uploads = inOrder(named(input.files ?? []));
    input.value = "";
    if (uploads.length > 0) receive(uploads);
  };
  return input;
}

/** @param {(uploads: Upload[]) => void} receive */
export function onFiles(receive) {
  for (const kind of ["files", "folder"]) {
    const input = onPicked(`pick-${kind}`, receive);
    for (const button of document.querySelectorAll(`[data-pick="${kind}"]`)) {
      button.addEventListener("click", () => input.click());
    }
  }
  document.onpaste = ({ clipboardData }) => {
    if (clipboardData?.files.length) receive(named(clipboardData.files));
  };
  document.ondragover = (event) => {
    event.preventDefault();
    document.body.classList.add("dragging");
  };
  document.ondragleave = () => document.body.classList.remove("dragging");
  document.ondrop = async (event) => {
    event.preventDefault();
    document.body.classList.remove("dragging");
    const dropped = [...(event.dataTransfer?.items ?? [])].map((item) => {
      const entry = item.webkitGetAsEntry();
      const file = item.getAsFile();
      return entry?.isDirectory ? walk(entry) : named(file ? [file] : []);
    });
    const slow = setTimeout(notify, slowMilliseconds, "Reading the folder…");
    try {
      const uploads = inOrder((await Promise.all(dropped).finally(() => clearTimeout(slow))).flat());
      if (uploads.length > 0) receive(uploads);
      else notify("That held no files. Save the image first, or copy and paste it.");
    } catch (error) {
      notify(error);
    }
  };
}
