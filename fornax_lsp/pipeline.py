"""The one pipeline that the command line, the hook and the server share: transcript, events, findings."""

from collections.abc import Iterator
from typing import NamedTuple

from fornax_lsp.project_settings import load_project
from fornax_lsp.state_paths import state_path
from fornax_verifiers.judge import Judge
from fornax_verifiers.model.events import Event
from fornax_verifiers.model.findings import Update
from fornax_watchers.transcripts import open_transcript


class Step(NamedTuple):
    events: list[Event]
    update: Update
    reset: bool  # The transcript was truncated or replaced: forget all earlier steps.


class Conversation:
    """One transcript and its findings. Raises `NotATranscript`."""

    def __init__(self, path: str, *, last_bytes: int | None = None, excerpts: bool = True) -> None:
        self.transcript = open_transcript(path, spool=state_path("spool"), last_bytes=last_bytes)
        self.notices: tuple[str, ...] = ()  # What is wrong with the project's settings.
        self._excerpts = excerpts
        self.judge = self._new_judge()

    def advance(self, *, final: bool = False) -> Iterator[Step]:
        """Read what is new, in steps small enough to answer requests between them."""
        for batch in self.transcript.read(final=final):
            # A transcript may name its directory only after some records that tell nothing else.
            if batch.reset or (self.judge.is_empty and self.judge.session != self.transcript.session):
                self.judge = self._new_judge()
            yield Step(batch.events, self.judge.feed(batch.events), batch.reset)

    def catch_up(self, *, final: bool = True) -> None:
        """Read to the end. With `final`, a last line without a newline is read too."""
        for _ in self.advance(final=final):
            pass

    def _new_judge(self) -> Judge:
        project = load_project(self.transcript.session.cwd)
        self.notices = project.problems
        return Judge(self.transcript.session, project.checks, excerpts=self._excerpts)
