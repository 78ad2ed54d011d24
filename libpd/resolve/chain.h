/* An unwound stack as the call chain of a perf.data sample. Its marks are context words with no
 * address between them, which perf passes over:
 *
 *   HV, USER      between two addresses, where callers may be missing
 *   HV, N * USER  at the end, where the root is missing; N is the enum pd_cut
 *
 * The attr of such chains has a sample_max_stack of PD_UNWOUND_CHAINS. */
#ifndef PD_RESOLVE_CHAIN_H
#define PD_RESOLVE_CHAIN_H

#include "resolve/resolved.h"

typedef PD_VEC(uint64_t) pd_chain;

/* Replaces the chain. A stack that would take more than so many words loses its root. */
void pd_chain_of_stack(pd_chain *chain, const struct pd_resolved *sample, size_t max_words);

/* Take the mark at the end off the words. */
enum pd_cut pd_chain_take_cut(struct pd_words *words);

#endif
