# make            builds build/tabcap
# make demo       records the sample game
# make test       unit and end-to-end tests, plain and under ASan and UBSan
# make lint       formatters, linters and type checks
# make bench      speed and memory, as ratios to peers

VERSION := 0.1.0
BUILD   ?= build
CFLAGS  ?= -O2 -g

LINKED  := libcjson libpng libwebsockets zlib
# FFmpeg is compiled against, but loaded only when a command encodes: see encode/ffmpeg.h.
FFMPEG  := libavcodec libavformat libavutil libswresample libswscale

LANGUAGE = -std=gnu11 -D_GNU_SOURCE -DTABCAP_VERSION='"$(VERSION)"' -I. -Wall -Wextra -Werror \
           -Wno-missing-field-initializers -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
           $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I $(LINKED) $(FFMPEG)))
SANITIZER = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
LINK      = $(CC) $(CFLAGS) $(SANITIZER) $(LDFLAGS) -pthread -Wl,--as-needed
LIBS      = $(shell pkg-config --libs $(LINKED)) -ldl -lm

sources = $(sort $(shell find $(wildcard $1) -name node_modules -prune -o -name '*.c' -print))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)

LIBRARY_SOURCES := $(call sources,capture encode heap trace util)
CLI_SOURCES     := $(call sources,cli)
UNIT_SOURCES    := $(call sources,tests/unit)
UNIT_TESTS      := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(filter %_test.c,$(UNIT_SOURCES)))
UNIT_SUPPORT    := $(filter-out %_test.c,$(UNIT_SOURCES))

.PHONY: all clean
.SECONDARY:
.SECONDEXPANSION:
.DELETE_ON_ERROR:

all: $(BUILD)/tabcap

$(BUILD)/tabcap: $(call objects,$(CLI_SOURCES)) $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/internal.a: $(call objects,$(LIBRARY_SOURCES))
	@rm -f $@
	@$(AR) rcs $@ $^

# The compiler's dependency files miss what EMBED includes, so an object also depends on the
# page-side files beside its source.
$(BUILD)/obj/%.o: %.c $$(wildcard $$(addprefix $$(dir $$*)*.,js mjs css html))
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) $(SANITIZER) -fPIC -fvisibility=hidden -MMD -MP -c -o $@ $<

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(call objects,$(UNIT_SUPPORT)) $(BUILD)/internal.a
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(shell pkg-config --libs cmocka $(FFMPEG)) $(LIBS)

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(call objects,$(LIBRARY_SOURCES) $(CLI_SOURCES) $(UNIT_SOURCES)))
