BIN := .venv/bin
PYTHON ?= python3
SCRIPTS := bridge/tabkernel_bridge/scripts bridge/tabkernel_bridge/extension kernel/tabkernel/server/page tests/scripts
NPM_FLAGS := --no-audit --no-fund --no-package-lock --ignore-scripts --legacy-peer-deps
FRAMEWORK_BUILDS := $(patsubst %/package.json,%/.built,$(wildcard tests/frameworks/*/package.json))
NO_TELEMETRY := CI=1 DO_NOT_TRACK=1 NEXT_TELEMETRY_DISABLED=1 NUXT_TELEMETRY_DISABLED=1 \
	GATSBY_TELEMETRY_DISABLED=1 NG_CLI_ANALYTICS=false NO_UPDATE_NOTIFIER=1
export PIP_DISABLE_PIP_VERSION_CHECK := 1
export NPM_CONFIG_UPDATE_NOTIFIER := false

.PHONY: test-all test-windows test-apps test-faults test-drift test-rows test-frameworks test-clients docs demo test lint lint-python lint-scripts check-install bench bytecode browser test-packages

demo: .venv/.product browser
	$(BIN)/tabkernel demo

test: .venv/.dev bytecode browser test-packages node_modules
	$(BIN)/pytest -q -n 3 --dist worksteal --sample $(ARGS)

test-all: .venv/.dev bytecode browser test-packages node_modules
	$(BIN)/pytest -q -n 3 --dist worksteal $(ARGS)

lint: lint-python lint-scripts

lint-python: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-scripts: node_modules
	node_modules/.bin/tsc -p .
	node_modules/.bin/eslint $(SCRIPTS)
	node_modules/.bin/prettier --check $(SCRIPTS)

test-frameworks: .venv/.dev browser node_modules $(FRAMEWORK_BUILDS)
	@test -d /usr/share/wordpress || tools/install-package php-platforms
	$(BIN)/pytest -q -m heavy tests/bridge $(ARGS)

# Each app installs itself on first need, and one runs at a time.
test-apps: .venv/.dev bytecode browser
	$(BIN)/pytest -q -m "heavy and not faults and not drift" tests/real_apps $(ARGS)

test-faults: .venv/.dev bytecode browser
	rm -rf .venv/apps/faults
	$(BIN)/pytest -q -m faults tests/real_apps $(ARGS); status=$$?; \
		$(BIN)/python -m tests.real_apps.fault_counts && exit $$status

test-drift: .venv/.dev .venv/.bench bytecode browser
	rm -rf .venv/apps/drift
	$(BIN)/pytest -q -m drift tests/real_apps $(ARGS); status=$$?; \
		$(BIN)/python -m tests.real_apps.drift_counts && exit $$status

test-rows: .venv/.dev bytecode browser
	TEST_ROWS=1000 $(BIN)/pytest -q -s tests/kernel/test_rows_simulation.py $(ARGS)

test-clients: .venv/.dev .venv/.bench .venv/clients
	$(BIN)/pytest -q -m heavy tests/kernel $(ARGS)

test-windows: .venv/.dev browser
	@command -v wine >/dev/null && command -v x86_64-w64-mingw32-ld >/dev/null \
		|| tools/install-package wine
	$(BIN)/python -m tests.wine $(ARGS)

# They need a newer Node than some systems have, so they get their own.
.venv/clients: | $(BIN)/pip test-packages
	npm install --prefix $@ --no-audit --no-fund --no-package-lock node@24
	PATH="$(CURDIR)/$@/node_modules/.bin:$$PATH" $(NO_TELEMETRY) npm install --prefix $@ \
		--no-audit --no-fund --no-package-lock @anthropic-ai/claude-code @openai/codex \
		@google/gemini-cli @github/copilot opencode-ai cline

tests/frameworks/%/.built: tests/frameworks/%/package.json
	cd $(@D) && npm install $(NPM_FLAGS) && $(NO_TELEMETRY) npm run build && touch .built

docs: .venv/.dev
	$(BIN)/python -m tools.generate

check-install: .venv/.dev browser
	PYTHON=$(PYTHON) tools/check-install

bench: .venv/.bench .venv/peers bytecode browser test-packages
	$(BIN)/python -m benchmarks $(ARGS)

.venv/peers: | $(BIN)/pip test-packages
	npm install --prefix $@ $(NPM_FLAGS) @playwright/mcp@0.0.86 agent-browser@0.41.2

$(BIN)/pip:
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || tools/install-package python-venv
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e . && touch $@

.venv/.dev .venv/.bench: .venv/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[$*]' && touch $@ .venv/.product

# As pip does for an install. Without it, each of the many processes may compile the source anew.
bytecode: | .venv/.product
	@$(BIN)/python -m compileall -q kernel sandbox bridge

browser: | .venv/.product
	@$(BIN)/python -c 'from tabkernel_bridge.chromium.discovery import *; find_browser()' \
		2>/dev/null || tools/install-package browser

test-packages:
	@command -v npm >/dev/null || tools/install-package node
	@test -d /usr/share/doc/python3/html || ! command -v apt-get >/dev/null \
		|| tools/install-package python-docs
	@command -v Xvfb >/dev/null && command -v xdotool >/dev/null || ! command -v apt-get >/dev/null \
		|| tools/install-package display
	@test -x /usr/sbin/squid || ! command -v apt-get >/dev/null || tools/install-package squid

node_modules: package.json | test-packages
	npm install $(NPM_FLAGS) && touch $@
