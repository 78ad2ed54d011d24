#include "text/script/extras.h"

#include <ctype.h>

#include "base/alloc.h"

/* Cut the text at a label that a digit follows. */
static void cut_at(struct pd_str *text, const char *label)
{
	const char *at = memmem(text->ptr, text->len, label, strlen(label));

	if (at && at + strlen(label) < text->ptr + text->len &&
	    pd_hex_value(at[strlen(label)]) >= 0)
		*text = pd_str_between(text->ptr, at);
}

/* A branch is " FROM/TO/P/-/-/CYCLES". Under brstacksym its names may hold blanks, and then the end
 * of the frame's object or offset shows where the branches start. */
static void cut_at_branches(struct pd_str *text)
{
	const char *end = text->ptr + text->len, *at = text->ptr, *frame_end;

	for (; (at = memchr(at, '/', (size_t)(end - at))) && end - at >= 7; at++) {
		const char *rest = at + 2 + (at[2] == 'N');

		if (!at[1] || !strchr("MP-", at[1]) || end - rest < 5 || rest[0] != '/' ||
		    (rest[1] != 'X' && rest[1] != '-') || rest[2] != '/' || rest[4] != '/')
			continue;
		frame_end = memmem(text->ptr, (size_t)(at - text->ptr), ") ", 2);
		if (!frame_end || !memmem(text->ptr, (size_t)(frame_end - text->ptr), " (", 2))
			frame_end = memrchr(text->ptr, ' ', (size_t)(at - text->ptr));
		if (frame_end)
			*text = pd_str_between(text->ptr, frame_end + (*frame_end == ')'));
		return;
	}
}

static bool is_page_size(struct pd_str word)
{
	uint64_t number;

	return pd_str_is(word, "N/A") ||
	       (word.len > 1 && word.ptr[word.len - 1] && strchr("BKMGT", word.ptr[word.len - 1]) &&
		pd_str_to_u64((struct pd_str){ word.ptr, word.len - 1 }, &number));
}

struct pd_str pd_script_drop_extras(struct pd_str text)
{
	static const char *const labels[] = { " \t IPC: ", " ABI:", " ilen: ", " insn: " };
	const char *blank, *tabs = memmem(text.ptr, text.len, "\t\t", 2);
	struct pd_str column;
	uint64_t address;

	if (tabs && !pd_str_ends(text, ")")) /* disasm */
		text = pd_str_between(text.ptr, tabs);
	for (size_t i = 0; i < PD_COUNT(labels); i++)
		cut_at(&text, labels[i]);
	cut_at_branches(&text);
	while ((blank = memrchr(text.ptr, ' ', text.len)) &&
	       is_page_size(pd_str_between(blank + 1, text.ptr + text.len)))
		text = pd_str_between(text.ptr, blank);
	/* phys_addr fills its column with no blank before it, unlike the sampled address. */
	if (text.len < PD_SCRIPT_COLUMN)
		return text;
	column = (struct pd_str){ text.ptr + text.len - PD_SCRIPT_COLUMN, PD_SCRIPT_COLUMN };
	if (*column.ptr == ' ' && pd_str_to_hex(pd_str_trim(column), &address) &&
	    (column.ptr == text.ptr || !isblank((unsigned char)column.ptr[-1])))
		text.len -= PD_SCRIPT_COLUMN;
	return text;
}

bool pd_script_is_trailing_line(struct pd_str line)
{
	return !pd_str_trim(pd_script_drop_extras(line)).len;
}

bool pd_script_is_source_line(struct pd_str line)
{
	line = pd_script_drop_extras(line);
	return pd_str_skip(&line, "  ") && line.len && !isblank((unsigned char)*line.ptr) &&
	       (pd_str_ends(line, " (inlined)") || pd_str_ends(line, "]") ||
		(memchr(line.ptr, ':', line.len) &&
		 isdigit((unsigned char)line.ptr[line.len - 1])));
}

bool pd_script_is_listing_line(struct pd_str line)
{
	struct pd_str text = pd_str_trim(line);
	uint64_t number;

	if (pd_str_skip(&line, "|")) /* "|12       source" */
		return pd_str_to_u64(pd_str_trim((struct pd_str){ line.ptr, PD_MIN(line.len, 9) }),
				     &number);
	if (pd_str_skip(&line, "\t")) /* "\tmain+12:" or "\t0000000000401126\tinsn: ..." */
		return (pd_str_ends(line, ":") && !memchr(line.ptr, ' ', line.len)) ||
		       (line.len > PD_SCRIPT_COLUMN && line.ptr[PD_SCRIPT_COLUMN] == '\t' &&
			!pd_str_ends(line, ")"));
	return memmem(line.ptr, line.len, "\tmetric: ", 9) || pd_str_starts(text, "BPF string: ") ||
	       (text.ptr - line.ptr > PD_SCRIPT_COLUMN && text.len > 5 && text.ptr[4] == ':');
}
