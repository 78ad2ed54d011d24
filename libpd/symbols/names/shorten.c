#include "symbols/names/shorten.h"

#include <ctype.h>

/* One pass from left to right. Brackets either go with all that they hold, or stay and are
 * counted in `depth`. */
struct shortener {
	struct pd_str rest;
	struct pd_buf *out;
	size_t start;	    /* of the name in the output */
	size_t word_start;  /* after the last space outside brackets */
	size_t name_start;  /* what comes before this is a return type */
	size_t depth;	    /* of brackets that stay */
	size_t brace_depth; /* of those, "{lambda(int)#1}" and the like */
	bool after_name;    /* a bracket here would hold arguments */
	bool in_conversion; /* "operator unsigned long" has spaces but no return type */
};

/* Longer ones come before their prefixes. */
static const char *const operators[] = {
	" new[]", " delete[]", " new", " delete", " co_await", "\"\" ", "\"\"", "()", "[]", "<=>",
	"<<=",	  ">>=",       "->*",  "<<",	  ">>",	       "<=",	">=",	"->", "==", "!=",
	"&&",	  "||",	       "++",   "--",	  "+=",	       "-=",	"*=",	"/=", "%=", "&=",
	"|=",	  "^=",	       "<",    ">",	  "+",	       "-",	"*",	"/",  "%",  "&",
	"|",	  "^",	       "~",    "!",	  "=",	       ",",
};

static const char *const qualifiers[] = { " const", " volatile", " restrict",
					  " &&",    " &",	 " noexcept" };

/* Words before a name that are no return type. */
static const char *const introductions[] = {
	"non-virtual thunk to ",	 "virtual thunk to ",
	"covariant return thunk to ",	 "transaction clone for ",
	"TLS init function for ",	 "TLS wrapper function for ",
	"global constructors keyed to ", "global destructors keyed to ",
};

static bool is_word_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

static void advance(struct pd_str *text, size_t len)
{
	text->ptr += len;
	text->len -= len;
}

static size_t word_length(struct pd_str text)
{
	size_t len = 0;

	while (len < text.len && is_word_byte(text.ptr[len]))
		len++;
	return len;
}

static bool is_hex(struct pd_str text)
{
	uint64_t value;

	return pd_str_to_hex(text, &value);
}

/* That of a Rust function type, which the legacy scheme spells with a dot. */
static bool starts_arrow(struct pd_str text)
{
	return pd_str_starts(text, "->") || pd_str_starts(text, ".>");
}

/* The length of what follows the word "operator" as its symbol; 0 for a conversion. */
static size_t operator_length(struct pd_str text)
{
	for (size_t i = 0; i < PD_COUNT(operators); i++) {
		size_t len = strlen(operators[i]);
		bool word_follows;

		if (!pd_str_starts(text, operators[i]))
			continue;
		word_follows = len < text.len && is_word_byte(text.ptr[len]);
		/* Not so in "operator<<int>" and "operator newtype". */
		if (!word_follows || (strcmp(operators[i], "<<") && *operators[i] != ' '))
			return len;
	}
	return 0;
}

/* Pass over the bracket at the start of the text, with all that it holds. Inside round ones, '<'
 * and '>' may be comparisons. */
static bool skip_brackets(struct pd_str *text)
{
	const char *start = text->ptr, *end = start + text->len;
	size_t angles = 0, rounds = 0;

	for (const char *at = start; at < end; at++) {
		if (*at == '(') {
			rounds++;
		} else if (*at == ')') {
			if (!rounds--)
				return false;
		} else if (rounds || (*at != '<' && *at != '>')) {
			continue;
		} else if (pd_str_ends(pd_str_between(start, at), "::operator") ||
			   pd_str_ends(pd_str_between(start, at), "&operator")) {
			size_t len = operator_length(pd_str_between(at, end));

			at += len - 1;
		} else if (*at == '<') {
			angles++;
		} else if (!starts_arrow(pd_str_between(at - 1, end))) {
			angles--;
		}
		if (!angles && !rounds) {
			*text = pd_str_between(at + 1, end);
			return true;
		}
	}
	return false;
}

static void keep(struct shortener *s, size_t len)
{
	pd_buf_add(s->out, s->rest.ptr, len);
	advance(&s->rest, len);
}

static void keep_word(struct shortener *s)
{
	size_t len = word_length(s->rest);
	bool is_operator = pd_str_is((struct pd_str){ s->rest.ptr, len }, "operator");

	keep(s, len);
	s->after_name = true;
	if (!is_operator)
		return;
	len = operator_length(s->rest);
	s->in_conversion = !len;
	if (!s->depth)
		s->name_start = s->word_start;
	keep(s, len);
	if (pd_str_starts(s->rest, " <"))
		advance(&s->rest, 1);
}

static bool drop_arguments(struct shortener *s)
{
	bool parameters = *s->rest.ptr == '(';

	if (!s->depth)
		s->name_start = s->word_start;
	if (!skip_brackets(&s->rest))
		return false;
	for (size_t i = 0; parameters && i < PD_COUNT(qualifiers); i++)
		pd_str_skip(&s->rest, qualifiers[i]);
	return true;
}

/* "[abi:cxx11]" and a Rust crate's "[5f3a9c1e7d2b8a40]" go; " [clone .cold]" leaves ".cold". */
static bool drop_tag(struct shortener *s)
{
	struct pd_str inside = s->rest;
	bool clone = pd_str_skip(&inside, " [clone ");
	bool abi = !clone && pd_str_skip(&inside, "[abi:");
	size_t len = 0;

	if (!clone && !abi && !(s->after_name && pd_str_skip(&inside, "[")))
		return false;
	while (len < inside.len && (is_word_byte(inside.ptr[len]) || inside.ptr[len] == '.'))
		len++;
	if (len == inside.len || inside.ptr[len] != ']')
		return false;
	if (!clone && !abi && (len < 12 || !is_hex((struct pd_str){ inside.ptr, len })))
		return false;
	if (clone)
		pd_buf_add(s->out, inside.ptr, len);
	advance(&inside, len + 1);
	s->rest = inside;
	return true;
}

/* Rust's "::h0123456789abcdef". */
static bool drop_hash(struct shortener *s)
{
	struct pd_str after = s->rest;

	if (!pd_str_skip(&after, "::h") || word_length(after) != 16 ||
	    !is_hex((struct pd_str){ after.ptr, 16 }))
		return false;
	advance(&after, 16);
	s->rest = after;
	return true;
}

static bool keep_punctuation(struct shortener *s)
{
	char byte = *s->rest.ptr;

	if (starts_arrow(s->rest)) {
		keep(s, 1);
	} else if (byte == '<' || byte == '(' || byte == '[' || byte == '{') {
		s->depth++;
		s->brace_depth += byte == '{';
	} else if (byte == '>' || byte == ')' || byte == ']' || byte == '}') {
		if (!s->depth--)
			return false;
		s->brace_depth -= byte == '}' && s->brace_depth;
	}
	keep(s, 1);
	if (byte == ' ' && !s->depth && !s->in_conversion)
		s->word_start = s->out->len;
	s->after_name = byte == '>' || byte == '}' || byte == '\'' ||
			(s->in_conversion && (byte == '*' || byte == '&'));
	return true;
}

static bool step(struct shortener *s)
{
	char byte = *s->rest.ptr;

	if (is_word_byte(byte)) {
		keep_word(s);
		return true;
	}
	/* Inside "<fn(u8) as Trait>", round brackets are part of a type. */
	if (s->after_name && (byte == '<' || (byte == '(' && s->depth == s->brace_depth)))
		return drop_arguments(s);
	if (pd_str_starts(s->rest, "::<") && !pd_str_starts(s->rest, "::<impl ") &&
	    !pd_str_starts(s->rest, "::<lambda")) {
		advance(&s->rest, 2);
		return drop_arguments(s);
	}
	return drop_tag(s) || drop_hash(s) || keep_punctuation(s);
}

static void remove_bytes(struct pd_buf *out, size_t from, size_t to)
{
	memmove(out->ptr + from, out->ptr + to, out->len - to);
	out->len -= to - from;
}

/* Rust's v0 scheme writes "<a::B>::f" where the legacy one has "a::B::f". */
static void unwrap_plain_type(struct pd_buf *out, size_t start)
{
	size_t end = start + 1;

	if (out->len == start || out->ptr[start] != '<')
		return;
	while (end < out->len && (is_word_byte(out->ptr[end]) || out->ptr[end] == ':'))
		end++;
	if (pd_str_starts(pd_str_between(out->ptr + end, out->ptr + out->len), ">::")) {
		remove_bytes(out, end, end + 1);
		remove_bytes(out, start, start + 1);
	}
}

static bool shorten(struct pd_buf *out, struct pd_str name)
{
	struct shortener s = { .rest = name, .out = out };

	for (size_t i = 0; i < PD_COUNT(introductions); i++)
		if (pd_str_starts(s.rest, introductions[i]))
			keep(&s, strlen(introductions[i]));
	s.start = s.word_start = s.name_start = out->len;
	while (s.rest.len)
		if (!step(&s))
			return false;
	if (s.depth || out->len == s.name_start)
		return false;
	remove_bytes(out, s.start, s.name_start);
	unwrap_plain_type(out, s.start);
	return true;
}

bool pd_add_short_go_name(struct pd_buf *out, struct pd_str name)
{
	const char *open = name.len ? memmem(name.ptr, name.len, "[go.shape.", 10) : NULL;
	const char *close = open ? memrchr(name.ptr, ']', name.len) : NULL;

	if (!open || close < open)
		return false;
	pd_buf_add_str(out, pd_str_between(name.ptr, open));
	pd_buf_add_text(out, "[...");
	pd_buf_add_str(out, pd_str_between(close, name.ptr + name.len));
	return true;
}

/* A lambda's constructor and destructor have no name. The demangler gives them that of the last
 * type that it saw, and gcc's debug information gives "<lambda>". */
void pd_name_lambda_member(struct pd_buf *out, size_t start)
{
	struct pd_str name = { out->ptr + start, out->len - start }, member, owner;
	const char *colon = name.len ? memrchr(name.ptr, ':', name.len) : NULL, *brace;

	if (!colon)
		return;
	member = pd_str_between(colon + 1, name.ptr + name.len);
	owner = pd_str_between(name.ptr, colon + 1);
	brace = memrchr(owner.ptr, '{', owner.len);
	if (!member.len || !pd_str_ends(owner, "}::") || !brace ||
	    !pd_str_starts(pd_str_between(brace, colon), "{lambda") ||
	    pd_str_starts(member, "operator") || pd_str_starts(member, "{") ||
	    pd_str_starts(member, "_FUN") || pd_str_starts(member, "__invoke"))
		return;
	out->len -= member.len;
	pd_buf_add_text(out, *member.ptr == '~' ? "{destructor}" : "{constructor}");
}

void pd_add_short_name(struct pd_buf *out, struct pd_str name)
{
	size_t start = out->len;

	if (pd_add_short_go_name(out, name))
		return;
	/* In Python's "py::<module>:app.py", the brackets are the name. */
	if (pd_str_starts(name, "py::") || !shorten(out, name)) {
		out->len = start;
		pd_buf_add_str(out, name);
	}
}
