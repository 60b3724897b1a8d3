.PHONY: test-agents

AGENT_PACKAGES := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 opencode-ai@1.19.5 @google/gemini-cli@0.72.0 \
	@github/copilot@1.0.102
AGENTS_READY := .tools/agents/.ready

# With its home under /tmp and Debian's bubblewrap installed, Codex cannot start a command. So the homes lie elsewhere.
test-agents: $(READY) $(AGENTS_READY)
	scratch=$$(mktemp -d /var/tmp/fornax-agents.XXXXXX) && trap 'rm -rf "$$scratch"' EXIT && \
	$(BIN)/pytest -q --basetemp="$$scratch/t" tests/agents/test_*.py

# The tests run the packages' native binaries, so no install script is needed.
$(AGENTS_READY): tests/agents/targets.mk
	mkdir -p $(@D)
	npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund --no-package-lock $(AGENT_PACKAGES)
	touch $@
