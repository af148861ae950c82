// This player joins the room that has a code, and runs up the field. It says when the C# bot has scored.

import * as net from "./net/index.ts";

const [address, code] = process.argv.slice(2);
const client = net.joinRoom(net.Protocol, address, net.roomByCode(code), {
  playerName: "Tess",
  input(world) {
    for (const [entity] of net.StickCommand.each(world)) net.StickCommand.set(entity, { x: 0, y: -1 });
  },
});

setInterval(() => {
  client.update(performance.now());
  if (client.error) throw client.error;
  const bot = client.roster.members.find(({ name }) => name === "Sharp");
  const purse = bot && net.PurseChannel.get(net.PurseChannel.ownedBy(client.world, bot.peer));
  if (purse?.score) console.log("Sharp has scored");
}, 16);
