#include "output.h"

#define FILE_OF(path) ".incbin \"share/flame/" path "\"\n"
#define ASSET(name, files)                                                                         \
	__asm__(".pushsection .rodata\n.globl " #name "\n" #name ":\n" files ".byte 0\n.popsection")

/* clang-format off */
ASSET(common_script,
      FILE_OF("profile.js")
      FILE_OF("layout.js")
      FILE_OF("search.js")
      FILE_OF("caption.js")
      FILE_OF("look.js"));

ASSET(svg_script, FILE_OF("svg/main.js"));
ASSET(svg_style, FILE_OF("svg/style.css"));

ASSET(html_script,
      FILE_OF("html/dom.js")
      FILE_OF("html/state.js")
      FILE_OF("html/selection.js")
      FILE_OF("html/order.js")
      FILE_OF("html/functions.js")
      FILE_OF("html/language.js")
      FILE_OF("html/model.js")
      FILE_OF("html/graph.js")
      FILE_OF("html/lanes.js")
      FILE_OF("html/strip.js")
      FILE_OF("html/table.js")
      FILE_OF("html/controls.js")
      FILE_OF("html/app.js")
      FILE_OF("html/keys.js")
      FILE_OF("html/main.js"));
ASSET(html_style, FILE_OF("html/style.css"));
ASSET(html_body, FILE_OF("html/body.html"));
/* clang-format on */
