/* A symbol without a size runs up to the next one, but "strip -x" and the linker's -x remove the
 * symbols of static functions. Their entries in the unwind tables remain. */
#include <dwarf.h>

#include "base/load.h"
#include "symbols/symbols.h"

/* The sorted table in .eh_frame_hdr: for each function, its address and that of its entry. */
struct starts {
	const char *table;
	size_t count;
	uint64_t base;
	bool swapped;
};

static struct starts find_starts(const struct pd_elf *binary)
{
	/* The version and the encodings that every linker uses. */
	static const char head[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
				     DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	bool swapped = binary->header.e_ident[EI_DATA] == ELFDATA2MSB ? PD_FROM_BIG_ENDIAN
								      : PD_FROM_LITTLE_ENDIAN;
	struct pd_str bytes = { 0 };
	GElf_Shdr header;

	if (pd_elf_section(binary, ".eh_frame_hdr", &header))
		bytes = pd_elf_bytes(binary, header.sh_offset, header.sh_size);
	if (bytes.len < 12 || memcmp(bytes.ptr, head, sizeof(head)) != 0)
		return (struct starts){ 0 };
	return (struct starts){ bytes.ptr + 12,
				PD_MIN(pd_load_u32(bytes.ptr + 8, swapped), (bytes.len - 12) / 8),
				header.sh_addr, swapped };
}

static uint64_t word_at(const struct starts *starts, size_t index)
{
	return starts->base + (int32_t)pd_load_u32(starts->table + 4 * index, starts->swapped);
}

static size_t count_below(const struct starts *starts, uint64_t address)
{
	size_t low = 0, high = starts->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (word_at(starts, 2 * middle) < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The first start at or above an address, or UINT64_MAX. */
static uint64_t start_from(const struct starts *starts, uint64_t address)
{
	size_t below = count_below(starts, address);

	return below < starts->count ? word_at(starts, 2 * below) : UINT64_MAX;
}

/* An entry has its length, a link to the common entry, then the function's start and size. Those
 * are taken to be 4 bytes each if the start then agrees with the table's. */
bool pd_unwind_range_at(const struct pd_elf *binary, uint64_t address, uint64_t *start,
			uint64_t *end)
{
	struct starts starts = find_starts(binary);
	size_t below = starts.table ? count_below(&starts, address + 1) : 0;
	uint64_t place = below ? word_at(&starts, 2 * below - 1) + 8 : 0, offset;
	struct pd_str pair;

	if (!below || !pd_elf_offset(binary, place, &offset) ||
	    !(pair = pd_elf_bytes(binary, offset, 8)).ptr)
		return false;
	*start = word_at(&starts, 2 * below - 2);
	*end = *start + pd_load_u32(pair.ptr + 4, starts.swapped);
	return *start == place + (int32_t)pd_load_u32(pair.ptr, starts.swapped) && address < *end;
}

/* Whether there may be functions that have neither a symbol nor an unwind entry. The compiler's
 * start-up code always brings static functions, so a program with none has lost their symbols. */
static bool may_hide_functions(const struct pd_symbols *symbols, const struct pd_elf *binary,
			       const struct starts *starts)
{
	bool lacks_entries = false;
	GElf_Shdr header;

	for (size_t i = 0; i < symbols->all.count; i++) {
		const struct pd_symbol *symbol = &symbols->all.items[i];

		if (symbol->binding == PD_BINDING_LOCAL)
			return false;
		lacks_entries |= !symbol->open_ended && !symbol->stub &&
				 start_from(starts, symbol->address) != symbol->address;
	}
	return lacks_entries && pd_elf_section(binary, ".init_array", &header);
}

void pd_symbols_bound_labels(struct pd_symbols *symbols, const struct pd_elf *binary)
{
	struct starts starts = find_starts(binary);
	bool may_hide = may_hide_functions(symbols, binary, &starts);

	for (size_t i = 0; i < symbols->all.count; i++) {
		struct pd_symbol *symbol = &symbols->all.items[i];

		if (symbol->open_ended)
			symbol->size = may_hide ? 1
						: PD_MIN(symbol->size,
							 start_from(&starts, symbol->address + 1) -
								 symbol->address);
	}
}
