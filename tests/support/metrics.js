// Reading a server's metrics.
import { request } from './http.js';
import { until } from './wait.js';

/** Every sample, by its name without `carom_` and with its labels. */
export async function readMetrics(server) {
  const { text } = await request(server, '/metrics');
  const samples = [...text.matchAll(/^carom_(\S+) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
}

/** Waits until the metric `name` passes `test`. */
export function metricBecomes(server, name, test) {
  return until(async () => test((await readMetrics(server))[name]), `${name} with ${test}`);
}
