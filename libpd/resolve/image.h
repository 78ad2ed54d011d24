/* What addresses fall in: a file, the kernel, a module, or a stand-in such as [jit]. */
#ifndef PD_RESOLVE_IMAGE_H
#define PD_RESOLVE_IMAGE_H

#include "base/buf.h"
#include "base/table.h"
#include "elf/object.h"
#include "text/known.h"

enum pd_image_kind {
	PD_IMAGE_FILE,	 /* or the vDSO */
	PD_IMAGE_KERNEL, /* or a module, or a BPF program */
	PD_IMAGE_JIT,	 /* anonymous code */
	PD_IMAGE_KNOWN,	 /* one function of a JIT compiler or a runtime */
	PD_IMAGE_DATA,	 /* anything that is not executable */
	PD_IMAGE_UNKNOWN
};

struct pd_image {
	enum pd_image_kind kind;
	struct pd_str label;	  /* as a raw frame spells it: the escaped name, and any @BUILDID */
	struct pd_str name;	  /* the escaped name alone */
	struct pd_object *object; /* for a file that may be opened; else NULL */
	uint32_t index;		  /* from 0, for pd_vec_at */
};

/* All zeroes is empty. Images live until the release. */
struct pd_images {
	struct pd_strings keys, paths;
	struct pd_digests codes;
	PD_VEC(struct pd_image *) all, by_code;
	PD_VEC(struct pd_build_id) id_by_path;
	struct pd_arena arena;
	struct pd_buf key, known;
};

/* The one image with this kind, name and id (NULL if unknown). */
struct pd_image *pd_images_get(struct pd_images *images, enum pd_image_kind kind,
			       struct pd_str name, const struct pd_build_id *id);

struct pd_image *pd_images_get_known(struct pd_images *images, const struct pd_known_code *code);

/* The ids that a recording lists by path. One that it does not list is of length 0. */
void pd_images_list_id(struct pd_images *images, struct pd_str path, const struct pd_build_id *id);
struct pd_build_id pd_images_listed_id(const struct pd_images *images, struct pd_str path);

void pd_images_release(struct pd_images *images);

#endif
