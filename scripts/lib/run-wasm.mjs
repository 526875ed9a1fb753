// Runs a program built for wasm32-unknown-unknown, and exits as it does: node run-wasm.mjs FILE
//
// Such a program has no arguments and no output. A panic is a trap, whose stack names the test that failed.
import { readFileSync } from "node:fs";

Error.stackTraceLimit = 40;

// Only the benchmarks import these.
const host = {
    milliseconds: () => performance.now(),
    /** @type {(address: number, length: number) => void} */
    print_line: (address, length) => console.log(Buffer.from(instance.exports.memory.buffer, address >>> 0, length).toString()),
};
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host });
process.exitCode = instance.exports.main(0, 0);
