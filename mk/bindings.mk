# The npm package and the Python package.

PACKAGES := build/packages
JS_TOOLS := bindings/js/node_modules/.package-lock.json
JS_BIN := bindings/js/node_modules/.bin
JS_FILES := bindings/js tests/bindings/js crates/app/assets/app.js tests/app
MATURIN := build/maturin/bin/maturin

.PHONY: npm-package wheel test-bindings lint-bindings format-bindings bench-bindings

$(JS_TOOLS): bindings/js/package-lock.json
	@command -v npm >/dev/null || { echo "please install Node.js 20.19 or later, with npm" >&2; exit 1; }
	npm ci --silent --ignore-scripts --prefix bindings/js
	@touch $@

$(MATURIN): | host-tools
	python3 -m venv build/maturin && build/maturin/bin/pip install -q maturin==1.17.0

npm-package: $(JS_TOOLS) | host-tools ## the npm package, into build/packages/
	@mk/npm-package.sh $(PACKAGES)

wheel: $(MATURIN) ## the Python package, into build/packages/
	@rm -f $(PACKAGES)/ckb_sphincs-*.whl
	cd bindings/python && "$(CURDIR)/$(MATURIN)" build --release --out "$(CURDIR)/$(PACKAGES)"

test-bindings: npm-package wheel ## install both packages outside the checkout, and test them there
	$(WITH_NODE) mk/bindings.sh test $(PACKAGES)

bench-bindings: npm-package wheel ## time both packages beside their peers [SIGNER_SETS="sha2 128f"]
	@mk/bindings.sh bench $(PACKAGES) $(SIGNER_SETS)

# `make lint` does the rest: rustfmt, ruff, and clippy on the crates for this machine.
lint-bindings: npm-package $(PYTHON_TOOLS)/installed ## prettier, eslint, tsc, mypy and clippy on the bindings
	$(JS_BIN)/prettier --config bindings/js/package.json --check $(JS_FILES)
	$(JS_BIN)/eslint --config bindings/js/eslint.config.js --max-warnings 0 $(JS_FILES)
	$(JS_BIN)/tsc -p bindings/js/examples
	cd bindings/python && "$(CURDIR)/$(PYTHON_TOOLS)/bin/mypy" --cache-dir "$(CURDIR)/build/mypy"
	mk/wasm-cargo.sh clippy -- -D warnings

format-bindings: $(JS_TOOLS) ## apply prettier
	$(JS_BIN)/prettier --config bindings/js/package.json --log-level warn --write $(JS_FILES)
