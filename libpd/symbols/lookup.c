#include "symbols/lookup.h"

#include "text/escape.h"

void pd_answer_add(const struct pd_answer *answer, struct pd_str function, struct pd_str source,
		   bool inlined)
{
	struct pd_buf *text = answer->text;

	pd_buf_add_str(text, answer->object);
	pd_buf_add_char(text, '`');
	pd_escape_name(text, function);
	if (source.len) {
		pd_buf_add_char(text, '`');
		pd_escape_name(text, source);
	}
	pd_buf_add_text(text, pd_mark_text(inlined ? PD_MARK_INLINED : answer->mark));
	pd_buf_add_char(text, ';');
}

void pd_answer_add_symbol(const struct pd_answer *answer, struct pd_str symbol,
			  enum pd_name_form form)
{
	struct pd_buf name = { 0 };

	pd_add_demangled(&name, symbol, form);
	pd_answer_add(answer, pd_buf_str(&name), PD_STR(""), false);
	pd_buf_release(&name);
}
