# The isolation traps and the faults, against real tools. Needs bubblewrap, npm and micromamba on PATH.
EXPERIMENT_TOOLS := $(CURDIR)/.tools/experiments

.PHONY: test-experiments

test-experiments: $(READY) $(EXPERIMENT_TOOLS)/.ready
	PATH="$$PATH:$(EXPERIMENT_TOOLS)/bin:$(EXPERIMENT_TOOLS)/uv/bin" $(BIN)/pytest -q tests/experiments/toolchains

$(EXPERIMENT_TOOLS)/.ready: | $(READY)
	micromamba create -y -q -p $(EXPERIMENT_TOOLS) -c conda-forge go-nocgo $$(command -v cargo >/dev/null || echo rust)
	$(BIN)/pip install -q --target $(EXPERIMENT_TOOLS)/uv uv
	touch $@
