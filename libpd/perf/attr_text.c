#include "perf/attr_text.h"

#include <inttypes.h>

#include "base/load.h"
#include "perf/events.h"

/* The names of bits, from the lowest. */
static const char sample_types[] =
	"IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER "
	"STACK_USER WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP "
	"DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT";
static const char read_formats[] = "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST";
static const char branch_types[] =
	"USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK "
	"IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS";
/* The two dashes are precise_ip. */
static const char flags[] =
	"disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle "
	"mmap comm freq inherit_stat enable_on_exec task watermark - - mmap_data sample_id_all "
	"exclude_host exclude_guest exclude_callchain_kernel exclude_callchain_user mmap2 "
	"comm_exec use_clockid context_switch write_backward namespaces ksymbol bpf_event "
	"aux_output cgroup text_poke build_id inherit_thread remove_on_exec sigtrap "
	"defer_callchain defer_output";

#define MEMBER(name, hex, bit_names)                                                               \
	{                                                                                          \
#name, offsetof(struct perf_event_attr, name),                                     \
			sizeof(((struct perf_event_attr *)0)->name), hex, bit_names                \
	}

static const struct member {
	const char *name;
	uint8_t offset, size;
	bool hex;
	const char *bit_names;
} members[] = {
	MEMBER(type, false, NULL),
	MEMBER(size, false, NULL),
	MEMBER(config, true, NULL),
	MEMBER(sample_period, false, NULL),
	MEMBER(sample_type, true, sample_types),
	MEMBER(read_format, true, read_formats),
	MEMBER(wakeup_events, false, NULL),
	MEMBER(bp_type, false, NULL),
	MEMBER(config1, true, NULL),
	MEMBER(config2, true, NULL),
	MEMBER(branch_sample_type, true, branch_types),
	MEMBER(sample_regs_user, true, NULL),
	MEMBER(sample_stack_user, false, NULL),
	MEMBER(clockid, false, NULL),
	MEMBER(sample_regs_intr, true, NULL),
	MEMBER(aux_watermark, false, NULL),
	MEMBER(sample_max_stack, false, NULL),
	MEMBER(aux_sample_size, false, NULL),
};

static void add_bit_names(struct pd_buf *out, uint64_t bits, const char *names)
{
	struct pd_str rest = pd_str(names), name;
	const char *separator = "";
	uint64_t bit = 1;

	for (; pd_str_split(&rest, ' ', &name); bit <<= 1) {
		if (bits & bit) {
			pd_buf_printf(out, "%s%.*s", separator, PD_STR_ARG(name));
			separator = "|";
		}
	}
	if (bits >= bit)
		pd_buf_printf(out, "%s0x%" PRIx64, separator, bits & -bit);
}

/* A bit field has no entry in `members`, and leaves *member alone. */
static uint64_t value_of(const struct perf_event_attr *attr, struct pd_str key,
			 struct member *member)
{
	struct pd_str rest = pd_str(flags), name;

	for (size_t i = 0; i < PD_COUNT(members); i++) {
		if (pd_str_is(key, members[i].name)) {
			*member = members[i];
			return pd_load((const char *)attr + member->offset, member->size, false);
		}
	}
	for (unsigned flag = 0; pd_str_split(&rest, ' ', &name); flag++)
		if (pd_str_equal(name, key))
			return !pd_str_is(name, "-") && pd_attr_has_flag(attr, flag);
	return pd_str_is(key, "precise_ip") ? attr->precise_ip : 0;
}

void pd_add_attr_text(struct pd_buf *out, const struct perf_event_attr *attr, const char *keys,
		      const struct pd_attr_style *style)
{
	struct pd_str rest = pd_str(keys), key;

	while (pd_str_split(&rest, ' ', &key)) {
		struct member member = { 0 };
		bool always = pd_str_skip(&key, "+"), is_short = pd_str_is(key, "period");
		uint64_t value = value_of(attr, is_short ? PD_STR("sample_period") : key, &member);

		if (pd_str_is(key, "*"))
			pd_add_attr_text(out, attr, flags, style);
		if (!value && !always)
			continue;
		if (attr->freq && pd_str_ends(key, "period"))
			key = is_short ? PD_STR("freq") : PD_STR("sample_freq");
		else if (attr->watermark && pd_str_is(key, "wakeup_events"))
			key = PD_STR("wakeup_watermark");
		pd_buf_printf(out, "%s%.*s%s", style->before, PD_STR_ARG(key), style->equals);
		if (member.bit_names && style->names_bits)
			add_bit_names(out, value, member.bit_names);
		else
			pd_buf_printf(out,
				      member.hex && (value || style->names_bits) ? "0x%" PRIx64
										 : "%" PRIu64,
				      value);
	}
}
