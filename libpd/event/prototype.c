#include "event/prototype.h"

#include <dwarf.h>

static const char *const types[] = {
	"s8", "s16", "s32", "s64", "u8", "u16", "u32", "u64", "x8", "x16", "x32", "x64", "string",
};

enum {
	FIRST_SIGNED = 0,
	FIRST_UNSIGNED = 4
};

static void add_argument(struct pd_prototype *prototype, const char *type, unsigned position)
{
	prototype->arguments[prototype->count].type = type;
	prototype->arguments[prototype->count++].position = position;
}

struct pd_prototype pd_prototype_unknown(void)
{
	struct pd_prototype prototype = { .result = "s64" };

	while (prototype.count < PD_MAX_ARGUMENTS)
		add_argument(&prototype, "s64", prototype.count + 1);
	return prototype;
}

int pd_prototype_parse(struct pd_prototype *prototype, struct pd_str text, struct pd_error *err)
{
	struct pd_str word;

	*prototype = (struct pd_prototype){ 0 };
	while (pd_str_split(&text, ',', &word)) {
		size_t i = 0;

		while (i < PD_COUNT(types) && !pd_str_is(pd_str_trim(word), types[i]))
			i++;
		if (i == PD_COUNT(types))
			return pd_fail(
				err,
				"'%.*s' is no type; use s8 to s64, u8 to u64, x8 to x64 or string",
				PD_STR_ARG(word));
		if (prototype->count == PD_MAX_ARGUMENTS)
			return pd_fail(err, "a probe reads at most %d arguments", PD_MAX_ARGUMENTS);
		add_argument(prototype, types[i], prototype->count + 1);
	}
	prototype->result = prototype->arguments[0].type;
	return 0;
}

enum passing {
	PASSED_AS_INTEGER,
	PASSED_ELSEWHERE, /* in no integer register: a float, or void */
	PASSED_SOMEHOW	  /* a structure may take none, one or two */
};

static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
	       dwarf_peel_type(type, type) == 0;
}

static enum passing classify(Dwarf_Die *die, const char **name)
{
	Dwarf_Word encoding = DW_ATE_signed;
	Dwarf_Attribute attribute;
	Dwarf_Die type, underlying;
	int size;

	if (!dwarf_hasattr_integrate(die, DW_AT_type))
		return PASSED_ELSEWHERE;
	if (!type_of(die, &type))
		return PASSED_SOMEHOW;
	switch (dwarf_tag(&type)) {
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		*name = "x64";
		return PASSED_AS_INTEGER;
	case DW_TAG_enumeration_type:
		if (type_of(&type, &underlying))
			type = underlying;
		break;
	case DW_TAG_base_type:
		break;
	default:
		return PASSED_SOMEHOW;
	}
	dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding);
	if (encoding == DW_ATE_float)
		return PASSED_ELSEWHERE;
	size = dwarf_bytesize(&type);
	if (encoding == DW_ATE_complex_float || size < 1 || size > 8 || size & (size - 1))
		return PASSED_SOMEHOW;
	*name = types[__builtin_ctz(size) +
		      (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char
			       ? FIRST_SIGNED
			       : FIRST_UNSIGNED)];
	return PASSED_AS_INTEGER;
}

static struct pd_prototype prototype_of(Dwarf_Die *function)
{
	struct pd_prototype prototype = { 0 };
	Dwarf_Attribute attribute;
	Dwarf_Die origin, child;
	unsigned position = 0;
	const char *type;

	/* A structure may be returned through a hidden first argument. */
	if (dwarf_hasattr_integrate(function, DW_AT_calling_convention) ||
	    classify(function, &prototype.result) == PASSED_SOMEHOW)
		return pd_prototype_unknown();
	/* An out-of-line copy of an inlined C function need not list its unused parameters. */
	if (!dwarf_hasattr_integrate(function, DW_AT_object_pointer) &&
	    dwarf_formref_die(dwarf_attr(function, DW_AT_abstract_origin, &attribute), &origin))
		function = &origin;
	for (int end = dwarf_child(function, &child); !end && prototype.count < PD_MAX_ARGUMENTS;
	     end = dwarf_siblingof(&child, &child)) {
		enum passing passing;

		if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
			break;
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;
		position++;
		passing = classify(&child, &type);
		if (passing == PASSED_SOMEHOW)
			break;
		if (passing == PASSED_AS_INTEGER)
			add_argument(&prototype, type, position);
	}
	return prototype;
}

struct search {
	uint64_t address;
	struct pd_prototype prototype;
};

static int try_function(Dwarf_Die *function, void *context)
{
	struct search *search = context;

	if (dwarf_haspc(function, search->address) != 1)
		return DWARF_CB_OK;
	search->prototype = prototype_of(function);
	return DWARF_CB_ABORT;
}

static bool is_c_or_cpp(int language)
{
	return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
	       language == DW_LANG_C11 || language == DW_LANG_C_plus_plus ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

struct pd_prototype pd_prototype_at(const struct pd_units *units, uint64_t address)
{
	struct search search = { address, pd_prototype_unknown() };
	const struct pd_span *span = pd_spans_at(&units->spans, address);
	Dwarf_Die *root = span ? &units->roots.items[span->id] : NULL;

	if (root && is_c_or_cpp(dwarf_srclang(root)))
		dwarf_getfuncs(root, try_function, &search, 0);
	return search.prototype;
}
