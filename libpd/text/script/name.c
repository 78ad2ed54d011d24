#include "text/script/name.h"

#include <ctype.h>

static struct pd_str from(struct pd_str text, size_t offset)
{
	return (struct pd_str){ text.ptr + offset, text.len - offset };
}

/* The length of the "operator()" or "operator<<" at an offset, whose brackets open nothing. */
static size_t operator_length(struct pd_str text, size_t at)
{
	static const char *const signs[] = { "()", "[]", "->*", "->", "<=>", "<<=", ">>=",
					     "<<", ">>", "<=",	">=", "<",   ">" };
	struct pd_str rest = from(text, at);

	if (text.ptr[at] != 'o' || !pd_str_skip(&rest, "operator") ||
	    (at && (isalnum((unsigned char)text.ptr[at - 1]) || text.ptr[at - 1] == '_')))
		return 0;
	for (size_t i = 0; i < PD_COUNT(signs); i++)
		if (pd_str_starts(rest, signs[i]))
			return strlen("operator") + strlen(signs[i]);
	return 0;
}

/* The offset after the parenthesis that closes the one at an offset, or the end. */
static size_t skip_parentheses(struct pd_str text, size_t at)
{
	size_t depth = 0;

	do {
		depth += (text.ptr[at] == '(') - (text.ptr[at] == ')');
		at++;
	} while (depth && at < text.len);
	return at;
}

/* Whether parentheses outside all brackets belong to the name, as in Go's "net.(*Conn).Read". */
static bool names_something(struct pd_str text, size_t open, size_t after)
{
	struct pd_str ahead = { text.ptr, open };

	return !open || pd_str_starts(from(text, open), "(anonymous namespace)") ||
	       pd_str_ends(ahead, "decltype ") ||
	       (pd_str_ends(ahead, ".") && pd_str_starts(from(text, after), "."));
}

/* After a parameter list, the name goes on only for what is local to the function. */
static bool skip_to_local_name(struct pd_str text, size_t *at)
{
	struct pd_str rest = from(text, *at);

	while (pd_str_skip(&rest, " const") || pd_str_skip(&rest, " volatile") ||
	       pd_str_skip(&rest, " &") || pd_str_skip(&rest, "&"))
		;
	*at = text.len - rest.len;
	return pd_str_starts(rest, "::");
}

void pd_script_name_take(struct pd_str *symbol, struct pd_buf *name)
{
	struct pd_str text = *symbol;
	size_t depth = 0, at = 0;
	bool complete = false;

	while (at < text.len) {
		char byte = text.ptr[at];
		size_t next = at + operator_length(text, at);

		if (next > at) {
			/* taken whole */
		} else if (pd_str_starts(from(text, at), "->")) {
			next = at + 2;
			if (!depth && at && next < text.len) {
				at = next;
				break;
			}
		} else if (byte == '(') {
			next = skip_parentheses(text, at);
			if (!depth && !names_something(text, at, next)) {
				complete |= !skip_to_local_name(text, &next);
				at = next;
			}
		} else {
			next = at + 1;
			depth += byte == '<' || byte == '{' || byte == '[';
			depth -= depth && (byte == '>' || byte == '}' || byte == ']');
		}
		if (!complete)
			pd_buf_add(name, text.ptr + at, next - at);
		at = next;
	}
	*symbol = from(text, at);
}
