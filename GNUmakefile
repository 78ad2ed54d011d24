# Builds the commands into $(BUILD)/bin. The README lists the other targets.

VERSION := 0.1.0
BUILD ?= build

CFLAGS ?= -O2 -g
PD_CPPFLAGS := -D_GNU_SOURCE -DPD_VERSION='"$(VERSION)"' -I. -Ilibpd
PD_CFLAGS := -std=gnu11 -Wall -Wextra -pthread
# --as-needed leaves each command with only the libraries that it calls.
PD_LDLIBS := -Wl,--as-needed -ldw -lelf -ltraceevent -liberty -lzstd -ldeflate -llzma -lncursesw \
	-ltinfo -lxxhash -ldl -lm

LIBRARY_SOURCES := $(wildcard libpd/*/*.c)
COMMAND_SOURCES := $(wildcard cmd/*.c cmd/*/*.c)
COMMANDS := $(sort $(basename $(notdir $(wildcard cmd/*.c))) \
	$(patsubst cmd/%/main.c,%,$(wildcard cmd/*/main.c)))
PROGRAMS := $(COMMANDS:%=$(BUILD)/bin/pd-%)
FUZZERS := $(patsubst t/fuzz/%.c,$(BUILD)/fuzzers/%,$(wildcard t/fuzz/*.c))

objects = $(patsubst %.c,$(BUILD)/%.o,$1)
command_objects = $(call objects,$(wildcard cmd/$1.c cmd/$1/*.c))
link = $(CC) $(PD_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PD_LDLIBS) $(LDLIBS)

.PHONY: all clean fuzzers $(COMMANDS:%=pd-%)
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

# t/fuzz/OWNER-KIND.c links libpd and, where OWNER is a command, all of it but main.
$(BUILD)/fuzzers/%: $(BUILD)/t/fuzz/%.o \
		$$(filter-out $(BUILD)/cmd/$$(firstword $$(subst -, ,$$*))/main.o, \
			$$(call command_objects,$$(firstword $$(subst -, ,$$*)))) $(BUILD)/libpd.a
	@mkdir -p $(@D)
	$(link) -fsanitize=fuzzer

fuzzers: $(FUZZERS)

SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

# make fuzz-OWNER-KIND runs one target, seeded from t/fixtures/KIND.
FUZZ_SECONDS ?= 10
fuzz-%:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' \
		$(BUILD)/fuzz/fuzzers/$*
	mkdir -p $(BUILD)/fuzz/corpus/$*
	$(BUILD)/fuzz/fuzzers/$* -seed=1 -max_total_time=$(FUZZ_SECONDS) -timeout=20 -verbosity=0 \
		-print_final_stats=1 -close_fd_mask=3 -artifact_prefix=$(BUILD)/fuzz/$*- \
		$(BUILD)/fuzz/corpus/$* t/fixtures/$(lastword $(subst -, ,$*))

clean:
	$(RM) -r $(BUILD)

-include $(patsubst %.c,$(BUILD)/%.d,$(LIBRARY_SOURCES) $(COMMAND_SOURCES) $(wildcard t/fuzz/*.c))
