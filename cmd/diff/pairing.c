#include "cmd/diff/runs.h"
#include "cmd/diff/spelling.h"
#include "symbols/names/shorten.h"

#define LAMBDA "::{lambda"

struct lookup {
	struct pd_strings keys;
	PD_VEC(uint32_t) function_by_key; /* PD_NO_ID where several do */
};

/* The functions that only AFTER has, by the keys that they answer to. */
struct index {
	struct lookup aliases, stems;
};

static void add_key(struct lookup *lookup, struct pd_str key, uint32_t function)
{
	uint32_t id = pd_strings_add(&lookup->keys, key);

	if (id == lookup->function_by_key.count)
		pd_vec_push(&lookup->function_by_key, function);
	else
		lookup->function_by_key.items[id] = PD_NO_ID;
}

/* Its aliases, and what is left if it is cut in a lambda, its template arguments or its class's. */
static void add_keys(struct index *index, struct pd_str name, uint32_t function, struct pd_buf *key)
{
	const char *lambda = memmem(name.ptr, name.len, LAMBDA, strlen(LAMBDA));
	const char *colon = memrchr(name.ptr, ':', name.len);

	key->len = 0;
	spelling_add_alias_key(key, name);
	add_key(&index->aliases, pd_buf_str(key), function);
	add_key(&index->stems, name, function);
	if (lambda)
		add_key(&index->stems, pd_str_between(name.ptr, lambda + strlen(LAMBDA)), function);
	else if (colon && colon > name.ptr && colon[-1] == ':')
		add_key(&index->stems, pd_str_between(name.ptr, colon - 1), function);
}

static uint32_t find(const struct lookup *lookup, struct pd_str key)
{
	uint32_t id = pd_strings_find(&lookup->keys, key);

	return id < lookup->function_by_key.count ? lookup->function_by_key.items[id] : PD_NO_ID;
}

/* By function: bit 1 << side is set for each side that has it. */
static uint8_t *find_sides(const struct runs *runs)
{
	uint8_t *sides = pd_alloc(runs->names.shown.count, sizeof(*sides));

	for (size_t i = 0; i < runs->profile.entries.count; i++) {
		struct pd_stack stack = pd_entry_stack(&runs->profile, i);

		for (size_t k = 0; k < stack.depth; k++)
			sides[runs->names.function_by_frame.items[stack.frames[k]]] |=
				1 << side_of(runs, i);
	}
	return sides;
}

/* The function of AFTER that a name of BEFORE stands for, or PD_NO_ID. */
static uint32_t find_partner(const struct index *index, struct pd_str name, struct pd_buf *key)
{
	struct pd_str stem;

	key->len = 0;
	if (spelling_is_cut(name, &stem)) {
		pd_add_short_name(key, stem);
		return find(&index->stems, pd_buf_str(key));
	}
	spelling_add_alias_key(key, name);
	return find(&index->aliases, pd_buf_str(key));
}

static void release(struct lookup *lookup)
{
	free(lookup->function_by_key.items);
	pd_strings_release(&lookup->keys);
}

void pair_lone_names(struct runs *runs)
{
	struct names *names = &runs->names;
	uint32_t *partners = pd_alloc(names->shown.count, sizeof(*partners));
	uint8_t *sides = find_sides(runs);
	struct index index = { 0 };
	struct pd_buf key = { 0 };

	for (uint32_t id = 0; id < names->shown.count; id++)
		if (sides[id] == 1 << AFTER)
			add_keys(&index, names->shown.items[id], id, &key);
	for (uint32_t id = 0; id < names->shown.count; id++)
		partners[id] = sides[id] == 1 << BEFORE
				       ? find_partner(&index, names->shown.items[id], &key)
				       : PD_NO_ID;
	for (size_t i = 0; i < names->function_by_frame.count; i++) {
		uint32_t *function = &names->function_by_frame.items[i];

		if (partners[*function] != PD_NO_ID)
			*function = partners[*function];
	}
	free(partners);
	free(sides);
	release(&index.aliases);
	release(&index.stems);
	pd_buf_release(&key);
}
