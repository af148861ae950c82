// Draws the pitch, the cars and the ball on a canvas. All lengths are in metres.

const teamColours = ["#ff9a3c", "#58b4ff"];

// drawScene draws one frame. On an upright screen the pitch is turned, so that it fills the screen.
export function drawScene(canvas, sizes, scene) {
  const pen = canvas.getContext("2d");
  // Setting the size also clears the canvas and resets the pen.
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const { width, height } = canvas;
  const length = 2 * Math.max(...sizes.Outline.map((corner) => corner.X)) + 2;
  const breadth = 2 * Math.max(...sizes.Outline.map((corner) => corner.Y)) + 2;
  const scale = Math.min(Math.max(width, height) / length, Math.min(width, height) / breadth);
  pen.translate(width / 2, height / 2);
  pen.rotate(height > width ? -Math.PI / 2 : 0);
  pen.scale(scale, scale);

  drawPitch(pen, sizes, breadth);
  for (const car of scene.Cars) {
    drawAt(pen, car, () => drawCar(pen, sizes, car));
  }
  if (scene.Ball) {
    drawAt(pen, scene.Ball, () => drawBall(pen, sizes.BallRadius));
  }
}

function drawAt(pen, body, draw) {
  pen.save();
  pen.translate(body.X, body.Y);
  pen.rotate(body.Angle);
  draw();
  pen.restore();
}

function fillBox(pen, colour, x, y, width, height, radius = 0) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}

function fillCircle(pen, colour, x, y, radius) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function strokeArc(pen, colour, radius, share = 1) {
  pen.strokeStyle = colour;
  pen.beginPath();
  pen.arc(0, 0, radius, 0, 2 * Math.PI * share);
  pen.stroke();
}

function drawPitch(pen, { Outline, GoalLine }, breadth) {
  const wall = new Path2D();
  for (const corner of Outline) {
    wall.lineTo(corner.X, corner.Y);
  }
  wall.closePath();
  pen.strokeStyle = "#c8d8ce";
  pen.lineWidth = 0.8;
  pen.lineJoin = "round";
  pen.stroke(wall);

  pen.save();
  pen.clip(wall);
  const stripe = GoalLine / 5;
  for (let i = -5; i < 5; i++) {
    fillBox(pen, i % 2 ? "#1f5c3a" : "#236541", i * stripe, -breadth / 2, stripe + 0.1, breadth);
  }
  fillBox(pen, "#8a5522", -2 * GoalLine, -breadth / 2, GoalLine, breadth);
  fillBox(pen, "#2b5f8c", GoalLine, -breadth / 2, GoalLine, breadth);
  for (const x of [-GoalLine, 0, GoalLine]) {
    fillBox(pen, "#ffffff66", x - 0.1, -breadth / 2, 0.2, breadth);
  }
  pen.lineWidth = 0.2;
  strokeArc(pen, "#ffffff66", 6);
  pen.restore();
}

function drawCar(pen, { CarLength, CarWidth }, car) {
  const nose = CarLength / 2;
  const side = CarWidth / 2;
  if (car.Mine) {
    // The ring marks the player's car, and its bright part is the fuel.
    pen.lineWidth = 0.25;
    strokeArc(pen, "#ffffff44", CarLength * 0.8);
    strokeArc(pen, "#ffffff", CarLength * 0.8, car.Fuel);
  }
  if (car.Boosting) {
    fillBox(pen, "#ffe066cc", -nose - 1.8, -0.35, 2, 0.7, 0.35);
  }
  for (const x of [-nose + 0.3, nose - 1]) {
    fillBox(pen, "#0b0f0d", x, -side - 0.12, 0.7, CarWidth + 0.24, 0.1);
  }
  fillBox(pen, teamColours[car.Team], -nose, -side, CarLength, CarWidth, 0.3);
  fillBox(pen, "#14202b", 0.05, -side + 0.2, 0.6, CarWidth - 0.4, [0.05, 0.3, 0.3, 0.05]);
  for (const y of [-side + 0.35, side - 0.35]) {
    fillCircle(pen, "#fffbe0", nose - 0.2, y, 0.18);
  }
}

function drawBall(pen, radius) {
  fillCircle(pen, "#f6f6f0", 0, 0, radius);
  fillCircle(pen, "#26302b", 0, 0, radius * 0.28);
  for (let patch = 0; patch < 5; patch++) {
    pen.rotate((2 * Math.PI) / 5);
    fillCircle(pen, "#26302b", radius * 0.73, 0, radius * 0.19);
  }
}
