// Unpacks the payload that cmd/flame/payload.c describes.
/* exported loadProfile */

/**
 * @typedef {object} Manifest
 * @property {string} order "name", "weight" or "time"
 * @property {boolean} reverse
 * @property {boolean} icicle
 * @property {number} factor
 * @property {number} frameHeight
 * @property {number} minWidth
 * @property {boolean} minWidthIsPercent
 * @property {string} font
 * @property {number} fontSize
 * @property {boolean} selfChange
 * @property {number} entryCount
 * @property {number} perUnit weights are whole numbers, and this many make one unit
 * @property {number} total the weight of the full width, or 0
 * @property {boolean} differential
 * @property {boolean} timed
 * @property {boolean} merged whether some entries are several samples
 * @property {{label: string, colour: number}[]} legend
 * @property {number[]} changeBounds
 * @property {{name: string, unit: string, counted: boolean}[]} events
 * @property {string[]} threads
 * @property {{thread: number, event: number}[]} tracks
 * @property {number} firstEvent
 * @property {string[]} names sorted
 * @property {number[]} colours by name
 * @property {string} kinds by name: "j" for JIT or interpreted code, "i" for inlined, else "-"
 * @property {number} rootColour
 */

/**
 * @typedef {object} Entries
 * @property {Uint32Array} frames the names of all stacks, end to end, outermost first
 * @property {number[]} starts by stack: where it is in frames; one more marks the end
 * @property {Uint32Array} stack by entry, as are the rest
 * @property {Float64Array} weight
 * @property {Float64Array} before
 * @property {Uint32Array} track
 * @property {Uint32Array} samples
 * @property {Float64Array} time in microseconds
 */

/** @typedef {Manifest & Entries} Profile */

/** @param {Element} element */
function inflatePiece(element) {
  const text = atob(element.textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  return new Response(stream).arrayBuffer();
}

class Unpacker {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.position = 0;
    this.frames = new Uint32Array(bytes.length);
    this.starts = [0];
  }

  number() {
    let number = 0;
    for (let place = 1; ; place *= 128) {
      const byte = this.bytes[this.position++];
      number += (byte & 127) * place;
      if (!(byte & 128)) return number;
    }
  }

  stack() {
    const known = this.number();
    if (known) return known - 1;

    const id = this.starts.length - 1;
    const start = this.starts[id];
    const shared = this.number();
    const end = start + shared + this.number();
    if (end > this.frames.length) {
      const larger = new Uint32Array(2 * end);
      larger.set(this.frames);
      this.frames = larger;
    }
    if (shared) this.frames.copyWithin(start, this.starts[id - 1], this.starts[id - 1] + shared);
    for (let i = start + shared; i < end; i++) this.frames[i] = this.number();
    this.starts.push(end);
    return id;
  }
}

/** @returns {Promise<Profile>} */
async function loadProfile() {
  const pieces = await Promise.all([...document.querySelectorAll(".payload")].map(inflatePiece));
  const bytes = new Uint8Array(await new Blob(pieces).arrayBuffer());
  const lineEnd = bytes.indexOf(10);
  /** @type {Manifest} */
  const manifest = JSON.parse(new TextDecoder().decode(bytes.subarray(0, lineEnd)));
  const input = new Unpacker(bytes.subarray(lineEnd + 1));

  const count = manifest.entryCount;
  const stack = new Uint32Array(count);
  const track = new Uint32Array(count);
  const samples = new Uint32Array(count).fill(1);
  const weight = new Float64Array(count);
  const before = new Float64Array(count);
  const time = new Float64Array(count);
  for (let entry = 0, now = 0; entry < count; entry++) {
    stack[entry] = input.stack();
    weight[entry] = input.number();
    if (manifest.differential) before[entry] = input.number();
    if (manifest.tracks.length > 1) track[entry] = input.number();
    if (manifest.timed) {
      const step = input.number();
      now += step % 2 ? -(step + 1) / 2 : step / 2;
      time[entry] = now;
    }
    if (manifest.merged) samples[entry] = input.number();
  }
  const { frames, starts } = input;
  return { ...manifest, frames, starts, stack, weight, before, track, samples, time };
}
