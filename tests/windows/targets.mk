.PHONY: test-windows lint-workflows

# Narrow it, as in: make test-windows WINDOWS_TESTS='tests/cli -k install'
WINDOWS_TESTS ?= tests/windows tests/watchers tests/board tests/server tests/cli

test-windows: .tools/windows/.ready
	tests/windows/run_tests.sh $(WINDOWS_TESTS)

.tools/windows/.ready: $(READY) tests/windows/set_up.sh
	tests/windows/set_up.sh
	touch $@

lint-workflows: .tools/actionlint/bin/actionlint
	$< .github/workflows/*.yml

.tools/actionlint/bin/actionlint:
	micromamba create -q -y -p "$(CURDIR)/.tools/actionlint" -c conda-forge actionlint
