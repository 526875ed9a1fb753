// Usage: node validate_gltf.js MODULES_FOLDER FILE...
// Prints, as JSON, the errors that the Khronos validator finds in each file.
const fs = require("fs");
const path = require("path");

const [modules, ...files] = process.argv.slice(2);
const validator = require(path.resolve(modules, "gltf-validator"));
const ERROR = 0;

async function errorsOf(file) {
  try {
    const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), { maxIssues: 0 });
    const errors = report.issues.messages.filter((issue) => issue.severity === ERROR);
    return errors.map((issue) => `${issue.code} at ${issue.pointer}: ${issue.message}`);
  } catch (failure) {
    return [String(failure)];
  }
}

(async () => {
  const errors = {};
  for (const file of files) {
    errors[file] = await errorsOf(file);
  }
  console.log(JSON.stringify(errors));
})();
