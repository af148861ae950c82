// Reads ticks of [id, x, y, z, yaw, pitch] as JSON, and prints the bytes that @colyseus/schema sends for them.
import { readFileSync } from "node:fs";
import { Decoder, Encoder, schema, t } from "@colyseus/schema";

// uint16 is the smallest Colyseus type that holds these values. A position wraps on a map more than 131 m wide,
// so on such a map the result is smaller than a real game's would be.
const fields = ["x", "y", "z", "yaw", "pitch"];
const Mover = schema(Object.fromEntries(fields.map((name) => [name, t.uint16()])), "Mover");
const State = schema({ movers: t.map(Mover) }, "State");

Encoder.BUFFER_SIZE = 1 << 20;
const state = new State();
const copy = new State();
const encoder = new Encoder(state);
const decoder = new Decoder(copy);
let bytes = 0;
for (const rows of JSON.parse(readFileSync(0, "utf8"))) {
  const absent = new Set(state.movers.keys());
  for (const [id, ...steps] of rows) {
    const key = id.toString(36);
    if (!absent.delete(key)) state.movers.set(key, new Mover());
    fields.forEach((name, i) => (state.movers.get(key)[name] = steps[i] & 0xffff));
  }
  for (const key of absent) state.movers.delete(key);
  const patch = encoder.encode();
  bytes += patch.length;
  decoder.decode(patch);
  encoder.discardChanges();
  for (const [key, mover] of state.movers) {
    const differs = fields.some((name) => copy.movers.get(key)?.[name] !== mover[name]);
    if (differs) throw new Error(`mover ${key} did not arrive`);
  }
}
console.log(bytes);
