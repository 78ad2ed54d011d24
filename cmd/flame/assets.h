/* The files of share/flame, built into the command. Each is a string. */
#ifndef PD_FLAME_ASSETS_H
#define PD_FLAME_ASSETS_H

extern const char common_script[]; /* goes before either of the others */
extern const char svg_script[], svg_style[];
extern const char html_script[], html_style[], html_body[];

#endif
