#include "cmd/top/rows.h"

#include "cli/options.h"

#include "text/escape.h"

static const char *const key_names[KEY_FIELD] = { "object", "function", "line", "comm",
						  "pid",    "tid",	"cpu",	"ip" };

static bool is_frame_key(const struct key *key)
{
	return key->kind <= KEY_LINE;
}

void rows_add_keys(struct rows *rows, const char *list)
{
	struct pd_str rest = pd_str(list), name;

	while (pd_str_split(&rest, ',', &name)) {
		enum key_kind kind = KEY_OBJECT;

		name = pd_str_trim(name);
		while (kind < KEY_FIELD && !pd_str_is(name, key_names[kind]))
			kind++;
		name.len -= pd_str_ends(name, "=");
		if (!name.len)
			pd_usage_error("--by takes keys with commas between them, not '%s'", list);
		pd_vec_push(&rows->keys,
			    (struct key){ .kind = kind, .name = pd_strndup(name.ptr, name.len) });
	}
}

bool rows_have_key(const struct rows *rows, enum key_kind kind)
{
	for (size_t i = 0; i < rows->keys.count; i++)
		if (rows->keys.items[i].kind == kind)
			return true;
	return false;
}

bool rows_have_frame_keys(const struct rows *rows)
{
	return rows_have_key(rows, KEY_OBJECT) || rows_have_key(rows, KEY_FUNCTION) ||
	       rows_have_key(rows, KEY_LINE);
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

static void add_sample_value(struct pd_buf *out, struct key *key, const struct pd_sample *sample)
{
	struct pd_str value = key->kind == KEY_COMM  ? sample->comm
			      : key->kind == KEY_PID ? sample->pid
			      : key->kind == KEY_TID ? sample->tid
			      : key->kind == KEY_CPU ? sample->cpu
						     : PD_STR("-");

	if (key->kind >= KEY_IP)
		pd_sample_field(sample, key->name, &value);
	key->seen |= !pd_str_is(value, "-");
	if (key->kind == KEY_IP)
		add_ip(out, value);
	else
		pd_buf_add_str(out, value);
}

uint32_t rows_context(struct rows *rows, const struct pd_sample *sample)
{
	rows->text.len = 0;
	for (size_t i = 0; i < rows->keys.count; i++) {
		if (!is_frame_key(&rows->keys.items[i]))
			add_sample_value(&rows->text, &rows->keys.items[i], sample);
		pd_buf_add_char(&rows->text, '\t');
	}
	return pd_strings_add(&rows->contexts, pd_buf_str(&rows->text));
}

static void add_frame_value(struct rows *rows, struct key *key, const struct pd_frame *frame)
{
	struct pd_str value = key->kind == KEY_OBJECT ? frame->object : frame->source;

	if (key->kind == KEY_FUNCTION) {
		rows->name.len = 0;
		pd_add_function_name(&rows->name, frame);
		value = pd_buf_str(&rows->name);
	}
	key->seen |= value.len || key->kind == KEY_FUNCTION;
	pd_escape(&rows->text, value.len ? value : PD_STR("-"));
}

static struct known_frame know_frame(struct rows *rows, const struct pd_frame *frame)
{
	rows->text.len = 0;
	for (size_t i = 0; i < rows->keys.count; i++) {
		if (is_frame_key(&rows->keys.items[i]))
			add_frame_value(rows, &rows->keys.items[i], frame);
		pd_buf_add_char(&rows->text, '\t');
	}
	return (struct known_frame){ .place =
					     pd_strings_add(&rows->places, pd_buf_str(&rows->text)),
				     .last_context = PD_NO_ID };
}

static uint32_t row_of(struct rows *rows, struct known_frame *frame, uint32_t context)
{
	if (frame->last_context != context) {
		uint32_t pair[] = { context, frame->place };

		frame->last_context = context;
		frame->last_row =
			pd_strings_add(&rows->pairs, (struct pd_str){ (char *)pair, sizeof(pair) });
	}
	return frame->last_row;
}

struct pd_stack rows_of_entry(struct rows *rows, const struct pd_profile *profile, size_t entry,
			      bool leaf_only)
{
	uint32_t context = profile->entries.items[entry].group;
	struct pd_stack stack = pd_entry_stack(profile, entry);

	for (size_t i = rows->known_frames.count; i < profile->stacks.frames.count; i++)
		pd_vec_push(&rows->known_frames,
			    know_frame(rows, &profile->stacks.frames.items[i]));
	rows->path.count = 0;
	if (!stack.depth) {
		struct pd_frame unknown = { .function = PD_STR("[unknown]") };
		struct known_frame frame = know_frame(rows, &unknown);

		pd_vec_push(&rows->path, row_of(rows, &frame, context));
	}
	for (uint32_t i = leaf_only && stack.depth ? stack.depth - 1 : 0; i < stack.depth; i++)
		pd_vec_push(&rows->path,
			    row_of(rows, &rows->known_frames.items[stack.frames[i]], context));
	return (struct pd_stack){ rows->path.items, (uint32_t)rows->path.count };
}

struct pd_str rows_value(const struct rows *rows, uint32_t row, size_t position)
{
	struct pd_str values, value = PD_STR("");
	uint32_t pair[2];

	memcpy(pair, rows->pairs.keys.items[row].ptr, sizeof(pair));
	values = is_frame_key(&rows->keys.items[position]) ? rows->places.keys.items[pair[1]]
							   : rows->contexts.keys.items[pair[0]];
	for (size_t i = 0; i <= position; i++)
		pd_str_split(&values, '\t', &value);
	return value;
}

void rows_release(struct rows *rows)
{
	for (size_t i = 0; i < rows->keys.count; i++)
		free(rows->keys.items[i].name);
	free(rows->keys.items);
	free(rows->known_frames.items);
	free(rows->path.items);
	pd_strings_release(&rows->contexts);
	pd_strings_release(&rows->places);
	pd_strings_release(&rows->pairs);
	pd_buf_release(&rows->text);
	pd_buf_release(&rows->name);
}
