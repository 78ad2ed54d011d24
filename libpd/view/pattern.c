#include "view/pattern.h"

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

static struct pd_str spell(struct pd_buf *out, const struct pd_frame *frame)
{
	out->len = 0;
	pd_buf_add_str(out, frame->object);
	if (frame->object.len)
		pd_buf_add_char(out, '`');
	pd_buf_add_str(out, frame->function);
	if (frame->source.len)
		pd_buf_add_char(out, '`');
	pd_buf_add_str(out, frame->source);
	pd_buf_add_text(out, pd_mark_text(frame->mark));
	pd_buf_cstr(out);
	return pd_buf_str(out);
}

bool pd_pattern_matches(struct pd_pattern *pattern, const struct pd_frame *frame)
{
	struct pd_str text =
		pattern->whole_frame ? spell(&pattern->spelling, frame) : frame->function;
	regmatch_t bounds = { 0, (regoff_t)text.len };

	return !regexec(&pattern->regex, text.ptr, 1, &bounds, REG_STARTEND);
}

void pd_pattern_release(struct pd_pattern *pattern)
{
	regfree(&pattern->regex);
	pd_buf_release(&pattern->spelling);
}
