"""Counts of what a scan has done, and the rule for giving up."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from foliolens.errors import StopError
from foliolens.findings import PageResult
from foliolens.output.wording import counted

_HOPELESS_AFTER_PAGES = 50
_HOPELESS_SHARE = 0.95
# After this many failures in a row, assume that the disk or server has gone.
_HOPELESS_STREAK = 1000
_CAUSES_KEPT = 100


@dataclass
class Tally:
    done: int = 0
    """Pages read in this scan, not counting failures."""
    failed: int = 0
    skipped: int = 0
    """Pages that the run already held."""
    moved: int = 0
    copies: int = 0
    """Files that are copies of a page that is listed elsewhere."""
    drawn: int = 0
    """Skipped pages whose figures or cut-outs were saved."""
    unchecked: int = 0
    """Skipped pages whose server would not say if they have changed."""
    warned: int = 0
    findings: Counter[str] = field(default_factory=Counter)
    total: int | None = None
    """Known once the sources are listed to the end."""
    _new_failures: int = 0
    _streak: int = 0
    _causes: Counter[str] = field(default_factory=Counter)

    def count(self, result: PageResult[Any], failed_before: bool = False) -> None:
        if result.error is None:
            self.done += 1
            self.warned += bool(result.warnings)
            self._streak = 0
            for finding in result.findings:
                self.findings[finding.label] += 1
            return
        self.failed += 1
        if not failed_before:  # Or a resume could never get past the pages known to be bad.
            self._new_failures += 1
            self._streak += 1
            if len(self._causes) < _CAUSES_KEPT or result.error in self._causes:
                self._causes[result.error] += 1

    def count_drawn(self) -> None:
        self.skipped += 1
        self.drawn += 1

    def notices(self) -> Iterator[str]:
        if self.unchecked:
            yield (
                f"For {counted(self.unchecked, 'page')} already in the run, the server would not say whether "
                "the file has changed. --redo reads pages again."
            )

    def stop_if_hopeless(self) -> None:
        tried = self._new_failures + self.done + self.skipped
        if self.done + self.failed + self.skipped == self.total:
            return
        if self._streak >= _HOPELESS_STREAK:
            what = f"the last {self._streak} pages all failed"
        elif tried >= _HOPELESS_AFTER_PAGES and self._new_failures >= _HOPELESS_SHARE * tried:
            what = f"{self._new_failures} of the first {tried} pages failed"
        else:
            return
        ((cause, _),) = self._causes.most_common(1)
        raise StopError(f"stopped early: {what}, most often because: {cause}. --keep-going tries the rest")
