// Inline strings and slices, which are stored in lanes as a length and an array with room for the longest value. Each
// takes one slot for its length, and then the slots of all the elements that it has room for.

import { arrayOf } from "./containers.ts";
import { Int } from "./integers.ts";
import type { Tags } from "./scalar.ts";
import { checkLength } from "./serial.ts";
import { numbers, unusedSlot, values } from "./slots.ts";
import { decodeText, encodeText } from "./text.ts";

export interface InlineSpec extends Tags {
  /** The most bytes or elements. */
  capacity: number;
  /** For a slice, the number of slots in an element. A string lacks this property. */
  stride?: number;
}

/** The length of an inline value. For a slice it is 0 for nil, and otherwise the number of elements plus one. */
export class InlineLength extends Int {
  readonly #owner: string;
  readonly #spec: InlineSpec;
  readonly #bias: number;
  readonly #stride: number;

  constructor(field: string, spec: InlineSpec) {
    const bias = spec.stride === undefined ? 0 : 1;
    super(`${field}.Len`, { size: 16, max: spec.capacity + bias });
    this.#owner = field;
    this.#spec = spec;
    this.#bias = bias;
    this.#stride = spec.stride ?? 1;
  }

  override pack(slot: number, lanes: Int32Array, at: number): void {
    checkLength(this.#owner, numbers[slot] - this.#bias, this.#spec.capacity);
    super.pack(slot, lanes, at);
  }

  override unpack(slot: number, lanes: Int32Array, at: number): void {
    super.unpack(slot, lanes, at);
    // The string that was gathered no longer matches the slots.
    values[slot] = undefined;
  }

  override unpackExact(slot: number, lanes: Int32Array, at: number): void {
    this.lanes[0].check(lanes, at);
    this.unpack(slot, lanes, at);
  }

  /** Also marks the slots of the unused elements, whose tags do not apply. */
  override checkSlot(slot: number): void {
    const { capacity, nonzero } = this.#spec;
    const length = Math.max(numbers[slot] - this.#bias, 0);
    checkLength(this.#owner, length, capacity, nonzero);
    values.fill(unusedSlot, slot + 1 + length * this.#stride, slot + 1 + capacity * this.#stride);
  }

  /** Stops the elements from being blended while the length is changing, by making `b` the same as `a`. */
  override shift(slot: number, a: number, b: number): void {
    const length = Math.max(numbers[slot], 1);
    if (Math.max(numbers[a], 1) === length && Math.max(numbers[b], 1) === length) return;
    numbers.copyWithin(b + 1, a + 1, a + 1 + this.#spec.capacity * this.#stride);
  }
}

/** Stores an inline string in the slots from `slot` on, and returns the next free slot. */
export function gatherText(text: string, slot: number, capacity: number): number {
  const bytes = encodeText(text);
  values[slot] = text;
  numbers[slot] = bytes.length;
  for (let i = 0; i < capacity; i++) numbers[slot + 1 + i] = i < bytes.length ? bytes[i] : 0;
  return slot + 1 + capacity;
}

/** Returns the inline string whose slots start at `slot`. */
export function scatterText(slot: number, capacity: number): string {
  const gathered = values[slot] as string | undefined;
  return gathered ?? decodeText(new Uint8Array(numbers.subarray(slot + 1, slot + 1 + numbers[slot])), capacity);
}

/** Returns the number that stands for the length of an inline slice. */
export function inlineLength(slice: ArrayLike<unknown> | null): number {
  return slice ? slice.length + 1 : 0;
}

/** Returns a new inline slice of zero values, given the result of `inlineLength`. */
export function inlineSlice<E>(length: number, create: () => E): E[] | null {
  return length ? arrayOf(length - 1, create) : null;
}

/** Is `inlineSlice` for a byte slice. */
export function inlineBytes(length: number): Uint8Array | null {
  return length ? new Uint8Array(length - 1) : null;
}
