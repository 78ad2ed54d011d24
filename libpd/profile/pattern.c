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

bool pd_pattern_matches(struct pd_pattern *pattern, const struct pd_frame *frame)
{
	struct pd_buf *text = &pattern->spelling;

	text->len = 0;
	if (pattern->whole_frame) {
		pd_add_frame_text(text, frame, true);
		pd_buf_add_text(text, pd_mark_text(frame->mark));
	} else {
		pd_buf_add_str(text, frame->function);
	}
	/* regexec would stop at a NUL. */
	for (size_t i = 0; i < text->len; i++)
		text->ptr[i] = text->ptr[i] ?: '\1';
	return !regexec(&pattern->regex, pd_buf_cstr(text), 0, NULL, 0);
}

void pd_pattern_release(struct pd_pattern *pattern)
{
	regfree(&pattern->regex);
	pd_buf_release(&pattern->spelling);
}
