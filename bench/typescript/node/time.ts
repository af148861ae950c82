// Times netgen's client and Colyseus's decoder on the same traces, by turns. Usage: node time.ts RECORDINGS ROUNDS

import { encodePatches, floats, type Model, Replica, shorts } from "./colyseus.ts";
import { draw } from "./game.ts";
import { Player } from "./player.ts";
import { type EntityState, type Recording, readPairs } from "./recording.ts";
import { printTable } from "./table.ts";

/** A client that is ready for a trace's first snapshot. */
interface Run {
  /** Applies the snapshots from `first` up to `end`. */
  play(first: number, end: number): void;
  verify(state: EntityState[]): void;
}

/** The passes that are not timed, in which the engine compiles the code. */
const warmUpRounds = 5;
/** About how many movers' updates one lap has. A lap is short, so that the system seldom interrupts it. */
const moversPerLap = 400;

function netgen(recording: Recording, isDrawn: boolean): () => Run {
  return () => {
    const player = Player.joined(recording);
    const play = (first: number, end: number): void => {
      for (let i = first; i < end; i++) {
        player.frame(recording.frames[i]);
        if (isDrawn) draw(player.client.world, player.channel);
      }
    };
    return { play, verify: (state) => player.verify(state) };
  };
}

function colyseus(model: Model, states: EntityState[][]): () => Run {
  const patches = encodePatches(model, states);
  return () => {
    const replica = new Replica(model);
    const play = (first: number, end: number): void => {
      for (let i = first; i < end; i++) replica.decoder.decode(patches[i]);
    };
    return { play, verify: (state) => replica.verify(state) };
  };
}

function countMovers(states: EntityState[][]): number {
  return states.reduce((sum, state) => sum + state.length, 0);
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Throws unless a contestant has every state of the trace in turn. */
function check(start: () => Run, states: EntityState[][]): void {
  const run = start();
  for (const [i, state] of states.entries()) {
    run.play(i, i + 1);
    run.verify(state);
  }
}

/** Returns each contestant's nanoseconds for a whole trace, as the sum of its median time for each lap. */
function race(contestants: (() => Run)[], states: EntityState[][], rounds: number): number[] {
  for (const start of contestants) check(start, states);
  const lapLength = Math.ceil((moversPerLap * states.length) / countMovers(states));
  const laps = Math.ceil(states.length / lapLength);
  const times = contestants.map(() => Array.from({ length: laps }, (): number[] => []));
  for (let round = -warmUpRounds; round < rounds; round++) {
    const runs = contestants.map((start) => start());
    for (let lap = 0; lap < laps; lap++) {
      for (let turn = 0; turn < runs.length; turn++) {
        // The order changes, because a contestant gains from following one that has run the same code.
        const i = round % 2 === 0 ? turn : runs.length - 1 - turn;
        const before = performance.now();
        runs[i].play(lap * lapLength, Math.min((lap + 1) * lapLength, states.length));
        if (round >= 0) times[i][lap].push(1e6 * (performance.now() - before));
      }
    }
    for (const run of runs) run.verify(states[states.length - 1]);
  }
  return times.map((byLap) => byLap.reduce((sum, lap) => sum + median(lap), 0));
}

const rows = [["trace", "movers", "Colyseus float32", "Colyseus uint16", "plain", "interpolated", "view of one"]];
for (const [plain, interpolated] of readPairs(process.argv[2])) {
  const { name, states } = plain;
  const contestants = [
    colyseus(floats, states),
    colyseus(shorts, states),
    netgen(plain, false),
    netgen(interpolated, false),
    netgen(interpolated, true),
  ];
  const [floatTime, shortTime, plainTime, interpolatedTime, drawnTime] = race(
    contestants,
    states,
    Number(process.argv[3]),
  );
  const movers = countMovers(states);
  const each = (time: number): string => (time / states.length).toFixed(0);
  const compared = (time: number): string => `${each(time)} (${(time / Math.min(floatTime, shortTime)).toFixed(2)})`;
  rows.push([
    name,
    (movers / states.length).toFixed(1),
    each(floatTime),
    each(shortTime),
    compared(plainTime),
    compared(interpolatedTime),
    ((drawnTime - interpolatedTime) / movers).toFixed(0),
  ]);
}
printTable(`Nanoseconds for one snapshot (over the faster Colyseus), on Node ${process.versions.node}`, rows);
