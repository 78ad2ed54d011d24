#include "profile/rows.h"

#include "cli/options.h"

#include "text/escape.h"

static const char *const key_names[PD_KEY_FIELD] = { "object", "function", "line", "comm",
						     "pid",    "tid",	   "cpu",  "ip" };

static bool is_frame_key(const struct pd_key *key)
{
	return key->kind <= PD_KEY_LINE;
}

void pd_rows_add_keys(struct pd_rows *rows, const char *list)
{
	struct pd_str rest = pd_str(list), name;

	while (pd_str_split(&rest, ',', &name)) {
		enum pd_key_kind kind = PD_KEY_OBJECT;

		name = pd_str_trim(name);
		while (kind < PD_KEY_FIELD && !pd_str_is(name, key_names[kind]))
			kind++;
		name.len -= pd_str_ends(name, "=");
		if (!name.len)
			pd_usage_error("--by takes keys with commas between them, not '%s'", list);
		for (size_t i = 0; i < rows->keys.count; i++)
			if (rows->keys.items[i].kind == kind &&
			    pd_str_is(name, rows->keys.items[i].name))
				pd_usage_error("--by has the key '%.*s' twice", PD_STR_ARG(name));
		pd_vec_push(&rows->keys, (struct pd_key){ .kind = kind,
							  .name = pd_strndup(name.ptr, name.len) });
	}
}

bool pd_rows_have_key(const struct pd_rows *rows, enum pd_key_kind kind)
{
	for (size_t i = 0; i < rows->keys.count; i++)
		if (rows->keys.items[i].kind == kind)
			return true;
	return false;
}

bool pd_rows_have_frame_keys(const struct pd_rows *rows)
{
	return pd_rows_have_key(rows, PD_KEY_OBJECT) || pd_rows_have_key(rows, PD_KEY_FUNCTION) ||
	       pd_rows_have_key(rows, PD_KEY_LINE);
}

void pd_rows_ask_for_names(const struct pd_rows *rows, struct pd_input_options *input)
{
	if (pd_rows_have_key(rows, PD_KEY_LINE))
		pd_vec_push(&input->symbolize, "--lines");
	input->accept_raw = !pd_rows_have_key(rows, PD_KEY_FUNCTION) &&
			    !pd_rows_have_key(rows, PD_KEY_LINE) &&
			    !pd_rows_have_key(rows, PD_KEY_IP);
}

const char *pd_rows_title(const struct pd_rows *rows, size_t position, const char *const *others,
			  size_t count, struct pd_buf *title)
{
	const struct pd_key *key = &rows->keys.items[position];
	bool taken = false;

	for (size_t i = 0; i < count; i++)
		taken |= !strcmp(key->name, others[i]);
	for (size_t i = 0; i < rows->keys.count; i++)
		taken |= i != position && !strcmp(key->name, rows->keys.items[i].name);
	title->len = 0;
	pd_buf_printf(title, "%s%s", key->name, taken && key->kind == PD_KEY_FIELD ? "=" : "");
	return pd_buf_cstr(title);
}

static void add_ip(struct pd_buf *out, struct pd_str ip)
{
	struct pd_raw_frame raw;

	if (!pd_raw_frame_parse(ip, &raw)) {
		pd_buf_add_str(out, ip);
		return;
	}
	pd_buf_add_str(out, pd_str_basename(raw.object));
	pd_buf_add_text(out, "+0x");
	pd_buf_add_hex(out, raw.offset);
}

static void add_sample_value(struct pd_buf *out, struct pd_key *key, const struct pd_sample *sample)
{
	struct pd_str value = key->kind == PD_KEY_COMM	? sample->comm
			      : key->kind == PD_KEY_PID ? sample->pid
			      : key->kind == PD_KEY_TID ? sample->tid
			      : key->kind == PD_KEY_CPU ? sample->cpu
							: PD_STR("-");

	if (key->kind >= PD_KEY_IP)
		pd_sample_field(sample, key->name, &value);
	key->seen |= !pd_str_is(value, "-");
	if (key->kind == PD_KEY_IP)
		add_ip(out, value);
	else
		pd_buf_add_str(out, value);
}

uint32_t pd_rows_context(struct pd_rows *rows, const struct pd_sample *sample)
{
	rows->text.len = 0;
	for (size_t i = 0; i < rows->keys.count; i++) {
		if (!is_frame_key(&rows->keys.items[i]))
			add_sample_value(&rows->text, &rows->keys.items[i], sample);
		pd_buf_add_char(&rows->text, '\t');
	}
	return pd_strings_add(&rows->contexts, pd_buf_str(&rows->text));
}

static void add_frame_value(struct pd_rows *rows, struct pd_key *key, const struct pd_frame *frame)
{
	struct pd_str value = key->kind == PD_KEY_OBJECT ? frame->object : frame->source;

	if (key->kind == PD_KEY_FUNCTION) {
		rows->name.len = 0;
		pd_add_function_name(&rows->name, frame);
		value = pd_buf_str(&rows->name);
	}
	key->seen |= value.len || key->kind == PD_KEY_FUNCTION;
	pd_escape(&rows->text, value.len ? value : PD_STR("-"));
}

static uint32_t place_of(struct pd_rows *rows, const struct pd_frame *frame)
{
	rows->text.len = 0;
	for (size_t i = 0; i < rows->keys.count; i++) {
		if (is_frame_key(&rows->keys.items[i]))
			add_frame_value(rows, &rows->keys.items[i], frame);
		pd_buf_add_char(&rows->text, '\t');
	}
	return pd_strings_add(&rows->places, pd_buf_str(&rows->text));
}

static void take_context(struct pd_rows *rows, uint32_t context)
{
	if (rows->context_at_hand == context + 1)
		return;
	rows->context_at_hand = context + 1;
	for (uint32_t number = *pd_vec_at(&rows->last_by_context, context); number;
	     number = rows->all.items[number - 1].previous)
		rows->by_place.items[rows->all.items[number - 1].place] =
			(struct pd_row_at_hand){ context + 1, number - 1 };
}

static void add_to_path(struct pd_rows *rows, uint32_t place)
{
	struct pd_row_at_hand *known = pd_vec_at(&rows->by_place, place);
	uint32_t context = rows->context_at_hand - 1, *last = &rows->last_by_context.items[context];

	if (known->context != context + 1 && rows->closed) {
		*known = (struct pd_row_at_hand){ context + 1, PD_NO_ID };
		rows->unmade++;
	} else if (known->context != context + 1) {
		*known = (struct pd_row_at_hand){ context + 1, (uint32_t)rows->all.count };
		pd_vec_push(&rows->all, (struct pd_row){ context, place, *last });
		*last = known->row + 1;
	}
	if (known->row != PD_NO_ID)
		pd_vec_push(&rows->path, known->row);
}

struct pd_stack pd_rows_of_entry(struct pd_rows *rows, const struct pd_profile *profile,
				 size_t entry, bool leaf_only)
{
	struct pd_stack stack = pd_entry_stack(profile, entry);

	for (size_t i = rows->place_by_frame.count; i < profile->stacks.frames.count; i++)
		pd_vec_push(&rows->place_by_frame,
			    place_of(rows, &profile->stacks.frames.items[i]));
	take_context(rows, profile->entries.items[entry].group);
	rows->path.count = 0;
	if (!stack.depth)
		add_to_path(rows,
			    place_of(rows, &(struct pd_frame){ .function = PD_STR("[unknown]") }));
	for (uint32_t i = leaf_only && stack.depth ? stack.depth - 1 : 0; i < stack.depth; i++)
		add_to_path(rows, rows->place_by_frame.items[stack.frames[i]]);
	return (struct pd_stack){ rows->path.items, (uint32_t)rows->path.count };
}

struct pd_str pd_rows_value(const struct pd_rows *rows, uint32_t row, size_t position)
{
	const struct pd_strings *parts =
		is_frame_key(&rows->keys.items[position]) ? &rows->places : &rows->contexts;
	struct pd_str values = parts->keys.items[pd_rows_part(rows, row, position)],
		      value = PD_STR("");

	for (size_t i = 0; i <= position; i++)
		pd_str_split(&values, '\t', &value);
	return value;
}

void pd_rows_release(struct pd_rows *rows)
{
	for (size_t i = 0; i < rows->keys.count; i++)
		free(rows->keys.items[i].name);
	free(rows->keys.items);
	free(rows->all.items);
	free(rows->last_by_context.items);
	free(rows->place_by_frame.items);
	free(rows->by_place.items);
	free(rows->path.items);
	pd_strings_release(&rows->contexts);
	pd_strings_release(&rows->places);

	pd_buf_release(&rows->text);
	pd_buf_release(&rows->name);
}
