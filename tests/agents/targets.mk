.PHONY: test-agents

# A program that plays a script through a real agent CLI, offline. docs/agents.md says what it must do.
AGENT_DRIVER ?= ../shared/tools/scripted_agent.py
AGENT_PACKAGES := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 opencode-ai@1.19.5 @google/gemini-cli@0.72.0
AGENTS_READY := .tools/agents/.ready

# With its home under /tmp and Debian's bubblewrap installed, Codex cannot start a command. So the homes lie elsewhere.
test-agents: $(READY) $(AGENTS_READY)
	@test -f "$(AGENT_DRIVER)" || { echo "No driver at $(AGENT_DRIVER): set AGENT_DRIVER." >&2; exit 1; }
	scratch=$$(mktemp -d /var/tmp/fornax-agents.XXXXXX) && trap 'rm -rf "$$scratch"' EXIT && \
	FORNAX_AGENT_DRIVER="$(abspath $(AGENT_DRIVER))" $(BIN)/pytest -q --basetemp="$$scratch/t" tests/agents/test_*.py

# The tests run the packages' native binaries, so no install script is needed.
$(AGENTS_READY): tests/agents/targets.mk
	mkdir -p $(@D)
	npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund --no-package-lock $(AGENT_PACKAGES)
	touch $@
