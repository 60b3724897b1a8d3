.PHONY: bench

# A folder of real Claude Code transcripts, on which `fornax check` is timed.
CORPUS ?=
PEER := .tools/peer

# Every part runs, and any miss fails the whole.
bench: $(READY) $(PEER)/.ready
	@missed=0; \
	PATH="$(CURDIR)/$(PEER)/bin:$$PATH" $(BIN)/python -m tests.bench.check_ratios $(CORPUS) || missed=1; \
	$(BIN)/python -m tests.bench.server_ratios || missed=1; \
	$(BIN)/python -m tests.bench.experiment_overhead || missed=1; \
	exit $$missed

$(PEER)/.ready:
	$(PYTHON) -m venv $(PEER)
	$(PEER)/bin/pip install -q proof-of-done==0.1.1
	touch $@
