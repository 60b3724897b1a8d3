.PHONY: test-packaging

# Installs into scratch environments, so it needs a package index, and the editor that the README's examples install into.
test-packaging: $(READY) $(EDITORS_READY)
	$(BIN)/pytest -q tests/packaging/test_*.py
