"""Score reapipe on generated applications."""

import tempfile
from pathlib import Path
from statistics import mean

import click

from tests.synthetic.scoring import agreement, score


def seed_list(text):
    spans = (part.split("-") for part in text.split(","))
    seeds = [seed for span in spans for seed in range(int(span[0]), int(span[-1]) + 1)]
    if not seeds:
        raise ValueError(f"{text} holds no seed")
    return seeds


@click.command(help=__doc__)
@click.option("--seeds", type=seed_list, default="0-19", metavar="LIST", help="Such as 7, 0-19 or 3,5-8.")
@click.option("--show", default=0, metavar="N", help="Print each seed's first N steps that differ.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep the recordings in this folder.")
@click.option("--at-least", default=0.0, metavar="PERCENT", help="Exit 1 below this mean.")
def main(seeds, show, keep, at_least):
    outcomes = []
    with tempfile.TemporaryDirectory() as scratch:
        for seed in seeds:
            outcomes.append(score(seed, (keep or Path(scratch)) / f"seed-{seed}"))
            print_seed(outcomes[-1], show)
    print_features(outcomes)
    shares = [agreement(outcome.verdicts) for outcome in outcomes]
    false_successes = 100 * mean(verdict.false_success for outcome in outcomes for verdict in outcome.verdicts)
    click.echo(
        f"\nmean agreement {mean(shares):.1f}% over {len(seeds)} seeds, lowest {min(shares):.1f}%, "
        f"false successes {false_successes:.1f}%, crashes {sum(bool(outcome.crash) for outcome in outcomes)}"
    )
    raise SystemExit(int(mean(shares) < at_least))


def print_seed(outcome, show):
    verdicts = outcome.verdicts
    false_successes = sum(verdict.false_success for verdict in verdicts)
    figures = f"{agreement(verdicts):5.1f}% of {len(verdicts)} steps, {false_successes} false"
    click.echo(f"seed {outcome.seed:<4} {figures}  {' '.join(outcome.features)}")
    click.echo(outcome.crash, nl=False)
    for verdict in [each for each in verdicts if each.judged and not each.agrees][:show]:
        step, judged = verdict.step, verdict.judged
        sent = step.request.text.rpartition('"variables": ')[2]
        click.echo(
            f"  {verdict.probe}#{judged.ordinal} [{step.feature}] {step.operation}: {judged.request} {sent[:140]}"
        )
        for found in judged.differences[:3]:
            click.echo(f"      {found.kind} {found.pointer}: {found.application} != {found.environment}")


def print_features(outcomes):
    """Worst first: the agreement on the steps that exercise a feature, and on all steps of the seeds that have it."""
    rows = []
    for feature in sorted({feature for outcome in outcomes for feature in outcome.features}):
        having = [outcome for outcome in outcomes if feature in outcome.features]
        own = [verdict for outcome in having for verdict in outcome.verdicts if verdict.step.feature == feature]
        overall = mean(agreement(outcome.verdicts) for outcome in having)
        steps = f"{len(own):11}{agreement(own):7.1f}%" if own else ""
        rows.append((not own, agreement(own) if own else overall, f"{feature:26}{len(having):6}{overall:7.1f}%{steps}"))
    click.echo(f"\n{'feature':26}{'seeds':>6}{'agree':>8}{'own steps':>11}{'agree':>8}")
    for *_, line in sorted(rows):
        click.echo(line)


if __name__ == "__main__":
    main()
