/* Moved work shows under the nearest caller that both sides have: weight arrives there by a call
 * that is new, or in place of one that vanished, and as much leaves the caller's other parts. Where
 * one old call grows and another shrinks, nothing moved; those are two changes. */
#include "cmd/diff/moves.h"

#include <math.h>

/* A call is new, or has vanished, if one side has less than this share of the other's weight. */
#define TRACE 0.1
/* So much of a function's growth must be accounted for. */
#define GREATER_PART 0.75

/* A function under such a caller, with only one-sided functions between them. */
struct call {
	uint32_t caller, callee; /* the caller may be the whole, which has the id after the last
				    function's */
	uint32_t last_entry;
	double weight[SIDES], direct[SIDES];
};

/* What happened to the parts of a caller: its own work, and each function that it calls. */
struct caller {
	struct row *row;
	double arrived, left, vanished;
	bool has_moves;
};

/* What add_stack asks of each frame's row. The rows themselves would not fit the CPU's cache. */
struct traits {
	bool counts : 1, tested : 1, was_before : 1, is_after : 1;
};

struct finder {
	struct comparison *comparison;
	uint32_t whole;
	struct caller *callers;
	struct traits *traits;
	struct pd_strings call_ids;
	PD_VEC(struct call) calls;
};

static void add_stack(struct finder *finder, uint32_t entry)
{
	const struct runs *runs = finder->comparison->runs;
	struct pd_stack stack = pd_entry_stack(&runs->profile, entry);
	double weight = runs_value(runs, entry);
	enum side side = side_of(runs, entry);
	uint32_t caller = finder->whole;
	bool direct = true;

	for (uint32_t i = 0; i < stack.depth; i++) {
		uint32_t key[] = { caller, runs->names.function_by_frame.items[stack.frames[i]] };
		struct traits callee = finder->traits[key[1]];
		struct call *call;

		if (!callee.counts || key[1] == caller)
			continue;
		/* Calls of small functions are most of all calls, and matter only if they vanished.
		 */
		if (callee.tested || !callee.is_after ||
		    (direct && finder->traits[caller].tested)) {
			call = pd_vec_at(&finder->calls,
					 pd_strings_add(&finder->call_ids, PD_BYTES(key)));
			if (call->last_entry != entry + 1) {
				call->weight[side] += weight;
				call->direct[side] += direct ? weight : 0;
			}
			call->caller = caller;
			call->callee = key[1];
			call->last_entry = entry + 1;
		}
		direct = callee.was_before && callee.is_after;
		caller = direct ? key[1] : caller;
	}
}

static bool is_mostly_on(const double weight[SIDES], enum side side)
{
	return weight[!side] < TRACE * weight[side];
}

static void sum_parts(struct finder *finder)
{
	for (size_t i = 0; i < finder->calls.count; i++) {
		const struct call *call = &finder->calls.items[i];
		struct caller *caller = &finder->callers[call->caller];
		double change = call->direct[AFTER] - call->direct[BEFORE];

		caller->arrived += is_mostly_on(call->direct, AFTER) ? change : 0;
		caller->vanished -= is_mostly_on(call->direct, BEFORE) ? change : 0;
		caller->left -= fmin(change, 0);
	}
	for (uint32_t id = 0; id < finder->whole; id++)
		if (finder->callers[id].row)
			finder->callers[id].left -= fmin(finder->callers[id].row->self.absolute, 0);
}

/* The part of a call's growth that came from elsewhere in its caller: all of it, or none. */
static double moved_weight(const struct finder *finder, const struct call *call)
{
	const struct caller *caller = &finder->callers[call->caller];
	double growth = call->weight[AFTER] - call->weight[BEFORE];
	bool is_new = is_mostly_on(call->weight, AFTER);
	double gained = is_new ? fmax(caller->arrived, growth) : growth;
	double lost = is_new ? caller->left : caller->vanished - caller->arrived;

	if (growth <= 0 || lost < gained / 2 ||
	    (lost > 2 * gained && caller->row->total.absolute > gained))
		return 0;
	return caller->row->low > 0 && gained - lost > finder->callers[call->callee].row->allowance
		       ? 0
		       : growth;
}

static void mark_rows(struct finder *finder)
{
	double *moved = pd_alloc(finder->whole, sizeof(*moved));

	for (size_t i = 0; i < finder->calls.count; i++)
		moved[finder->calls.items[i].callee] +=
			moved_weight(finder, &finder->calls.items[i]);
	for (size_t i = 0; i < finder->calls.count; i++) {
		const struct call *call = &finder->calls.items[i];
		struct row *row = finder->callers[call->callee].row;

		if (row->tested && row->total.absolute > row->allowance &&
		    moved_weight(finder, call) &&
		    moved[call->callee] >= GREATER_PART * row->total.absolute) {
			row->verdict = VERDICT_MOVED;
			finder->callers[call->caller].has_moves = true;
		}
	}
	for (size_t i = 0; i < finder->calls.count; i++) {
		const struct call *call = &finder->calls.items[i];
		const struct caller *caller = &finder->callers[call->caller];
		struct row *row = finder->callers[call->callee].row;
		/* What was inlined into its caller left by no new call. */
		bool absorbed = caller->row->self.absolute >= GREATER_PART * call->weight[BEFORE];

		if (row->tested && !row->total.after &&
		    ((caller->has_moves &&
		      caller->row->total.absolute > -call->weight[BEFORE] / 2) ||
		     absorbed))
			row->verdict = VERDICT_MOVED;
	}
	free(moved);
}

static void add_row(struct finder *finder, uint32_t id, struct row *row)
{
	finder->callers[id].row = row;
	finder->traits[id] = (struct traits){ !row_is_mark(row), row->tested,
					      row->total.before != 0, row->total.after != 0 };
}

void find_moves(struct comparison *comparison)
{
	struct finder finder = { comparison,
				 .whole = (uint32_t)comparison->measures.function_count };

	finder.callers = pd_alloc(finder.whole + 1, sizeof(*finder.callers));
	finder.traits = pd_alloc(finder.whole + 1, sizeof(*finder.traits));
	add_row(&finder, finder.whole, &comparison->whole);
	for (size_t i = 0; i < comparison->rows.count; i++)
		add_row(&finder, comparison->rows.items[i].function, &comparison->rows.items[i]);
	for (uint32_t entry = 0; entry < comparison->runs->profile.entries.count; entry++)
		add_stack(&finder, entry);
	sum_parts(&finder);
	mark_rows(&finder);
	pd_strings_release(&finder.call_ids);
	free(finder.calls.items);
	free(finder.callers);
	free(finder.traits);
}
