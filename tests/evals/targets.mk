.PHONY: eval eval-pin

# Flags go in EVAL, as in: make eval EVAL='--json result.json --sealed sealed.jsonl'
eval: $(READY)
	$(BIN)/python -m tests.evals $(EVAL)

eval-pin: $(READY)
	$(BIN)/python -m tests.evals --pin $(EVAL)
