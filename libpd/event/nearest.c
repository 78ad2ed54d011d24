#include "event/nearest.h"

#include <ctype.h>
#include <stdio.h>

#include "base/buf.h"

enum {
	MAX_COMPARED_SIZE = 127,
	MAX_EDITS = 4,
	FAR = 1000,
};

static bool alike(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. Past MAX_EDITS it may
 * give FAR. */
static size_t edit_distance(struct pd_str a, struct pd_str b)
{
	uint8_t rows[3][MAX_COMPARED_SIZE + 1] = { 0 };

	if (PD_MAX(a.len, b.len) > PD_MIN(PD_MIN(a.len, b.len) + MAX_EDITS, MAX_COMPARED_SIZE))
		return FAR;
	for (size_t j = 0; j <= b.len; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a.len; i++) {
		uint8_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *older = rows[(i + 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= b.len; j++) {
			row[j] = PD_MIN(PD_MIN(above[j], row[j - 1]) + 1,
					above[j - 1] + !alike(a.ptr[i - 1], b.ptr[j - 1]));
			if (i > 1 && j > 1 && alike(a.ptr[i - 1], b.ptr[j - 2]) &&
			    alike(a.ptr[i - 2], b.ptr[j - 1]))
				row[j] = PD_MIN(row[j], older[j - 2] + 1);
		}
	}
	return rows[a.len % 3][b.len];
}

static struct pd_str last_part(struct pd_str name)
{
	const char *colon = memrchr(name.ptr, ':', name.len);

	return colon ? pd_str_between(colon + 1, name.ptr + name.len) : name;
}

/* A name is also near if only what precedes its colon is wrong or missing, or if the typed name is
 * a good part of it. */
static size_t distance_to(struct pd_str typed, struct pd_str name)
{
	struct pd_str tail = last_part(typed);
	size_t allowed = PD_MIN(1 + tail.len / 4, MAX_EDITS);
	size_t whole = edit_distance(typed, name),
	       by_tail = edit_distance(tail, last_part(name)) + 1;
	size_t distance = PD_MIN(whole, by_tail);

	if (distance <= allowed)
		return distance;
	if (tail.len >= 4 && memmem(name.ptr, name.len, tail.ptr, tail.len))
		return allowed + name.len - tail.len;
	return FAR;
}

void pd_nearest_release(struct pd_nearest *nearest)
{
	while (nearest->count)
		free(nearest->names[--nearest->count]);
}

void pd_nearest_offer(struct pd_nearest *nearest, const char *name)
{
	size_t distance = distance_to(nearest->typed, pd_str(name));

	if (distance >= FAR || (nearest->count && distance > nearest->distance))
		return;
	if (distance < nearest->distance)
		pd_nearest_release(nearest);
	nearest->distance = distance;
	for (size_t i = 0; i < nearest->count; i++)
		if (!strcmp(nearest->names[i], name))
			return;
	if (nearest->count < PD_NEAREST_SHOWN)
		nearest->names[nearest->count++] = pd_strdup(name);
}

int pd_nearest_advise(struct pd_nearest *nearest, struct pd_error *err, const char *otherwise)
{
	struct pd_buf text = { 0 };

	pd_buf_printf(&text, "%s; %s", err->text, nearest->count ? "did you mean " : otherwise);
	for (size_t i = 0; i < nearest->count; i++) {
		size_t left = nearest->count - i - 1;

		pd_buf_add_text(&text, nearest->names[i]);
		pd_buf_add_text(&text, left > 1 ? ", " : left ? " or " : "?");
	}
	pd_error_set(err, 0, "%s", pd_buf_cstr(&text));
	pd_buf_release(&text);
	pd_nearest_release(nearest);
	return -1;
}
