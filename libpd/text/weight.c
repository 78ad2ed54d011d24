#include "text/weight.h"

bool pd_weight_parse(struct pd_str text, pd_weight *weight)
{
	struct pd_str whole;
	uint64_t units, place = PD_WEIGHT_ONE;

	if (pd_str_to_u64(text, &units)) {
		*weight = units * PD_WEIGHT_ONE;
		return true;
	}
	if (!pd_str_split(&text, '.', &whole) || !text.ptr || !pd_str_to_u64(whole, &units))
		return false;
	*weight = units * PD_WEIGHT_ONE;
	for (size_t i = 0; i < text.len; i++) {
		unsigned digit = (unsigned char)text.ptr[i] - (unsigned)'0';

		if (digit > 9)
			return false;
		*weight += place == 1 ? digit >= 5 : digit * (place / 10);
		place /= 10;
	}
	return *weight <= PD_WEIGHT_MAX;
}

void pd_buf_add_weight(struct pd_buf *out, pd_weight weight)
{
	unsigned billionths = (unsigned)(weight % PD_WEIGHT_ONE);

	pd_buf_add_u64(out, (uint64_t)(weight / PD_WEIGHT_ONE));
	if (!billionths)
		return;
	pd_buf_add_u64(out, billionths + (uint64_t)PD_WEIGHT_ONE);
	out->ptr[out->len - 10] = '.';
	while (out->ptr[out->len - 1] == '0')
		out->len--;
}

void pd_add_amount(struct pd_buf *out, double amount, const char *unit)
{
	static const char *const times[] = { "ns", "µs", "ms", "s", NULL };
	static const char *const counts[] = { "", "k", "M", "G", "T", "P", "E", NULL };
	const char *const *suffix = pd_unit_is_time(unit) ? times : counts;
	bool is_whole;

	for (bool scales = suffix == times || amount >= 1e5; scales && amount >= 999.5 && suffix[1];
	     suffix++)
		amount /= 1000;
	is_whole = amount >= 1000 || amount == (int)amount;
	if (suffix != times && suffix != counts)
		pd_buf_add_fixed(out, amount, (amount < 99.95) + (amount < 9.995));
	else if (is_whole)
		pd_buf_add_fixed(out, amount, 0);
	else
		pd_buf_printf(out, suffix == times ? "%.3g" : "%.4g", amount);
	if (amount && **suffix) {
		pd_buf_add_char(out, ' ');
		pd_buf_add_text(out, *suffix);
	}
}
