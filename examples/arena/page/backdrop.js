// Draws the parts of the level that never move. All lengths are in metres.
import { strokeCircle, strokePath, teamColours } from "./pen.js";

// floorColours shade the floor from one team's end to the other's.
const floorColours = ["#2a1620", "#111428", "#0e1529", "#0b2238"];
const tileSize = 2;
const wallColour = "#8f83ff";

// drawLevel needs the scale, in canvas pixels to a metre, because a canvas's transform does not apply to shadows.
export function drawLevel(pen, level, scale) {
  drawTiles(pen, level.Half);
  strokeCircle(pen, "#ffffff18", 0.08, { X: 0, Y: 0 }, 4);
  for (const [team, points] of level.Spawns.entries()) {
    for (const point of points) {
      strokeCircle(pen, `${teamColours[team]}40`, 0.08, point, 1);
    }
  }
  drawWalls(pen, level, scale);
}

function drawTiles(pen, half) {
  const gradient = pen.createLinearGradient(-half.X, 0, half.X, 0);
  for (const [i, colour] of floorColours.entries()) {
    gradient.addColorStop(i / (floorColours.length - 1), colour);
  }
  pen.fillStyle = gradient;
  pen.fillRect(-half.X, -half.Y, 2 * half.X, 2 * half.Y);

  strokePath(pen, "#ffffff0d", 0.04, () => {
    for (let x = -half.X; x < half.X; x += tileSize) {
      for (let y = -half.Y; y < half.Y; y += tileSize) {
        pen.rect(x, y, tileSize, tileSize);
      }
    }
  });
}

// drawWalls draws the four side walls as one line round the floor, and each piece of cover as a filled box.
function drawWalls(pen, level, scale) {
  pen.shadowColor = "#7a6cff";
  pen.shadowBlur = scale * 0.7;
  pen.fillStyle = "#1b1d42";
  strokePath(pen, wallColour, 0.1, () => traceBox(pen, { X: 0, Y: 0 }, level.Half, 0.3));
  for (const { Centre, Half } of level.Walls) {
    const isCover = Math.abs(Centre.X) < level.Half.X && Math.abs(Centre.Y) < level.Half.Y;
    if (isCover) {
      strokePath(pen, wallColour, 0.14, () => traceBox(pen, Centre, Half, 0.15));
      pen.fill();
    }
  }
}

function traceBox(pen, centre, half, cornerRadius) {
  pen.roundRect(centre.X - half.X, centre.Y - half.Y, 2 * half.X, 2 * half.Y, cornerRadius);
}
