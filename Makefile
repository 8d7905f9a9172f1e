# Every target sets up what it needs. Only Python 3.11 or later and a C++17 compiler must be there already.
#
#   make demo      train, tune, translate and evaluate; DEMO=--sample needs no download
#   make test      format, lint, types, import directions, tests and the wheel; TESTS runs only those tests
#                  (a test that needs a missing program, such as Chromium, is skipped; .ci/run installs them)
#   make install   an editable install in .venv; run it again only after a change to Cython or C++
#   make dist      a wheel and a source archive, in dist/
#   make sanitize  the native code's tests under AddressSanitizer and UBSan, or with SANITIZE=thread
#   make clean     delete the virtual environment and the build

PYTHON ?= python3
VENV ?= .venv
SANITIZE ?= address,undefined
# What pip is told to install as torch. Left empty, a CPU build is found; TORCH=torch takes the usual CUDA one.
TORCH ?=
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu

BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check
# Without isolation the build folder stays valid, so only what has changed is compiled again.
BUILD := $(PIP) install --quiet --no-build-isolation
# pip compiles a wheel's Python, but not an editable install's. Where Python may not cache it, each start would pay.
BYTECODE := $(BIN)/python -m compileall -q topicbtg data models decoder tuning

.PHONY: demo test lint dist check-dist install install-test sanitize clean
.NOTPARALLEL:

demo: install
	$(BIN)/topicbtg demo $(DEMO)

test: lint
	$(BIN)/pytest $(TESTS)
	$(if $(TESTS),,$(MAKE) check-dist)

dist: $(VENV)/has-build-tools
	rm -rf dist
	$(BIN)/python -c 'from scikit_build_core.build import build_sdist; build_sdist("dist")'
	$(PIP) wheel --quiet --no-build-isolation --no-deps --wheel-dir dist .

# Outside the checkout, with only the dependencies that the wheel declares.
check-dist: dist
	set -e; clean=$$(mktemp -d); trap 'rm -rf "$$clean"' EXIT; \
	$(MAKE) VENV="$$clean/venv" "$$clean/venv/has-torch"; \
	"$$clean/venv/bin/pip" --disable-pip-version-check install --quiet dist/*.whl; \
	cd "$$clean" && venv/bin/topicbtg demo --sample

lint: install-test
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno fmt --check --quiet
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno lint --quiet
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

install: $(VENV)/has-build-tools
	@echo "Building topicbtg; the first time takes a few minutes."
	$(BUILD) --editable ".[serve]"
	$(BYTECODE)

install-test: $(VENV)/has-build-tools
	@echo "Building topicbtg and its test tools; the first time takes a few minutes."
	$(BUILD) --editable ".[test]"
	$(BYTECODE)

comma := ,
SANITIZED := build/sanitize-$(subst $(comma),-,$(SANITIZE))
RUNTIME := $(if $(findstring thread,$(SANITIZE)),libtsan.so,libasan.so)
NATIVE_TESTS := tests/models tests/decoder tests/tuning tests/learning tests/inspection tests/released tests/data/text \
  $(patsubst %,tests/translation/test_%.py,translate completion damaged_models markup meaning target_rescoring)

# Python is not instrumented, so the runtime is preloaded, and with it libstdc++, whose exceptions it hooks.
# Python frees little at exit, so leaks are not looked for. A report goes past pytest to standard error.
sanitize: install-test
	$(BUILD) --no-deps --upgrade --target $(SANITIZED)/site . \
	  --config-settings build-dir=$(SANITIZED)/cmake \
	  --config-settings cmake.define.TOPICBTG_SANITIZE=$(SANITIZE) \
	  --config-settings install.strip=false
	PYTHONPATH="$(CURDIR)/$(SANITIZED)/site" PYTHONSAFEPATH=1 PYTHONMALLOC=malloc \
	  LD_PRELOAD="$$($(CXX) -print-file-name=$(RUNTIME)) $$($(CXX) -print-file-name=libstdc++.so)" \
	  ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 \
	  TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1 \
	  $(BIN)/pytest --capture=sys $(or $(TESTS),$(NATIVE_TESTS))

clean:
	rm -rf $(VENV) build dist
	find data models decoder tuning -name '*.so' -delete

# On Linux, PyPI's torch brings gigabytes of CUDA libraries. A CPU build is taken from pip's own sources if
# they offer one, and otherwise from PyTorch's index.
$(VENV)/has-torch:
	$(PYTHON) -m venv $(VENV)
	@set -e; torch="$(or $(TORCH),torch)"; \
	if [ -z "$(TORCH)" ] && [ "$$(uname)" = Linux ]; then \
	  offered=$$($(PIP) index versions torch); \
	  newest=$$(echo "$$offered" | grep -o '[0-9][0-9.]*+cpu' | head -n 1); \
	  if [ -n "$$newest" ]; then torch="torch==$$newest"; else torch="torch --index-url $(TORCH_CPU_INDEX)"; fi; \
	fi; \
	echo "Installing $$torch"; \
	$(PIP) install --quiet $$torch
	touch $@

$(VENV)/has-build-tools: pyproject.toml $(VENV)/has-torch
	$(BIN)/python -c 'import tomllib; print(*tomllib.load(open("$<", "rb"))["build-system"]["requires"], sep="\n")' \
	  > $(VENV)/build-requirements.txt
	$(PIP) install --quiet --upgrade --requirement $(VENV)/build-requirements.txt cmake ninja
	touch $@
