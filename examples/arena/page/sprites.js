// Draws the things that move. Each is drawn at the pen's origin, facing along the X axis. All lengths are in metres.
import { gold, strokePath, strokePolygon, teamColours } from "./pen.js";

// minNamePixels keeps names legible on a small floor.
const minNamePixels = 10;

const shipCorners = [
  [0.85, 0],
  [-0.55, 0.6],
  [-0.25, 0],
  [-0.55, -0.6],
];
const rocketCorners = [
  [0.3, 0],
  [-0.5, 0.17],
  [-0.5, -0.17],
];
// aimLine shows the player where their ship points.
const aimLine = [
  [1.3, 0],
  [10, 0],
];

export function drawCrate(pen, radius) {
  const half = radius - 0.05;
  pen.fillStyle = "#3a2f18";
  pen.fillRect(-half, -half, 2 * half, 2 * half);
  strokePath(pen, gold, 0.1, () => pen.rect(-half, -half, 2 * half, 2 * half));
  strokePolygon(pen, `${gold}70`, 0.08, [
    [-half, -half],
    [half, half],
    [half, -half],
    [-half, half],
  ]);
}

export function drawRocket(pen, rocket) {
  pen.fillStyle = "#ffffff";
  strokePolygon(pen, teamColours[rocket.Team], 0.16, rocketCorners);
  pen.fill();
}

// drawShip needs the Camera for the sizes that are in pixels.
export function drawShip(pen, ship, camera) {
  const colour = teamColours[ship.Team];
  if (ship.Mine) {
    strokePolygon(pen, `${colour}50`, 1.2 / camera.pixelsPerMetre, aimLine);
  }
  pen.shadowColor = colour;
  pen.shadowBlur = camera.scale * 0.6;
  strokePolygon(pen, colour, 0.26, shipCorners);

  pen.shadowBlur = 0;
  pen.fillStyle = ship.Mine ? "#ffffff" : "#10142a";
  pen.fill();
}

// drawGauges draws a ship's hull bar and name. The player's own ship also gets arcs for its rocket and its dash.
export function drawGauges(pen, ship, camera) {
  pen.fillStyle = "#ffffff25";
  pen.fillRect(-0.8, -1.45, 1.6, 0.14);
  pen.fillStyle = ship.Hull > 35 ? teamColours[ship.Team] : "#ff4d6d";
  pen.fillRect(-0.8, -1.45, (1.6 * ship.Hull) / 100, 0.14);
  if (ship.Mine) {
    drawCharges(pen, ship);
  }
  drawName(pen, ship, camera);
}

// drawCharges draws two arcs, which grow in opposite directions from under the ship and light up when they are full.
function drawCharges(pen, { RocketCharge, DashCharge }) {
  const charging = "#ffffff40";
  const radius = 1.2;
  const fullAngle = 1.2;

  const rocketColour = RocketCharge < 1 ? charging : gold;
  strokePath(pen, rocketColour, 0.09, () => pen.arc(0, 0, radius, 1.7, 1.7 + fullAngle * RocketCharge));
  const dashColour = DashCharge < 1 ? charging : "#8dffb0";
  strokePath(pen, dashColour, 0.09, () => pen.arc(0, 0, radius, 1.44 - fullAngle * DashCharge, 1.44));
}

function drawName(pen, ship, camera) {
  // Browsers space the letters badly in a font smaller than one unit, so the text is drawn in units of 4 cm.
  const unit = 0.04;
  pen.scale(unit, unit);
  const size = Math.max(12, minNamePixels / (unit * camera.pixelsPerMetre));
  pen.font = `${size}px system-ui, sans-serif`;
  pen.textAlign = "center";
  pen.fillStyle = ship.Mine ? "#ffffff" : "#b4bddb";
  pen.fillText(ship.Name, 0, -42);
}
