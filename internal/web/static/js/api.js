// The server's API. The server keeps nothing, so each call sends the files that it is about.
/** @import { Upload, ScanRecord, OutlierRecord, Survey, Progress } from "./types.js" */
import { find } from "./dom.js";
import { isFromFolder } from "./intake.js";

const statusUnauthorised = 401;
const statusBusy = 429;

// The token comes in the link's fragment, which browsers never send or log.
function takeTokenFromLink() {
  const token = location.hash.match(/^#token=(.+)/)?.[1];
  if (!token) return;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname);
}

takeTokenFromLink();
addEventListener("hashchange", takeTokenFromLink);

/** @returns {Promise<void>} */
function askForToken() {
  const dialog = find("sign-in", HTMLDialogElement);
  dialog.returnValue = "";
  if (!dialog.open) dialog.showModal();
  return new Promise((resolve, reject) => {
    const closed = () => {
      if (!dialog.returnValue) return reject(new Error("This server needs its token."));
      sessionStorage.setItem("token", find("token", HTMLInputElement).value.trim());
      resolve();
    };
    dialog.addEventListener("close", closed, { once: true });
  });
}

/**
 * Sends a request, and sends it again while the server is busy.
 * @param {string} path
 * @param {RequestInit & {headers?: Record<string, string>}} [init]
 */
async function send(path, init = {}) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const headers = { ...init.headers, ...(token && { Authorization: `Bearer ${token}` }) };
    const response = await fetch(`api/v1/${path}`, { ...init, headers }).catch((error) => {
      init.signal?.throwIfAborted();
      throw new Error("The server did not answer, or a file could not be read. Is pentimento serve still running?", { cause: error });
    });
    if (response.ok) return response;
    if (response.status === statusUnauthorised) {
      await askForToken();
    } else if (response.status === statusBusy) {
      await new Promise((resolve) => setTimeout(resolve, 1000 * Number(response.headers.get("Retry-After") ?? 1)));
    } else {
      const problem = await response.json().catch(() => ({}));
      throw new Error(problem.detail ?? `The server answered ${response.status}.`);
    }
  }
}

/**
 * Posts a form, and yields each line of the answer as it arrives.
 * @param {string} path
 * @param {Blob} body
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<any>}
 */
async function* postForLines(path, body, signal) {
  const response = await send(path, { method: "POST", body, signal, headers: { Accept: "application/x-ndjson" } });
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    yield* lines.map((line) => JSON.parse(line));
  }
}

/**
 * Returns a multipart form as one blob. Given FormData, Chromium opens all its files
 * at once, which fails for a few thousand; a blob's are read one after another.
 * @param {Record<string, {file: Blob, path: string}[]>} fields
 */
function form(fields) {
  const boundary = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const parts = Object.entries(fields).flatMap(([field, files]) => files.flatMap(({ file, path }) => {
    const name = encodeURIComponent(path).replace(/['()*]/g, (c) => `%${c.charCodeAt(0).toString(16)}`);
    return [`--${boundary}\r\nContent-Disposition: form-data; name="${field}"; filename*=UTF-8''${name}\r\n\r\n`, file, "\r\n"];
  }));
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}

/**
 * Scans each image of a file, or one of them again with a mask of what to ignore.
 * @param {Upload} upload
 * @param {AbortSignal} signal
 * @param {{index: number, ignore: Blob | null}} [again]
 * @returns {AsyncGenerator<ScanRecord>}
 */
export function scan(upload, signal, again) {
  const body = form({ image: [upload], ignore: again?.ignore ? [{ file: again.ignore, path: "" }] : [] });
  return postForLines(`scan?pictures=true&skip=${isFromFolder(upload)}${again ? `&index=${again.index}` : ""}`, body, signal);
}

/**
 * Returns the upright pixels that the server scans, or a view of them.
 * @param {Upload} upload
 * @param {{index?: number, view?: string, size?: number}} query
 * @param {AbortSignal} [signal]
 */
export async function picture(upload, query, signal) {
  const search = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
  const response = await send(`picture?${search}`, { method: "POST", body: form({ image: [upload] }), signal });
  return createImageBitmap(await response.blob());
}

/**
 * @param {Upload[]} images
 * @param {Upload[]} references
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<{progress: Progress} | {survey: Survey} | {failure: string} | OutlierRecord>}
 */
export function outliers(images, references, signal) {
  return postForLines("outliers?pictures=true&progress=true", form({ image: images, reference: references }), signal);
}

/**
 * Returns a job's results as a case report or a spreadsheet.
 * @param {"scan" | "outliers"} job
 * @param {"html" | "csv"} format
 * @param {object[]} lines
 * @param {Map<string, Upload>} uploadOf The file that holds each image, by the image's path.
 */
export async function report(job, format, lines, uploadOf) {
  const results = new Blob(lines.map((line) => `${JSON.stringify(line)}\n`));
  /**
   * @param {string} wanted
   * @param {Upload[]} images
   */
  const ask = (wanted, images) => {
    const body = form({ image: images, results: [{ file: results, path: "" }] });
    return send(`${job}/report?format=${wanted}`, { method: "POST", body });
  };
  /** @type {string[]} */
  const pictured = format === "html" ? await (await ask("pictured", [])).json() : [];
  return (await ask(format, [...new Set(pictured.flatMap((path) => uploadOf.get(path) ?? []))])).blob();
}

/** @returns {Promise<Upload[]>} */
export async function examples() {
  /** @type {string[]} */
  const names = await (await send("examples")).json();
  return Promise.all(names.map(async (path) => {
    const blob = await (await send(`examples/${encodeURIComponent(path)}`)).blob();
    return { path, file: new File([blob], path) };
  }));
}
