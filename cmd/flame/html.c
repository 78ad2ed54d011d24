#include "output.h"

#include "base/display.h"
#include "caption.h"
#include "cli/output.h"
#include "palette.h"

/* Adds nothing for NULL. */
static void add_between(struct pd_buf *out, const char *before, const char *text, const char *after)
{
	if (!text)
		return;
	pd_buf_add_text(out, before);
	pd_add_xml(out, pd_str(text));
	pd_buf_add_text(out, after);
}

static void add_head(struct pd_buf *out, const struct settings *settings)
{
	pd_buf_printf(out,
		      "<!DOCTYPE html>\n<html lang=\"en\" class=\"%s\">\n<head>\n"
		      "<meta charset=\"utf-8\">\n"
		      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		      "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n",
		      palette_theme(settings->background));
	add_between(out, "<title>", settings->title, "</title>\n");
	add_between(out, "<meta name=\"description\" content=\"", settings->notes, "\">\n");
	pd_buf_printf(out, "<style>\n%s", html_style);
	if (settings->background)
		pd_buf_printf(out, ":root.%s { --paper: %s; }\n",
			      palette_theme(settings->background), settings->background);
	pd_buf_add_text(out, "</style>\n</head>\n");
}

void html_write(const struct graph *graph, const struct settings *settings)
{
	struct pd_buf out = { 0 };

	add_head(&out, settings);
	add_between(&out, "<body data-name-type=\"", settings->name_type, "\">\n");
	add_between(&out, "<header>\n<h1>", settings->title, "</h1>\n");
	add_between(&out, "<p id=\"subtitle\">", settings->subtitle, "</p>\n");
	pd_add_losses(&out, "<p id=\"warning\">", &graph->profile.totals.losses, "</p>\n");
	pd_buf_add_text(
		&out,
		"<p id=\"summary\"></p>\n<button id=\"clear-range\" hidden>Clear range</button>\n</header>\n");
	pd_buf_add_text(&out, html_body);
	payload_write(&out, graph, settings);
	pd_buf_printf(&out, "<script>\n\"use strict\";\n%s%s</script>\n</body>\n</html>\n",
		      common_script, html_script);
	pd_flush(&out);
	pd_buf_release(&out);
}
