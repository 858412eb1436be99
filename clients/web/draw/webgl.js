// Every ball and its shadow in one WebGL draw call, from a texture that holds the discs.
/** @import { Discs } from './discs.js' */
import { penOf } from './canvas.js';
import { FIELDS, ROW, SHADED_RADIUS } from './discs.js';
import { DIGIT, FRAGMENT_SHADER, VERTEX_SHADER } from './shaders.js';

/** @typedef {WebGL2RenderingContext} Gl */

export class BatchPainter {
  #gl;
  /** @type {ReturnType<typeof prepare>} */
  #uniforms;
  #rows = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {boolean} insist Take WebGL even with no GPU, where the 2D canvas is quicker.
   * @param {() => void} onChange Called when the browser takes WebGL away, or gives it back.
   */
  constructor(canvas, insist, onChange) {
    // The buffer is kept so that a paused table can be printed or saved as a picture.
    const gl = canvas.getContext('webgl2', {
      antialias: false,
      depth: false,
      failIfMajorPerformanceCaveat: !insist,
      preserveDrawingBuffer: true,
    });
    this.#gl = gl;
    if (!gl || (!insist && isEmulated(gl))) return;
    this.#uniforms = prepare(gl);
    canvas.addEventListener('webglcontextlost', (event) => {
      event.preventDefault(); // This asks for it back.
      this.#uniforms = undefined;
      onChange();
    });
    canvas.addEventListener('webglcontextrestored', () => {
      this.#uniforms = prepare(gl);
      this.#rows = 0;
      onChange();
    });
  }

  /**
   * @param {Discs} discs
   * @param {number} density
   * @returns {boolean} False if WebGL is not to be had just now.
   */
  paint({ data, count, largest, firstNumbered }, density) {
    const [gl, uniforms] = [this.#gl, this.#uniforms];
    if (!gl || !uniforms || gl.isContextLost()) return false;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT);
    if (count === 0) return true;

    const rows = data.length / (FIELDS * ROW);
    if (rows === this.#rows)
      gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, ROW, rows, gl.RGBA, gl.FLOAT, data);
    else gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, ROW, rows, 0, gl.RGBA, gl.FLOAT, data);
    this.#rows = rows;

    const shadows = largest > SHADED_RADIUS * density ? count : 0;
    gl.uniform1i(uniforms.count, shadows);
    gl.uniform1i(uniforms.firstNumbered, firstNumbered);
    gl.uniform2f(uniforms.canvas, gl.canvas.width, gl.canvas.height);
    gl.uniform1f(uniforms.density, density);
    gl.drawArrays(gl.TRIANGLES, 0, 6 * (shadows + count));
    return true;
  }
}

/**
 * Not every browser counts these renderers as a caveat.
 * @param {Gl} gl
 */
function isEmulated(gl) {
  const info = gl.getExtension('WEBGL_debug_renderer_info');
  return /SwiftShader|llvmpipe/.test(info ? gl.getParameter(info.UNMASKED_RENDERER_WEBGL) : '');
}

/**
 * Leaves the discs' texture bound. Gives nothing if this device cannot run the shaders.
 * @param {Gl} gl
 */
function prepare(gl) {
  const program = gl.createProgram();
  if (!program) return undefined;
  attach(gl, program, gl.VERTEX_SHADER, VERTEX_SHADER);
  attach(gl, program, gl.FRAGMENT_SHADER, FRAGMENT_SHADER);
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    console.warn(`Drawing without WebGL: ${gl.getProgramInfoLog(program)}`);
    return undefined;
  }
  gl.useProgram(program);
  gl.enable(gl.BLEND);
  gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  const uniform = (/** @type {string} */ name) => gl.getUniformLocation(program, name);

  addTexture(gl, 1, gl.LINEAR_MIPMAP_LINEAR, gl.LINEAR);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, digitStrip());
  gl.generateMipmap(gl.TEXTURE_2D);
  gl.uniform1i(uniform('strip'), 1);
  addTexture(gl, 0, gl.NEAREST, gl.NEAREST);
  return {
    count: uniform('count'),
    firstNumbered: uniform('firstNumbered'),
    canvas: uniform('canvas'),
    density: uniform('density'),
  };
}

/**
 * @param {Gl} gl
 * @param {WebGLProgram} program
 * @param {number} type
 * @param {string} source
 */
function attach(gl, program, type, source) {
  const shader = gl.createShader(type);
  if (!shader) return;
  gl.shaderSource(shader, source);
  gl.compileShader(shader);
  gl.attachShader(program, shader);
}

/**
 * @param {Gl} gl
 * @param {number} unit
 * @param {number} shrink
 * @param {number} enlarge
 */
function addTexture(gl, unit, shrink, enlarge) {
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, shrink);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, enlarge);
}

/** The digits 0 to 9, side by side. */
function digitStrip() {
  const { width, height } = DIGIT;
  const canvas = Object.assign(document.createElement('canvas'), { width: 10 * width, height });
  const pen = penOf(canvas);
  pen.font = `600 ${height}px system-ui, sans-serif`;
  pen.textAlign = 'center';
  for (let digit = 0; digit < 10; digit++)
    pen.fillText(String(digit), (digit + 0.5) * width, 0.86 * height, width);
  return canvas;
}
