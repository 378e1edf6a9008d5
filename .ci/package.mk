# Installing and packaging: see docs/install.md.

PREFIX  ?= /usr/local
LIBDIR  ?= $(PREFIX)/lib
DATADIR ?= $(PREFIX)/share
# Debian's zsh and fish look in other folders under /usr than under /usr/local.
ZSHDIR  ?= $(DATADIR)/zsh/site-functions
FISHDIR ?= $(DATADIR)/fish/vendor_completions.d

TARBALL := $(BUILD)/tabcap-$(VERSION).tar.gz
PORTABLE := $(BUILD)/tabcap-$(VERSION)-linux-x64
DOCDIR   = $(DATADIR)/doc/tabcap

absolute = $(if $(filter /%,$(firstword $1)),$1,$(CURDIR)/$1)

# $(call installed,ACTION): calls ACTION with the mode, the source and the place of each file.
define installed
$(call $1,755,$(BUILD)/tabcap,$(PREFIX)/bin/tabcap)
$(call $1,644,capture/tabcap.h,$(PREFIX)/include/tabcap.h)
$(call $1,644,$(BUILD)/libtabcap.a,$(LIBDIR)/libtabcap.a)
$(call $1,644,$(BUILD)/$(SONAME),$(LIBDIR)/$(SONAME))
$(call $1,644,$(BUILD)/tabcap.1,$(DATADIR)/man/man1/tabcap.1)
$(call $1,644,cli/completions/tabcap.bash,$(DATADIR)/bash-completion/completions/tabcap)
$(call $1,644,cli/completions/tabcap.zsh,$(ZSHDIR)/_tabcap)
$(call $1,644,cli/completions/tabcap.fish,$(FISHDIR)/tabcap.fish)
endef
copy   = install -D -m $1 $2 "$(DESTDIR)$3"
remove = rm -f "$(DESTDIR)$3"

.PHONY: install uninstall

all: $(BUILD)/tabcap.1

$(BUILD)/tabcap.1: $(BUILD)/tabcap
	@echo " MAN  $@"
	@$< --man >$@

install: all
	$(call installed,copy)
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libtabcap.so"
	@sed -e 's|@PREFIX@|$(call absolute,$(PREFIX))|' -e 's|@LIBDIR@|$(call absolute,$(LIBDIR))|' \
	    -e 's|@VERSION@|$(VERSION)|' -e 's|@LIBS@|$(LIBS)|' capture/library/tabcap.pc.in | \
	    install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/tabcap.pc"
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)" README.md LICENSE
	@install -D -m 644 -t "$(DESTDIR)$(DOCDIR)/docs" $(wildcard docs/*.*)

uninstall:
	$(call installed,remove)
	rm -f "$(DESTDIR)$(LIBDIR)/libtabcap.so" "$(DESTDIR)$(LIBDIR)/pkgconfig/tabcap.pc"
	rm -rf "$(DESTDIR)$(DOCDIR)"

# The last commit, so that the same commit always gives the same bytes.
dist:
	@test -e .git || { echo "make dist needs a git checkout" >&2; exit 1; }
	@git diff --quiet HEAD || echo "Changes that are not committed are left out" >&2
	@mkdir -p $(BUILD)
	git archive --prefix=tabcap-$(VERSION)/ --output=$(TARBALL) HEAD

deb:
	@.ci/install deb
	@$(MAKE) all
	@+BUILD=$(BUILD) VERSION=$(VERSION) FFMPEG="$(FFMPEG)" .ci/deb/build

# With the older kind of search path, lib/ also serves the libraries that those in it need.
$(BUILD)/portable/tabcap: $(call objects,$(CLI_SOURCES)) $(BUILD)/internal.a
	@mkdir -p $(@D)
	@echo "  LD  $@"
	@$(LINK) -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/lib' -o $@ $^ $(LIBS)

portable:
	@.ci/install portable
	@$(MAKE) $(BUILD)/portable/tabcap
	@.ci/portable/build-libraries $(BUILD)/portable/libraries
	@VERSION=$(VERSION) .ci/portable/build $(BUILD)/portable/tabcap $(BUILD)/portable/libraries \
	    $(PORTABLE)
	@tar -czf $(PORTABLE).tar.gz --owner=0 --group=0 --sort=name -C $(BUILD) $(notdir $(PORTABLE))
	@echo "The program is $(PORTABLE)/tabcap, and its folder is packed as $(PORTABLE).tar.gz"

npm: portable
	@.ci/install npm
	@.ci/portable/pack $(PORTABLE) $(BUILD)

test-install:
	@.ci/install root
	@$(MAKE) dist deb npm
	tests/install/npm $(BUILD)/bare-npm $(BUILD)/tabcap-$(VERSION).tgz
	tests/install/installed $(BUILD)/bare $(TARBALL) $(BUILD)/tabcap_$(VERSION)_*.deb

test-fresh:
	@.ci/install root
	tests/install/fresh $(BUILD)/fresh demo test
