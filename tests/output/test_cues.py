from fornax_verifiers.output.cues import Index
from fornax_verifiers.output.registry import READERS
from tests.output.samples import SAMPLES


def test_the_cues_miss_no_result_that_a_reader_would_find():
    index = Index(READERS)
    missed = set()
    for name, sample in SAMPLES.items():
        lines = sample.text.splitlines(keepends=True)
        for piece in (lines, lines[: len(lines) // 2], lines[-5:], lines[-2:], lines[-1:]):
            text = "".join(piece).strip()
            cued = index.readers_for(text, ())
            # Readers with no cues are for tools that only a hint can show.
            for reader in (reader for reader in READERS if reader.cues and reader not in cued):
                missed |= {(name, report.tool) for report in reader.read(text, ()) if report.ok is not None}

    assert sorted(missed) == []
