// The look of a ball in WebGL, which matches that of balls.js. Within a ball, lengths are in radii.
import { ROW, SHADED_RADIUS, STRIPE } from './discs.js';

/** A digit's cell in the strip of digits: its size in pixels, of which the height is the font size. */
export const DIGIT = { width: 160, height: 256 };

/** Six vertices make a square. The first `count` squares are shadows, and the rest their balls. */
export const VERTEX_SHADER = `#version 300 es
uniform highp sampler2D discs;
uniform int count;
uniform int firstNumbered;
uniform vec2 canvas;
uniform float density;
out vec2 point;
flat out vec3 color;
flat out float radius;
flat out float fontSize;
flat out int id;
flat out int digits;
flat out int kind;
flat out int striped;

const vec2 CORNERS[6] = vec2[6](
  vec2(-1, -1), vec2(1, -1), vec2(-1, 1), vec2(-1, 1), vec2(1, -1), vec2(1, 1));

void main() {
  int square = gl_VertexID / 6;
  bool shadow = square < count;
  id = shadow ? square : square - count;
  vec4 disc = texelFetch(discs, ivec2(id % ${ROW}, id / ${ROW}), 0);
  striped = int(disc.w < 0.0);
  int rgb = striped == 1 ? ~int(disc.w) : int(disc.w);
  color = vec3(rgb >> 16, (rgb >> 8) & 255, rgb & 255) / 255.0;
  radius = disc.z;
  bool shaded = radius > ${SHADED_RADIUS.toFixed(1)} * density;
  kind = shadow ? 0 : shaded ? 2 : 1;

  digits = 1;
  for (int rest = id; shaded && rest > 9; rest /= 10) digits++;
  fontSize = min(0.7, 1.3 / (float(digits) + 0.3));
  if (fontSize * radius < 5.0 * density || id < firstNumbered) digits = 0;

  point = CORNERS[gl_VertexID % 6] * (shadow ? float(shaded) : 1.0 + 0.5 / radius);
  vec2 pixel = disc.xy + radius * (shadow ? vec2(0.15, 0.25) + 1.3 * point : point);
  gl_Position = vec4((2.0 * pixel / canvas - 1.0) * vec2(1, -1), 0, 1);
}`;

export const FRAGMENT_SHADER = `#version 300 es
precision highp float;
precision highp int;
uniform sampler2D strip;
in vec2 point;
flat in vec3 color;
flat in float radius;
flat in float fontSize;
flat in int id;
flat in int digits;
flat in int kind;
flat in int striped;
out vec4 result;

const vec3 IVORY = vec3(0.984, 0.969, 0.918);

float rise(float from, float to, float value) {
  return clamp((value - from) / (to - from), 0.0, 1.0);
}

float inside(float edge) {
  return clamp((edge - length(point)) * radius + 0.5, 0.0, 1.0);
}

float ink() {
  vec2 cell = fontSize * vec2(${DIGIT.width / DIGIT.height}, 1);
  vec2 place = point / cell + vec2(0.5 * float(digits), 0.5);
  if (place.x < 0.0 || place.x >= float(digits) || abs(place.y - 0.5) > 0.5) return 0.0;
  int rest = id;
  for (int i = int(place.x) + 1; i < digits; i++) rest /= 10;
  float level = log2(${DIGIT.height}.0 / (fontSize * radius)) - 0.6;
  return textureLod(strip, vec2((float(rest % 10) + fract(place.x)) / 10.0, place.y), level).a;
}

vec3 body() {
  float cap = clamp((abs(point.y) - ${STRIPE}) * radius + 0.5, 0.0, 1.0);
  return mix(color, IVORY, float(striped) * cap);
}

vec3 numbered(vec3 paint) {
  if (digits == 0) return paint;
  return mix(paint, mix(IVORY, vec3(0.1), ink()), inside(0.52));
}

vec3 lit(vec3 paint) {
  float away = length(point + vec2(0.18, 0.22)) / 1.2;
  paint = mix(paint, vec3(1), 0.16 * rise(0.4, 0.0, away));
  paint *= 1.0 - 0.19 * rise(0.45, 0.75, away) - 0.41 * rise(0.75, 1.03, away);
  float glint = length(point + vec2(0.43, 0.54)) / 0.28;
  return mix(paint, vec3(1), 0.56 * rise(1.0, 0.3, glint) + 0.32 * rise(0.3, 0.0, glint));
}

void main() {
  float away = length(point);
  if (kind == 0) result = vec4(0, 0, 0, 0.31 * rise(0.8, 0.55, away) + 0.16 * rise(1.0, 0.8, away));
  else if (kind == 1) result = vec4(body(), 1) * inside(1.0);
  else result = vec4(lit(numbered(body())), 1) * inside(1.0);
}`;
