// Shows a table image under shapes in millimetres (x right, y up), and turns touches into moves, taps and strokes.
// One finger uses the tool. Two fingers, the wheel and the other mouse buttons always move the picture.

import { Painter, polyline, pyramid } from "painter";

const TAP_PX = 14; // a glove rolls this far without meaning to
const REACH_PX = 28;
const CLOSEST_PX_PER_MM = 25;
const GLIDE_MS = 200;
const RETRY_MS = 4000;
const HOLD = "#ffe100";

export default {
  template: `
    <div class="viewer" :aria-busy="loading">
      <div class="glass" ref="glass">
        <canvas ref="canvas" @pointerdown="down" @pointermove="move" @pointerup="up" @pointercancel="up"
          @wheel.prevent="wheel" @touchstart.prevent @contextmenu.prevent></canvas>
        <div class="viewer-note" v-if="loading || missing">{{ missing || "Loading the picture…" }}</div>
      </div>
      <slot></slot>
    </div>`,
  props: {
    picture: String,
    shapes: { default: [] },
    places: { default: [] },
    strokes: { default: [] },
    tool: { default: "move" },
    ink: String,
    nib: Number,
    bare: Boolean,
  },
  emits: ["tap", "stroke"],
  data: () => ({ loading: false, missing: "" }),
  mounted() {
    // Kept out of data(), where Vue would watch every change of them.
    Object.assign(this, { view: { x: 0, y: 0, scale: 1 }, fingers: new Map(), levels: [] });
    this.observer = new ResizeObserver(() => this.redraw());
    this.observer.observe(this.$refs.glass);
    this.forget();
  },
  unmounted() {
    this.observer.disconnect();
  },
  updated() {
    this.redraw();
  },
  watch: {
    picture() {
      this.forget();
    },
    shapes: {
      immediate: true,
      handler(shapes) {
        this.paths = new Map(shapes.map(({ path }) => [path, this.paths?.get(path) ?? new Path2D(path)]));
      },
    },
  },
  methods: {
    forget() {
      this.request?.abort();
      this.levels.splice(0).forEach((level) => level.close());
      Object.assign(this, { request: null, extent: null, whole: false, glide: null, fitted: true, missing: "" });
      this.loading = Boolean(this.picture);
    },
    // First a small picture, which shows at once. The whole one takes a second to decode, and waits for a zoom.
    async load() {
      this.whole = this.levels.length > 0;
      const { signal } = (this.request = new AbortController());
      try {
        const response = await fetch(`${this.picture}?small=${!this.whole}`, { signal });
        if (!response.ok) throw new Error(await response.text());
        const levels = await pyramid(await response.blob());
        if (signal.aborted) return levels.forEach((level) => level.close());
        this.levels.forEach((level) => level.close());
        [this.levels, this.extent] = [levels, JSON.parse(response.headers.get("Extent-Mm"))];
        this.missing = "";
      } catch (error) {
        if (signal.aborted) return;
        this.missing = `No picture: ${error.message}`;
        setTimeout(() => signal.aborted || this.retry(), RETRY_MS);
      }
      this.loading = false;
      this.redraw();
    },
    isTooCoarse() {
      return !this.whole && this.extent && this.view.scale * devicePixelRatio * this.extent[2] > this.levels[0].width;
    },
    retry() {
      this.request = null;
      this.redraw();
    },

    wholeView() {
      const [x, y, width, height] = this.extent ?? [0, 0, 1000, 1000];
      const [left, bottom, right, top] = (!this.extent && this.shapes[0]?.box) || [x, y, x + width, y + height];
      const { clientWidth, clientHeight } = this.$refs.glass;
      const scale = 0.96 * Math.min(clientWidth / (right - left), clientHeight / (top - bottom));
      return { x: (left + right) / 2, y: (bottom + top) / 2, scale };
    },
    limited({ x, y, scale }) {
      const whole = this.wholeView();
      const clamp = (value, middle, side) => Math.min(Math.max(value, middle - side / 2), middle + side / 2);
      return {
        x: clamp(x, whole.x, this.$refs.glass.clientWidth / whole.scale),
        y: clamp(y, whole.y, this.$refs.glass.clientHeight / whole.scale),
        scale: Math.max(Math.min(scale, CLOSEST_PX_PER_MM), whole.scale * 0.8),
      };
    },
    toMm([left, top]) {
      const [{ x, y, scale }, { clientWidth, clientHeight }] = [this.view, this.$refs.glass];
      return [x + (left - clientWidth / 2) / scale, y - (top - clientHeight / 2) / scale];
    },
    toScreen([x, y]) {
      const [view, { clientWidth, clientHeight }] = [this.view, this.$refs.glass];
      return [clientWidth / 2 + (x - view.x) * view.scale, clientHeight / 2 - (y - view.y) * view.scale];
    },
    // Zoom, and bring what was under one point of the screen under another.
    carry(from, to, factor) {
      const held = this.toMm(from);
      this.view.scale = this.limited({ ...this.view, scale: this.view.scale * factor }).scale;
      const [x, y] = this.toMm(to);
      this.view = this.limited({ ...this.view, x: this.view.x + held[0] - x, y: this.view.y + held[1] - y });
      this.fitted = this.glide = false;
      this.redraw();
    },
    glideTo(view, fitted = false) {
      this.glide = { from: this.view, to: this.limited(view), start: performance.now() };
      this.fitted = fitted;
      this.redraw();
    },
    fit() {
      this.glideTo(this.wholeView(), true);
    },
    zoomBy(factor) {
      const view = this.glide?.to ?? this.view;
      const box = this.shapes.find((shape) => shape.selected)?.box;
      const centre = box ? { x: (box[0] + box[2]) / 2, y: (box[1] + box[3]) / 2 } : view;
      this.glideTo({ ...centre, scale: view.scale * factor });
    },
    lookAt(x, y, heightMm) {
      this.glideTo({ x, y, scale: Math.max(this.$refs.glass.clientHeight / heightMm, 2 * this.wholeView().scale) });
    },

    spot(event) {
      const box = this.$refs.glass.getBoundingClientRect();
      return [event.clientX - box.left, event.clientY - box.top];
    },
    wheel(event) {
      this.carry(this.spot(event), this.spot(event), Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)));
    },
    down(event) {
      event.target.setPointerCapture(event.pointerId);
      const spot = this.spot(event);
      this.fingers.set(event.pointerId, spot);
      // A second finger calls off what the first began.
      const alone = this.fingers.size === 1 && event.button === 0;
      this.touch = alone ? { start: spot, moved: false, points: [this.toMm(spot)] } : null;
    },
    move(event) {
      const [from, to] = [this.fingers.get(event.pointerId), this.spot(event)];
      if (!from) return;
      const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
      const other = [...this.fingers].find(([id]) => id !== event.pointerId)?.[1];
      if (this.touch) this.touch.moved ||= apart(this.touch.start, to) > TAP_PX;
      if (other) {
        const middle = (spot) => [(spot[0] + other[0]) / 2, (spot[1] + other[1]) / 2];
        this.carry(middle(from), middle(to), (apart(to, other) + 1) / (apart(from, other) + 1));
      } else if (this.touch && this.tool !== "move") {
        for (const step of event.getCoalescedEvents?.() ?? [event]) this.touch.points.push(this.toMm(this.spot(step)));
        this.redraw();
      } else if (this.touch?.moved === false) {
        return;
      } else {
        this.carry(from, to, 1);
      }
      this.fingers.set(event.pointerId, to);
    },
    up(event) {
      const [touch, scale] = [this.touch, this.view.scale];
      this.fingers.delete(event.pointerId);
      this.touch = null;
      this.redraw();
      if (!touch || event.type === "pointercancel") return;
      if (this.tool === "brush" || (this.tool === "lasso" && touch.moved)) {
        const points = touch.points.map((point) => point.map((mm) => +mm.toFixed(2)));
        this.$emit("stroke", { points, width: this.nib / scale });
      } else if (!touch.moved) {
        this.$emit("tap", { point: touch.points[0], reach: REACH_PX / scale });
      }
    },

    redraw() {
      this.frame ||= requestAnimationFrame(() => {
        this.frame = 0;
        if (!this.$refs.glass.clientWidth) return;
        if (this.picture && !this.request) this.load(); // only now that someone is looking
        this.advance();
        if (this.isTooCoarse()) this.load();
        this.draw();
      });
    },
    advance() {
      if (this.glide) {
        const { from, to, start } = this.glide;
        const share = 1 - (1 - Math.min(1, (performance.now() - start) / GLIDE_MS)) ** 3;
        const between = (key) => from[key] + (to[key] - from[key]) * share;
        this.view = { x: between("x"), y: between("y"), scale: between("scale") };
        if (share === 1) this.glide = null;
        this.redraw();
      } else if (this.fitted) {
        this.view = this.wholeView();
      }
    },
    draw() {
      const { canvas } = this.$refs;
      const [ratio, scale, origin] = [devicePixelRatio, this.view.scale, this.toScreen([0, 0])];
      const size = [Math.round(canvas.clientWidth * ratio), Math.round(canvas.clientHeight * ratio)];
      if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
      canvas.dataset.view = JSON.stringify({ origin, scale, still: !this.glide });
      const pen = new Painter(canvas.getContext("2d"), ratio, new DOMMatrix([scale, 0, 0, -scale, ...origin]));
      if (this.extent) pen.picture(this.levels, this.extent);
      if (!this.bare) {
        const [[left, top], [right, bottom]] = [this.toMm([0, 0]), this.toMm([canvas.clientWidth, canvas.clientHeight])];
        const inView = ({ box }) => box[0] < right && box[1] < top && box[2] > left && box[3] > bottom;
        for (const shape of this.shapes.filter(inView)) pen.shape(this.paths.get(shape.path), shape);
        for (const { points, colour, width } of this.strokes) pen.stroke(polyline(points), colour, width * scale);
        for (const { tag, top, colour } of [...this.shapes, ...this.strokes]) if (tag) pen.tag(tag, top, colour);
        for (const place of this.places) pen.place(place, HOLD);
      }
      if (this.touch && this.tool !== "move") pen.stroke(polyline(this.touch.points), this.ink, this.nib);
    },
  },
};
