#include "cmd/annotate/listing.h"

#include "base/bisect.h"
#include "symbols/names/demangle.h"

#define HOT_PERCENT 1.0

enum {
	MAX_HOT_ROWS = 12,
	SHORT_LISTING = 60 /* rows; such a one is shown whole */
};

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

static uint32_t add_file(struct listing *listing, const struct pd_frame *frame, uint64_t *line)
{
	struct pd_str file = pd_frame_file(frame, line);

	return *line ? pd_strings_add(&listing->files, file) : 0;
}

void listing_from_stream(struct listing *listing, struct binaries *binaries)
{
	const struct hits *hits = listing->hits;
	const struct pd_profile *profile = &hits->sites.profile;
	uint64_t line;

	pd_add_function_name(&listing->name, &profile->functions.items[listing->routine->holder]);
	listing->totals = pd_alloc(hits->columns.count, sizeof(struct count));
	listing->counts =
		pd_alloc(profile->entries.count * hits->columns.count, sizeof(struct count));
	for (size_t i = 0; i < profile->entries.count; i++) {
		const struct pd_entry *hit = &profile->entries.items[i];
		uint32_t file;

		if (hit_function(hits, hit) != listing->routine->holder ||
		    binary_of_hit(binaries, hits, hit) != listing->routine->binary)
			continue;
		/* The function's own file must come first. */
		add_file(listing, hit_frame(hits, hit, false), &line);
		file = add_file(listing, hit_frame(hits, hit, true), &line);
		add_hit(listing_counts(listing, listing->instructions.count), hit);
		add_hit(listing->totals, hit);
		pd_vec_push(&listing->instructions,
			    (struct instruction){ .file = file, .line = (int)line });
	}
}

static double share_of_row(const struct listing *listing, const struct count *counts, size_t row)
{
	size_t columns = listing->hits->columns.count;
	double share = 0;

	for (size_t i = 0; i < columns; i++)
		share = PD_MAX(share, pd_weight_percent(counts[row * columns + i].weight,
							listing->totals[i].weight));
	return share;
}

bool *listing_find_hot(const struct listing *listing, const struct count *counts, size_t rows,
		       size_t context)
{
	bool *shown = pd_alloc(rows, sizeof(*shown));
	double *shares = pd_alloc(rows, sizeof(*shares));

	memset(shown, rows <= SHORT_LISTING, rows);
	for (size_t row = 0; row < rows; row++)
		shares[row] = share_of_row(listing, counts, row);
	for (size_t taken = 0; taken < PD_MIN(rows, MAX_HOT_ROWS); taken++) {
		size_t hottest = 0, first;

		for (size_t row = 1; row < rows; row++)
			hottest = shares[row] > shares[hottest] ? row : hottest;
		if (taken && shares[hottest] < HOT_PERCENT)
			break;
		shares[hottest] = 0;
		first = hottest - PD_MIN(hottest, context);
		memset(shown + first, true, PD_MIN(hottest + context + 1, rows) - first);
	}
	free(shares);
	return shown;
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
