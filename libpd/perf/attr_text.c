#include "perf/attr_text.h"

#include <inttypes.h>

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

static void add_bits(struct pd_buf *out, const char *key, uint64_t bits, const char *names)
{
	struct pd_str rest = pd_str(names), name;
	const char *separator = "";
	uint64_t bit = 1;

	if (bits)
		pd_buf_printf(out, ", %s = ", key);
	for (; pd_str_split(&rest, ' ', &name); bit <<= 1) {
		if (bits & bit) {
			pd_buf_printf(out, "%s%.*s", separator, PD_STR_ARG(name));
			separator = "|";
		}
	}
	if (bits >= bit)
		pd_buf_printf(out, "%s0x%" PRIx64, separator, bits & -bit);
}

static void add_flags(struct pd_buf *out, const struct perf_event_attr *attr)
{
	struct pd_str rest = pd_str(flags), name;

	for (unsigned flag = 0; pd_str_split(&rest, ' ', &name); flag++)
		if (pd_attr_has_flag(attr, flag) && !pd_str_is(name, "-"))
			pd_buf_printf(out, ", %.*s = 1", PD_STR_ARG(name));
}

static void add_number(struct pd_buf *out, const char *key, uint64_t value)
{
	if (value)
		pd_buf_printf(out, ", %s = %" PRIu64, key, value);
}

static void add_hex(struct pd_buf *out, const char *key, uint64_t value)
{
	if (value)
		pd_buf_printf(out, ", %s = 0x%" PRIx64, key, value);
}

void add_attr_text(struct pd_buf *out, const struct perf_event_attr *attr)
{
	pd_buf_printf(out, ", type = %u, size = %u, config = 0x%" PRIx64, attr->type, attr->size,
		      (uint64_t)attr->config);
	add_number(out, attr->freq ? "sample_freq" : "sample_period", attr->sample_period);
	add_bits(out, "sample_type", attr->sample_type, sample_types);
	add_bits(out, "read_format", attr->read_format, read_formats);
	add_flags(out, attr);
	add_number(out, "precise_ip", attr->precise_ip);
	add_number(out, attr->watermark ? "wakeup_watermark" : "wakeup_events",
		   attr->wakeup_events);
	add_number(out, "bp_type", attr->bp_type);
	add_hex(out, "config1", attr->config1);
	add_hex(out, "config2", attr->config2);
	add_bits(out, "branch_sample_type", attr->branch_sample_type, branch_types);
	add_hex(out, "sample_regs_user", attr->sample_regs_user);
	add_number(out, "sample_stack_user", attr->sample_stack_user);
	add_number(out, "clockid", (uint32_t)attr->clockid);
	add_hex(out, "sample_regs_intr", attr->sample_regs_intr);
	add_number(out, "aux_watermark", attr->aux_watermark);
	add_number(out, "sample_max_stack", attr->sample_max_stack);
	add_number(out, "aux_sample_size", attr->aux_sample_size);
}
