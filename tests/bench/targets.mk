.PHONY: bench

# A folder of real Claude Code transcripts, on which `fornax check` and the cost of history are timed.
CORPUS ?=
PEER := .tools/peer
MUTMUT := .tools/mutmut

# Every part runs, and any miss fails the whole.
bench: $(READY) $(PEER)/.ready $(MUTMUT)/.ready
	@missed=0; \
	PATH="$(CURDIR)/$(PEER)/bin:$$PATH" $(BIN)/python -m tests.bench.check_ratios $(CORPUS) || missed=1; \
	$(BIN)/python -m tests.bench.server_ratios || missed=1; \
	$(BIN)/python -m tests.bench.history_ratios $(CORPUS) || missed=1; \
	$(BIN)/python -m tests.bench.experiment_overhead || missed=1; \
	$(BIN)/python -m tests.bench.proof_ratio $(MUTMUT)/bin/mutmut || missed=1; \
	exit $$missed

$(PEER)/.ready:
	$(PYTHON) -m venv $(PEER)
	$(PEER)/bin/pip install -q proof-of-done==0.1.1
	touch $@

$(MUTMUT)/.ready:
	$(PYTHON) -m venv $(MUTMUT)
	$(MUTMUT)/bin/pip install -q -c constraints.txt mutmut==3.10.0
	touch $@
