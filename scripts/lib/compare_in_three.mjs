// Usage: node compare_in_three.mjs MODULES_FOLDER RESULTS.json < GROUPS
// GROUPS is JSON: lists of files, of which the first is the reference for the others. Writes, for each of those, how far
// its vertices lie from the reference's nearest, as a share of the model's size: the worst and the root mean square, at
// rest and over some poses. A file that three.js cannot open has an `error` instead.
import fs from "fs";
import { threeFrom } from "./three_model.mjs";

const MOST_CLIPS = 4;
const SHARES_OF_A_CLIP = [0.21, 0.58, 0.87];
// No vertex counts as further off than one cell.
const CELLS_ACROSS = 200;

const { three, open, vertices } = await threeFrom(process.argv[2]);

function distances(points, reference) {
  const size = new three.Box3().setFromPoints(reference).getSize(new three.Vector3()).length();
  if (!(size > 0)) return [];
  const cell = size / CELLS_ACROSS;
  const key = (point, x, y, z) => [x, y, z].map((step, axis) => Math.floor(point.getComponent(axis) / cell) + step).join();
  const grid = new Map();
  for (const point of reference) {
    const place = key(point, 0, 0, 0);
    if (!grid.has(place)) grid.set(place, []);
    grid.get(place).push(point);
  }
  return points.map((point) => {
    let nearest = cell;
    const search = (x, y, z) => grid.get(key(point, x, y, z))?.forEach((other) => (nearest = Math.min(nearest, point.distanceTo(other))));
    search(0, 0, 0);
    // Only a cell that lies within the nearest distance so far can hold a nearer vertex.
    const steps = (at) => [0, ...[-1, 1].filter((step) => Math.floor((at + step * nearest) / cell) !== Math.floor(at / cell))];
    for (const x of steps(point.x)) for (const y of steps(point.y)) for (const z of steps(point.z)) if (x || y || z) search(x, y, z);
    return nearest / size;
  });
}

function summary(misses) {
  const squares = misses.reduce((sum, miss) => sum + miss * miss, 0);
  return { worst: misses.reduce((a, b) => Math.max(a, b), 0), rms: Math.sqrt(squares / Math.max(misses.length, 1)) };
}

function compare(gltf, reference) {
  const clips = gltf.animations.length === reference.animations.length ? reference.animations.slice(0, MOST_CLIPS) : [];
  const posed = clips.flatMap((clip, index) =>
    SHARES_OF_A_CLIP.flatMap((share) => {
      const time = share * clip.duration;
      return distances(vertices(gltf, gltf.animations[index], time), vertices(reference, clip, time));
    }),
  );
  return { rest: summary(distances(vertices(gltf), vertices(reference))), posed: clips.length ? summary(posed) : null };
}

const results = {};
for (const [first, ...others] of JSON.parse(fs.readFileSync(0, "utf8"))) {
  let file = first;
  try {
    const reference = await open(first);
    for (file of others) results[file] = compare(await open(file), reference);
  } catch (failure) {
    results[file] = { error: String(failure) };
  }
}
fs.writeFileSync(process.argv[3], JSON.stringify(results));
