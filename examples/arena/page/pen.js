// Helpers for a "pen", which is a canvas's 2D context. Points and colours are in the form that the scene uses.

// teamColours is indexed by team.
export const teamColours = ["#ff8a4c", "#4cc9ff"];
// gold is the colour of the crate, and of rockets' flames and blasts.
export const gold = "#ffd166";

// strokePath strokes the path that the function trace adds. The path stays current, so the caller can also fill it.
export function strokePath(pen, colour, width, trace) {
  pen.beginPath();
  trace();
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

export function strokeCircle(pen, colour, width, centre, radius) {
  strokePath(pen, colour, width, () => pen.arc(centre.X, centre.Y, radius, 0, 2 * Math.PI));
}

// strokePolygon strokes a closed shape. Each corner is an array of an X and a Y.
export function strokePolygon(pen, colour, width, corners) {
  strokePath(pen, colour, width, () => {
    for (const [x, y] of corners) {
      pen.lineTo(x, y);
    }
    pen.closePath();
  });
}

// drawAt calls draw with the pen's origin moved to a point, and its X axis turned to an angle.
export function drawAt(pen, point, degrees, draw) {
  pen.save();
  pen.translate(point.X, point.Y);
  pen.rotate((degrees * Math.PI) / 180);
  draw();
  pen.restore();
}
