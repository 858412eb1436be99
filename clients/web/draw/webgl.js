// Every ball and its shadow in one WebGL draw call, from a texture that holds the discs.
/** @import { BallBuffer } from './discs.js' */
import { getContext2D } from './canvas.js';
import { FLOATS_PER_BALL, TEXTURE_WIDTH, SHADED_RADIUS } from './discs.js';
import { DIGIT_CELL, FRAGMENT_SHADER, VERTEX_SHADER } from './shaders.js';

/** @typedef {WebGL2RenderingContext} Gl */

export class WebGlBallRenderer {
  #gl;
  /** @type {ReturnType<typeof createPipeline>} */
  #uniforms;
  #rows = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {boolean} force Take WebGL even with no GPU, where the 2D canvas is quicker.
   * @param {() => void} onChange Called when the browser takes WebGL away, or gives it back.
   */
  constructor(canvas, force, onChange) {
    // The buffer is kept so that a paused table can be printed or saved as a picture.
    const gl = canvas.getContext('webgl2', {
      antialias: false,
      depth: false,
      failIfMajorPerformanceCaveat: !force,
      preserveDrawingBuffer: true,
    });
    this.#gl = gl;
    if (!gl || (!force && isEmulated(gl))) return;
    this.#uniforms = createPipeline(gl);
    canvas.addEventListener('webglcontextlost', (event) => {
      event.preventDefault(); // This asks for it back.
      this.#uniforms = undefined;
      onChange();
    });
    canvas.addEventListener('webglcontextrestored', () => {
      this.#uniforms = createPipeline(gl);
      this.#rows = 0;
      onChange();
    });
  }

  /**
   * @param {BallBuffer} ballBuffer
   * @param {number} pixelRatio
   * @returns {boolean} False if WebGL is not to be had just now.
   */
  paint({ data, count, maxRadius, firstNumbered }, pixelRatio) {
    const [gl, uniforms] = [this.#gl, this.#uniforms];
    if (!gl || !uniforms || gl.isContextLost()) return false;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT);
    if (count === 0) return true;

    const rows = data.length / (FLOATS_PER_BALL * TEXTURE_WIDTH);
    if (rows === this.#rows)
      gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, TEXTURE_WIDTH, rows, gl.RGBA, gl.FLOAT, data);
    else
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, TEXTURE_WIDTH, rows, 0, gl.RGBA, gl.FLOAT, data);
    this.#rows = rows;

    const shadows = maxRadius > SHADED_RADIUS * pixelRatio ? count : 0;
    gl.uniform1i(uniforms.count, shadows);
    gl.uniform1i(uniforms.firstNumbered, firstNumbered);
    gl.uniform2f(uniforms.canvas, gl.canvas.width, gl.canvas.height);
    gl.uniform1f(uniforms.pixelRatio, pixelRatio);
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
function createPipeline(gl) {
  const program = gl.createProgram();
  if (!program) return undefined;
  attachShader(gl, program, gl.VERTEX_SHADER, VERTEX_SHADER);
  attachShader(gl, program, gl.FRAGMENT_SHADER, FRAGMENT_SHADER);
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
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, digitAtlas());
  gl.generateMipmap(gl.TEXTURE_2D);
  gl.uniform1i(uniform('digitAtlas'), 1);
  addTexture(gl, 0, gl.NEAREST, gl.NEAREST);
  return {
    count: uniform('count'),
    firstNumbered: uniform('firstNumbered'),
    canvas: uniform('canvas'),
    pixelRatio: uniform('pixelRatio'),
  };
}

/**
 * @param {Gl} gl
 * @param {WebGLProgram} program
 * @param {number} type
 * @param {string} source
 */
function attachShader(gl, program, type, source) {
  const shader = gl.createShader(type);
  if (!shader) return;
  gl.shaderSource(shader, source);
  gl.compileShader(shader);
  gl.attachShader(program, shader);
}

/**
 * @param {Gl} gl
 * @param {number} unit
 * @param {number} minFilter
 * @param {number} magFilter
 */
function addTexture(gl, unit, minFilter, magFilter) {
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, minFilter);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, magFilter);
}

/** The digits 0 to 9, side by side. */
function digitAtlas() {
  const { width, height } = DIGIT_CELL;
  const canvas = Object.assign(document.createElement('canvas'), { width: 10 * width, height });
  const ctx = getContext2D(canvas);
  ctx.font = `600 ${height}px system-ui, sans-serif`;
  ctx.textAlign = 'center';
  for (let digit = 0; digit < 10; digit++)
    ctx.fillText(String(digit), (digit + 0.5) * width, 0.86 * height, width);
  return canvas;
}
