# `make fuzz` runs each tests/fuzz/NAME_fuzz.c in turn, for FUZZ_SECONDS. See docs/testing.md.

FUZZ_SECONDS ?= 60

FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
FUZZ_SUPPORT := $(filter-out %_fuzz.c,$(FUZZ_SOURCES)) $(filter-out cli/main.c,$(CLI_SOURCES))
FUZZERS       = $(patsubst tests/fuzz/%.c,$(BUILD)/%,$(call picked,tests/fuzz/%_fuzz.c))
FUZZED        = BUILD=$(BUILD)/fuzz CC=clang CFLAGS="-O1 -g1" \
                SANITIZE=fuzzer-no-link,address,undefined

.PHONY: run-fuzzers

fuzz:
	$(if $(FUZZERS),,$(error no fuzz target is named "$(ONLY)"))
	@.ci/install fuzz
	@$(MAKE) run-fuzzers $(FUZZED)

$(BUILD)/%_fuzz: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(call objects,$(FUZZ_SUPPORT)) $(BUILD)/internal.a
	@echo "  LD  $@"
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)

# An input of 8 kB that takes 10 seconds, or asks for 256 MB at once, is a finding too.
run-fuzzers: $(FUZZERS)
	@for name in $(^:$(BUILD)/%_fuzz=%); do \
	    log=$(BUILD)/$$name.log; \
	    mkdir -p $(BUILD)/corpus/$$name; \
	    $(BUILD)/$${name}_fuzz -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=10 \
	        -malloc_limit_mb=256 -print_funcs=0 -artifact_prefix=$(BUILD)/$$name- \
	        $(BUILD)/corpus/$$name tests/fuzz/seeds/$$name 2>$$log || \
	        { grep -v '^#' $$log | tail -n 80; exit 1; }; \
	    echo "$$name: $$(tail -n 1 $$log)"; \
	done

lint-tidy: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(FUZZ_SOURCES))

-include $(patsubst %.o,%.d,$(call objects,$(FUZZ_SOURCES)))
