"""Kokla et al.'s method on the simulated eight-ink set and on the real captures.

The part `choices` measures the values that the paper leaves open, on the simulated model images.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import log_softmax, softmax

from benchmarks.shared import run_parts
from datasets import DATA
from foliolens.cli.reports import print_report
from foliolens.findings import Box
from foliolens.ink.options import InkOptions
from foliolens.ink.planes import stroke_width
from foliolens.ink.published import method as ink_published
from foliolens.ink.published import mixtures, thickest
from foliolens.ink.published.mixtures import Library, Reference, fit_library
from foliolens.ink.published.outcomes import headline, outcome_tables, try_image
from foliolens.learning.metrics import proportion
from foliolens.learning.reports import Report
from foliolens.synthetic.inks import PAPER_BANDS, InkSample, model_images, other_hands
from foliolens.training import read_examples


def described(samples: Iterable[InkSample]) -> list[Reference]:
    """The strokes' width comes from the simulator's own mask, where the command measures it."""
    images = []
    for sample in samples:
        whole = Box(0, 0, *sample.mask.shape[::-1])
        isolated = thickest.isolate_ink(sample.capture, whole, stroke_width=stroke_width(sample.mask))
        images.append(
            Reference(sample.ink, str(sample.layer), {at: ink.levels for at, ink in isolated.items()})
        )
    return images


@cache
def _models() -> tuple[list[InkSample], list[Reference], Library]:
    samples = list(model_images())
    images = described(samples)
    return samples, images, fit_library(images)


def simulated() -> None:
    _, models, library = _models()
    sets = {
        "Simulated model images": models,
        "Simulated test hands": described(other_hands()),
        "Simulated test hands on unseen supports and exposures": described(other_hands(unseen=True)),
    }
    for title, images in sets.items():
        tried = [try_image(library, image) for image in images]
        strong = [trial for trial in tried if trial.verdicts["infrared"].strong]
        figures = headline(tried) | {"right where strong": headline(strong)["right"]}
        print_report(Report(title, figures, outcome_tables(title, tried)), as_json=False)


def real() -> None:
    examples = read_examples(DATA / "ink" / "labels.csv", "ink")
    unmasked = [replace(example, mask=None) for example in examples]
    for title, rows in (("with their masks", examples), ("without masks", unmasked)):
        report = ink_published.evaluate(rows, None, InkOptions())
        print_report(replace(report, title=f"Real captures, {title}"), as_json=False)


def choices() -> None:
    samples, models, chosen_library = _models()
    chosen = {
        "shortest": thickest.SHORTEST_PERIOD_PIXELS,
        "longest": thickest.LONGEST_PERIOD_SHARE,
        "share": thickest.THICKEST_SHARE,
        "components": mixtures.COMPONENTS,
    }
    others = [
        ("shortest", 8),
        ("longest", 0.15),
        ("share", 0.4),
        ("share", 0.8),
        ("components", 2),
        ("components", 5),
    ]
    for change in [{}, *({name: value} for name, value in others)]:
        values = chosen | change
        refiltered = change.keys() - {"components"}
        images = [_described_with(sample, values) for sample in samples] if refiltered else models
        library = fit_library(images, int(values["components"])) if change else chosen_library
        for light, fitted in library.items():
            likelihoods = (fitted.log_likelihood(image.levels[light]) for image in images)
            answers = [_answers(likelihood, fitted.inks) for likelihood in likelihoods]
            for rule in list(answers[0])[: 1 if change else None]:
                right = sum(answer[rule] == image.ink for answer, image in zip(answers, images, strict=True))
                print(f"{change or 'as chosen'}, {light}, {rule}: {proportion(right, len(images))}")
    _report_log_loss(models, chosen_library)


def _report_log_loss(images: Sequence[Reference], library: Library) -> None:
    models = library["infrared"]
    inks = sorted(set(models.inks))
    means = np.array([models.log_likelihood(image.levels["infrared"]).mean(axis=0) for image in images])
    best_layers = means.reshape(len(images), len(inks), -1).max(axis=2)
    truth = [inks.index(image.ink) for image in images]
    for pixels in (1, 4, 8, 16, 32):
        loss = -log_softmax(pixels * best_layers, axis=1)[np.arange(len(images)), truth].mean()
        print(f"{pixels} independent pixels, infrared: log loss {loss:.2f}")


def _described_with(sample: InkSample, values: dict[str, float]) -> Reference:
    levels = {}
    for light, band in zip(thickest.LIGHTS, PAPER_BANDS, strict=True):
        grey = thickest.grey_levels(sample.bands[band])
        response = thickest.band_pass(grey, values["shortest"], values["longest"], stroke_width(sample.mask))
        mask, _ = thickest.thickest_ink(response, np.isfinite(grey), values["share"])
        levels[light] = thickest.ThickInk(band, grey, mask, 0).levels
    return Reference(sample.ink, str(sample.layer), levels)


def _answers(log_likelihood: np.ndarray, inks: Sequence[str]) -> dict[str, str]:
    """The winning ink under three ways to join the pixels."""
    posteriors = softmax(log_likelihood, axis=1)
    return {
        "geometric mean": inks[log_likelihood.mean(axis=0).argmax()],
        "mean posterior": inks[posteriors.mean(axis=0).argmax()],
        "vote": inks[np.bincount(posteriors.argmax(axis=1)).argmax()],
    }


def main() -> None:
    run_parts(simulated, real, choices)


if __name__ == "__main__":
    main()
