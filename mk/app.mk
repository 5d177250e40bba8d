# The app in a real browser, and its speed.

PLAYWRIGHT := tests/app/node_modules/.package-lock.json

.PHONY: app-browser test-app test-app-node app-picture bench-app

$(PLAYWRIGHT): tests/app/package-lock.json
	@command -v npm >/dev/null || $(SETUP) need-packages nodejs npm
	npm ci --silent --ignore-scripts --prefix tests/app

app-browser: $(PLAYWRIGHT)
	@$(SETUP) need-packages chromium

test-app: app-browser ## the app's demo in Chromium; saves every page to build/app-screenshots/
	cargo build --quiet --locked -p $(TOOL)
	node --test --test-reporter=spec --test-concurrency=1 tests/app/*.test.js

test-app-node: app-browser node-programs ## the app in Chromium on a ckb dev chain
	$(WITH_NODE) $(TOOL_TESTS) --ignored --nocapture --test-threads 1 --skip benchmark_ app::chromium:: app::following::

app-picture: app-browser ## rewrite docs/app.png, the README's picture of the app
	@$(SETUP) need-packages pngquant
	cargo build --quiet --locked -p $(TOOL)
	node tests/app/picture.js $(BUILD)/app.png
	pngquant --force --strip --nofs --output docs/app.png 64 $(BUILD)/app.png

bench-app: node-programs ## the time of the app's pages with 5,000 transactions of history
	$(if $(BENCHED_PROGRAM),,cargo build --locked --release -p $(TOOL))
	BENCHED_PROGRAM="$$(realpath "$(or $(BENCHED_PROGRAM),$${CARGO_TARGET_DIR:-target}/release/$(TOOL))")" \
	  $(WITH_NODE) $(TOOL_TESTS) --ignored --nocapture app::speed::benchmark_
