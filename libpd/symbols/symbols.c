#include "symbols/symbols.h"

#include "base/bisect.h"

enum {
	RADIX_BITS = 11,
	RADIX = 1 << RADIX_BITS,
	/* How far a search looks back for a function that has others inside it. */
	MAX_NESTED = 32,
};

static void sort_by_digit(const struct pd_symbol *from, struct pd_symbol *to, size_t count,
			  unsigned int shift)
{
	size_t starts[RADIX + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		starts[(from[i].address >> shift) % RADIX + 1]++;
	for (size_t digit = 1; digit < RADIX; digit++)
		starts[digit] += starts[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[starts[(from[i].address >> shift) % RADIX]++] = from[i];
}

/* A radix sort: qsort would be most of the time that a large program takes to load. */
static void sort_by_address(struct pd_symbols *symbols)
{
	struct pd_symbol *sorted = symbols->all.items, *spare;
	size_t count = symbols->all.count;
	uint64_t varying = 0;
	bool in_order = true;

	for (size_t i = 1; i < count; i++) {
		varying |= sorted[i].address ^ sorted[0].address;
		in_order &= sorted[i - 1].address <= sorted[i].address;
	}
	if (in_order)
		return;
	spare = pd_realloc(NULL, count, sizeof(*spare));
	for (unsigned int shift = 0; shift < 64; shift += RADIX_BITS) {
		struct pd_symbol *from = sorted;

		if (!((varying >> shift) % RADIX))
			continue;
		sort_by_digit(from, spare, count, shift);
		sorted = spare;
		spare = from;
	}
	free(spare);
	symbols->all.items = sorted;
	symbols->all.capacity = count;
}

void pd_symbols_sort(struct pd_symbols *symbols)
{
	size_t count = symbols->all.count, kept = 0;
	uint64_t covered_to = 0;
	struct pd_symbol *all;

	sort_by_address(symbols);
	all = symbols->all.items;
	for (size_t first = 0, next = 0; first < count; first = next) {
		uint64_t address = all[first].address;

		for (; next < count && all[next].address == address; next++)
			if (!all[next].open_ended)
				covered_to = PD_MAX(covered_to, address + all[next].size);
		for (size_t i = first; i < next; i++) {
			if (all[i].open_ended && address < covered_to)
				continue;
			if (all[i].open_ended && next < count)
				all[i].size = PD_MIN(all[i].size, all[next].address - address);
			all[kept++] = all[i];
		}
	}
	symbols->all.count = kept;
}

/* "cfree@GLIBC_2.2.5" is kept for old programs; "free@@GLIBC_2.2.5" is the current one. */
static bool is_outdated(const char *name)
{
	const char *version = strchr(name, '@');

	return version && version[1] != '@' && strcmp(version, "@plt");
}

/* The vDSO's own prefix is no mark of a private name: it tells its functions from the C library's.
 */
static int privacy(const char *name)
{
	return strncmp(name, "__vdso_", strlen("__vdso_")) ? (int)strspn(name, "_") : 0;
}

/* Negative if people know the function better by the first name. */
static int compare_aliases(const struct pd_symbol *a, const struct pd_symbol *b)
{
	int order = is_outdated(a->name) - is_outdated(b->name);

	if (!order)
		order = a->indirect - b->indirect;
	if (!order)
		order = privacy(a->name) - privacy(b->name);
	if (!order)
		order = a->binding - b->binding;
	if (!order)
		order = (int)strcspn(a->name, "@") - (int)strcspn(b->name, "@");
	return order ? order : strcmp(a->name, b->name);
}

const struct pd_symbol *pd_symbols_at(const struct pd_symbols *symbols, uint64_t address)
{
	const struct pd_symbol *all = symbols->all.items, *best = NULL;
	size_t below = pd_vec_count_up_to(&symbols->all, address, address);

	for (size_t i = below; i-- > 0;) {
		if (best ? all[i].address != best->address : below - i > MAX_NESTED)
			break;
		if (address - all[i].address < all[i].size &&
		    (!best || compare_aliases(&all[i], best) < 0))
			best = &all[i];
	}
	return best;
}

size_t pd_symbols_aliases(const struct pd_symbols *symbols, const struct pd_symbol *symbol,
			  const struct pd_symbol **first)
{
	const struct pd_symbol *all = symbols->all.items, *end = symbol;

	for (*first = symbol; *first > all && (*first)[-1].address == symbol->address;)
		--*first;
	while (end < all + symbols->all.count && end->address == symbol->address)
		end++;
	return end - *first;
}

void pd_symbols_release(struct pd_symbols *symbols)
{
	free(symbols->all.items);
	pd_arena_release(&symbols->names);
	*symbols = (struct pd_symbols){ 0 };
}
