// Reads a list of items and the steps of each snapshot as JSON, and prints the median size of the patches that
// @colyseus/schema sends for them.
import { readFileSync } from "node:fs";
import { Decoder, Encoder, schema, t } from "@colyseus/schema";

const Item = schema({ ID: t.uint32(), Kind: t.uint16(), Count: t.uint16(), Name: t.string() }, "Item");
const State = schema({ items: t.array(Item) }, "State");
const itemOf = (fields) => Object.assign(new Item(), fields);

function apply(items, { op, index, item, order }) {
  if (op === "count") {
    items[index].Count++;
  } else if (op === "insert" && index === 0) {
    items.unshift(itemOf(item));
  } else if (op === "insert") {
    items.push(itemOf(item));
  } else if (op === "remove") {
    items.splice(index, 1);
  } else {
    const places = new Map(order.map((from, place) => [items[from], place]));
    items.sort((a, b) => places.get(a) - places.get(b));
  }
}

Encoder.BUFFER_SIZE = 1 << 22;
const { items, snapshots } = JSON.parse(readFileSync(0, "utf8"));
const state = new State();
const copy = new State();
const encoder = new Encoder(state);
const decoder = new Decoder(copy);

function send() {
  const patch = encoder.encode();
  decoder.decode(patch);
  encoder.discardChanges();
  return patch.length;
}

for (const item of items) state.items.push(itemOf(item));
send();
const sizes = snapshots.map((steps) => {
  for (const step of steps ?? []) apply(state.items, step);
  return send();
});
if (JSON.stringify(copy.toJSON()) !== JSON.stringify(state.toJSON())) throw new Error("the copy differs");
console.log(sizes.sort((a, b) => a - b)[sizes.length >> 1]);
