"""A finding's id comes from its span, which a new release may draw a little differently.

What the user stored under the old id is copied to the new one, the first time that this release reads the transcript.
"""

from collections.abc import Iterable

from fornax_lsp.store import Store
from fornax_verifiers.judge import Judge
from fornax_verifiers.model.findings import Finding, Verdict


def carry_over(findings: Iterable[Finding], judge: Judge, store: Store, stored: set[str]) -> bool:
    """`stored` are the ids that have a dismissal or a result. Says whether anything was copied."""
    copied = False
    for finding in findings if stored else ():
        could_be_stored = finding.check or finding.settleable or finding.verdict is not Verdict.VERIFIED
        if could_be_stored and finding.id not in stored and (former := judge.former_id(finding.id, stored)):
            if former in store.dismissals():
                store.dismiss(finding.id)
            for result in store.results(former):
                store.add_result(result._replace(finding=finding.id))
            copied = True
    return copied
