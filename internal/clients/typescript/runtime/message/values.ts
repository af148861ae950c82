// A value travels as a delta: on its own from one baseline, or in a record from up to three.

import { newState, noBlobs, type State } from "../core/lanes.ts";
import { stampLanes, type Table } from "../entity/table.ts";
import { malformed, WireError } from "../wire/errors.ts";
import type { Baseline, Blobs, Layout } from "../wire/layout.ts";
import { Reader } from "../wire/reader.ts";
import type { Writer } from "../wire/writer.ts";

/** Returns a baseline that has yet to be set. */
export function newBaseline(): Baseline {
  const none = new Int32Array();
  return { newer: none, newerAt: 0, older: none, olderAt: 0, far: none, farAt: 0, slope: 0, farSlope: 0, blobs: [] };
}

/** Makes a baseline consist of one state, so that it predicts no change. */
export function setAlone(baseline: Baseline, lanes: Int32Array, at: number, blobs: Blobs = noBlobs): Baseline {
  baseline.newer = baseline.older = baseline.far = lanes;
  baseline.newerAt = baseline.olderAt = baseline.farAt = at;
  baseline.slope = baseline.farSlope = 0;
  baseline.blobs = blobs;
  return baseline;
}

/** Reads one channel's stamps and delta into a state that starts as a copy of the newer baseline. */
export function readChannel(
  reader: Reader,
  table: Table,
  lanes: Int32Array,
  at: number,
  blobs: Blobs,
  baseline: Baseline,
  isOwner: boolean,
): void {
  if (table.isWritable && (table.isShared || isOwner) && reader.bool()) {
    for (let i = 0; i < stampLanes; i++) {
      const change = reader.int();
      if (change !== (change | 0)) malformed("a stamp is too large");
      lanes[at + table.valueLanes + i] += change;
    }
  }
  if (table.command === undefined) table.layout.decode(reader, lanes, at, blobs, baseline, isOwner);
}

/** Writes a state as the payload of a frame, which is a 1 bit and then a delta from zero. */
export function writePayload(writer: Writer, layout: Layout<unknown>, state: State, isOwner: boolean): void {
  const zero = newState(layout.lanes, layout.blobs);
  writer.bool(true);
  layout.encode(writer, state.lanes, 0, state.blobs, setAlone(newBaseline(), zero.lanes, 0, zero.blobs), isOwner);
}

/** Returns the new value in the payload of a frame. A payload with no layout has no fields. */
export function readPayload(payload: Uint8Array, layout: Layout<unknown> | undefined): unknown {
  const reader = new Reader().reset(payload);
  if (!reader.bool()) throw new WireError("a payload does not start with a value");
  if (layout === undefined) return undefined;

  const { lanes, blobs } = newState(layout.lanes, layout.blobs);
  layout.decode(reader, lanes, 0, blobs, setAlone(newBaseline(), lanes, 0, blobs), true);
  reader.finish();
  const value = layout.create();
  layout.unpack(value, lanes, 0, blobs, true);
  return value;
}

/** Reads the next number of a list of gaps, which must be below `limit`. It returns -1 at the end of the list. */
export function readNext(reader: Reader, previous: number, limit: number): number {
  const gap = reader.below(limit - previous);
  return gap === 0 ? -1 : previous + gap;
}

/** Reads the ID of an entity's parent, or 0 if it has none. */
export function readParent(reader: Reader, child: number): number {
  return reader.bool() ? child + reader.int() : 0;
}
