#include "symbols/known.h"

#include "symbols/names/shorten.h"

/* Java writes "int a.B.method(int)". Most other runtimes end a name in a path or a line, where
 * brackets and spaces mean nothing. */
static void add_readable(struct pd_buf *out, struct pd_str name, enum pd_name_form form)
{
	if (pd_str_starts(name, "_Z") || pd_str_starts(name, "_R"))
		pd_add_demangled(out, name, form);
	else if (form == PD_NAME_SHORT && pd_str_ends(name, ")") &&
		 !memchr(name.ptr, ':', name.len))
		pd_add_short_name(out, name);
	else
		pd_buf_add_str(out, name);
}

void pd_answer_add_known(struct pd_buf *text, const struct pd_known_code *code, uint64_t line,
			 const struct pd_naming *settings)
{
	struct pd_answer answer = { text, PD_STR("[jit]"), PD_MARK_JIT };
	struct pd_buf function = { 0 }, source = { 0 };

	if (code->language == PD_PYTHON && !pd_str_is(code->name, PD_UNREAD))
		pd_buf_printf(&function, "py::%.*s:%.*s", PD_STR_ARG(code->name),
			      PD_STR_ARG(code->file));
	else
		add_readable(&function, code->name, settings->form);
	if (settings->lines && code->file.len && line) {
		pd_buf_add_str(&source, settings->form == PD_NAME_FULL
						? code->file
						: pd_str_basename(code->file));
		pd_buf_add_char(&source, ':');
		pd_buf_add_u64(&source, line);
	}
	pd_answer_add(&answer, pd_buf_str(&function), pd_buf_str(&source), false);
	pd_buf_release(&function);
	pd_buf_release(&source);
}
