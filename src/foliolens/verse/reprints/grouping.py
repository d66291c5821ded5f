"""What the verse analysis supplies for grouping."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from foliolens.findings import Finding
from foliolens.verse.evidence import VerseEvidence

if TYPE_CHECKING:
    from foliolens.grouping import Judge
    from foliolens.learning.reports import Progress


class Reprints:
    title = "Reprints"
    caveat = (
        "A group holds printings of one poem, whole or in part, going by their words. "
        "It does not show which paper copied from which."
    )
    version = None

    def sign_text(self, text: str) -> bytes:
        from foliolens.verse.reprints.judging import sign

        return sign(text)

    def was_never_read(self, evidence: VerseEvidence) -> bool:
        return not (evidence.text or evidence.text_source or evidence.text_reason)

    def sign(
        self, findings: Sequence[Finding[VerseEvidence]], subject: Callable[[], Any], options: Any
    ) -> list[bytes | None]:
        return [self.sign_text(finding.evidence.text or "") for finding in findings]

    def judge(self, signatures: Sequence[bytes], labels: Sequence[str], progress: Progress) -> Judge:
        from foliolens.verse.reprints.judging import ReprintJudge

        return ReprintJudge(signatures)
