.PHONY: test-packaging

# Installs into scratch environments, so it needs a package index.
test-packaging: $(READY)
	$(BIN)/pytest -q tests/packaging/test_installed.py
