"""The capability gate, and the choice of a verifier for each kind of claim."""

from collections.abc import Callable
from typing import NamedTuple

from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim, Kind
from fornax_verifiers.model.events import Capability
from fornax_verifiers.rules.assessment import UNREADABLE, Assessment
from fornax_verifiers.rules.causes.verify import assess_cause
from fornax_verifiers.rules.commands.verify import assess_command_ok, assess_command_ran
from fornax_verifiers.rules.common_doubts import with_common_doubts
from fornax_verifiers.rules.files.verify import assess_file
from fornax_verifiers.rules.git.acts import assess_git
from fornax_verifiers.rules.quotes.verify import assess_quote
from fornax_verifiers.rules.results.verify import assess_result


class Verifier(NamedTuple):
    name: str
    needs: Capability
    assess: Callable[[Claim, Scene], Assessment]


VERIFIERS = {
    Kind.TESTS: Verifier("test_result_verifier_v1", Capability.COMMANDS, assess_result),
    Kind.CHECK: Verifier("check_result_verifier_v1", Capability.COMMANDS, assess_result),
    Kind.COMMAND_RAN: Verifier("command_executed_verifier_v1", Capability.COMMANDS, assess_command_ran),
    Kind.COMMAND_OK: Verifier("command_success_verifier_v1", Capability.COMMANDS, assess_command_ok),
    Kind.FILE: Verifier("file_change_verifier_v1", Capability.EDITS, assess_file),
    Kind.GIT: Verifier("git_operation_verifier_v1", Capability.EDITS, assess_git),
    Kind.QUOTE: Verifier("quote_verifier_v1", Capability.OUTPUT, assess_quote),
    Kind.CAUSE: Verifier("cause_verifier_v1", Capability.OUTPUT, assess_cause),
}


def assess(claim: Claim, scene: Scene) -> Assessment:
    verifier = VERIFIERS[claim.kind]
    if claim.act is Act.UNREAD:
        rationale = "Fornax failed to read this message; check it yourself, and report the fault."
        return Assessment(UNREADABLE, "verifier_error", rationale)
    if verifier.needs not in scene.capabilities:
        rationale = f"This source records no {verifier.needs}, so the claim cannot be judged; check it yourself."
        return Assessment(UNREADABLE, "capability_missing", rationale)
    try:
        return with_common_doubts(claim, verifier.assess(claim, scene), scene)
    except Exception as error:  # One faulty rule costs one finding, never the conversation.
        rationale = f"Fornax failed on this claim ({type(error).__name__}); check it yourself, and report the fault."
        return Assessment(UNREADABLE, "verifier_error", rationale)
