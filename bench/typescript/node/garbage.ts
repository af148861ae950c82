// Counts the bytes that a client allocates in steady play. Usage: node garbage.ts RECORDINGS

import { GCProfiler, getHeapStatistics } from "node:v8";
import { draw } from "./game.ts";
import { Player } from "./player.ts";
import { type Recording, readPairs } from "./recording.ts";
import { printTable } from "./table.ts";

/** The passes over all the scenes that are not counted, in which the engine compiles the code. */
const warmUpRounds = 3;

/** Returns how many bytes some work allocates on the heap, whether or not they are collected meanwhile. */
function allocatedBy(work: () => void): number {
  const collections = new GCProfiler();
  collections.start();
  const before = getHeapStatistics().used_heap_size;
  work();
  let bytes = getHeapStatistics().used_heap_size - before;
  for (const { beforeGC, afterGC } of collections.stop().statistics) {
    bytes += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
  }
  return bytes;
}

interface Result {
  entities: number;
  bytesPerFrame: number;
  rollbacks: number;
}

/** Plays a scene with a watcher, and draws every frame. Only the second half counts, when all buffers have grown. */
function measure(recording: Recording): Result {
  const { name, frames, states } = recording;
  const player = Player.joined(recording);
  const { client, channel } = player;
  let changes = 0;
  let drawn = 0;
  channel.watch(client.world, () => changes++);
  const play = (first: number, end: number): void => {
    for (let i = first; i < end; i++) {
      player.frame(frames[i]);
      drawn = draw(client.world, channel);
    }
  };

  const half = frames.length >> 1;
  play(0, half);
  const rollbacksBefore = client.stats.rollbacks;
  changes = 0;
  const bytes = allocatedBy(() => play(half, frames.length));
  player.verify(states[0]);
  if (drawn !== states[0].length || changes < drawn) throw new Error(`${name}: ${drawn} drawn, and ${changes} changes`);
  const rollbacks = client.stats.rollbacks - rollbacksBefore;
  return { entities: drawn, bytesPerFrame: bytes / (frames.length - half), rollbacks };
}

const pairs = readPairs(process.argv[2]);
for (let round = 0; round < warmUpRounds; round++) pairs.flat().forEach(measure);

const rows = [["scene", "entities", "rollbacks", "bytes", "for each further entity"]];
for (const pair of pairs) {
  const [few, many] = pair.map(measure);
  rows.push([
    pair[0].name,
    `${few.entities} / ${many.entities}`,
    `${few.rollbacks} / ${many.rollbacks}`,
    `${few.bytesPerFrame.toFixed(0)} / ${many.bytesPerFrame.toFixed(0)}`,
    Math.max((many.bytesPerFrame - few.bytesPerFrame) / (many.entities - few.entities), 0).toFixed(1),
  ]);
}
printTable(`Bytes allocated in one frame, on Node ${process.versions.node}`, rows);
