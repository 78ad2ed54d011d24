#include "fields/meanings.h"

#include <ctype.h>

#include "fields/format.h"
#include "text/escape.h"

enum {
	MAX_DEPTH = 64,
	MAX_LABELS = 1024,
	MAX_LABEL_BYTES = 128,
	MAX_SEPARATOR_BYTES = 4,
	MAX_FLAGS = 128
};

struct parser {
	const char *at; /* in text that ends in a NUL */
	struct pd_tracepoint *tracepoint;
	int depth;
};

/* A constant; or with an argument, that argument under a mask. */
struct value {
	bool known;
	struct pd_argument *argument;
	uint64_t number;
};

static bool take(struct parser *parser, const char *token)
{
	parser->at += strspn(parser->at, " \t");
	if (strncmp(parser->at, token, strlen(token)) != 0)
		return false;
	parser->at += strlen(token);
	return true;
}

static size_t word_length(const char *text)
{
	size_t len = 0;

	while (isalnum((unsigned char)text[len]) || text[len] == '_')
		len++;
	return len;
}

static bool take_string(struct parser *parser, struct pd_str *text)
{
	const char *start;

	if (!take(parser, "\""))
		return false;
	for (start = parser->at; *parser->at && *parser->at != '"'; parser->at++)
		parser->at += *parser->at == '\\' && parser->at[1];
	*text = pd_str_between(start, parser->at);
	return take(parser, "\"");
}

/* Move to the next comma or closing bracket that is not within other brackets or a string. */
static void skip_rest(struct parser *parser)
{
	struct pd_str ignored;

	for (size_t depth = 0; *parser->at && (depth || !strchr(",)}", *parser->at));) {
		if (*parser->at == '"') {
			take_string(parser, &ignored);
			continue;
		}
		depth += (*parser->at == '(' || *parser->at == '{') -
			 (*parser->at == ')' || *parser->at == '}');
		parser->at++;
	}
}

/* After an opening bracket: a type's words and stars, with an operand after the closing one. */
static bool take_cast(struct parser *parser)
{
	const char *at = parser->at + strspn(parser->at, " ");

	if (isdigit((unsigned char)*at) || !word_length(at))
		return false;
	while (word_length(at) || *at == ' ' || *at == '*')
		at += word_length(at) ?: 1;
	if (*at++ != ')')
		return false;
	at += strspn(at, " ");
	if (!word_length(at) && *at != '(' && *at != '~')
		return false;
	parser->at = at;
	return true;
}

static struct value take_argument(struct parser *parser)
{
	struct pd_str name = { parser->at, word_length(parser->at) };

	parser->at += name.len;
	for (size_t i = 0; i < parser->tracepoint->arguments.count; i++)
		if (pd_str_is(name, parser->tracepoint->arguments.items[i].name))
			return (struct value){ true, &parser->tracepoint->arguments.items[i],
					       UINT64_MAX };
	return (struct value){ 0 };
}

static struct value take_expression(struct parser *parser, size_t level);

static struct value take_operand(struct parser *parser)
{
	struct value value = { 0 };
	char *end;

	if (++parser->depth > MAX_DEPTH) {
		value.known = false;
	} else if (take(parser, "(")) {
		bool is_cast = take_cast(parser);

		value = is_cast ? take_operand(parser) : take_expression(parser, 0);
		value.known &= is_cast || take(parser, ")");
	} else if (take(parser, "~") || take(parser, "-")) {
		bool negates = parser->at[-1] == '-';

		value = take_operand(parser);
		value = (struct value){ value.known && !value.argument,
					.number = ~value.number + negates };
	} else if (take(parser, "REC->")) {
		value = take_argument(parser);
	} else if (isdigit((unsigned char)*parser->at)) {
		value = (struct value){ true, .number = strtoull(parser->at, &end, 0) };
		parser->at = end + strspn(end, "uUlL");
	}
	parser->depth--;
	return value;
}

static struct value apply(char sign, struct value left, struct value right)
{
	uint64_t a = left.number, b = right.number;

	left.known &= right.known && !right.argument && (!left.argument || sign == '&') &&
		      (sign != '<' || b < 64);
	left.number = sign == '|'   ? a | b
		      : sign == '&' ? a & b
		      : sign == '<' ? a << b % 64
		      : sign == '+' ? a + b
				    : a - b;
	return left;
}

static struct value take_expression(struct parser *parser, size_t level)
{
	static const char *const operators[][2] = { { "|" }, { "&" }, { "<<" }, { "+", "-" } };
	struct value value;

	if (level == PD_COUNT(operators))
		return take_operand(parser);
	value = take_expression(parser, level + 1);
	while (value.known && (take(parser, operators[level][0]) ||
			       (operators[level][1] && take(parser, operators[level][1])))) {
		char sign = parser->at[-1];

		value = apply(sign, value, take_expression(parser, level + 1));
	}
	return value;
}

/* Each is ", { VALUE, "TEXT" }". One whose value is the name of an enum is passed over. */
static void take_labels(struct parser *parser, struct pd_meaning *meaning)
{
	size_t limit = meaning->kind == PD_MEANS_FLAGS ? MAX_FLAGS : MAX_LABELS;

	while (take(parser, ",") && take(parser, "{")) {
		struct parser entry = *parser;
		struct value value = take_expression(&entry, 0);
		struct pd_str text;

		if (value.known && !value.argument && take(&entry, ",") &&
		    take_string(&entry, &text) && text.len <= MAX_LABEL_BYTES &&
		    meaning->labels.count < limit)
			pd_vec_push(&meaning->labels, (struct pd_label){ value.number, text });
		do
			skip_rest(parser);
		while (take(parser, ","));
		take(parser, "}");
	}
}

static bool is_at_end(struct parser *parser)
{
	return take(parser, "") && (!*parser->at || *parser->at == ',');
}

/* A table counts if it always applies, or applies whenever its own number is not zero. */
static void take_table(struct parser *parser, const struct value *condition)
{
	struct pd_meaning meaning = { .kind = PD_MEANS_NOTHING };
	struct value value;

	if (take(parser, "__print_flags"))
		meaning.kind = PD_MEANS_FLAGS;
	else if (take(parser, "__print_symbolic"))
		meaning.kind = PD_MEANS_CHOICE;
	take(parser, "_u64");
	if (!meaning.kind || !take(parser, "("))
		return;
	value = take_expression(parser, 0);
	if (!value.known || !value.argument || value.argument->meaning.kind ||
	    (condition &&
	     (condition->argument != value.argument || condition->number != value.number)) ||
	    (meaning.kind == PD_MEANS_FLAGS &&
	     !(take(parser, ",") && take_string(parser, &meaning.separator))))
		return;
	meaning.mask = value.number;
	take_labels(parser, &meaning);
	if (take(parser, ")") &&
	    (!condition || (take(parser, ":") && take_string(parser, &meaning.none))) &&
	    is_at_end(parser) && meaning.labels.count &&
	    meaning.separator.len <= MAX_SEPARATOR_BYTES && meaning.none.len <= MAX_LABEL_BYTES)
		value.argument->meaning = meaning;
	else
		free(meaning.labels.items);
}

static void take_printed(struct parser parser, bool as_code)
{
	struct parser table = parser;
	struct value value = take_expression(&parser, 0);
	struct pd_meaning *meaning =
		value.known && value.argument ? &value.argument->meaning : NULL;
	struct pd_str suffix;

	if (!meaning) {
		take_table(&table, NULL);
	} else if (as_code) {
		if (!meaning->kind && value.number == UINT64_MAX && is_at_end(&parser))
			meaning->kind = PD_MEANS_CODE;
	} else if (take(&parser, "?")) {
		if (!take_string(&parser, &suffix))
			take_table(&parser, &value);
		else if (pd_str_is(suffix, "+") && take(&parser, ":") && take(&parser, "\"\""))
			meaning->suffix = (struct pd_label){ value.number, suffix };
	}
}

/* Move past what takes the next value: a conversion, or a star in one. True for %pS and its like.
 */
static bool take_conversion(struct pd_str *format, bool *within)
{
	for (; format->len; format->ptr++, format->len--) {
		const char *at = format->ptr;

		if (*at == '%') {
			*within = !*within;
		} else if (*within && (*at == '*' || !strchr("#+- .0123456789hlLzZt", *at))) {
			*within = *at == '*';
			format->ptr++;
			format->len--;
			return *at == 'p' && format->len && strchr("sSfF", at[1]);
		}
	}
	return false;
}

void pd_find_meanings(struct pd_tracepoint *tracepoint)
{
	struct parser parser = { tracepoint->print_format, .tracepoint = tracepoint };
	struct pd_str format;
	bool within = false;

	if (!take_string(&parser, &format))
		return;
	while (take(&parser, ",")) {
		take_printed(parser, take_conversion(&format, &within));
		skip_rest(&parser);
	}
}

/* As the kernel does, the first labels whose bits are all set take those bits. */
static void add_flags(struct pd_buf *out, const struct pd_meaning *meaning, uint64_t number)
{
	size_t start = out->len;

	for (size_t i = 0; i < meaning->labels.count; i++) {
		const struct pd_label *label = &meaning->labels.items[i];

		if (!label->value || (number & label->value) != label->value)
			continue;
		if (out->len > start)
			pd_escape(out, meaning->separator);
		pd_escape(out, label->text);
		number &= ~label->value;
	}
	if (number && out->len > start) {
		pd_escape(out, meaning->separator);
		pd_buf_add_text(out, "0x");
		pd_buf_add_hex(out, number);
	}
}

void pd_add_labels(struct pd_buf *out, const struct pd_meaning *meaning, uint64_t number,
		   uint64_t bits)
{
	uint64_t masked = number & bits & meaning->mask;
	size_t start = out->len;

	if (!masked && meaning->none.len)
		pd_escape(out, meaning->none);
	else if (meaning->kind == PD_MEANS_FLAGS)
		add_flags(out, meaning, masked);
	for (size_t i = 0;
	     meaning->kind == PD_MEANS_CHOICE && out->len == start && i < meaning->labels.count;
	     i++)
		if ((meaning->labels.items[i].value & bits) == masked)
			pd_escape(out, meaning->labels.items[i].text);
	if (out->len > start && number & meaning->suffix.value)
		pd_escape(out, meaning->suffix.text);
}
