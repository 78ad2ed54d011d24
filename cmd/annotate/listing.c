#include "cmd/annotate/listing.h"

#include "base/bisect.h"
#include "symbols/names/demangle.h"

/* The last instruction that starts at or before the address. */
static size_t instruction_at(const struct listing *listing, uint64_t address)
{
	size_t count = pd_vec_count_up_to(&listing->instructions, address, address);

	return count ? count - 1 : 0;
}

static void find_lines_and_targets(struct listing *listing)
{
	struct instruction *instructions = listing->instructions.items;
	struct pd_buf path = { 0 };

	for (size_t i = 0; i < listing->instructions.count; i++) {
		struct instruction *instruction = &instructions[i];

		path.len = 0;
		instruction->line =
			binary_line(listing->routine->binary, instruction->address, &path);
		if (instruction->line)
			instruction->file = pd_strings_add(&listing->files, pd_buf_str(&path));
		if (instruction->is_jump)
			instructions[instruction_at(listing, instruction->jumps_to)].is_target =
				true;
	}
	pd_buf_release(&path);
}

static void add_hit(struct count *counts, const struct pd_entry *hit)
{
	counts[hit->event].weight += hit->weight;
	counts[hit->event].samples += hit->samples;
}

void listing_annotate(struct listing *listing, struct binaries *binaries)
{
	const struct routine *routine = listing->routine;
	const struct hits *hits = listing->hits;
	uint64_t address;

	if (routine->symbol)
		pd_add_demangled(&listing->name, pd_str(routine->symbol), PD_NAME_SHORT);
	else
		pd_add_function_name(&listing->name,
				     &hits->sites.profile.functions.items[routine->holder]);
	find_lines_and_targets(listing);
	listing->totals = pd_alloc(hits->columns.count, sizeof(struct count));
	listing->counts =
		pd_alloc(listing->instructions.count * hits->columns.count, sizeof(struct count));
	for (size_t i = 0; i < hits->sites.profile.entries.count; i++) {
		const struct pd_entry *hit = &hits->sites.profile.entries.items[i];

		if (!binary_address(binaries, routine->binary, hits, hit, &address) ||
		    address < routine->start || address >= routine->end)
			continue;
		add_hit(listing_counts(listing, instruction_at(listing, address)), hit);
		add_hit(listing->totals, hit);
	}
}

void listing_release(struct listing *listing)
{
	free(listing->instructions.items);
	free(listing->counts);
	free(listing->totals);
	pd_strings_release(&listing->files);
	pd_arena_release(&listing->texts);
	pd_buf_release(&listing->name);
}
