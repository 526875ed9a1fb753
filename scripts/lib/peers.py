"""What the scripts that check exported files share: running commands, and the tools that come from npm."""
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent.parent
SHARED = ROOT.parent / "shared"
VERSIONS = {"gltf-validator": "2.0.0-dev.3.10", "gltfpack": "1.3.0", "three": "0.188.0"}


class Fault(Exception):
    pass


def run(*command: object, given: str = "") -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, input=given, capture_output=True, text=True, errors="replace", cwd=ROOT)
    if done.returncode:
        raise Fault(f"{' '.join(words)[:500]} exited with {done.returncode}: {(done.stderr or done.stdout).strip()[-1500:]}")
    return done.stdout


def install(package: str) -> Path:
    """Returns the folder of Node.js modules that holds it."""
    if not (shutil.which("node") and shutil.which("npm")):
        raise Fault(f"{package} needs Node.js and npm (on Debian and Ubuntu: apt-get install nodejs npm)")
    prefix = ROOT / "target" / f"{package}-{VERSIONS[package]}"
    if not (prefix / "node_modules" / package / "package.json").is_file():
        print(f"Installing {package} {VERSIONS[package]} in {prefix}", flush=True)
        prefix.mkdir(parents=True, exist_ok=True)
        run("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", f"{package}@{VERSIONS[package]}")
    return prefix / "node_modules"


def compare_in_three(groups: list[list[Path]]) -> dict[Path, dict[str, Any]]:
    """How far the files of each group lie from its first, as compare_in_three.mjs describes."""
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch) / "results.json"
        listed = json.dumps([[str(path) for path in group] for group in groups])
        run("node", ROOT / "scripts/lib/compare_in_three.mjs", install("three"), results, given=listed)
        return {Path(path): result for path, result in json.loads(results.read_text(encoding="utf-8")).items()}


def corpus_models() -> list[str]:
    """The models of ../shared/corpus that are meant to load, by their paths there."""
    cases = json.loads((SHARED / "expected/corpus.json").read_text(encoding="utf-8"))
    return list(dict.fromkeys(case["model"] for case in cases if "fails" not in case))
