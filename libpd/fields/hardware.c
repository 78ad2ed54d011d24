#include "fields/hardware.h"

#include "perf/abi.h"

static void add_field(struct pd_buf *out, const char *key, const char *value)
{
	pd_buf_add_char(out, '\t');
	pd_buf_add_text(out, key);
	pd_buf_add_char(out, '=');
	pd_buf_add_text(out, value);
}

static void add_number(struct pd_buf *out, const char *key, uint64_t value)
{
	add_field(out, key, "");
	pd_buf_add_u64(out, value);
}

void pd_add_latency_fields(struct pd_buf *out, uint64_t weight, bool is_struct)
{
	uint16_t instruction = weight >> 32, pipeline = weight >> 48;

	add_number(out, "latency", is_struct ? (uint32_t)weight : weight);
	if (is_struct && instruction)
		add_number(out, "instruction_latency", instruction);
	if (is_struct && pipeline)
		add_number(out, "pipeline_latency", pipeline);
}

static unsigned bits_at(uint64_t word, unsigned shift, size_t width)
{
	return word >> shift & ((1U << width) - 1);
}

/* A field of the names of the set bits, joined by '+'. Bits without a name are passed over, and if
 * that leaves none, so is the field. */
static bool add_flags(struct pd_buf *out, const char *key, unsigned bits, const char *const *names,
		      size_t count)
{
	bool any = false;

	for (size_t bit = 0; bit < count; bit++) {
		if (!(bits >> bit & 1) || !names[bit])
			continue;
		if (any)
			pd_buf_printf(out, "+%s", names[bit]);
		else
			add_field(out, key, names[bit]);
		any = true;
	}
	return any;
}

/* Newer kernels give the level as a number, and older ones as flags. */
static void add_level(struct pd_buf *out, uint64_t source)
{
	static const char *const by_number[16] = {
		NULL,	    "L1",  "L2", "L3",	  "L4",	 "L2-MHB", "MSC",  "L0",
		"uncached", "CXL", "IO", "cache", "LFB", "RAM",	   "PMEM",
	};
	static const char *const by_flag[] = {
		[3] = "L1",
		"LFB",
		"L2",
		"L3",
		"RAM",
		"remote-RAM",
		"remote-RAM-2hops",
		"remote-cache",
		"remote-cache-2hops",
		"IO",
		"uncached",
	};
	const char *numbered = by_number[bits_at(source, PERF_MEM_LVLNUM_SHIFT, 4)];
	unsigned flags = bits_at(source, PERF_MEM_LVL_SHIFT, PD_COUNT(by_flag));

	if (numbered) {
		add_field(out, "level", bits_at(source, PERF_MEM_REMOTE_SHIFT, 1) ? "remote-" : "");
		pd_buf_add_text(out, numbered);
	} else if (!add_flags(out, "level", flags, by_flag, PD_COUNT(by_flag))) {
		add_field(out, "level", "unknown");
		return;
	}
	if (flags & PERF_MEM_LVL_MISS && !(flags & PERF_MEM_LVL_HIT))
		pd_buf_add_text(out, "-miss");
}

void pd_add_memory_fields(struct pd_buf *out, uint64_t data_source)
{
	static const char *const accesses[] = { NULL, "load", "store", "prefetch", "execute" };
	static const char *const snoops[] = {
		NULL, "none", "hit", "miss", "hitm", "forward", "peer"
	};
	static const char *const tlbs[] = { [3] = "L1", "L2", "walker", "fault" };
	unsigned snoop = bits_at(data_source, PERF_MEM_SNOOP_SHIFT, 5) |
			 bits_at(data_source, PERF_MEM_SNOOPX_SHIFT, 2) << 5;
	unsigned tlb = bits_at(data_source, PERF_MEM_TLB_SHIFT, PD_COUNT(tlbs));

	add_flags(out, "access", bits_at(data_source, PERF_MEM_OP_SHIFT, PD_COUNT(accesses)),
		  accesses, PD_COUNT(accesses));
	add_level(out, data_source);
	add_flags(out, "snoop", snoop, snoops, PD_COUNT(snoops));
	if (add_flags(out, "tlb", tlb, tlbs, PD_COUNT(tlbs)) && tlb & PERF_MEM_TLB_MISS &&
	    !(tlb & PERF_MEM_TLB_HIT))
		pd_buf_add_text(out, "-miss");
	if (bits_at(data_source, PERF_MEM_LOCK_SHIFT, 2) & PERF_MEM_LOCK_LOCKED)
		add_field(out, "locked", "1");
}

void pd_add_branch_field(struct pd_buf *out, const void *entries, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct perf_branch_entry branch;

		memcpy(&branch, (const char *)entries + i * sizeof(branch), sizeof(branch));
		pd_buf_add_text(out, i ? ",0x" : "\tbranches=0x");
		pd_buf_add_hex(out, branch.from);
		pd_buf_add_text(out, "/0x");
		pd_buf_add_hex(out, branch.to);
		pd_buf_add_text(out, branch.mispred ? "/M/" : branch.predicted ? "/P/" : "/-/");
		pd_buf_add_u64(out, branch.cycles);
	}
}
