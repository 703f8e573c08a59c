"""Train a model with GRPO on the tasks of a recorded application. docs/trl.md explains the steps."""

import os
from pathlib import Path

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import click
from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed
from trl import GRPOConfig, SFTConfig, SFTTrainer
from trl.chat_template_utils import qwen2_5_training_chat_template, supports_tool_calling

import reapipe
from reapipe.training.adapters.trl import EpisodeTrainer, task_dataset


@click.command(context_settings={"show_default": True})
@click.argument("source")
@click.option("--model", "name", required=True, help="A model on the Hugging Face Hub, or its folder.")
@click.option("--out", type=Path, required=True, help="The folder for the trained model and its rollouts.")
@click.option("--tasks", "file", help="A file of tasks, in place of generated ones.")
@click.option("--count", default=1000, help="How many tasks to generate.")
@click.option("--warm-up", help="What `reapipe transcripts` printed, to fine-tune on first.")
@click.option("--warm-up-steps", default=100, help="Steps of the warm-up.")
@click.option("--warm-up-batch", default=8, help="Transcripts in each of them.")
@click.option("--warm-up-rate", default=2e-5, help="The learning rate of the warm-up.")
@click.option("--steps", default=200, help="Steps of GRPO.")
@click.option("--rate", default=1e-6, help="The learning rate of GRPO.")
@click.option("--group", default=8, help="Rollouts of each task. A step takes one task.")
@click.option("--max-tokens", default=8192, help="The length of a rollout, with its tools' results.")
@click.option("--cpu", is_flag=True, help="Train on the CPU, in full precision.")
def main(
    source,
    name,
    out,
    file,
    count,
    warm_up,
    warm_up_steps,
    warm_up_batch,
    warm_up_rate,
    steps,
    rate,
    group,
    max_tokens,
    cpu,
):
    """Train on the `train` split of SOURCE, which is a HAR or a bundle."""
    set_seed(0)
    environment = reapipe.load(source)
    tasks = environment.read_tasks(file) if file else environment.tasks(count)
    dataset = task_dataset(task for task in tasks if task.split == "train")

    model, tokenizer = AutoModelForCausalLM.from_pretrained(name, dtype="float32"), AutoTokenizer.from_pretrained(name)
    if not supports_tool_calling(tokenizer) and tokenizer.eos_token == "<|im_end|>":
        tokenizer.chat_template = qwen2_5_training_chat_template  # The same markup of turns, but with tools.

    shared = {"per_device_train_batch_size": 1, "logging_steps": 1, "report_to": "none"}
    if cpu:
        shared |= {"use_cpu": True, "bf16": False, "activation_checkpointing": False}

    if warm_up:
        config = SFTConfig(
            out / "warm-up",
            max_steps=warm_up_steps,
            gradient_accumulation_steps=warm_up_batch,
            learning_rate=warm_up_rate,
            assistant_only_loss=True,
            max_length=None,  # The default would cut most transcripts off before their first call.
            save_only_model=True,
            **shared,
        )
        SFTTrainer(model, config, train_dataset=Dataset.from_json(warm_up), processing_class=tokenizer).train()

    config = GRPOConfig(
        out,
        max_steps=steps,
        learning_rate=rate,
        num_generations=group,
        gradient_accumulation_steps=group,
        max_completion_length=max_tokens,
        log_completions=True,
        num_completions_to_print=1,
        save_only_model=True,
        **shared,
    )
    trainer = EpisodeTrainer(model, environment, args=config, train_dataset=dataset, processing_class=tokenizer)
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    main()
