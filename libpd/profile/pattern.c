#include "profile/pattern.h"

int pd_pattern_compile(struct pd_pattern *pattern, const char *text, bool ignore_case,
		       struct pd_error *err)
{
	char reason[200];
	int fault;

	*pattern = (struct pd_pattern){ .whole_frame = strchr(text, '`') || strstr(text, "_\\[") };
	fault = regcomp(&pattern->regex, text,
			REG_EXTENDED | REG_NOSUB | (ignore_case ? REG_ICASE : 0));
	if (!fault)
		return 0;
	regerror(fault, &pattern->regex, reason, sizeof(reason));
	return pd_fail(err, "'%s' is not an extended regular expression: %s", text, reason);
}

/* regexec stops at a NUL, so that byte is spelled as the views show it. */
static void add_part(struct pd_buf *out, struct pd_str text)
{
	struct pd_str piece;

	while (pd_str_split(&text, '\0', &piece)) {
		pd_buf_add_str(out, piece);
		pd_buf_add_text(out, text.ptr ? "\\x00" : "");
	}
}

bool pd_pattern_matches(struct pd_pattern *pattern, const struct pd_frame *frame)
{
	struct pd_buf *text = &pattern->spelling;

	text->len = 0;
	if (pattern->whole_frame && frame->object.len) {
		add_part(text, frame->object);
		pd_buf_add_char(text, '`');
	}
	add_part(text, frame->function);
	if (pattern->whole_frame && frame->source.len) {
		pd_buf_add_char(text, '`');
		add_part(text, frame->source);
	}
	if (pattern->whole_frame)
		pd_buf_add_text(text, pd_mark_text(frame->mark));
	return !regexec(&pattern->regex, pd_buf_cstr(text), 0, NULL, 0);
}

void pd_pattern_release(struct pd_pattern *pattern)
{
	regfree(&pattern->regex);
	pd_buf_release(&pattern->spelling);
}
