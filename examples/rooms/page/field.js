// Draws the field, its coins and its runners.

// These are the size of the field in metres, as in the Go package game.
export const fieldWidth = 16;
const fieldHeight = 10;

// grounds holds the two colours of each field that a room's metadata can name.
const grounds = new Map([
  ["grass", ["#24603f", "#286946"]],
  ["sand", ["#8a6a3d", "#927243"]],
  ["night", ["#1a2147", "#1e2650"]],
]);
const runnerColours = ["#c792ff", "#4cc9ff", "#ff7a6b", "#8dea7b"];

export function colourOf(player) {
  return runnerColours[player.Peer % runnerColours.length];
}

export function drawField(canvas, scene) {
  const pen = canvas.getContext("2d");
  const square = canvas.width / fieldWidth;
  const ground = grounds.get(scene.Room.metadata?.field) ?? grounds.get("grass");
  for (let row = 0; row < fieldHeight; row++) {
    for (let column = 0; column < fieldWidth; column++) {
      pen.fillStyle = ground[(row + column) % 2];
      pen.fillRect(column * square, row * square, square, square);
    }
  }

  const disc = (x, y, radius, fill, edge) => {
    pen.beginPath();
    pen.arc(x * square, y * square, radius * square, 0, 2 * Math.PI);
    pen.fillStyle = fill;
    pen.strokeStyle = edge;
    pen.lineWidth = 5;
    pen.fill();
    pen.stroke();
  };
  for (const coin of scene.Coins ?? []) {
    disc(coin.Column + 0.5, coin.Row + 0.5, 0.24, "#ffd24a", "#c8901a");
  }
  pen.font = "600 22px system-ui, sans-serif";
  pen.textAlign = "center";
  for (const player of scene.Players ?? []) {
    pen.globalAlpha = player.Away ? 0.4 : 1;
    disc(player.X, player.Y, 0.4, colourOf(player), player.Mine ? "#fff" : "#0b0f1d");
    pen.fillStyle = "#fff";
    pen.fillText(player.Name, player.X * square, (player.Y + (player.Y < 1 ? 0.75 : -0.55)) * square);
  }
  pen.globalAlpha = 1;
}
