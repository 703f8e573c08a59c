"""One step of the real trainer, on a tiny network whose turns are scripted. It writes what each turn was shown."""

import json
import re
import sys
from pathlib import Path

from msgspec.structs import replace
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM
from trl import GRPOConfig
from trl.chat_template_utils import qwen2_5_training_chat_template

import reapipe
from reapipe.training.adapters.trl import EpisodeTrainer, task_dataset

plan = json.loads(Path("plan.json").read_text())
environment = reapipe.load(plan["bundle"])
tasks = [
    replace(task, **changes) for task, changes in zip(environment.read_tasks(plan["file"]), plan["tasks"], strict=False)
]
tokenizer = AutoTokenizer.from_pretrained(sys.argv[1], chat_template=qwen2_5_training_chat_template)
shown = [[] for _ in plan["rollouts"]]


class Scripted(EpisodeTrainer):
    def _generate_single_turn(self, prompt_ids, images, num_generations):
        return [tokenizer.encode(turn(at, tokenizer.decode(ids))) for at, ids in enumerate(prompt_ids)], None, None


def turn(position, prompt):
    """Each turn begins with its rollout's number, by which the next one knows it."""
    rollout = int(earlier[1]) if (earlier := re.search(r"Rollout (\d+)", prompt)) else position
    calls = plan["rollouts"][rollout][len(shown[rollout])]
    shown[rollout].append(prompt)
    spelt = [f"\n<tool_call>\n{json.dumps({'name': name, 'arguments': given})}\n</tool_call>" for name, given in calls]
    return f"Rollout {rollout}{''.join(spelt)}<|im_end|>"


sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), max_position_embeddings=8192, **sizes))
config = GRPOConfig(
    "out",
    max_steps=1,
    per_device_train_batch_size=1,
    gradient_accumulation_steps=len(shown),
    num_generations=len(shown) // len(tasks),
    shuffle_dataset=False,
    logging_steps=1,
    log_completions=True,
    use_cpu=True,
    bf16=False,
    report_to="none",
)
options = {"args": config, "train_dataset": task_dataset(tasks), "processing_class": tokenizer, **plan["options"]}
trainer = Scripted(model, environment, **options)
trainer.train()
played = [
    {"shown": prompts, "calls": player.episode.score().calls}
    for prompts, player in zip(shown, trainer.environments, strict=True)
]
Path("played.json").write_text(json.dumps(played))
