.PHONY: eval eval-pin findings-diff

# Flags go in EVAL, as in: make eval EVAL='--json result.json --sealed sealed.jsonl'
eval: $(READY)
	$(BIN)/python -m tests.evals $(EVAL)

eval-pin: $(READY)
	$(BIN)/python -m tests.evals --pin $(EVAL)

# How the findings on a folder of transcripts differ: make findings-diff TRANSCRIPTS=folder BEFORE=main [AFTER=commit]
BEFORE ?= HEAD

findings-diff: $(READY)
	$(BIN)/python -m tests.evals.findings_diff "$(TRANSCRIPTS)" $(BEFORE) $(AFTER)
