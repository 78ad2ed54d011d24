# Builds the commands into $(BUILD)/bin. The README lists the other targets.

VERSION := 0.2.0
BUILD ?= build$(if $(SANITIZE),/sanitized)

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
UNITDIR ?= $(PREFIX)/lib/systemd/system
ZSHDIR ?= $(DATADIR)/zsh/site-functions

# Empty for another compiler.
GCC_MAJOR := $(if $(findstring Free Software Foundation,$(shell $(CC) --version 2>/dev/null)),$(firstword \
	$(subst ., ,$(shell $(CC) -dumpversion))))
SANITIZER_FLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
# Link-time optimisation saves a tenth of the time. clang would need a linker plugin for it.
CFLAGS ?= $(if $(SANITIZE),$(SANITIZER_FLAGS),-O2 -g $(if $(filter-out 8 9,$(GCC_MAJOR)),-flto=auto))
PD_CPPFLAGS := -D_GNU_SOURCE -DPD_VERSION='"$(VERSION)"' -I. -Ilibpd
PD_CFLAGS := -std=gnu11 -Wall -Wextra -pthread
# Before gcc 11, this warning fires for designated initializers that hold a compound literal.
PD_CFLAGS += $(if $(filter 8 9 10,$(GCC_MAJOR)),-Wno-missing-field-initializers)
# --as-needed leaves each command with only the libraries that it calls.
# A static libarchive would bring the libraries of all its formats without --gc-sections.
PD_LDLIBS := -Wl,--as-needed,--gc-sections -ldw -lelf -ltraceevent -liberty -lzstd -ldeflate -llzma -lncursesw \
	-ltinfo -lxxhash -lcapstone -larchive -ldl -lm

LIBRARY_SOURCES := $(wildcard libpd/*/*.c libpd/*/*/*.c)
COMMAND_SOURCES := $(wildcard cmd/*.c cmd/*/*.c)
COMMANDS := $(sort $(basename $(notdir $(wildcard cmd/*.c))) \
	$(patsubst cmd/%/main.c,%,$(wildcard cmd/*/main.c)))
PROGRAMS := $(COMMANDS:%=$(BUILD)/bin/pd-%)
FUZZERS := $(patsubst t/fuzz/%.c,$(BUILD)/fuzzers/%,$(wildcard t/fuzz/*.c))

objects = $(patsubst %.c,$(BUILD)/%.o,$1)
command_objects = $(call objects,$(wildcard cmd/$1.c cmd/$1/*.c))
link = $(CC) $(PD_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PD_LDLIBS) $(LDLIBS)

.PHONY: all bench check check-all clean deb demo deps dist fuzzers install lint static uninstall $(COMMANDS:%=pd-%)
.SECONDARY:
.SECONDEXPANSION:
.DELETE_ON_ERROR:

all: $(PROGRAMS)

$(COMMANDS:%=pd-%): %: $(BUILD)/bin/%

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PD_CPPFLAGS) $(CPPFLAGS) $(PD_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The assembler copies the script and style in, unseen by -MMD.
$(call objects,$(wildcard cmd/flame/assets.c)): $(wildcard share/flame/*.* share/flame/*/*.*)

$(BUILD)/libpd.a: $(call objects,$(LIBRARY_SOURCES))
	$(RM) $@
	$(AR) qcs $@ $^

$(BUILD)/bin/pd-%: $$(call command_objects,$$*) $(BUILD)/libpd.a
	@mkdir -p $(@D)
	$(link)

# This keeps the dynamic linker, and its page faults, out of the threads that empty the rings.
$(BUILD)/bin/pd-record: PD_LDLIBS += -Wl,-z,now

# t/fuzz/OWNER-KIND.c links libpd and, where OWNER is a command, all of it but main.
$(BUILD)/fuzzers/%: $(BUILD)/t/fuzz/%.o \
		$$(filter-out $(BUILD)/cmd/$$(firstword $$(subst -, ,$$*))/main.o, \
			$$(call command_objects,$$(firstword $$(subst -, ,$$*)))) $(BUILD)/libpd.a
	@mkdir -p $(@D)
	$(link) -fsanitize=fuzzer

fuzzers: $(FUZZERS)

# make fuzz-OWNER-KIND runs one target, seeded from t/fixtures/KIND.
FUZZ_SECONDS ?= 10
fuzz-%:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZER_FLAGS) -fsanitize=fuzzer-no-link' \
		$(BUILD)/fuzz/fuzzers/$*
	mkdir -p $(BUILD)/fuzz/corpus/$*
	$(BUILD)/fuzz/fuzzers/$* -seed=1 -max_total_time=$(FUZZ_SECONDS) -timeout=20 -verbosity=0 -print_funcs=0 \
		-print_final_stats=1 -close_fd_mask=3 -artifact_prefix=$(BUILD)/fuzz/$*- \
		$(BUILD)/fuzz/corpus/$* t/fixtures/$(lastword $(subst -, ,$*))

# This also installs what the other goals need.
deps:
	.ci/deps $(filter check check-all bench lint static,$(MAKECMDGOALS))

# The other goals wait for deps. They build in parallel through a make of their own.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
parallel_make = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# Debian and Ubuntu let only root sample, and pd changes no setting.
demo:
	+$(parallel_make) all
	$(CXX) -O2 -g -pthread t/workloads/stl.cpp -o $(BUILD)/stl
	[ "$$(id -u)" = 0 ] || [ "$$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] || sudo=sudo; \
		$$sudo $(BUILD)/bin/pd-record $(BUILD)/stl 400 >$(BUILD)/demo.txt
	$(BUILD)/bin/pd-symbolize $(BUILD)/demo.txt >$(BUILD)/demo.named.txt
	$(BUILD)/bin/pd-grep --collapse-recursion $(BUILD)/demo.named.txt >$(BUILD)/demo.short.txt
	$(BUILD)/bin/pd-flame --title 'Parsing logs in C++, on two threads' $(BUILD)/demo.short.txt \
		>$(BUILD)/demo.svg
	@echo 'Open $(BUILD)/demo.svg in a browser.'

check check-all:
	+$(parallel_make) all
	PD_BIN=$(abspath $(BUILD))/bin PD_SANITIZED=$(SANITIZE) t/run $(if $(filter check,$@),--quick) $(TESTS)

# Commands that need no library where they run. The last libraries are those that the others call.
# Only libtraceevent's plugins, which pd never loads, would need dlopen.
static:
	+$(parallel_make) BUILD=$(BUILD)/static CPPFLAGS='$(CPPFLAGS) -DPD_STATIC' \
		LDFLAGS='$(LDFLAGS) -static -Wl,--wrap=dlopen,--defsym=__wrap_dlopen=abort' \
		LDLIBS='$(LDLIBS) -lzstd -llzma -lbz2 -lz' all
	@echo 'Copy $(BUILD)/static/bin/* to the other machine.'

lint:
	.ci/lint

BENCHMARKS ?= $(wildcard t/bench/*.sh)
bench:
	+$(parallel_make) all
	@status=0; for benchmark in $(BENCHMARKS); do \
		PD_BIN=$(abspath $(BUILD))/bin $$benchmark || status=2; \
	done; exit $$status

manual_path = $(MANDIR)/man$(subst .,,$(suffix $1))/$(notdir $1)
MANUALS := $(wildcard share/man/*.[157])

install: all
	install -D -t "$(DESTDIR)$(BINDIR)" $(PROGRAMS)
	$(foreach page,$(MANUALS),install -D -m 644 $(page) "$(DESTDIR)$(call manual_path,$(page))" &&) :
	install -D -t "$(DESTDIR)$(DATADIR)/pd/recipes" share/recipes/*
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/doc/pd" share/doc/*
	sed 's|share/doc/||g' README.md >"$(DESTDIR)$(DATADIR)/doc/pd/README.md"
	chmod 644 "$(DESTDIR)$(DATADIR)/doc/pd/README.md"
	install -D -m 644 -t "$(DESTDIR)$(UNITDIR)" share/systemd/pd-record.service
	sed -i 's|/usr/local/bin|$(BINDIR)|' "$(DESTDIR)$(UNITDIR)/pd-record.service"
	install -D -m 644 completions/pd.zsh "$(DESTDIR)$(ZSHDIR)/_pd"
	for command in $(COMMANDS:%=pd-%); do \
		install -D -m 644 completions/pd.bash \
			"$(DESTDIR)$(DATADIR)/bash-completion/completions/$$command" && \
		install -D -m 644 completions/pd.fish \
			"$(DESTDIR)$(DATADIR)/fish/vendor_completions.d/$$command.fish" || exit; \
	done

uninstall:
	$(RM) $(COMMANDS:%="$(DESTDIR)$(BINDIR)/pd-%") "$(DESTDIR)$(ZSHDIR)/_pd" \
		"$(DESTDIR)$(UNITDIR)/pd-record.service" \
		$(COMMANDS:%="$(DESTDIR)$(DATADIR)/bash-completion/completions/pd-%") \
		$(COMMANDS:%="$(DESTDIR)$(DATADIR)/fish/vendor_completions.d/pd-%.fish") \
		$(foreach page,$(MANUALS),"$(DESTDIR)$(call manual_path,$(page))")
	$(RM) -r "$(DESTDIR)$(DATADIR)/pd/recipes" "$(DESTDIR)$(DATADIR)/doc/pd"
	[ ! -d "$(DESTDIR)$(DATADIR)/pd" ] || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$(DATADIR)/pd"

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/pd-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --exclude=node_modules \
		--transform='s|^|pd-$(VERSION)/|S' \
		.ci .clang-format .clang-tidy .gitignore GNUmakefile README.md cmd completions libpd share t

deb: all
	$(RM) -r $(BUILD)/deb
	$(MAKE) install DESTDIR=$(abspath $(BUILD))/deb/debian/pd PREFIX=/usr \
		ZSHDIR=/usr/share/zsh/vendor-completions
	.ci/package $(BUILD)/deb $(VERSION) $(abspath $(BUILD))

clean:
	$(RM) -r $(BUILD)

-include $(patsubst %.c,$(BUILD)/%.d,$(LIBRARY_SOURCES) $(COMMAND_SOURCES) $(wildcard t/fuzz/*.c))
