.PHONY: vsix install-vscode lint-vscode

VSIX := vscode-extension/fornax.vsix
NODE_MODULES := vscode-extension/node_modules/.package-lock.json
CODE ?= $(firstword $(foreach name,code cursor codium,$(if $(shell command -v $(name)),$(name))))

vsix: $(VSIX)

install-vscode: $(VSIX)
	@test -n "$(CODE)" || { echo "Neither 'code' nor 'cursor' is on PATH. Name one with CODE=..., or run \
	'Extensions: Install from VSIX...' in the editor and pick $(VSIX)." >&2; exit 1; }
	$(CODE) --install-extension $(VSIX) --force

lint-vscode: $(NODE_MODULES)
	cd vscode-extension && npm run --silent lint

$(VSIX): $(NODE_MODULES) $(wildcard $(addprefix vscode-extension/,src/*.ts media/* README.md))
	cd vscode-extension && npm run --silent package

$(NODE_MODULES): vscode-extension/package.json vscode-extension/package-lock.json
	@command -v npm >/dev/null || { echo "Building the extension needs Node.js 20 or later, with npm." >&2; exit 1; }
	cd vscode-extension && npm ci --ignore-scripts --loglevel=error
	touch $@
