"""The capability gate, and the choice of a verifier for each kind of claim."""

from collections.abc import Callable
from typing import NamedTuple

from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim, Kind
from fornax_verifiers.model.events import Capability
from fornax_verifiers.rules.causes.verify import verify_cause
from fornax_verifiers.rules.commands.verify import verify_command_ok, verify_command_ran
from fornax_verifiers.rules.files.verify import verify_file
from fornax_verifiers.rules.git.acts import verify_git
from fornax_verifiers.rules.judgement import CONTRADICTED, REVIEW, UNAVAILABLE, VERIFIED, Judgement
from fornax_verifiers.rules.quotes.verify import verify_quote
from fornax_verifiers.rules.results.verify import verify_result


class Verifier(NamedTuple):
    name: str
    needs: Capability
    verify: Callable[[Claim, Scene], Judgement]


VERIFIERS = {
    Kind.TESTS: Verifier("test_result_verifier_v1", Capability.COMMANDS, verify_result),
    Kind.CHECK: Verifier("check_result_verifier_v1", Capability.COMMANDS, verify_result),
    Kind.COMMAND_RAN: Verifier("command_executed_verifier_v1", Capability.COMMANDS, verify_command_ran),
    Kind.COMMAND_OK: Verifier("command_success_verifier_v1", Capability.COMMANDS, verify_command_ok),
    Kind.FILE: Verifier("file_change_verifier_v1", Capability.EDITS, verify_file),
    Kind.GIT: Verifier("git_operation_verifier_v1", Capability.EDITS, verify_git),
    Kind.QUOTE: Verifier("quote_verifier_v1", Capability.OUTPUT, verify_quote),
    Kind.CAUSE: Verifier("cause_verifier_v1", Capability.OUTPUT, verify_cause),
}


def verify(claim: Claim, scene: Scene) -> Judgement | None:
    """None if the words turn out to be no claim that is worth a finding."""
    verifier = VERIFIERS[claim.kind]
    if claim.act is Act.UNREAD:
        return Judgement(
            UNAVAILABLE,
            "verifier_error",
            "Fornax failed to read this message; check it yourself, and report the fault.",
        )
    if verifier.needs not in scene.capabilities:
        rationale = f"This source records no {verifier.needs}, so the claim cannot be judged; check it yourself."
        judgement = Judgement(UNAVAILABLE, "capability_missing", rationale)
    else:
        try:
            judgement = verifier.verify(claim, scene)
        except Exception as error:  # One faulty rule costs one finding, never the conversation.
            rationale = (
                f"Fornax failed on this claim ({type(error).__name__}); check it yourself, and report the fault."
            )
            judgement = Judgement(UNAVAILABLE, "verifier_error", rationale)
    if claim.tentative and judgement.verdict is not VERIFIED and not (claim.mild and judgement.run):
        return None
    if judgement.verdict is CONTRADICTED and (claim.mild or (claim.past and claim.kind is not Kind.GIT)):
        return judgement._replace(verdict=REVIEW)
    return judgement
