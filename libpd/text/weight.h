/* Weights, in billionths of the event's unit: folded text may have fractional counts, and these add
 * up exactly. The reader refuses input whose total passes 2^64 - 1 whole units, so no sum of what
 * it returned overflows, and the whole part of any such sum fits 64 bits. */
#ifndef PD_TEXT_WEIGHT_H
#define PD_TEXT_WEIGHT_H

#include "base/buf.h"

typedef unsigned __int128 pd_weight;

#define PD_WEIGHT_ONE ((pd_weight)1000000000)
#define PD_WEIGHT_MAX (UINT64_MAX * PD_WEIGHT_ONE)

static inline double pd_weight_to_double(pd_weight weight)
{
	return (double)weight / (double)PD_WEIGHT_ONE;
}

/* 0 if the whole is 0. */
static inline double pd_weight_percent(pd_weight part, pd_weight whole)
{
	return whole ? 100 * (double)part / (double)whole : 0;
}

/* Digits with an optional fraction, rounded to nine places. Seconds parse to nanoseconds too. */
bool pd_weight_parse(struct pd_str text, pd_weight *weight);

/* With no fraction if it is whole, else with no trailing zeroes. */
void pd_buf_add_weight(struct pd_buf *out, pd_weight weight);

static inline bool pd_unit_is_time(const char *unit)
{
	return unit && !strcmp(unit, "nanoseconds");
}

/* For people: "18.8 s" or "502 ms" if the unit is time; else "1.5", "12345" or "18.8 G", without
 * the unit, which may be NULL. The amount is not negative. */
void pd_add_amount(struct pd_buf *out, double amount, const char *unit);

#endif
