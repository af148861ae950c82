// Sends the states of a recording through @colyseus/schema.

import { Decoder, Encoder, schema, t } from "@colyseus/schema";
import type { EntityState } from "./recording.ts";

const fields = ["x", "y", "z", "yaw", "pitch"] as const;
const stepsPerUnit = [500, 500, 500, 10, 10];

/** Declares a map of movers, whose fields all have one type. */
function declareState(type: typeof t.uint16) {
  const Mover = schema({ x: type(), y: type(), z: type(), yaw: type(), pitch: type() }, "Mover");
  return { Mover, State: schema({ movers: t.map(Mover) }, "State") };
}

/** One way to declare a mover. */
export interface Model extends ReturnType<typeof declareState> {
  /** Returns what a field holds for a whole number of netgen's steps. So both sides see the same changes. */
  store(steps: number, field: number): number;
}

/** Has metres and degrees, as netgen's values do. */
export const floats: Model = {
  ...declareState(t.float32),
  store: (steps, field) => Math.fround(steps / stepsPerUnit[field]),
};

/** Is the model of the other benchmarks. A position wraps at 131 m, and nothing turns the steps back into metres. */
export const shorts: Model = { ...declareState(t.uint16), store: (steps) => steps & 0xffff };

function stored(model: Model, entity: EntityState, field: number): number {
  return model.store(Math.round(entity[1 + field] * stepsPerUnit[field]), field) + 0;
}

/** Returns the patch for each state. */
export function encodePatches(model: Model, states: EntityState[][]): Uint8Array[] {
  Encoder.BUFFER_SIZE = 1 << 20;
  const root = new model.State();
  const encoder = new Encoder(root);
  return states.map((state) => {
    const absent = new Set(root.movers.keys());
    for (const entity of state) {
      const key = entity[0].toString(36);
      const mover = root.movers.get(key) ?? new model.Mover();
      for (const [i, name] of fields.entries()) mover[name] = stored(model, entity, i);
      if (!absent.delete(key)) root.movers.set(key, mover);
    }
    for (const key of absent) root.movers.delete(key);
    // The copy is in Node's pool of buffers, as netgen's packets are.
    const { buffer, byteOffset, length } = Buffer.from(encoder.encode());
    encoder.discardChanges();
    return new Uint8Array(buffer, byteOffset, length);
  });
}

/** A decoder with no callbacks, and its copy of the state. */
export class Replica {
  readonly decoder: Decoder<InstanceType<Model["State"]>>;
  readonly #model: Model;

  constructor(model: Model) {
    this.#model = model;
    this.decoder = new Decoder(new model.State());
  }

  /** Throws unless the copy equals a state. */
  verify(state: EntityState[]): void {
    const { movers } = this.decoder.state;
    for (const entity of state) {
      const mover = movers.get(entity[0].toString(36));
      if (fields.some((name, i) => mover?.[name] !== stored(this.#model, entity, i))) {
        throw new Error(`Colyseus has ${JSON.stringify(mover)} for ${entity}`);
      }
    }
  }
}
