// Draws on the viewer's canvas. Places are in millimetres, and widths in pixels of the screen.

const HATCH_PX = 12;
const SHADE = "#000b";
const hatches = new Map();

// The picture at full size, half size and so on, so that no frame has to shrink it by much.
export async function pyramid(blob) {
  const levels = [await createImageBitmap(blob)];
  for (let last = levels[0]; last.width > 1000; levels.push(last)) {
    const size = { resizeWidth: last.width >> 1, resizeHeight: Math.max(1, last.height >> 1) };
    last = await createImageBitmap(last, { ...size, resizeQuality: "medium" });
  }
  return levels;
}

export function polyline(points) {
  return new Path2D("M" + [points[0], ...points].join(" "));
}

// A tile of lines at multiples of 45 degrees, over a faint wash of the same colour.
function hatch(context, colour, angles) {
  const key = colour + angles;
  if (!hatches.has(key)) {
    const tile = new OffscreenCanvas(HATCH_PX, HATCH_PX).getContext("2d");
    Object.assign(tile, { strokeStyle: colour + "b0", fillStyle: colour + "18" });
    tile.fillRect(0, 0, HATCH_PX, HATCH_PX);
    for (const angle of angles) {
      const [x, y] = [Math.cos((angle * Math.PI) / 180) * HATCH_PX, Math.sin((angle * Math.PI) / 180) * HATCH_PX];
      tile.stroke(polyline([[HATCH_PX / 2 - x, HATCH_PX / 2 + y], [HATCH_PX / 2 + x, HATCH_PX / 2 - y]]));
    }
    hatches.set(key, context.createPattern(tile.canvas, "repeat"));
  }
  return hatches.get(key);
}

export class Painter {
  constructor(context, ratio, toScreen) {
    Object.assign(this, { context, ratio, toScreen });
    context.reset();
    context.scale(ratio, ratio);
    context.lineJoin = context.lineCap = "round";
  }

  picture(levels, [x, y, width, height]) {
    const [corner, scale] = [this.toScreen.transformPoint({ x, y: y + height }), this.toScreen.a];
    const level = levels.findLast((level) => level.width >= width * scale * this.ratio) ?? levels[0];
    this.context.drawImage(level, corner.x, corner.y, width * scale, height * scale);
  }

  shape(path, { colour, hatch: angles, dashed, selected }) {
    const placed = this.placed(path);
    if (angles) {
      this.context.fillStyle = hatch(this.context, colour, angles);
      this.context.fill(placed, "evenodd");
    }
    if (selected) this.line(placed, "#fff", 11);
    this.line(placed, SHADE, selected ? 5 : 4);
    this.line(placed, colour, selected ? 3 : 2, dashed ? [8, 7] : []);
  }

  stroke(path, colour, width) {
    this.line(this.placed(path), colour + "a0", Math.max(width, 3));
  }

  tag(text, [x, y], colour) {
    const [context, at] = [this.context, this.toScreen.transformPoint({ x, y })];
    Object.assign(context, { font: "bold 17px Roboto, sans-serif", textAlign: "center", fillStyle: colour });
    const width = context.measureText(text).width + 12;
    context.beginPath();
    context.roundRect(at.x - width / 2, at.y - 24, width, 22, 5);
    context.fill();
    context.fillStyle = "#000";
    context.fillText(text, at.x, at.y - 7);
  }

  place([x, y], colour) {
    const [ring, at] = [new Path2D(), this.toScreen.transformPoint({ x, y })];
    ring.arc(at.x, at.y, 44, 0, 2 * Math.PI);
    this.line(ring, SHADE, 9);
    this.line(ring, colour, 5);
  }

  placed(path) {
    const placed = new Path2D();
    placed.addPath(path, this.toScreen);
    return placed;
  }

  line(path, strokeStyle, lineWidth, dashes = []) {
    Object.assign(this.context, { strokeStyle, lineWidth }).setLineDash(dashes);
    this.context.stroke(path);
  }
}
