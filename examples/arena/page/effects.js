// Effects draws beams, sparks and rings, which fade away. They are only decoration, so the game knows nothing of them.
// All lengths are in metres, and all times are in seconds.
export class Effects {
  // fading lists the strokes that are still visible.
  fading = [];
  // shake is how far the whole picture is shaking.
  shake = 0;
  // now is the time of the current frame.
  now = 0;

  // advance moves on to a new frame: the shaking dies down, and strokes that have faded are dropped.
  advance(now) {
    this.shake *= Math.exp(-10 * (now - this.now));
    this.fading = this.fading.filter(({ start, seconds }) => now < start + seconds);
    this.now = now;
  }

  draw(pen) {
    pen.save();
    pen.globalCompositeOperation = "lighter";
    for (const { start, seconds, colour, width, trace } of this.fading) {
      const age = (this.now - start) / seconds;
      pen.globalAlpha = 1 - age;
      pen.strokeStyle = colour;
      pen.lineWidth = width * (1 - age / 2);
      pen.beginPath();
      trace(pen, age);
      pen.stroke();
    }
    pen.restore();
  }

  // add starts a stroke that lasts for some seconds. On each frame, trace(pen, age) adds the stroke's path.
  // The age goes from 0 to 1 over the life of the stroke.
  add(seconds, colour, width, trace) {
    this.fading.push({ start: this.now, seconds, colour, width, trace });
  }

  line(from, to, seconds, colour, width) {
    this.add(seconds, colour, width, (pen) => {
      pen.moveTo(from.X, from.Y);
      pen.lineTo(to.X, to.Y);
    });
  }

  beam(from, to, colour) {
    this.line(from, to, 0.3, `${colour}90`, 0.3);
    this.line(from, to, 0.18, "#ffffff", 0.07);
  }

  trail(from, to, colour) {
    if (from.X !== to.X || from.Y !== to.Y) {
      this.line(from, to, 0.35, `${colour}30`, 0.45);
    }
  }

  sparks({ X, Y }, count, speed, colour) {
    for (let i = 0; i < count; i++) {
      const angle = 2 * Math.PI * Math.random();
      const reach = speed * (0.05 + 0.2 * Math.random());
      const seconds = 0.25 + 0.3 * Math.random();
      this.add(seconds, colour, 0.1, (pen, age) => {
        // A spark is a short line. Its head flies out first, and its tail catches up at the end of its life.
        const tail = reach * age;
        const head = reach * Math.sqrt(age);
        pen.moveTo(X + tail * Math.cos(angle), Y + tail * Math.sin(angle));
        pen.lineTo(X + head * Math.cos(angle), Y + head * Math.sin(angle));
      });
    }
  }

  ring({ X, Y }, radius, colour) {
    this.add(0.45, colour, 0.3, (pen, age) => pen.arc(X, Y, radius * Math.sqrt(age), 0, 2 * Math.PI));
  }

  blast(at, radius, colour) {
    this.ring(at, radius, colour);
    this.sparks(at, 40, 5 * radius, colour);
    this.jolt(0.15);
  }

  // jolt shakes the picture, unless the player has asked their system for less motion.
  jolt(metres) {
    if (!matchMedia("(prefers-reduced-motion)").matches) {
      this.shake = Math.max(this.shake, metres);
    }
  }
}
