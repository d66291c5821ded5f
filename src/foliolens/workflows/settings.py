"""Which analysis to run and how, and the one place that turns that into something that reads pages."""

from __future__ import annotations

import math
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, get_args

import msgspec

from foliolens.errors import UsageError
from foliolens.findings import AnalysisName, Method, PageResult, Reading
from foliolens.ink.options import InkOptions
from foliolens.material.options import MaterialOptions
from foliolens.sources.refs import PageRef
from foliolens.verse.options import VerseOptions

if TYPE_CHECKING:
    from types import ModuleType

    from foliolens.learning.models import Model

Options = VerseOptions | MaterialOptions | InkOptions
OPTION_TYPES: dict[AnalysisName, type[Options]] = {
    "verse": VerseOptions,
    "material": MaterialOptions,
    "ink": InkOptions,
}
_PATH_OPTIONS = ("mask", "white", "dark")
_PUBLISHED_FLAGS = {
    "blur": "--blur",
    "consolidation": "--consolidation",
    "classifier": "--classifier",
    "feature_vector": "--feature-vector",
    "grid": "--grid",
    "sample_size": "--sample-size",
    "sample_count": "--sample-count",
    "priors": "--prior",
}


class Worker(Protocol):
    """What `load` returns in each method's workflow. A subject is a `Picture`, or for ink a `Capture`."""

    @property
    def model_id(self) -> str: ...

    def open(self, ref: PageRef) -> Any: ...

    def analyse(self, subject: Any, ref: PageRef | None = None) -> Reading[Any]: ...


@dataclass(frozen=True)
class Settings:
    analysis: AnalysisName
    options: Options
    method: Method | None = None
    """None for the model's own method, or with no model the default one."""
    model: str | None = None
    """Absolute path of a model from `train`."""

    @staticmethod
    def of(
        analysis: AnalysisName,
        method: Method | None = None,
        model: str | PathLike[str] | None = None,
        **options: Any,
    ) -> Settings:
        """Checks what a caller gave, and makes its paths absolute."""
        if analysis not in OPTION_TYPES:
            raise UsageError(f"no analysis is called {analysis!r}; choose {', '.join(OPTION_TYPES)}")
        if method is not None and method not in get_args(Method):
            raise UsageError(f"no method is called {method!r}; choose {', '.join(get_args(Method))}")
        known = OPTION_TYPES[analysis].__dataclass_fields__
        if unknown := sorted(set(options) - set(known)):
            raise UsageError(f"{analysis} has no option {unknown[0]!r}; it has {', '.join(known)}")
        given = {name: value for name, value in options.items() if value is not None}
        for name, value in given.items():
            if isinstance(value, float) and not math.isfinite(value):
                raise UsageError(f"{name} must be a finite number")
        given |= {name: _existing(given[name], name) for name in _PATH_OPTIONS if name in given}
        if "wavelengths" in given:
            from foliolens.sources.multiband.wavelengths import parse_wavelengths

            given["wavelengths"] = parse_wavelengths(given["wavelengths"])
        try:
            plain = msgspec.to_builtins(given, enc_hook=lambda value: value.tolist())
            checked: Options = msgspec.convert(plain, OPTION_TYPES[analysis], strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(f"a wrong option for {analysis}: {error}") from error
        if (scale := getattr(checked, "pixels_per_mm", None)) is not None and not 0 < scale < math.inf:
            raise UsageError(f"--pixels-per-mm is a number above 0, not {scale}")
        return Settings(analysis, checked, method, None if model is None else _existing(model, "model"))

    def workflow_and_model(self) -> tuple[ModuleType, Model | None]:
        """The module with this method's `load`, `train` and `evaluate`, and the user's model if any."""
        method, model = self._method_and_model()
        if method == "published":
            return import_module(f"foliolens.workflows.{self.analysis}_published"), model
        for name, flag in _PUBLISHED_FLAGS.items():
            if getattr(self.options, name, None) not in (None, {}):
                raise UsageError(f"{flag} needs --method published")
        return import_module(f"foliolens.workflows.{self.analysis}"), model

    def _method_and_model(self) -> tuple[Method, Model | None]:
        if self.model is None:
            return self.method or "default", None
        from foliolens.learning.models import load_model

        model = load_model(Path(self.model))
        if model.analysis != self.analysis:
            raise UsageError(f"{self.model} is a model for {model.analysis}, not for {self.analysis}")
        method: Method = "published" if model.method == "published" else "default"
        if self.method not in (None, method):
            raise UsageError(f"{self.model} was trained with --method {method}; use it with that method")
        return method, model

    def load(self) -> Worker:
        try:
            workflow, model = self.workflow_and_model()
            worker: Worker = workflow.load(model, self.options)
        except (LookupError, TypeError, ValueError) as error:
            if self.model is None:
                raise
            raise UsageError(f"{self.model} is damaged, or is not a model from `foliolens train`") from error
        return worker

    def reference_stamps(self) -> dict[str, list[int]]:
        """Size and time of each mask or reference file, so that a run notices when one is replaced."""
        paths = [Path(path) for name in _PATH_OPTIONS if (path := getattr(self.options, name, None))]
        files = [file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
        return {str(file): [file.stat().st_size, file.stat().st_mtime_ns] for file in files}


def _existing(path: str | PathLike[str], role: str) -> str:
    if not isinstance(path, str | PathLike):
        raise UsageError(f"give `{role}` the path of a file, not a {type(path).__name__}")
    if not Path(path).exists():
        raise UsageError(f"the {role} file {path} does not exist")
    return str(Path(path).resolve())


def settings_from_json(text: bytes | str) -> Settings:
    stored = msgspec.json.decode(text)
    options: Options = msgspec.convert(stored["options"], OPTION_TYPES[stored["analysis"]])
    return Settings(stored["analysis"], options, stored["method"], stored["model"])


def read_page(
    worker: Worker, analysis: AnalysisName, subject: Any, ref: PageRef | None, source: str = ""
) -> PageResult[Any]:
    """The result for an opened page. `source` names one that is in memory and so has no reference."""
    reading = worker.analyse(subject, ref)
    return PageResult(
        source=ref.source if ref else source,
        page=ref.page if ref else 1,
        width=subject.width,
        height=subject.height,
        warnings=tuple(dict.fromkeys((*subject.warnings, *reading.warnings))),
        analysis=analysis,
        model=worker.model_id,
        record=ref.record if ref else {},
        findings=reading.findings,
    )


def open_subject(settings: Settings, ref: PageRef) -> Any:
    """The picture or capture behind a stored result, without needing the model that read it."""
    if isinstance(settings.options, InkOptions):
        from foliolens.sources.captures import open_capture

        return open_capture(ref, settings.options.wavelengths)
    from foliolens.workflows import material_input

    return material_input.open_subject(ref)
