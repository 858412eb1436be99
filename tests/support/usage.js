// What Linux says of a program from launch() or startServer().
import { readdirSync, readFileSync } from 'node:fs';

function read(program, file) {
  return readFileSync(`/proc/${program.child.pid}/${file}`, 'utf8');
}

function sumOverThreads(program, file, pattern) {
  return readdirSync(`/proc/${program.child.pid}/task`)
    .map((thread) => Number(read(program, `task/${thread}/${file}`).match(pattern)[1]))
    .reduce((sum, value) => sum + value);
}

export function residentBytes(program) {
  return 1024 * Number(read(program, 'status').match(/^VmRSS:\s*(\d+)/m)[1]);
}

export function peakResidentBytes(program) {
  return 1024 * Number(read(program, 'status').match(/^VmHWM:\s*(\d+)/m)[1]);
}

export function descriptorsOf(program) {
  return readdirSync(`/proc/${program.child.pid}/fd`).map(Number);
}

export function openDescriptors(program) {
  return descriptorsOf(program).length;
}

/** User and system time together, in steps of 10 ms. */
export function cpuSeconds(program) {
  const fields = read(program, 'stat').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

/** How often its threads have gone to sleep. */
export function wakeUps(program) {
  return sumOverThreads(program, 'status', /^voluntary_ctxt_switches:\s*(\d+)/m);
}
