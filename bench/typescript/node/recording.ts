// Reads the recordings that ../record.go writes.

import { readFileSync } from "node:fs";

/** All that passes in one direction in one frame, in base64. */
export interface EncodedPackets {
  stream?: string;
  datagrams?: string[];
}

export interface Packets {
  stream: Uint8Array | undefined;
  datagrams: Uint8Array[];
}

export type EntityState = [id: number, x: number, y: number, z: number, yaw: number, pitch: number];

export type ChannelName = "mover" | "glider" | "body" | "runner";

/** All that a client received in one scene. */
export interface Recording<P = Packets> {
  name: string;
  channel: ChannelName;
  /** The number of frames in a second. */
  tickRate: number;
  /** The frames before the scene begins. */
  joining: P[];
  frames: P[];
  /** What the client must have after each of the last frames. */
  states: EntityState[][];
}

function decodeBytes(base64: string): Uint8Array {
  const { buffer, byteOffset, length } = Buffer.from(base64, "base64");
  return new Uint8Array(buffer, byteOffset, length);
}

export function decodePackets({ stream, datagrams = [] }: EncodedPackets): Packets {
  return { stream: stream === undefined ? undefined : decodeBytes(stream), datagrams: datagrams.map(decodeBytes) };
}

/** Reads a file of recordings, which come in pairs. */
export function readPairs(path: string): [Recording, Recording][] {
  const encoded: Recording<EncodedPackets>[] = JSON.parse(readFileSync(path, "utf8"));
  const all = encoded.map((r) => ({
    ...r,
    joining: r.joining.map(decodePackets),
    frames: r.frames.map(decodePackets),
  }));
  return Array.from({ length: all.length / 2 }, (_, i) => [all[2 * i], all[2 * i + 1]]);
}
