include vscode-extension/targets.mk

.PHONY: test-editors screenshot

EDITORS := $(CURDIR)/.tools/editors
EDITORS_READY := .tools/editors/.ready

# The extension is built with the Node.js that comes with code-server, so the machine needs none of its own.
test-editors screenshot: export PATH := $(EDITORS)/bin:$(PATH)

test-editors: $(EDITORS_READY)
	$(MAKE) --no-print-directory lint-vscode vsix
	$(BIN)/pytest -q tests/editors/test_*.py

screenshot: $(EDITORS_READY)
	$(MAKE) --no-print-directory vsix
	$(BIN)/python -m tests.editors.screenshot docs/images/vscode.png
	$(BIN)/python -m tests.editors.proof_screenshot docs/images/proof.png

$(EDITORS_READY): $(READY) tests/editors/requirements.txt tests/editors/targets.mk
	@command -v micromamba >/dev/null || { echo "The editors come from conda-forge: install micromamba." >&2; exit 1; }
	micromamba create -q -y -p "$(EDITORS)" -c conda-forge nvim=0.12.2 code-server=4.114.0 nodejs=22
	$(BIN)/pip install -q -c constraints.txt -r tests/editors/requirements.txt
	touch $@
