// Operations on lanes and blobs that make no garbage.

import type { Blobs } from "../wire/layout.ts";
import { sameBytes } from "../wire/serial.ts";

/** The blobs of a struct that has none. */
export const noBlobs: Blobs = [];

/** A quantised value. */
export interface State {
  lanes: Int32Array;
  blobs: Blobs;
}

/** Returns a state whose lanes are zero and whose blobs are empty. */
export function newState(lanes: number, blobs: number): State {
  return { lanes: new Int32Array(lanes), blobs: blobs === 0 ? noBlobs : Array(blobs).fill(new Uint8Array()) };
}

export function copyLanes(to: Int32Array, toAt: number, from: Int32Array, fromAt: number, count: number): void {
  for (let i = 0; i < count; i++) to[toAt + i] = from[fromAt + i];
}

/** Reports whether the first `count` lanes of `a` equal those of `b` from `bAt` on. */
export function sameLanes(a: Int32Array, b: Int32Array, bAt: number, count: number): boolean {
  for (let i = 0; i < count; i++) {
    if (a[i] !== b[bAt + i]) return false;
  }
  return true;
}

/** Reports whether the first `count` blobs of two states are equal. */
export function sameBlobs(a: Blobs, b: Blobs, count: number): boolean {
  for (let i = 0; i < count; i++) {
    if (!sameBytes(a[i], b[i])) return false;
  }
  return true;
}

/** Makes a state equal to the lanes from `at` on, and to some blobs. */
export function setState(to: State, lanes: Int32Array, at: number, blobs: Blobs): void {
  copyLanes(to.lanes, 0, lanes, at, to.lanes.length);
  for (let i = 0; i < to.blobs.length; i++) to.blobs[i] = blobs[i];
}

/** Returns an array that holds at least `size` lanes, and that starts with the lanes of the given array. */
export function grown(lanes: Int32Array, size: number): Int32Array {
  if (size <= lanes.length) return lanes;
  const larger = new Int32Array(2 * size);
  larger.set(lanes);
  return larger;
}
