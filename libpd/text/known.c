#include "text/known.h"

static const char *const prefixes[PD_LANGUAGES] = { "[jit:", "[python:", "[java:", "[js:" };

void pd_known_code_add(struct pd_buf *out, const struct pd_known_code *code)
{
	pd_buf_add_text(out, prefixes[code->language]);
	pd_buf_add_str(out, code->name);
	if (code->language != PD_ANY_JIT) {
		pd_buf_add_char(out, '|');
		pd_buf_add_str(out, code->file);
	}
	pd_buf_add_char(out, ']');
}

bool pd_known_code_parse(struct pd_str object, struct pd_known_code *code)
{
	*code = (struct pd_known_code){ .file = PD_STR("") };
	while (code->language < PD_LANGUAGES && !pd_str_skip(&object, prefixes[code->language]))
		code->language++;
	if (code->language == PD_LANGUAGES || !pd_str_ends(object, "]"))
		return false;
	object.len--;
	code->name = object;
	if (code->language != PD_ANY_JIT && pd_str_split(&object, '|', &code->name) && object.ptr)
		code->file = object;
	return true;
}
