# The isolation traps and the faults, against real tools. Needs bubblewrap, npm and micromamba on PATH.
EXPERIMENT_TOOLS := $(CURDIR)/.tools/experiments
SCRIPT_RUNNERS := $(CURDIR)/.tools/script-runners

.PHONY: test-experiments

test-experiments: $(READY) $(EXPERIMENT_TOOLS)/.ready $(SCRIPT_RUNNERS)/.ready
	PATH="$$PATH:$(EXPERIMENT_TOOLS)/bin:$(EXPERIMENT_TOOLS)/uv/bin" $(BIN)/pytest -q tests/experiments/toolchains

$(EXPERIMENT_TOOLS)/.ready: | $(READY)
	micromamba create -y -q -p $(EXPERIMENT_TOOLS) -c conda-forge go-nocgo $$(command -v cargo >/dev/null || echo rust)
	$(BIN)/pip install -q --target $(EXPERIMENT_TOOLS)/uv uv
	touch $@

$(SCRIPT_RUNNERS)/.ready:
	npm install --silent --no-audit --no-save --prefix $(SCRIPT_RUNNERS) vitest@3.2.4 vite@6 jest@29.7.0 typescript@5
	touch $@
