// The game of package match on Colyseus, with 16-bit fields, over an unencrypted WebSocket.
// The arguments are "server" or "bots", an address, and the number of clients. Reports are as in package rig.
import { createInterface } from "node:readline";
import { schema, t } from "@colyseus/schema";

const [role, address, clients] = process.argv.slice(1);
const tickRate = 60;
// Positions are in steps of 2 mm, and angles in steps of 0.1°, as in the netgen game.
const stride = 50;
const wall = 30000;

const Body = schema({ x: t.int16(), y: t.int16(), yaw: t.uint16() }, "Body");
const State = schema({ bodies: t.map(Body) }, "State");
const Input = schema({ forward: t.int8(), yaw: t.uint16(), fire: t.boolean() }, "Input");

function report(value) {
  console.log(JSON.stringify(value));
}

// answerRequests sends a report for each line from the parent process, and exits when the parent has gone.
function answerRequests(answer) {
  createInterface({ input: process.stdin })
    .on("line", () => report(answer()))
    .on("close", () => process.exit());
}

function clamp(position) {
  return Math.round(Math.min(Math.max(position, -wall), wall));
}

function move(body, input) {
  const angle = (input.yaw * Math.PI) / 1800;
  body.x = clamp(body.x + Math.cos(angle) * input.forward * stride);
  body.y = clamp(body.y + Math.sin(angle) * input.forward * stride);
  body.yaw = input.yaw;
}

async function runServer() {
  const { Server, Room } = await import("@colyseus/core");
  const { WebSocketTransport } = await import("@colyseus/ws-transport");

  // A room sends 20 patches a second by default.
  class Match extends Room {
    maxClients = 10;
    state = new State();
    inputs = this.defineInput(Input);

    onCreate() {
      this.setFixedTimestep(() => this.step(), tickRate);
    }

    onJoin(client) {
      this.state.bodies.set(client.sessionId, new Body({ x: 0, y: 0, yaw: 0 }));
    }

    step() {
      this.state.bodies.forEach((body, id) => {
        for (const input of this.inputs.get(id)) {
          move(body, input);
        }
      });
    }
  }

  const server = new Server({ transport: new WebSocketTransport(), greet: false });
  server.define("match", Match);
  const url = new URL(`http://${address}`);
  await server.listen(Number(url.port), url.hostname);
  report(url.origin);
  answerRequests(() => ({}));
}

// steer sends one bot's input at every tick. The input is the same as that of match.Steer.
function steer(input, bot) {
  const start = performance.now();
  let tick = 0;
  function frame() {
    tick++;
    input.data.forward = 1;
    input.data.yaw = Math.round(1800 + 1700 * Math.sin(tick / 47 + bot) + 90 * Math.sin(tick / 5));
    input.data.fire = Math.floor(tick / 30) % 4 === 0;
    input.send();
    const due = start + (tick * 1000) / tickRate;
    setTimeout(frame, Math.max(due - performance.now(), 0));
  }
  frame();
}

async function runBots() {
  const { Client } = await import("@colyseus/sdk");
  let updates = 0;
  for (let bot = 0; bot < Number(clients); bot++) {
    const room = await new Client(address).joinOrCreate("match");
    room.onStateChange(() => updates++);
    steer(room.input(), bot);
  }
  report(updates);
  answerRequests(() => updates);
}

await (role === "server" ? runServer() : runBots());
