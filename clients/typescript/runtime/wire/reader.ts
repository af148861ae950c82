// Reads the numbers of docs/wire.md from bytes, least significant bit first.

import { malformed } from "./errors.ts";

// A byte order mark is an ordinary character to Go, so the decoder must keep it.
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
const scratch = new Int32Array(2);

/** Decodes UTF-8. Each invalid sequence becomes U+FFFD, because a Go string may hold any bytes. */
export function decodeText(bytes: Uint8Array): string {
  return utf8.decode(bytes);
}

/** Unpacks what a `Writer` packed. Every failure throws a `WireError`. */
export class Reader {
  /**
   * How many bytes of blobs edits may still make. It is -1 if blobs are plain texts, and otherwise each changed blob
   * starts with the bit that says whether edits follow.
   */
  editRoom = -1;
  /** The position of the next bit, counted from the start of the array. */
  position = 0;
  #bytes: Uint8Array = new Uint8Array(0);
  /** The position after the last bit of the input. */
  #end = 0;

  /** Starts to read the bytes from `start` up to `end`. */
  reset(bytes: Uint8Array, start = 0, end = bytes.length): this {
    this.#bytes = bytes;
    this.position = 8 * start;
    this.#end = 8 * end;
    this.editRoom = -1;
    return this;
  }

  /** The number of bits that are left. */
  get remaining(): number {
    return this.#end - this.position;
  }

  /** Returns at least the next 25 bits without consuming them. Bits beyond the input have no meaning. */
  peek(): number {
    const bytes = this.#bytes;
    const at = this.position >> 3;
    return (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >> (this.position & 7);
  }

  /** Reads up to 24 bits. */
  #take(n: number): number {
    if (n > this.remaining) malformed("it ends early");
    const value = this.peek() & ((1 << n) - 1);
    this.position += n;
    return value;
  }

  /** Reads up to 32 bits as a lane holds them, so the result is negative if the 32nd bit is set. */
  word(n: number): number {
    return n > 24 ? this.#take(16) | (this.#take(n - 16) << 16) : this.#take(n);
  }

  /** Reads an unsigned number of up to 32 bits. */
  bits(n: number): number {
    return this.word(n) >>> 0;
  }

  bool(): boolean {
    return this.#take(1) > 0;
  }

  /** Reads a count, and refuses one that a `number` cannot hold. */
  count(): number {
    let size = 0;
    while (!this.bool()) size++;
    if (size < 30) return this.word(size) + (1 << size) - 1;
    if (size > 53) malformed("a number is too wide");
    return safe(this.bits(30) - 1 + this.bits(size - 30) * 2 ** 30 + 2 ** size);
  }

  /** Reads a count, and refuses it unless it is less than `limit`. */
  below(limit: number): number {
    const count = this.count();
    return count < limit ? count : malformed("a count is too large");
  }

  /** Reads a signed number, and refuses one that a `number` cannot hold. */
  int(): number {
    this.vector(scratch, 1);
    return safe(scratch[1] * 2 ** 32 + (scratch[0] >>> 0));
  }

  /** Reads a vector of one to three residuals. Each is stored in two words of `residuals`, with the low word first. */
  vector(residuals: Int32Array, count: number): void {
    const widthClass = this.#take(2);
    let width = widthClass && 4 * widthClass - 3 + this.#take(widthClass > 2 ? 3 : 2);
    if (width > 15) width = 1 + this.#take(6);
    const omitted = count > 2 && width > 0 ? this.#take(2) - 1 : -1;
    for (let i = 0; i < count; i++) {
      let low = 0;
      let high = 0;
      if (width > 0 && i !== omitted) {
        if (width > 32) {
          low = this.word(32);
          high = (this.word(width - 32) - (1 << (width - 33))) | 0;
        } else {
          low = (this.word(width) - (1 << (width - 1))) | 0;
          high = low >> 31;
        }
      }
      residuals[2 * i] = low;
      residuals[2 * i + 1] = high;
    }
  }

  /** Skips to the next byte boundary, and refuses padding that is not zero. */
  align(): void {
    if (this.#take(-this.position & 7)) malformed("padding is not zero");
  }

  /** Aligns, and returns a view of the next `n` bytes. */
  raw(n: number): Uint8Array {
    this.align();
    if (8 * n > this.remaining) malformed("it ends early");
    const start = this.position >> 3;
    this.position += 8 * n;
    return this.#bytes.subarray(start, start + n);
  }

  /** Reads a text of at most `maxBytes` bytes. */
  text(maxBytes: number): string {
    return decodeText(this.raw(this.below(maxBytes + 1)));
  }

  /** Aligns, and returns a view of all the bytes that are left. */
  rest(): Uint8Array {
    return this.raw(this.remaining >> 3);
  }

  /** Reports whether anything but padding is left. */
  more(): boolean {
    return this.remaining > 7 || (this.peek() & ((1 << this.remaining) - 1)) > 0;
  }

  /** Throws unless only padding is left. */
  finish(): void {
    if (this.more()) malformed("it has data after its end");
  }
}

function safe(value: number): number {
  return Number.isSafeInteger(value) ? value : malformed("a number is too wide");
}
