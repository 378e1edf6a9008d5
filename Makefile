# make          builds build/tabcap and libtabcap
# make install  installs them and the manual under PREFIX, by default /usr/local; also uninstall
# make dist     a source tarball; make deb, a Debian package; make test-install tries them
# make portable  the program with all its libraries, for x86-64 Linux; make npm, a package of it
# make demo     records the sample game
# make test     unit and end-to-end tests, plain and under ASan, UBSan and TSan
# make test-all  also the slow tests, and each test in the builds that make test spares it
# make test-apps  a user's job in each of several real apps, from npm, while recording
# make lint     formatters, linters and type checks
# make format   rewrites the sources as the formatters want them
# make bench    speed and memory, as ratios to peers
# make soak     a 30-minute recording and 200 runs in a row
# make fuzz     libFuzzer on each of our parsers
#
# ONLY=NAME picks tests or benchmarks by name: `make test ONLY=json`, `make bench ONLY=record`.
# WERROR=1 makes warnings errors, as CI does.
# All but the first two install what they lack: see .ci/install.

VERSION := 0.2.0
BUILD   ?= build
CFLAGS  ?= -O2 -g
SONAME  := libtabcap.so.0

LINKED  := libcjson libcrypto libpng libwebsockets zlib
# FFmpeg is compiled against, but loaded only when a command encodes: see encode/ffmpeg.h.
FFMPEG  := libavcodec libavformat libavutil libswresample libswscale

WARNINGS = -Wall -Wextra $(if $(WERROR),-Werror) -Wno-missing-field-initializers -Wshadow \
           -Wstrict-prototypes -Wmissing-prototypes
LANGUAGE = -std=gnu11 -D_GNU_SOURCE -DTABCAP_VERSION='"$(VERSION)"' -I. $(WARNINGS) \
           $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I $(LINKED) $(FFMPEG)))
SANITIZER = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
LINK      = $(CC) $(CFLAGS) $(SANITIZER) $(LDFLAGS) -pthread -Wl,--as-needed
LIBS      = $(shell pkg-config --libs $(LINKED)) -ldl -lm

# $(call files,FOLDERS,PATTERNS)
files   = $(sort $(filter $2,$(shell find $(wildcard $1) /dev/null \
              \( -name node_modules -o -name dist \) -prune -o -type f -print)))
# A build may take some objects from another instead of compiling them: see PARTLY_PLAIN.
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out $(PLAIN_SOURCES),$1)) \
          $(patsubst %.c,$(PLAIN_BUILD)/obj/%.o,$(filter $(PLAIN_SOURCES),$1))

LIBRARY_SOURCES := $(call files,capture encode heap trace util,%.c)
CLI_SOURCES     := $(call files,cli,%.c)
UNIT_SOURCES    := $(call files,tests/unit,%.c)
UNIT_SUPPORT    := $(filter-out %_test.c,$(UNIT_SOURCES))

TASKS := demo test test-all test-apps lint format bench soak fuzz dist deb portable npm \
         test-install test-fresh clean

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc) --no-print-directory
# Where .ci/install puts a Node, if the system's is too old.
export PATH := $(CURDIR)/build/node/node_modules/.bin:$(PATH)
endif

# Tasks take turns. Each installs first and then builds in a make of its own, which is parallel
# and asks pkg-config afresh.
ifneq ($(filter $(TASKS),$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

.PHONY: all libraries $(TASKS)
.SECONDARY:
.SECONDEXPANSION:
.DELETE_ON_ERROR:

# Building

all: $(BUILD)/tabcap $(BUILD)/libtabcap.a $(BUILD)/$(SONAME)

libraries:
	@.ci/install --check build

# Every object depends on this file, which is rewritten when the compiler or a flag has changed.
FLAGS := $(strip $(VERSION) $(CC) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZER) $(LDFLAGS))
ifneq ($(FLAGS),$(file <$(BUILD)/flags))
.PHONY: $(BUILD)/flags
endif
$(BUILD)/flags:
	@mkdir -p $(@D)
	@printf '%s\n' '$(subst ','\'',$(FLAGS))' >$@

$(BUILD)/tabcap: $(call objects,$(CLI_SOURCES)) $(BUILD)/internal.a
	@echo "  LD  $@"
	@$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/internal.a: $(call objects,$(LIBRARY_SOURCES))
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/$(SONAME): $(call objects,$(LIBRARY_SOURCES))
	@echo "  LD  $@"
	@$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,--no-undefined -o $@ $^ $(LIBS)

# One object in which only the public symbols are global, so that none of ours meets a program's.
$(BUILD)/libtabcap.a: $(call objects,$(LIBRARY_SOURCES))
	@echo "  AR  $@"
	@$(LD) -r -o $(BUILD)/tabcap.o $^
	@objcopy --wildcard --keep-global-symbol='tabcap_*' $(BUILD)/tabcap.o
	@rm -f $@
	@$(AR) rcs $@ $(BUILD)/tabcap.o

# The compiler's dependency files miss what EMBED includes, so an object also depends on the
# page-side files beside its source.
$(BUILD)/obj/%.o: %.c $$(wildcard $$(addprefix $$(dir $$*)*.,js mjs css html in)) $(BUILD)/flags \
                  | libraries
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) $(SANITIZER) -fPIC -fvisibility=hidden -MMD -MP -c -o $@ $<

# What the program shares with the npm package lies there: npm packs no outside file and no link.
$(BUILD)/obj/capture/page/reader_script.o: $(wildcard capture/npm/readers/*.js)
$(BUILD)/obj/capture/sources/scroll_capture.o: $(wildcard capture/sources/scroll_capture/*.js)
$(BUILD)/obj/capture/redact/policy.o: capture/npm/readers/secret_policy.js
$(BUILD)/obj/capture/app/vite.o: capture/npm/vite_scripts.mjs
$(BUILD)/obj/capture/cdp/playwright.o: capture/npm/playwright_bridge.mjs
$(BUILD)/obj/cli/skill_commands.o: $(call files,capture/npm/skills,%.md)

# libzip is loaded only for a zip file, by a name that differs between systems.
$(BUILD)/obj/capture/evidence/zip.o $(BUILD)/tidy/capture/evidence/zip.ok: LANGUAGE += \
    $(shell pkg-config --cflags libzip) -DLIBZIP_SONAME='"$(shell objdump -p \
        $$(pkg-config --variable=libdir libzip)/libzip.so | sed -n 's/^ *SONAME *//p')"'

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(call objects,$(UNIT_SUPPORT)) $(BUILD)/internal.a
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(shell pkg-config --libs cmocka $(FFMPEG)) $(LIBS)

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(call objects,$(LIBRARY_SOURCES) $(CLI_SOURCES) $(UNIT_SOURCES)))

include .ci/package.mk

# The demo

demo:
	@.ci/install demo
	@$(MAKE) all
	$(BUILD)/tabcap --root samples/game --record $(BUILD)/demo.mp4 --screenshot $(BUILD)/demo.png \
	    samples/game/play.js
	@echo "The video, with sound, is $(abspath $(BUILD)/demo.mp4)"

# Tests and benchmarks

# `make test` has the time to run an end-to-end test in one build: these under ASan and UBSan, the
# others plain. `make test-all` runs each in the other build too.
SANITIZED_E2E := input record static-server heap trace profile har-summary video-commands \
                 trace-capture network evidence session faults
# These are about the files that we ship, or run under a memory limit, which ASan cannot.
NEVER_SANITIZED := install layout library limits package
# Under ThreadSanitizer: the first in `make test`, all in `make test-all`.
THREADED_E2E  := overlap record session input clock

# $(call picked,PATTERN): the files that match, less those that ONLY leaves out.
picked = $(filter $(foreach name,$(or $(ONLY),%),$(subst %,$(name),$1)),$(wildcard $(subst %,*,$1)))

e2e_files = $(1:%=tests/e2e/%.test.mjs)

UNIT_TESTS = $(patsubst tests/%.c,$(BUILD)/%,$(call picked,tests/unit/%_test.c))
E2E_TESTS  = $(call picked,tests/e2e/%.test.mjs)
SLOW_TESTS = $(call picked,tests/e2e/slow/%.test.mjs)
APP_TESTS  = $(call picked,tests/apps/%.test.mjs)
BENCHMARKS = $(call picked,tests/bench/%.bench.mjs)
SANITIZED  = BUILD=$(BUILD)/asan SANITIZE=address,undefined CFLAGS="-O1 -g1"
SANITIZED_THREADS = BUILD=$(BUILD)/tsan SANITIZE=thread CFLAGS="-O1 -g1"
# Overlapping runs use no encoder or reader, so `make test` takes those from the plain build.
PARTLY_PLAIN = BUILD=$(BUILD)/tsan-partly PLAIN_BUILD=$(BUILD) PLAIN_SOURCES="encode/% heap/% trace/%"

# $(call e2e_among,NAMES) and $(call e2e_except,NAMES): of the tests that ONLY picks.
e2e_among  = E2E_TESTS="$(filter $(call e2e_files,$1),$(E2E_TESTS))"
e2e_except = E2E_TESTS="$(filter-out $(call e2e_files,$1),$(E2E_TESTS))"

.PHONY: unit-tests e2e-tests

test:
	$(if $(UNIT_TESTS)$(E2E_TESTS),,$(error no test is named "$(ONLY)"))
	@.ci/install test
	@$(MAKE) --output-sync unit-tests
	@$(MAKE) --output-sync unit-tests $(SANITIZED)
	@$(MAKE) e2e-tests $(call e2e_except,$(SANITIZED_E2E))
	@$(MAKE) e2e-tests $(SANITIZED) $(call e2e_among,$(SANITIZED_E2E))
	@$(MAKE) e2e-tests $(SANITIZED_THREADS) $(PARTLY_PLAIN) \
	    $(call e2e_among,$(firstword $(THREADED_E2E)))

test-all: export TEST_ALL := 1
test-all:
	$(if $(UNIT_TESTS)$(E2E_TESTS)$(SLOW_TESTS),,$(error no test is named "$(ONLY)"))
	@.ci/install test
	@$(MAKE) --output-sync unit-tests
	@$(MAKE) --output-sync unit-tests $(SANITIZED)
	@$(MAKE) --output-sync unit-tests $(SANITIZED_THREADS)
	@$(MAKE) e2e-tests E2E_TESTS="$(strip $(E2E_TESTS) $(SLOW_TESTS))"
	@$(MAKE) e2e-tests $(SANITIZED) $(call e2e_except,$(NEVER_SANITIZED))
	@$(MAKE) e2e-tests $(SANITIZED_THREADS) $(call e2e_among,$(THREADED_E2E))

unit-tests: $(UNIT_TESTS:%=%.run)

$(BUILD)/unit/%.run: $(BUILD)/unit/%
	timeout 300 $<

# One file at a time: recordings need the machine to themselves.
e2e-tests: $(if $(E2E_TESTS),$(if $(SANITIZE),$(BUILD)/tabcap,all))
	$(if $^,TABCAP=$(BUILD)/tabcap node --test --test-concurrency=1 --test-reporter=spec $(E2E_TESTS))

test-apps:
	$(if $(APP_TESTS),,$(error no app is named "$(ONLY)"))
	@.ci/install test
	@$(MAKE) $(BUILD)/tabcap
	TABCAP=$(BUILD)/tabcap node --test --test-concurrency=1 --test-reporter=spec $(APP_TESTS)

bench:
	$(if $(BENCHMARKS),,$(error no benchmark is named "$(ONLY)"))
	@.ci/install bench
	@$(MAKE) all
	@for benchmark in $(BENCHMARKS); do TABCAP=$(BUILD)/tabcap node "$$benchmark" || exit; done

soak:
	@.ci/install bench
	@$(MAKE) all
	@TABCAP=$(BUILD)/tabcap node tests/bench/soak.mjs

include tests/fuzz/fuzz.mk

# Formatters and linters

FOLDERS   := .ci cli capture encode heap trace util tests samples
C_FILES    = $(call files,$(FOLDERS),%.c %.h)
SCRIPTS    = $(call files,$(FOLDERS),%.js %.jsx %.mjs %.mts %.ts %.tsx)
WEB_FILES  = $(SCRIPTS) $(call files,samples,%.css %.html %.json)

# The extension says where a script runs: .js in the page, .mjs in Node.
PAGE_SCRIPTS = $(call files,capture trace,%.js %.d.ts)
NODE_SCRIPTS = $(call files,capture,%.mjs %.d.mts)
PAGE_TYPES  := es2024,dom

NPM_BIN  := node_modules/.bin
CHECK_JS := $(NPM_BIN)/tsc --noEmit --allowJs --checkJs --strict --skipLibCheck --target es2023
LINTERS  := lint-c-format lint-web-format lint-eslint lint-types lint-tidy

.PHONY: $(LINTERS)

lint:
	@.ci/install lint
	@$(MAKE) --keep-going --output-sync $(LINTERS)

lint-c-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-web-format:
	@$(NPM_BIN)/prettier --check --log-level=warn $(WEB_FILES)

lint-eslint:
	@$(NPM_BIN)/eslint --config .ci/eslint.config.mjs --max-warnings=0 $(SCRIPTS)

lint-types:
	@$(if $(PAGE_SCRIPTS),$(CHECK_JS) --module preserve --lib $(PAGE_TYPES) $(PAGE_SCRIPTS))
	@$(if $(NODE_SCRIPTS),$(CHECK_JS) --module nodenext --lib es2023 --types node $(NODE_SCRIPTS))
	@$(NPM_BIN)/tsc --project samples/react

lint-tidy: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(LIBRARY_SOURCES) $(CLI_SOURCES) $(UNIT_SOURCES))

# The object stands for the source and for every header that it includes. The analyzer's own
# budget for a function, 225,000 states, would take it seven minutes of processor time in all.
$(BUILD)/tidy/%.ok: $(BUILD)/obj/%.o .clang-tidy
	@echo "TIDY  $*.c"
	@$(CC) $(LANGUAGE) $(CPPFLAGS) -Werror -fsyntax-only $*.c
	@clang-tidy --quiet $*.c -- $(LANGUAGE) $(CPPFLAGS) -Werror -fno-caret-diagnostics \
	    -Xclang -analyzer-config -Xclang max-nodes=40000
	@mkdir -p $(@D) && touch $@

format:
	@.ci/install lint
	@clang-format -i $(C_FILES)
	@$(NPM_BIN)/prettier --write --log-level=warn $(WEB_FILES)
