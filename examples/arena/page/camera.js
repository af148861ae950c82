// maxDensity limits the canvas pixels to a CSS pixel. A phone may have three, which is slow and looks little better.
const maxDensity = 2;

// Camera converts between metres on the floor and pixels on the screen, for one size of the window.
export class Camera {
  // The floor is fitted inside the stage element. The canvas is larger, so that names and sparks can stick out.
  // The parameter half is half of the floor's width and height.
  constructor(canvas, stage, half) {
    const canvasBox = canvas.getBoundingClientRect();
    const stageBox = stage.getBoundingClientRect();
    const longSide = Math.max(stageBox.width, stageBox.height);
    const shortSide = Math.min(stageBox.width, stageBox.height);

    this.canvas = canvas;
    // On an upright screen the floor is turned a quarter clockwise, so that its long side runs down the screen.
    this.isTurned = stageBox.height > stageBox.width;
    // pixelsPerMetre counts CSS pixels.
    this.pixelsPerMetre = Math.max(Math.min(longSide / half.X, shortSide / half.Y) / 2, 1);
    // centre is the floor's centre, in CSS pixels from the canvas's top left corner.
    this.centre = {
      x: stageBox.x + stageBox.width / 2 - canvasBox.x,
      y: stageBox.y + stageBox.height / 2 - canvasBox.y,
    };
    // density is the number of canvas pixels to a CSS pixel.
    this.density = Math.min(devicePixelRatio, maxDensity);
    // scale is the number of canvas pixels to a metre.
    this.scale = this.pixelsPerMetre * this.density;
    // width and height are the size that the canvas needs, in canvas pixels.
    this.width = Math.max(canvasBox.width * this.density, 1);
    this.height = Math.max(canvasBox.height * this.density, 1);
  }

  // directionOf turns a direction on the screen into a direction on the floor.
  directionOf({ x, y }) {
    return this.isTurned ? { x: y, y: -x } : { x, y };
  }

  // pointAt returns the point on the floor that is drawn at a point in the window.
  pointAt(clientX, clientY) {
    const canvasBox = this.canvas.getBoundingClientRect();
    return this.directionOf({
      x: (clientX - canvasBox.x - this.centre.x) / this.pixelsPerMetre,
      y: (clientY - canvasBox.y - this.centre.y) / this.pixelsPerMetre,
    });
  }

  // useMetres makes a pen draw in the floor's coordinates.
  useMetres(pen) {
    pen.setTransform(this.scale, 0, 0, this.scale, this.centre.x * this.density, this.centre.y * this.density);
    if (this.isTurned) {
      pen.rotate(Math.PI / 2);
    }
    pen.lineJoin = "round";
    pen.lineCap = "round";
  }
}
