// Beams, sparks and rings: things that fade, and that the game knows nothing of.
export class Effects {
  fading = [];
  shake = 0;
  now = 0;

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
      Object.assign(pen, { globalAlpha: 1 - age, strokeStyle: colour, lineWidth: width * (1 - age / 2) });
      pen.beginPath();
      trace(pen, age);
      pen.stroke();
    }
    pen.restore();
  }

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
    if (from.X !== to.X || from.Y !== to.Y) this.line(from, to, 0.35, `${colour}30`, 0.45);
  }

  sparks({ X, Y }, count, speed, colour) {
    for (let i = 0; i < count; i++) {
      const [angle, reach] = [2 * Math.PI * Math.random(), speed * (0.05 + 0.2 * Math.random())];
      this.add(0.25 + 0.3 * Math.random(), colour, 0.1, (pen, age) => {
        for (const out of [reach * age, reach * Math.sqrt(age)]) pen.lineTo(X + out * Math.cos(angle), Y + out * Math.sin(angle));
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

  jolt(metres) {
    if (!matchMedia("(prefers-reduced-motion)").matches) this.shake = Math.max(this.shake, metres);
  }
}
