"""Which analysis to run and how, and the one place that turns that into something that reads pages."""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import msgspec

from foliolens.analysis import AnyAnalysis, Method, Reader, Sized, existing_file
from foliolens.errors import UsageError
from foliolens.findings import MethodName, PageResult
from foliolens.jsonlines import to_json
from foliolens.registry import analysis_named
from foliolens.sources.refs import PageRef

if TYPE_CHECKING:
    from foliolens.learning.models import Model


@dataclass(frozen=True)
class Settings:
    analysis: AnyAnalysis
    options: Any
    """Of the analysis's `options_type`."""
    method: MethodName | None = None
    """None for the model's own method, or with no model the default one."""
    model: str | None = None
    """Absolute path of a model from `train`."""

    @staticmethod
    def of(
        analysis: str,
        method: MethodName | None = None,
        model: str | PathLike[str] | None = None,
        **options: Any,
    ) -> Settings:
        """Checks what a caller gave, and makes its paths absolute."""
        described = analysis_named(analysis)
        if method is not None and method not in get_args(MethodName):
            raise UsageError(f"no method is called {method!r}; choose {', '.join(get_args(MethodName))}")
        checked = described.options(**options)
        return Settings(described, checked, method, None if model is None else existing_file(model, "model"))

    @staticmethod
    def from_json(text: bytes | str) -> Settings:
        stored = msgspec.json.decode(text)
        analysis = analysis_named(stored["analysis"])
        options = msgspec.convert(stored["options"], analysis.options_type)
        return Settings(analysis, options, stored["method"], stored["model"])

    def to_json(self) -> bytes:
        return to_json(vars(self) | {"analysis": self.analysis.name})

    def method_and_model(self) -> tuple[Method[Any, Any, Any], Model | None]:
        """The model is the user's; None for the shipped one."""
        name, model = self._method_name_and_model()
        if name != "published":
            for option, flag in self.analysis.published_flags.items():
                if getattr(self.options, option) not in (None, {}):
                    raise UsageError(f"{flag} needs --method published")
        return self.analysis.method(name), model

    def _method_name_and_model(self) -> tuple[MethodName, Model | None]:
        if self.model is None:
            return self.method or "default", None
        from foliolens.learning.models import load_model

        model = load_model(Path(self.model))
        if model.analysis != self.analysis.name:
            raise UsageError(f"{self.model} is a model for {model.analysis}, not for {self.analysis.name}")
        method: MethodName = "published" if model.method == "published" else "default"
        if self.method not in (None, method):
            raise UsageError(f"{self.model} was trained with --method {method}; use it with that method")
        return method, model

    def load(self) -> Reader[Any, Any]:
        try:
            method, model = self.method_and_model()
            return method.load(model, self.options)
        except (LookupError, TypeError, ValueError) as error:
            if self.model is None:
                raise
            raise UsageError(f"{self.model} is damaged, or is not a model from `foliolens train`") from error

    def open(self, ref: PageRef) -> Any:
        """The page's picture or capture."""
        return self.analysis.open(ref, self.options)

    def reference_stamps(self) -> dict[str, list[int]]:
        """Size and time of each mask or reference file, so that a run notices when one is replaced."""
        paths = [Path(path) for name in self.analysis.file_options if (path := getattr(self.options, name))]
        files = [file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
        return {str(file): [file.stat().st_size, file.stat().st_mtime_ns] for file in files}


def read_page(
    reader: Reader[Any, Any], analysis: str, subject: Sized, ref: PageRef | None, source: str = ""
) -> PageResult[Any]:
    """The result for an opened page. `source` names one that is in memory and so has no reference."""
    reading = reader.analyse(subject, ref)
    return PageResult(
        source=ref.source if ref else source,
        page=ref.page if ref else 1,
        width=subject.width,
        height=subject.height,
        warnings=tuple(dict.fromkeys((*subject.warnings, *reading.warnings))),
        analysis=analysis,
        model=reader.model_id,
        record=ref.record if ref else {},
        findings=reading.findings,
    )
