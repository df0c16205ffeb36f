// The shapes of the API's answers, which /api/v1/openapi.json describes in full.

/** @typedef {[x: number, y: number, width: number, height: number]} Box */

/**
 * @typedef {object} Finding
 * @property {string} detector
 * @property {number} score
 * @property {Box} box
 * @property {Box} [source]
 * @property {boolean} [undirected]
 * @property {[number, number, number, number, number, number]} [transform]
 * @property {string} summary
 */

/** @typedef {"tampered" | "suspicious" | "no-evidence" | "error"} Verdict */

/**
 * @typedef {object} ScanRecord
 * @property {string} path
 * @property {Verdict} verdict
 * @property {string} [error]
 * @property {string} [sha256]
 * @property {number} [width]
 * @property {number} [height]
 * @property {number} [score]
 * @property {Finding[]} [findings]
 * @property {string[]} [detectors]
 * @property {{reason: string, summary: string}[]} [unexamined]
 * @property {{name: string, value: string}[]} [context]
 * @property {string} [mask] A data URL.
 * @property {string} [heat] A data URL.
 */

/**
 * @typedef {object} OutlierRecord
 * @property {string} path
 * @property {string} [error]
 * @property {boolean} [outlier]
 * @property {number} [score]
 * @property {string} [reason]
 * @property {string} [map] A data URL.
 * @property {string} [thumbnail] A data URL.
 */

/**
 * @typedef {object} Survey What holds for a whole collection.
 * @property {number} threshold
 * @property {string} summary
 * @property {{name: string, value: string}[]} settings
 */

/** @typedef {{done: number, total: number}} Progress */

/** @typedef {{file: File, path: string}} Upload A file, and a name that no other upload has. */

/**
 * @typedef {object} Entry One scanned image.
 * @property {Upload} upload
 * @property {number} index Its place among the images of its file.
 * @property {ScanRecord} record
 * @property {Box[]} ignored The areas drawn on it.
 */

export {};
