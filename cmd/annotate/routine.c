#include "cmd/annotate/routine.h"

#include "cmd/annotate/choose.h"

static void merge(struct routines *routines, struct routine found)
{
	for (size_t i = 0; i < routines->count; i++) {
		struct routine *known = &routines->items[i];

		if (known->binary != found.binary || known->symbol != found.symbol ||
		    (found.symbol ? known->start != found.start : known->holder != found.holder))
			continue;
		known->start = PD_MIN(known->start, found.start);
		known->end = PD_MAX(known->end, found.end);
		known->heat += found.heat;
		return;
	}
	pd_vec_push(routines, found);
}

/* As by pd-symbolize --by-range. */
static bool is_named_by_range(const struct pd_frame *frame)
{
	return memmem(frame->function.ptr, frame->function.len, "@0x", strlen("@0x"));
}

static int locate(struct binaries *binaries, const struct hits *hits, const struct pd_entry *hit,
		  bool lines_will_do, struct routine *routine, struct pd_error *err)
{
	struct binary *binary = binary_of_hit(binaries, hits, hit);
	const struct pd_symbol *symbol;
	uint64_t address, start, end;

	*routine = (struct routine){ .binary = binary,
				     .holder = hit_function(hits, hit),
				     .heat = hit_heat(hits, hit) };
	if (!binary->code && lines_will_do &&
	    (hit_frame(hits, hit, true)->source.len || binary->language))
		return 0;
	if (!binary->code)
		return pd_fail(err, "%s", binary->fault.text);
	if (!binary_address(binaries, binary, hits, hit, &address))
		return pd_fail(err, "a sample lies outside the code of %s", binary->code->path);
	routine->start = address;
	routine->end = address + 1;
	symbol = pd_symbols_at(&binary->symbols, address);
	if (symbol) {
		routine->symbol = symbol->name;
		routine->start = symbol->address;
		routine->end = symbol->address + symbol->size;
	} else if (!pd_frame_has_name(&hits->sites.profile.functions.items[routine->holder])) {
		return pd_fail(err,
			       "%s has no symbol there; pd-symbolize --explain says how to get one",
			       binary->code->path);
	} else if (is_named_by_range(&hits->sites.profile.functions.items[routine->holder]) &&
		   pd_unwind_range_at(binary->code, address, &start, &end)) {
		routine->start = start;
		routine->end = end;
		routine->is_whole = true;
	}
	return 0;
}

int routines_find(struct routines *routines, struct binaries *binaries, const struct hits *hits,
		  uint32_t function, struct pd_error *err)
{
	struct routine routine;
	int result = 0;

	for (size_t i = 0; i < hits->sites.profile.entries.count; i++) {
		if (!hit_is_in(hits, &hits->sites.profile.entries.items[i], function))
			continue;
		if (locate(binaries, hits, &hits->sites.profile.entries.items[i],
			   routines->lines_will_do, &routine, err) < 0)
			result = -1;
		else
			merge(routines, routine);
	}
	return result;
}

static int compare_routines(const void *left, const void *right)
{
	const struct routine *a = left, *b = right;

	if (a->heat != b->heat)
		return a->heat < b->heat ? 1 : -1;
	return (a->start > b->start) - (a->start < b->start);
}

void routines_sort(struct routines *routines)
{
	if (routines->count)
		qsort(routines->items, routines->count, sizeof(*routines->items), compare_routines);
}
