// This player joins the room that has a code, and runs up the field. It says what the C# bot has done.

import * as net from "./net/index.ts";

const [address, code] = process.argv.slice(2);
const client = net.joinRoom(net.Protocol, address, net.roomByCode(code), {
  playerName: "Tess",
  input(world) {
    for (const [entity] of net.StickCommand.each(world)) net.StickCommand.set(entity, { x: 0, y: -1 });
  },
});

let hasScored = false;
setInterval(() => {
  client.update(performance.now());
  if (client.error) throw client.error;
  const bot = client.roster.members.find(({ name }) => name === "Sharp");
  const purse = bot && net.PurseChannel.get(net.PurseChannel.ownedBy(client.world, bot.peer));
  if (bot?.away) throw new Error("Sharp has gone without a goodbye");
  hasScored ||= !!purse?.score;
  if (hasScored) console.log(bot ? "Sharp has scored" : "Sharp has left");
}, 16);
