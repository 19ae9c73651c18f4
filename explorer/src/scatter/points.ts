// The rows as WebGL points. Positions are sent once, and a new colouring is one upload of four bytes a row.

import { LAYERS } from "../paint";
import type { Point } from "../store";

const VERTEX = `#version 300 es
in vec2 position;
in vec4 paint;
uniform vec2 centre, scale;
uniform float size, layer;
out vec3 colour;
void main() {
  bool isDrawn = round(paint.a * 255.0) == layer && abs(position.x) <= 1.5 && abs(position.y) <= 1.5;
  gl_Position = vec4(isDrawn ? (position - centre) * scale : vec2(9.0), 0.0, 1.0);
  gl_PointSize = size + 1.0;
  colour = paint.rgb;
}`;

const FRAGMENT = `#version 300 es
precision highp float;
in vec3 colour;
uniform float size;
out vec4 pixel;
void main() {
  float cover = clamp(size / 2.0 + 0.5 - length(gl_PointCoord - 0.5) * (size + 1.0), 0.0, 1.0);
  pixel = vec4(colour, 1.0) * cover * 0.9;
}`;

export class Points {
  private program!: WebGLProgram;
  private paint?: Uint32Array;
  private lastView = "";

  /** Returns nothing if the browser lacks WebGL 2, or has switched it off. */
  static on(canvas: HTMLCanvasElement, positions: Float32Array, redraw: () => void): Points | undefined {
    // Keeping the drawing lets the page be printed, and spares drawing it again for a change of the marks.
    const gl = canvas.getContext("webgl2", { antialias: false, depth: false, preserveDrawingBuffer: true });
    return gl ? new Points(gl, canvas, positions, redraw) : undefined;
  }

  private constructor(
    private readonly gl: WebGL2RenderingContext,
    private readonly canvas: HTMLCanvasElement,
    private readonly positions: Float32Array,
    redraw: () => void,
  ) {
    this.prepare();
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => {
      this.prepare();
      redraw();
    });
  }

  private prepare(): void {
    const { gl } = this;
    this.program = gl.createProgram();
    for (const [kind, source] of [
      [gl.VERTEX_SHADER, VERTEX],
      [gl.FRAGMENT_SHADER, FRAGMENT],
    ] as const) {
      const shader = gl.createShader(kind)!;
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    gl.useProgram(this.program);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    this.attribute("position", 2, gl.FLOAT);
    gl.bufferData(gl.ARRAY_BUFFER, this.positions, gl.STATIC_DRAW);
    // This buffer stays bound.
    this.attribute("paint", 4, gl.UNSIGNED_BYTE);
    this.paint = undefined;
  }

  private attribute(name: string, size: number, type: number): void {
    const { gl } = this;
    const location = gl.getAttribLocation(this.program, name);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, size, type, type === gl.UNSIGNED_BYTE, 0, 0);
  }

  /** `centre` is the position in the middle, `unit` the pixels of one unit on each axis, and `size` a diameter. */
  draw(paint: Uint32Array, centre: Point, unit: Point, size: number): void {
    const { gl, canvas } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    const view = String([centre, unit, width, height, devicePixelRatio]);
    if (paint === this.paint && view === this.lastView) return;
    if (paint !== this.paint) gl.bufferData(gl.ARRAY_BUFFER, paint, gl.DYNAMIC_DRAW);
    [this.paint, this.lastView] = [paint, view];

    const pixels = [width, height].map((length) => Math.round(length * devicePixelRatio)) as Point;
    if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
    gl.viewport(0, 0, ...pixels);
    gl.clear(gl.COLOR_BUFFER_BIT);
    const uniform = (name: string) => gl.getUniformLocation(this.program, name);
    gl.uniform2f(uniform("centre"), ...centre);
    gl.uniform2f(uniform("scale"), (2 * unit[0]) / width, (2 * unit[1]) / height);
    gl.uniform1f(uniform("size"), size * devicePixelRatio);
    for (const layer of Object.values(LAYERS)) {
      gl.uniform1f(uniform("layer"), layer);
      gl.drawArrays(gl.POINTS, 0, paint.length);
    }
  }
}
