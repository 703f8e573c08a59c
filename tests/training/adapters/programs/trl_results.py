"""Spell what a run left in out/ as JSON: its rollouts, its logs, and how far each stage moved the weights."""

import json
import sys
from itertools import pairwise
from pathlib import Path

from huggingface_hub import hf_hub_download
from pyarrow.parquet import read_table
from safetensors.torch import load_file

checkpoints = [*Path("out/warm-up").glob("checkpoint-*"), *Path("out").glob("checkpoint-*")]
results = {
    "rollouts": read_table("out/completions").to_pylist(),
    "logs": [json.loads((folder / "trainer_state.json").read_text())["log_history"] for folder in checkpoints],
}
if len(sys.argv) > 1:
    stages = [hf_hub_download(sys.argv[1], "model.safetensors"), checkpoints[0] / "model.safetensors"]
    results["moved"] = [
        max((after[name] - before[name]).abs().max().item() for name in before)
        for before, after in pairwise(map(load_file, [*stages, "out/model.safetensors"]))
    ]
Path("results.json").write_text(json.dumps(results))
