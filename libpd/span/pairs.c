#include "span/pairs.h"

enum {
	/* The kernel gives a thread's deeper calls no return probe. */
	MAX_URETPROBE_DEPTH = 64
};

/* The strings are views of the bytes that follow it. */
struct open {
	struct open *earlier;
	uint64_t number, start;
	enum pd_span_kind kind;
	unsigned uprobes; /* those open in its thread, itself included */
	struct pd_str key, name, time, comm, pid, tid, cpu, stack, fields;
	char bytes[];
};

/* One address may be hexadecimal in one event and decimal in the other. */
static bool add_key(struct pd_buf *out, const struct pd_sample *sample, struct pd_str key)
{
	struct pd_str value, digits;
	char field[64];
	uint64_t number;

	if (pd_str_is(key, "tid") || pd_str_is(key, "pid") || pd_str_is(key, "cpu")) {
		value = *key.ptr == 't' ? sample->tid : *key.ptr == 'p' ? sample->pid : sample->cpu;
	} else {
		key.len = PD_MIN(key.len - pd_str_ends(key, "="), sizeof(field) - 1);
		*(char *)mempcpy(field, key.ptr, key.len) = '\0';
		if (!pd_sample_field(sample, field, &value))
			return false;
	}
	digits = value;
	if (pd_str_skip(&digits, "0x") && pd_str_to_hex(digits, &number))
		pd_buf_add_u64(out, number);
	else
		pd_buf_add_str(out, value);
	pd_buf_add_char(out, '\t');
	return !pd_str_is(value, "-");
}

static bool find_key(struct pd_pairs *pairs, const struct pd_sample *sample, enum pd_side side)
{
	const pd_span_keys *keys =
		side == PD_ENDS && pairs->end_keys.count ? &pairs->end_keys : &pairs->begin_keys;

	pairs->key.len = 0;
	for (size_t i = 0; i < keys->count; i++)
		if (!add_key(&pairs->key, sample, keys->items[i]))
			return false;
	return keys->count || add_key(&pairs->key, sample, PD_STR("tid"));
}

/* These tell of the end's stack, which is not kept. */
static bool is_about_stack(struct pd_str key)
{
	return pd_str_is(key, "ip=") || pd_str_is(key, "cut=");
}

static void add_end_field(struct pd_buf *out, struct pd_str begin_fields, struct pd_str field)
{
	const char *equals = memchr(field.ptr, '=', field.len);
	struct pd_str key = { field.ptr, equals ? (size_t)(equals - field.ptr) + 1 : field.len },
		      other;
	bool taken = false;

	if (!field.len || is_about_stack(key))
		return;
	while (pd_str_split(&begin_fields, '\t', &other)) {
		if (pd_str_equal(other, field))
			return;
		taken |= other.len >= key.len && !memcmp(other.ptr, key.ptr, key.len);
	}
	pd_buf_add_text(out, taken ? "\tend_" : "\t");
	pd_buf_add_str(out, field);
}

/* The end is NULL for one that has none. */
static void hand_over(struct pd_pairs *pairs, struct open *open, const struct pd_sample *end)
{
	struct pd_sample span = { .time = open->time,
				  .event = PD_STR(PD_SPAN_EVENT),
				  .comm = open->comm,
				  .pid = open->pid,
				  .tid = open->tid,
				  .cpu = open->cpu,
				  .stack = open->stack,
				  .count = 1 };
	struct pd_str rest = end ? end->fields : (struct pd_str){ 0 }, field;
	struct pd_buf *fields = &pairs->fields;

	fields->len = 0;
	if (!pd_str_starts(open->fields, PD_SPAN_EVENT "=")) {
		pd_buf_add_text(fields, PD_SPAN_EVENT "=");
		pd_buf_add_str(fields, open->name);
		pd_buf_add(fields, "\t", open->fields.len > 0);
	}
	pd_buf_add_str(fields, open->fields);
	while (pd_str_split(&rest, '\t', &field))
		add_end_field(fields, open->fields, field);
	span.fields = pd_buf_str(fields);
	span.weight = (PD_MAX(pairs->now, open->start) - open->start) * PD_WEIGHT_ONE;
	pairs->counts.paired += !!end;
	pairs->counts.never_ended += !end;
	pairs->on_span(pairs->context, &span, end);
	free(open);
}

static struct open **with_key(struct open **link, struct pd_str key)
{
	while (*link && !pd_str_equal((*link)->key, key))
		link = &(*link)->earlier;
	return link;
}

static void close_latest(struct pd_pairs *pairs, struct open **link, const struct pd_sample *end)
{
	struct open *open = *link;

	*link = open->earlier;
	hand_over(pairs, open, end);
}

static struct open *copy(const struct pd_sample *sample, struct pd_str key, struct pd_str name)
{
	struct open head = { .key = key,
			     .name = name,
			     .time = sample->time,
			     .comm = sample->comm,
			     .pid = sample->pid,
			     .tid = sample->tid,
			     .cpu = sample->cpu,
			     .stack = sample->stack,
			     .fields = sample->fields },
		    *open;
	struct pd_str *parts[] = { &head.key, &head.name, &head.time,  &head.comm,  &head.pid,
				   &head.tid, &head.cpu,  &head.stack, &head.fields };
	size_t size = sizeof(head);
	char *next;

	for (size_t i = 0; i < PD_COUNT(parts); i++)
		size += parts[i]->len;
	open = pd_realloc(NULL, 1, size);
	next = open->bytes;
	for (size_t i = 0; i < PD_COUNT(parts); i++) {
		parts[i]->ptr = memcpy(next, parts[i]->ptr ?: "", parts[i]->len);
		next += parts[i]->len;
	}
	*open = head;
	return open;
}

static bool is_syscall(enum pd_span_kind kind)
{
	return kind == PD_SPAN_SYSCALL || kind == PD_SPAN_RAW_SYSCALL;
}

static void begin(struct pd_pairs *pairs, struct open **list, const struct pd_sample *sample,
		  struct pd_role role)
{
	struct open *open = copy(sample, pd_buf_str(&pairs->key), role.name);
	struct open **latest = with_key(list, open->key);

	/* Only a thread's calls nest, and no system call within another. */
	if (*latest &&
	    (pairs->begin_keys.count || (is_syscall(role.kind) && (*latest)->kind == role.kind))) {
		close_latest(pairs, latest, NULL);
		latest = with_key(latest, open->key);
	}
	open->number = pairs->begun++;
	open->start = pairs->now;
	open->kind = role.kind;
	open->uprobes = (*latest ? (*latest)->uprobes : 0) + (role.kind == PD_SPAN_UPROBE);
	if (role.kind == PD_SPAN_UPROBE && open->uprobes > MAX_URETPROBE_DEPTH) {
		pairs->counts.never_ended++;
		free(open);
		return;
	}
	open->earlier = *list;
	*list = open;
}

static bool is_ended_by(const struct open *open, struct pd_role role)
{
	return open->kind == role.kind &&
	       (role.kind == PD_SPAN_CHOSEN || pd_str_equal(open->name, role.name));
}

static void end(struct pd_pairs *pairs, struct open **list, const struct pd_sample *sample,
		struct pd_role role)
{
	struct pd_str key = pd_buf_str(&pairs->key);
	struct open *match = *with_key(list, key);

	while (match && !is_ended_by(match, role))
		match = *with_key(&match->earlier, key);
	if (!match || match->start > pairs->now) {
		pairs->counts.never_began++;
		return;
	}
	/* What began inside it was left by a longjmp or an exception. The two kinds of event for
	 * one system call may overlap. */
	while (*(list = with_key(list, key)) != match) {
		if (is_syscall(role.kind) && is_syscall((*list)->kind))
			list = &(*list)->earlier;
		else
			close_latest(pairs, list, NULL);
	}
	close_latest(pairs, list, sample);
}

bool pd_pairs_add(struct pd_pairs *pairs, const struct pd_sample *sample)
{
	struct pd_role *known = pd_vec_at(&pairs->roles, sample->event_id), role;
	bool has_time = pd_sample_nanoseconds(sample, &pairs->now);
	struct open *list;
	uint64_t hash;

	if (!known->side)
		*known = pd_role_of(&pairs->chosen, pairs->events, sample->event_id);
	role = *known;
	if (role.side == PD_NEITHER_SIDE)
		return false;
	if (!has_time || !find_key(pairs, sample, role.side)) {
		pairs->counts.unkeyed++;
		return true;
	}
	if (role.kind == PD_SPAN_RAW_SYSCALL && !pd_sample_field(sample, "id_name", &role.name))
		pd_sample_field(sample, "id", &role.name);
	hash = pd_hash(pairs->key.ptr, pairs->key.len);
	list = pd_map_get(&pairs->open, hash);
	(role.side == PD_BEGINS ? begin : end)(pairs, &list, sample, role);
	if (list)
		pd_map_put(&pairs->open, hash, list);
	else
		pd_map_remove(&pairs->open, hash);
	return true;
}

static int compare_numbers(const void *left, const void *right)
{
	const struct open *a = *(struct open *const *)left, *b = *(struct open *const *)right;

	return (a->number > b->number) - (a->number < b->number);
}

static void close_all(struct pd_pairs *pairs, bool lost)
{
	PD_VEC(struct open *) all = { 0 };

	for (size_t i = 0; i < pairs->open.capacity; i++)
		for (struct open *open = pairs->open.slots[i].value; open; open = open->earlier)
			pd_vec_push(&all, open);
	pd_map_release(&pairs->open, NULL);
	pairs->open = (struct pd_map){ 0 };
	if (all.count)
		qsort(all.items, all.count, sizeof(*all.items), compare_numbers);
	for (size_t i = 0; i < all.count; i++) {
		if (lost)
			free(all.items[i]);
		else
			hand_over(pairs, all.items[i], NULL);
	}
	pairs->counts.across_loss += lost ? all.count : 0;
	free(all.items);
}

void pd_pairs_note_loss(struct pd_pairs *pairs)
{
	close_all(pairs, true);
}

void pd_pairs_finish(struct pd_pairs *pairs)
{
	close_all(pairs, false);
}

void pd_pairs_release(struct pd_pairs *pairs)
{
	free(pairs->chosen.begins.items);
	free(pairs->chosen.ends.items);
	free(pairs->begin_keys.items);
	free(pairs->end_keys.items);
	free(pairs->roles.items);
	pd_buf_release(&pairs->key);
	pd_buf_release(&pairs->fields);
}
