/* The compilers say which methods are inlined at an address only at calls and safepoint polls: the
 * places. Between two places, pd gives the methods that both are in; and in a loop, those of its
 * poll. So the time of a small inlined method goes to its caller. */
#include "runtime/java/vm.h"

enum {
	MAX_LOOP_STEPS = 2000,
	MAX_BYTES_TO_POLL = 24,
	TEST_OPCODE = 0x85,
	REX_B = 0x41
};

static size_t count_places(const struct pd_java_vm *vm, const struct pd_java_blob *blob)
{
	return blob->places.len / vm->layout.place_size;
}

static uint64_t place_address(const struct pd_java_vm *vm, const struct pd_java_blob *blob,
			      size_t place)
{
	return blob->code_start +
	       pd_java_field(blob->places,
			     (int64_t)place * vm->layout.place_size + vm->layout.place_pc, 4);
}

/* The first that is not before the address. */
static size_t find_place(const struct pd_java_vm *vm, const struct pd_java_blob *blob, uint64_t pc)
{
	size_t low = 0, high = count_places(vm, blob);

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (place_address(vm, blob, middle) < pc)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool pd_java_has_place(const struct pd_java_vm *vm, const struct pd_java_blob *blob, uint64_t pc)
{
	size_t place = find_place(vm, blob, pc);

	return place < count_places(vm, blob) && place_address(vm, blob, place) == pc;
}

static struct pd_java_method *method_of(struct pd_java_vm *vm, struct pd_java_blob *blob,
					uint32_t number)
{
	if (!number || number > blob->metadata.len / 8)
		return NULL;
	if (!blob->methods[number - 1])
		blob->methods[number - 1] = pd_java_method_at(
			vm, pd_java_field(blob->metadata, 8 * ((int64_t)number - 1), 8));
	return blob->methods[number - 1];
}

/* A scope is that of its caller, its method and its index. False, with none, if the place has none.
 * Where a method cannot be read, that is NULL. */
static bool read_scopes(struct pd_java_vm *vm, struct pd_java_blob *blob, size_t place,
			struct pd_java_scopes *scopes)
{
	struct pd_java_scope inward[PD_JAVA_MAX_INLINED];
	uint64_t offset = pd_java_field(
		blob->places, (int64_t)place * vm->layout.place_size + vm->layout.place_scope, 4);
	size_t count = 0;

	while (place < count_places(vm, blob) && offset && offset < blob->scopes.len &&
	       count < PD_JAVA_MAX_INLINED) {
		struct pd_str rest = { blob->scopes.ptr + offset, blob->scopes.len - offset };

		offset = pd_java_take_number(vm, &rest);
		inward[count].method = method_of(vm, blob, pd_java_take_number(vm, &rest));
		inward[count++].index = (int32_t)(pd_java_take_number(vm, &rest) - 1);
	}
	for (scopes->count = 0; !offset && count; count--)
		scopes->all[scopes->count++] = inward[count - 1];
	return scopes->count;
}

static bool is_poll(const struct pd_java_blob *blob, uint64_t address)
{
	int64_t opcode = (int64_t)(address - blob->code_start);

	opcode += pd_java_field(blob->code, opcode, 1) == REX_B;
	return (uint8_t)pd_java_field(blob->code, opcode, 1) == TEST_OPCODE;
}

/* A poll is inside its loop, or just after a counted one. */
static struct pd_range find_loop(struct pd_java_vm *vm, struct pd_java_blob *blob, size_t place)
{
	uint64_t poll = place_address(vm, blob, place), start = poll, end = poll;
	uint64_t at = PD_MAX(place_address(vm, blob, place - 1), blob->entry);

	for (int step = 0; is_poll(blob, poll) && step < MAX_LOOP_STEPS && end <= poll &&
			   at < place_address(vm, blob, place + 1);
	     step++) {
		struct pd_instruction next =
			pd_instruction_read(pd_java_instructions(vm, blob), at);

		at += next.size;
		if (at > poll && (next.flow == PD_FLOW_UNKNOWN || next.flow == PD_FLOW_RETURN))
			break;
		if (next.flow != PD_FLOW_CALL && next.target >= blob->code_start &&
		    next.target < PD_MIN(at, poll + 1) && at + MAX_BYTES_TO_POLL > poll) {
			start = PD_MIN(start, next.target);
			end = at;
		}
	}
	return (struct pd_range){ start, end - start };
}

static bool is_in_loop(struct pd_java_vm *vm, struct pd_java_blob *blob, size_t place, uint64_t pc)
{
	if (place >= count_places(vm, blob))
		return false;
	if (!blob->loops[place].start)
		blob->loops[place] = find_loop(vm, blob, place);
	return pd_range_holds(blob->loops[place], pc);
}

static void keep_common(const struct pd_java_vm *vm, struct pd_java_scopes *scopes,
			const struct pd_java_scopes *other)
{
	size_t count = 0;

	while (count < scopes->count && count < other->count &&
	       scopes->all[count].method == other->all[count].method) {
		struct pd_java_scope *scope = &scopes->all[count];

		if (scope->index == other->all[count++].index)
			continue;
		if (!scope->method ||
		    pd_java_line(vm, *scope) != pd_java_line(vm, other->all[count - 1]))
			scope->index = -1;
		break;
	}
	scopes->count = count;
}

void pd_java_find_scopes(struct pd_java_vm *vm, struct pd_java_blob *blob, uint64_t pc,
			 struct pd_java_scopes *scopes)
{
	size_t place = find_place(vm, blob, pc);
	struct pd_java_scopes before;

	if (pd_java_has_place(vm, blob, pc) || is_in_loop(vm, blob, place, pc)) {
		read_scopes(vm, blob, place, scopes);
	} else if (is_in_loop(vm, blob, place - 1, pc)) {
		read_scopes(vm, blob, place - 1, scopes);
	} else if (read_scopes(vm, blob, place, scopes)) {
		read_scopes(vm, blob, place - 1, &before);
		keep_common(vm, scopes, &before);
	}
	if (!scopes->count)
		scopes->all[scopes->count++] = (struct pd_java_scope){ blob->method, -1 };
}
